import path from "node:path";
import { expect, test } from "vitest";
import { ArrayWriter, readPieces, withRanges } from "../../../src/datasets/store/array-files.js";
import { newFolder } from "../uploads.js";

const COUNT = 400_002;
const writer = new ArrayWriter<Int32Array>(path.join(newFolder(), "counting.i32"), Int32Array);
writer.push(0);
writer.append(Int32Array.from({ length: COUNT - 2 }, (_, i) => i + 1));
writer.push(COUNT - 1);
const array = writer.finish();

test("pieces cover the file in order, and never split a record", () => {
  let next = 0;
  for (const piece of readPieces<Int32Array>(array, Int32Array, 3)) {
    expect([piece.length % 3, piece.findIndex((value, i) => value !== next + i)]).toEqual([0, -1]);
    next += piece.length;
  }
  expect(next).toBe(COUNT);
});

test.each([0, 2 ** 30])("ranges read the same with %i bytes of memory allowed", (residentBytes) => {
  const target = new Int32Array(3);
  withRanges<Int32Array, void>(array, Int32Array, (read) => read(300_000, 2, target), residentBytes);
  expect([...target]).toEqual([300_000, 300_001, 0]);
});
