import fc from "fast-check";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { Scanner } from "../../../src/datasets/tables/scanner.js";

function scan(text: string, delimiter: string, chunkBytes: number): { cells: string[]; line: number }[] {
  const rows: { cells: string[]; line: number }[] = [];
  const scanner = new Scanner("t.csv", { delimiter: delimiter.charCodeAt(0), spaced: false }, (row) =>
    rows.push({ cells: row.texts(), line: row.line }),
  );
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += chunkBytes) scanner.push(bytes.subarray(at, at + chunkBytes));
  scanner.end();
  return rows;
}

const unit = fc.constantFrom("a", "1", " ", ",", "\t", ";", '"', "\n", "\r", "\r\n", "é", "語", "😀");
const table = fc.array(fc.array(fc.string({ unit, maxLength: 5 }), { minLength: 1, maxLength: 4 }), { maxLength: 6 });
const dialect = fc.record({
  delimiter: fc.constantFrom(",", "\t", ";"),
  newline: fc.constantFrom("\n" as const, "\r\n" as const, "\r" as const),
  quotes: fc.boolean(),
});
const hasContent = (cells: string[]): boolean => cells.some((cell) => /[^ \t]/.test(cell));

test("cells agree with papaparse and lines with the text, wherever the chunks are cut", () => {
  const property = fc.property(table, dialect, fc.integer({ min: 1, max: 40 }), (rows, settings, chunkBytes) => {
    const written = rows.map((row) => Papa.unparse([row], settings) + settings.newline);
    const text = written.join("");
    const { delimiter, newline } = settings;
    const scanned = scan(text, delimiter, chunkBytes);
    const parsed = Papa.parse<string[]>(text, { delimiter, newline }).data;
    expect(scanned.map(({ cells }) => cells)).toEqual(parsed.filter(hasContent));

    const lineOf = (row: number): number =>
      written
        .slice(0, row)
        .join("")
        .split(/\r\n|\r|\n/).length;
    expect(scanned.map(({ line }) => line)).toEqual(rows.flatMap((row, i) => (hasContent(row) ? [lineOf(i)] : [])));
  });
  fc.assert(property, { seed: 2, numRuns: 600 });
});

test("a quote inside a bare cell is an ordinary character, and the last line needs no ending", () => {
  expect(scan('5" nail,b\r\n"c",d', ",", 3).map(({ cells }) => cells)).toEqual([
    ['5" nail', "b"],
    ["c", "d"],
  ]);
});
