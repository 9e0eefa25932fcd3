import fc from "fast-check";
import { expect, test } from "vitest";
import { NOT_NUMERIC, readNumber, readShortNumbers } from "../../../src/datasets/tables/numbers.js";
import { Row } from "../../../src/datasets/tables/row.js";

const row = new Row();
function read(cell: string): number {
  row.bytes = Buffer.from(`9${cell}9`);
  [row.starts[0], row.ends[0]] = [1, row.bytes.length - 1];
  return readNumber(row, 0);
}

test("any decimal reads as the nearest float32", () => {
  const decimal = fc.stringMatching(/^[+-]?(\d{1,12}(\.\d{0,14})?|\.\d{1,14})([eE][+-]?\d{1,2})?$/);
  const property = fc.property(decimal, (cell) => Object.is(read(cell), Math.fround(Number(cell))));
  fc.assert(property, { seed: 3, numRuns: 3000 });
});

test("words for a missing value are NaN, and near-numbers are text", () => {
  expect(["", " ", "NA", "nan", "NULL", "#N/A"].filter((cell) => !Number.isNaN(read(cell)))).toEqual([]);
  const texts = [".", "1.2.3", "0x10", "1e", "e+05", "1e+0x", "--1", "1_000", "12a", "true"];
  expect(texts.filter((cell) => read(cell) !== NOT_NUMERIC)).toEqual([]);
});

test("the quick loop reads a cell as the general reader does, or leaves it", () => {
  const property = fc.property(fc.stringMatching(/^-?[\d.]{0,10}[e,-]?$/), (cell) => {
    const [expected, numbers] = [read(cell), new Float32Array(1)];
    if (readShortNumbers(row, Int32Array.of(0), numbers, 0) === 1) expect(numbers[0]).toBe(expected);
    else expect(cell).not.toMatch(/^-?\d{1,4}(\.\d{1,4})?$/);
  });
  fc.assert(property, { seed: 4, numRuns: 3000 });
});
