// Cells that do not suit the rest of their column.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { SHORTCUT_ROWS } from "../../../src/datasets/tables/shortcut.js";
import { idsOf, imported, lines, refused } from "../uploads.js";
import { columnsOf, EDGES, table, upTo } from "./cells.js";

describe("a spreadsheet's errors", () => {
  test("give the dataset that blanks give, and are counted", async () => {
    const error = fc.constantFrom("#DIV/0!", "#N/A", "#VALUE!", "#REF!", "#NAME?", " #NUM! ", "#WERT!", "Err:502");
    const row = fc.array(fc.option(error, { freq: 2 }), { minLength: 6, maxLength: 6 });
    const property = fc.asyncProperty(fc.array(row, { minLength: 1 }), async (some) => {
      const rows = [[], [], ["#N/A"], ...some];
      const clean = { x: "1.5", day: "2024-03-01", city: "Oslo", pair: "[1, 2]", label: "1", split: "train" };
      const columns = (spell: (error: string) => string): Record<string, string[]> =>
        Object.fromEntries(
          Object.entries(clean).map(([name, cell], i) => [
            name,
            rows.map((errors) => (errors[i] ? spell(errors[i]) : cell)),
          ]),
        );
      const broken = await imported(table(columns((cell) => cell)));
      const blank = await imported(table(columns(() => "")));
      expect([columnsOf(broken), broken.report]).toEqual([columnsOf(blank), blank.report]);
      const count = rows.flat().filter(Boolean).length;
      expect(broken.warnings.join()).toContain(`line 4: "#N/A" is a spreadsheet's error. Read ${count} such cell`);
    });
    await fc.assert(property, { seed: 2, numRuns: 5 });
  });

  test("are counted past the rows that type a column", async () => {
    const data = await imported(table({ x: [...upTo(SHORTCUT_ROWS + 9), "#DIV/0!"] }));
    expect(data.warnings.join()).toContain(`line ${SHORTCUT_ROWS + 11}: "#DIV/0!"`);
  });

  test("are no ids", async () => {
    const { errors } = await refused({ nodes: lines("id,x / n0,1 / n1,2 / #N/A,3"), edges: EDGES });
    expect(errors).toMatchObject([{ line: 4, column: "id", value: "#N/A" }]);
  });
});

describe.each(["x", "label"])("among the numbers of %s", (name) => {
  const repeated = (count: number, cell: string): string[] => upTo(count).map(() => cell);

  test.each<[string, (string | number)[], string]>([
    ["one word", [1, 2, "late", 4], "late"],
    ["one word after thousands", [...upTo(SHORTCUT_ROWS + 9), "late"], "late"],
    ["one word in half the rows", [...upTo(50), ...repeated(50, "unknown")], "unknown"],
    ["two words in a small table", [0.5, 1.7, "low", 2.25, "low"], "low"],
    ["one word before them all", [...repeated(1500, "unknown"), ...upTo(SHORTCUT_ROWS)], "unknown"],
    ["a few bounds", [0.5, 1, 2, ">16", "≤ 0.25"], ">16"],
    ["bounds in nearly every row", [...repeated(2500, ">10000"), 12.5], ">10000"],
    ["bounds alone", upTo(30).map((limit) => `<${limit}`), "<0"],
  ])("%s: refused by line, unless it is said to be a category", async (_, cells, value) => {
    const parts = table({ [name]: cells });
    const { errors, message } = await refused(parts);
    expect(errors?.[0]).toMatchObject({ file: "nodes.csv", line: cells.indexOf(value) + 2, column: name, value });
    expect(message).toContain('the type "category"');
    const data = await imported(parts, { nodes: { types: { [name]: "category" } } });
    expect(columnsOf(data)[name]).toEqual(cells.map(String));
  });

  test.each([
    ["words", ["Oslo", "Rome", "5"]],
    ["ranges", ["0", "1-5", "6-10", ">10"]],
    ["two sides of a limit", ["<30", ">30", "<30"]],
    ["a card's ranks", ["2", "3", "4", "5", "J", "Q"]],
    ["versions", ["1.1", "1.1", "1.2", "1.2", "beta", "beta"]],
    ["sets", ["1", "2", "3", "1|2"]],
  ])("%s are classes", async (_, cells) => {
    expect(columnsOf(await imported(table({ [name]: cells })))[name]).toEqual(cells);
  });
});

test.each([
  ["dates", ["2024-03-01", "2024-03-02", "soon"]],
  ["vectors", ["1 2", "3 4", "5 6 7"]],
])("a stray among %s is refused by line", async (_, x) => {
  expect((await refused(table({ x }))).errors).toMatchObject([{ line: 4, value: x[2] }]);
});

test.each(["sales_to_date", "milesToDate", "hours_since_start_date"])("%s holds amounts, not dates", async (name) => {
  expect(columnsOf(await imported(table({ [name]: [31_000, 45_250] })))[name]).toEqual([31_000, 45_250]);
});

test.each(["joined", "time", "lastLogin"])("a spreadsheet's day numbers under %s are the dates", async (name) => {
  const [days, dates] = [
    [45_366, 45_367],
    ["2024-03-15", "2024-03-16"],
  ].map((cells) => imported(table({ [name]: cells })));
  expect((await days).report.nodeTypes[0].columns).toEqual((await dates).report.nodeTypes[0].columns);
  expect(columnsOf(await days)).toEqual(columnsOf(await dates));
});

test("a row of dashes under the header is named as one of units", async () => {
  const nodes = lines("id,kind,x / ,,- / n0,a,1.5 / n1,b,2");
  expect((await refused({ nodes, edges: EDGES })).errors).toMatchObject([
    { line: 2, detail: expect.stringContaining("units") },
  ]);
});

describe("a last row called Total", () => {
  const ending = (row: string): { nodes: string; edges: string } => ({
    nodes: lines(`id,kind,x / n0,a,1.5 / Sum,b,1 / n1,a,2 / ${row}`),
    edges: EDGES,
  });

  test("is left out if it adds up", async () => {
    const data = await imported(ending("Total,,4.5"));
    expect([idsOf(data), data.report.files[0].skipped]).toEqual([["n0", "Sum", "n1"], 1]);
  });

  test("is a node if it is described as the others are", async () => {
    expect(idsOf(await imported(ending("Total,b,9")))).toEqual(["n0", "Sum", "n1", "Total"]);
  });

  test("is refused otherwise", async () => {
    expect((await refused(ending("Total,,9"))).message).toContain('line 5: "Total" may be a row of sums');
  });
});
