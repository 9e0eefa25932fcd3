import fc from "fast-check";
import { expect, test } from "vitest";
import { EvenSample } from "../../../src/engine/targets/even-sample.js";

test("a sample is bounded, evenly spaced over the whole stream, and no thinner than it must be", () => {
  const property = fc.property(fc.nat(3000), fc.integer({ min: 2, max: 256 }), (count, most) => {
    const stream = Array.from({ length: count }, (_, item) => item);
    const sample = new EvenSample<number>(most);
    for (const item of stream) sample.add(item);
    const stride = 2 ** Math.max(0, Math.ceil(Math.log2(count / most)));
    expect(sample.items).toEqual(stream.filter((item) => item % stride === 0));
  });
  fc.assert(property, { seed: 1 });
});
