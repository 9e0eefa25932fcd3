import { expect, test } from "vitest";
import { openDataset } from "../../../src/datasets/store/open.js";
import { boundSides } from "../../../src/engine/graph/columns/bounds.js";
import { readNumbers } from "../../../src/engine/graph/columns/cells.js";
import { columnsOf } from "../tables/cells.js";
import { type Imported, imported, lines } from "../uploads.js";

const record = (title: string, items = ""): string =>
  `${title}\n\n\n  1  0  0  0  0  0  0  0  0  0999 V2000\n    0.0000    0.0000    0.0000 C   0  0\nM  END\n${items}$$$$\n`;
const sdf = (...values: string[]): string =>
  values.map((value, i) => record(`m${i}`, `> <ic50>\n${value}\n\n`)).join("");
const molecules = ["a", "b", "c"].map((title) => record(title)).join("");

test("a value may look like an item's header", async () => {
  const items = "> 25 <note>\n> 5 <uM>\nin water\n> 7 <uM>\n> <next>\nyes\n\n";
  const data = await imported({ molecules: record("a", items) });
  expect(columnsOf(data)).toEqual({ note: ["> 5 <uM>\nin water\n> 7 <uM>"], next: ["yes"] });
});

test("a spreadsheet's error is a blank, counted once and in its own file", async () => {
  const joined = await imported({ molecules, properties: lines("id,ic50 / c,2 / b,#DIV/0! / a,1") });
  const own = await imported({ molecules: sdf("1", "#DIV/0!", "2") });
  for (const data of [joined, own]) expect(columnsOf(data)).toEqual({ ic50: [1, Number.NaN, 2] });
  const warnings = [joined, own].flatMap((data) => data.warnings.filter((warning) => warning.includes("#DIV/0!")));
  expect(warnings.map((warning) => warning.split(":")[0])).toEqual(["properties.csv line 3", "molecules.csv line 11"]);
});

/** A column's numbers, and the sides of its bounds. */
function bounded(data: Imported, name = "ic50") {
  const [nodes] = openDataset(data.folder).graph.nodeTypes;
  return { values: [...readNumbers(nodes, name)], sides: [...(boundSides(nodes, name) ?? [])] };
}

test.each([
  ["an item", { molecules: sdf("> 10000", "≤0.5", "1.5") }],
  ["a table", { molecules, properties: lines('id,ic50 / c,1.5 / b,<=0.5 / a,"> 10,000"') }],
  ["a table with decimal commas", { molecules, properties: lines("id;ic50 / c;1,5 / b;<0,5 / a;≥10.000") }],
  ["JSON", { molecules, properties: '{"id":"a","ic50":">1e4"}\n{"id":"b","ic50":"<0.5"}\n{"id":"c","ic50":1.5}' }],
  [
    "a column of its own",
    { molecules, properties: lines("id,ic50,IC50 Relation / a,10000,'>' / b,0.5,'<=' / c,1.5,'='") },
  ],
])("a bound in %s is a number and a side", async (_, parts) => {
  const data = await imported(parts);
  expect(bounded(data)).toEqual({ values: [10000, 0.5, 1.5], sides: [1, -1, 0] });
  expect(data.report.nodeTypes[0].columns[0]).toMatchObject({ type: "number", bounds: { above: 1, below: 1 } });
});

test("signs alone name classes, and a rough value is a value", async () => {
  expect(columnsOf(await imported({ molecules: sdf("<30", ">30", "<30") }))).toEqual({ ic50: ["<30", ">30", "<30"] });
  expect(bounded(await imported({ molecules: sdf("~5", "2.5") }))).toEqual({ values: [5, 2.5], sides: [0, 0] });
});

test("a table's codes stay codes once they are joined", async () => {
  const properties = ["a", "b", "c"].map((id, i) => JSON.stringify({ id, batch: `00${i}` })).join("\n");
  expect(columnsOf(await imported({ molecules, properties }))).toEqual({ batch: ["000", "001", "002"] });
});
