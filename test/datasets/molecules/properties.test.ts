import { expect, test } from "vitest";
import { columnsOf } from "../tables/cells.js";
import { imported, lines, refused } from "../uploads.js";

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

test("a bound is refused where it was written", async () => {
  const joined = await refused({ molecules, properties: lines("id,ic50 / c,>10000 / b,>10000 / a,1.5") });
  expect(joined.message).toContain('properties.csv line 2: ">10000" in "ic50" is a bound');
  const own = await refused({ molecules: sdf("1.5", ">10000", ">10000") });
  expect(own.message).toContain('molecules.csv line 11: Molecule "m1": ">10000" in "ic50" is a bound');
});

test("a table's codes stay codes once they are joined", async () => {
  const properties = ["a", "b", "c"].map((id, i) => JSON.stringify({ id, batch: `00${i}` })).join("\n");
  expect(columnsOf(await imported({ molecules, properties }))).toEqual({ batch: ["000", "001", "002"] });
});
