import fc from "fast-check";
import { expect, it } from "vitest";
import { resolveSplit, SPLITS, splitSizes } from "../../../src/spec/defaults/split.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import type { SplitSize } from "../../../src/spec/requests/task.js";

function sizesOf(request: TrainRequest["split"], total: number): number[] {
  const { split } = resolveSplit(request, { name: "node", count: total, columns: [] }, total, 0);
  return split.kind === "random" ? Object.values(splitSizes(split, total)) : [];
}

it.each<[TrainRequest["split"], number, number[]]>([
  [{ train: { fraction: 0.8 } }, 100, [80, 10, 10]],
  [{ train: { fraction: 0.07 } }, 100, [7, 47, 46]],
  [{ test: { count: 20 } }, 100, [60, 20, 20]],
  [{ val: { fraction: 0 } }, 100, [75, 0, 25]],
  [{ train: { count: 10 }, val: { count: 5 }, test: { count: 3 } }, 100, [10, 5, 3]],
  [{ train: { fraction: 0.51 }, val: { count: 2 }, test: { count: 2 } }, 10, [6, 2, 2]],
  [{ train: { fraction: 0.01 }, val: { count: 2 }, test: { fraction: 0 } }, 10, [1, 2, 0]],
  [{ train: { fraction: 0.01 }, val: { fraction: 0 }, test: { fraction: 0 } }, 10, [1, 0, 0]],
])("sizes %j of %i as %j", (request, total, sizes) => {
  expect(sizesOf(request, total)).toEqual(sizes);
});

it("meets a count exactly, a fraction to within rounding, and uses every node when a part is left open", () => {
  const size = (least: number): fc.Arbitrary<SplitSize | undefined> =>
    fc.oneof(
      fc.constant(undefined),
      fc.integer({ min: least, max: 3 }).map((count) => ({ count })),
      fc.integer({ min: least, max: 33 }).map((percent) => ({ fraction: percent / 100 })),
    );
  const requests = fc.record({ train: size(1), val: size(0), test: size(0) });
  const property = fc.property(requests, fc.integer({ min: 10, max: 200 }), (request, total) => {
    const sizes = sizesOf(request, total);
    SPLITS.forEach((name, i) => {
      const { count, fraction } = request[name] ?? {};
      expect(sizes[i]).toBeGreaterThanOrEqual(i === 0 ? 1 : 0);
      if (count !== undefined) expect(sizes[i]).toBe(count);
      if (fraction !== undefined) expect(Math.abs(sizes[i] - fraction * total)).toBeLessThan(fraction ? 1.5 : 1);
    });
    const used = sizes[0] + sizes[1] + sizes[2];
    if (SPLITS.every((name) => request[name])) expect(used).toBeLessThanOrEqual(total);
    else expect(used).toBe(total);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
