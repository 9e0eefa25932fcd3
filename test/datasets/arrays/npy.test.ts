import { expect, test } from "vitest";
import { openNpy, readNpy, transposed } from "../../../src/datasets/arrays/npy.js";
import { npy } from "../packing.js";
import { saved } from "../uploads.js";

const read = (bytes: Buffer): number[] => [...readNpy(openNpy(saved("a.npy", bytes)))];

test.each<[string, number[]]>([
  ["b1", [0, 1]],
  ["i1", [-128, 127]],
  ["u1", [0, 255]],
  ["i2", [-32768, 258]],
  ["u2", [1, 65535]],
  ["i4", [-(2 ** 31), 66051]],
  ["u4", [1, 2 ** 32 - 1]],
  ["i8", [-1, 2 ** 53 - 1]],
  ["u8", [2 ** 31, 2 ** 40 + 1]],
  ["f4", [-1.5, Number.NaN]],
  ["f8", [0.1, -1e300]],
])("%s reads in both byte orders", (dtype, values) => {
  for (const order of "<>") expect(read(npy(order + dtype, [2], values))).toEqual(values);
});

test("float16 reads normal, subnormal and special values", () => {
  const bits = [0x3c00, 0xc100, 0x7bff, 0x0001, 0xfc00, 0x7e00];
  expect(read(npy("<f2", [6], bits))).toEqual([1, -2.5, 65504, 2 ** -24, -Infinity, Number.NaN]);
});

test("Fortran order gives the same rows as C order", () => {
  expect(read(npy("<i4", [2, 3], [0, 3, 1, 4, 2, 5], true))).toEqual([0, 1, 2, 3, 4, 5]);
  const columnMajor = [0, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, 11];
  expect(read(npy("<i4", [2, 2, 3], columnMajor, true))).toEqual(columnMajor.map((_, i) => i));
});

test("an array of several pieces is transposed whole", () => {
  const count = 600_000;
  const values = Int32Array.from({ length: 2 * count }, (_, i) => i);
  const bytes = Buffer.concat([npy("<i4", [2, count], []), Buffer.from(values.buffer)]);
  const pairs = readNpy(transposed(openNpy(saved("a.npy", bytes))));
  expect(pairs.findIndex((value, i) => value !== (i >> 1) + (i % 2) * count)).toBe(-1);
});

test.each<[string, Buffer, RegExp]>([
  ["a truncated file", npy("<f4", [3], [1, 2, 3]).subarray(0, -1), /header calls for/],
  ["a cut header", npy("<f4", [3], []).subarray(0, 30), /header is damaged/],
  ["pickled objects", npy("|O", [1], []), /dtype, "\|O"/],
  ["another kind of file", Buffer.from("0,1\n1,2\n2,3\n3,4\n"), /not a .npy file/],
])("%s is refused", (_, bytes, message) => {
  expect(() => read(bytes)).toThrow(message);
});
