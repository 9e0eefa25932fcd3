import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { SHORTCUT_ROWS } from "../../../src/datasets/tables/shortcut.js";
import { viewArray } from "../../../src/engine/storage/arrays.js";
import type { DatasetOptions } from "../../../src/spec/dataset-options.js";
import type { ColumnReport } from "../../../src/spec/report.js";
import { cellsOf, type Imported, imported, lines, refused, rowsOf } from "../uploads.js";
import { table, upTo } from "./cells.js";

type Cells = Record<string, (string | number)[]>;

const DAY = 86_400;

function reported<Key extends keyof ColumnReport>({ report }: Imported, key: Key): Record<string, ColumnReport[Key]> {
  return Object.fromEntries(report.nodeTypes[0].columns.map((column) => [column.name, column[key]]));
}

const contentOf = ({ nodes }: Imported): Record<string, unknown[][]> => ({
  numbers: nodes.numbers.flatMap(rowsOf),
  categories: nodes.categories.map(cellsOf),
  times: (nodes.times ?? []).map(({ values }) => [...viewArray(values, Float64Array)]),
});

describe("types", () => {
  test("each is told from the cells, and stored in its own place", async () => {
    const data = await imported(
      table({
        born: ["1970-01-02", "NULL", "3 Jan 1970"],
        flag: [0, 1, 1],
        place: ["[1, 2]", "", "3;4.5"],
        paid: ["Yes", "no", "N/A"],
        note: ["late with the rent", "pays on time", ""],
        tags: ["1|2", "2|3", "NA"],
        country: ["NA", "DE", "null"],
        time: [7, 2 ** 40 + 1, ""],
      }),
    );
    expect(Object.values(reported(data, "type")).join(" ")).toBe(
      "date number vector boolean text category category number",
    );
    expect(Object.values(reported(data, "missing"))).toEqual([1, 0, 1, 1, 1, 1, 1, 1]);
    expect(contentOf(data)).toEqual({
      numbers: [
        [0, 1, 2, 7],
        [1, Number.NaN, Number.NaN, 2 ** 40],
        [1, 3, 4.5, Number.NaN],
      ],
      categories: [
        ["Yes", "no", null],
        ["late with the rent", "pays on time", null],
        ["1|2", "2|3", null],
        ["NA", "DE", null],
      ],
      times: [
        [7, 2 ** 40 + 1, Number.NaN],
        [DAY, Number.NaN, 2 * DAY],
      ],
    });
    expect(data.report.nodeTypes[0]).toMatchObject({ time: "time", isolated: 1 });
  });

  test("the options overrule them", async () => {
    const parts = table({ a: ["1,5", "2,0"], b: [1, 0], c: [25_570, 25_571], d: ["x", "y"] });
    const data = await imported(parts, { nodes: { types: { a: "vector", b: "boolean", c: "date", d: "text" } } });
    expect(reported(data, "type")).toEqual({ a: "vector", b: "boolean", c: "date", d: "text" });
    expect(Object.values(contentOf(data)).flat(2).join(" ")).toBe("1 5 2 0 true false x y 86400 172800");
    expect(data.report.nodeTypes[0].time).toBeUndefined();
  });

  test.each(["boolean", "date", "vector"] as const)("a cell that is no %s is refused by line", async (type) => {
    const problem = await refused(table({ x: ["", "soon"] }), { nodes: { types: { x: type } } });
    expect(problem.errors).toMatchObject([{ line: 3, column: "x", value: "soon" }]);
  });

  test.each([
    ["2.5", "number", 2.5],
    ["2,5", "number", 2.5],
    ["#N/A", "number", Number.NaN],
  ])("%s after thousands of whole numbers makes a %s", async (cell, type, value) => {
    const data = await imported(table({ x: [...upTo(SHORTCUT_ROWS + 9), cell] }));
    const { numbers, categories } = contentOf(data);
    expect([reported(data, "type").x, [...numbers, ...categories].flat().at(-1)]).toEqual([type, value]);
    expect(data.report.files[0].read).toBe(SHORTCUT_ROWS + 10);
  });

  test("a numeric amount is the weight, also of an added reverse", async () => {
    const weights = async (cell: string): Promise<unknown[]> => {
      const { report } = await imported({ "edges.u.pays.s": lines(`src,dst,Amount,paid / a,b,${cell},2024-01-01`) });
      return report.relations.flatMap(({ weight, time }) => [weight, time]).filter(Boolean);
    };
    expect([await weights("$5"), await weights("much")]).toEqual([["Amount", "Amount"], []]);
    const problem = await refused({ edges: lines("src,dst,w / a,b,much") }, { edges: { weight: "w" } });
    expect(problem.message).toContain('"much" in "w" is not a number');
  });
});

describe("spellings", () => {
  test("a spelled table equals its clean twin", async () => {
    const record = fc.record({ cents: fc.integer({ min: -1e8, max: 1e8 }), tenths: fc.nat(1000), day: fc.nat(20_000) });
    const style = fc.constantFrom(["de-DE", ";"], ["de-DE", "\t"], ["en-US", ","], ["en-GB", ";"]);
    const property = fc.asyncProperty(fc.array(record, { minLength: 1 }), style, async (some, [locale, delimiter]) => {
      const rows = [...some, { cents: 150, tenths: 5, day: 20 }];
      const local = (value: number): string => String(value).replace(".", locale === "de-DE" ? "," : ".");
      const clean = table({
        amount: rows.map(({ cents }) => cents / 100),
        share: rows.map(({ tenths }) => tenths / 1000),
        tiny: rows.map(({ cents }) => (cents / 1e15).toExponential()),
        pair: rows.map(({ cents, tenths }) => `[${cents / 100}, ${tenths / 10}]`),
        day: rows.map(({ day }) => new Date(1000 * DAY * day).toISOString()),
        label: rows.map(({ tenths }) => tenths / 10),
      });
      const spelled = {
        amount: rows.map(({ cents }) => (cents / 100).toLocaleString(locale, { style: "currency", currency: "EUR" })),
        share: rows.map(({ tenths }) => `${local(tenths / 10)} %`),
        tiny: rows.map(({ cents }) => (cents / 1e15).toExponential().replace(".", local(0.5)[1])),
        pair: rows.map(({ cents, tenths }) => `${local(cents / 100)} ${local(tenths / 10)}`),
        day: rows.map(({ day }) => new Date(1000 * DAY * day).toLocaleDateString(locale, { timeZone: "UTC" })),
        label: rows.map(({ tenths }) => local(tenths / 10)),
      };
      expect(contentOf(await imported(table(spelled, delimiter)))).toEqual(contentOf(await imported(clean)));
    });
    await fc.assert(property, { seed: 6, numRuns: 10 });
  });

  test.each<[string, Cells, string, DatasetOptions, number]>([
    ["another cell", { x: ["1,250", "2,5"] }, "\t", {}, 1.25],
    ["the option", { x: ["1,250", "2,500"] }, ";", { decimal: "." }, 1250],
    ["another column's point", { x: ["1,250", "2,500"], y: [0.5, 1] }, ",", {}, 1250],
    ["another column's comma", { x: ["1.250", "2.500"], y: ["0,5", 1] }, ";", {}, 1250],
    ["semicolons", { x: ["1,250", "2,500"] }, ";", {}, 1.25],
    ["commas, beside a whole number", { x: ["1,250", 950] }, ",", {}, 1250],
    ["nothing, with a point", { x: ["1.250", "2.500"] }, ",", {}, 1.25],
  ])("a mark is settled by %s", async (_, cells, delimiter, options, value) => {
    expect(contentOf(await imported(table(cells, delimiter), options)).numbers[0][0]).toBe(value);
  });

  test("1.250 between semicolons is refused until the mark is named", async () => {
    const parts = table({ x: ["1.250", "2.500"] }, ";");
    expect((await refused(parts)).message).toContain("option decimal");
    expect(contentOf(await imported(parts, { decimal: "," })).numbers).toEqual([[1250], [2500]]);
  });

  test("dotted dates follow the column's other dates, and between semicolons start with the day", async () => {
    const american = await imported(table({ x: ["01.02.1970", "01.13.1970"] }));
    const german = await imported(table({ x: ["01.02.1970", "01.03.1970"] }, ";"));
    expect([american, german].map((data) => contentOf(data).times[0][0])).toEqual([DAY, 31 * DAY]);
  });

  test("numbers under a date's header are dates if all could be", async () => {
    const data = await imported(
      table({ date: [25_570, 25_571.5], paidOn: [19_700_102, ""], due_date: [25_570, 3], update: [25_570, 25_571] }),
    );
    expect(reported(data, "type")).toEqual({ date: "date", paidOn: "date", due_date: "number", update: "number" });
    expect(contentOf(data).times.flat()).toEqual([DAY, 2.5 * DAY, DAY, Number.NaN]);
    expect(data.warnings[0]).toContain('"25570" and the other numbers in "date" are read as dates');
  });

  test("a duration is in seconds, and times of day are not the table's time", async () => {
    const data = await imported(table({ time: ["36:00:00", "0:01:02.5"] }));
    expect([contentOf(data).numbers, data.report.nodeTypes[0].time]).toEqual([[[129_600], [62.5]], undefined]);
  });

  test("the order of a date is settled by the option or by another column", async () => {
    const x = ["01/02/1970", ""];
    const byOption = await imported(table({ x }), { dateOrder: "month-first" });
    const byColumn = await imported(table({ x, y: ["13/01/1970", ""] }));
    expect([byOption, byColumn].map((data) => contentOf(data).times[0][0])).toEqual([DAY, 31 * DAY]);
  });

  test.each<[Cells, string]>([
    [{ x: ["1,250", "2,500"] }, "option decimal"],
    [{ x: ["1,2", "3,4"], y: [0.5, 1] }, '"number" or "vector"'],
    [{ x: ["$1", "€2"] }, "one unit"],
    [{ x: ["5%", 5] }, "one unit"],
    [{ x: ["01/02/2024", "03/04/2024"] }, "option dateOrder"],
    [{ x: ["01.02.2024", "03.04.2024"] }, "option dateOrder"],
    [{ x: ["3/14/85", "3/14/55"] }, "either century"],
    [{ x: ["2024-03-01", 45_353] }, "mixes numbers and dates"],
    [{ x: ["1:30:00", 5] }, "one unit"],
    [{ x: ["13/02/2024", "02/13/2024"] }, "is not day-first"],
  ])("%j is refused with the cause", async (cells, words) => {
    const problem = await refused(table(cells));
    expect([problem.errors?.[0].column, problem.message]).toEqual(["x", expect.stringContaining(words)]);
  });
});

describe("the report", () => {
  const rows = upTo(30);

  test.each([0, 201])("T5: useless columns and class balance, beside %i columns of flags", async (flags) => {
    const data = await imported(
      table({
        ...Object.fromEntries(upTo(flags).map((i) => [`f${i}`, rows.map((row) => Number(row === i % 30))])),
        empty: rows.map(() => ""),
        same: rows.map(() => 2.5),
        serial: rows.map((row) => (7 * row) % 30),
        code: rows.map((row) => `c${row}`),
        amount: rows.map((row) => row * row),
        marked: rows.map((row) => (row < 5 ? 1 : "")),
        note: rows.map((row) => `note number ${row}`),
        label: rows.map((row) => `class ${row}`),
        size: rows.map((row) => (row < 10 ? 2 : 5)),
      }),
    );
    expect(data.warnings.at(-1)).toBe(
      'Not used as features unless a job names them: "empty" (empty); "same" (constant); "serial", "code" (id-like).',
    );
    const { size, label, marked, note } = reported(data, "classes");
    expect(size).toEqual([
      { value: "5", count: 20 },
      { value: "2", count: 10 },
    ]);
    expect([label?.length, marked?.length, note]).toEqual([30, flags ? undefined : 1, undefined]);
  });

  test("a handful of rows is not id-like", async () => {
    const data = await imported(table({ serial: [1, 2, 3], code: ["a", "b", "c"] }));
    expect(reported(data, "useless")).toEqual({ serial: undefined, code: undefined });
  });
});
