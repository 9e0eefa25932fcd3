import { Tensor } from "@tensorflow/tfjs-core";
import { expect } from "vitest";

type Values = Tensor | ArrayLike<number>;

function valuesOf(values: Values | undefined): ArrayLike<number> {
  if (!values) return expect.fail("There are no values.");
  return values instanceof Tensor ? values.dataSync() : values;
}

/** Each value is within `absolute` + 1e-4·|expected|. NaN is close to nothing. */
export function expectWithin(actual: Values | undefined, expected: Values, absolute: number, what = "values"): void {
  if (actual instanceof Tensor && expected instanceof Tensor) expect(actual.shape, what).toEqual(expected.shape);
  const [got, wanted] = [valuesOf(actual), valuesOf(expected)];
  expect(got.length, what).toBe(wanted.length);
  for (let i = 0; i < wanted.length; i++) {
    if (!(Math.abs(got[i] - wanted[i]) <= absolute + 1e-4 * Math.abs(wanted[i]))) {
      expect.fail(`${what}[${i}] is ${got[i]}, not ${wanted[i]}`);
    }
  }
}

/** Allows for float32 sums taken in another order, whose error follows the largest values. */
export function expectClose(actual: Values | undefined, expected: Values, what?: string): void {
  const wanted = valuesOf(expected);
  let largest = 0;
  for (let i = 0; i < wanted.length; i++) largest = Math.max(largest, Math.abs(wanted[i]));
  expectWithin(actual, expected, 1e-7 + 2e-5 * largest, what);
}

export const sameBits = (a: Float32Array, b: Float32Array): boolean =>
  Buffer.from(a.buffer, a.byteOffset, a.byteLength).equals(Buffer.from(b.buffer, b.byteOffset, b.byteLength));
