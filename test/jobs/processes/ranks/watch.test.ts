import { expect, it } from "vitest";
import { RankWatch } from "../../../../src/jobs/processes/ranks/watch.js";

/** After `seconds` in which each rank that has a count of crossings has gone on reporting it. */
function stallAfter(seconds: number, counts: (number | undefined)[]): string | undefined {
  const watch = new RankWatch(counts.length, { timeout: 10, silence: 3 });
  for (let second = 0; second < seconds; second++) {
    for (const [rank, crossings] of counts.entries()) {
      if (crossings !== undefined) watch.hear(rank, { kind: "pulse", crossings, pid: 100 + rank, host: "h" });
    }
    watch.tick(1);
  }
  return watch.stall;
}

it("lets ranks compute for any time while none waits, and wait until the timeout", () => {
  expect(stallAfter(100, [4, 4])).toBeUndefined();
  expect(stallAfter(10, [4, 5])).toBeUndefined();
  expect(stallAfter(11, [4, 5])).toMatch(/^Its rank 0 \(process 100 on h\) stalled/);
});

it("names ranks that never started, and no rank when all wait", () => {
  expect(stallAfter(13, [1, undefined])).toBeUndefined();
  expect(stallAfter(14, [1, undefined, undefined])).toMatch(/^Its rank 1 and rank 2 did not start/);
  expect(stallAfter(14, [1, ...Array(9).fill(undefined)])).toContain("rank 4, and 5 more");
  expect(stallAfter(11, [5, 5])).toContain("Check the network");
});
