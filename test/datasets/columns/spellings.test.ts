import { expect, test } from "vitest";
import { columnsOf, table } from "../tables/cells.js";
import { imported, refused } from "../uploads.js";

test.each([
  ["spaces", [" ok ", "ok", "fraud\u00a0"], ["ok", "ok", "fraud"]],
  ["case", ["Fraud", "fraud", "fraud", "FRAUD", "ok"], ["fraud", "fraud", "fraud", "fraud", "ok"]],
  ["initials of yes and no", ["Y", "y", "Y", "N"], ["Y", "Y", "Y", "N"]],
  ["full stops and wide letters", ["ok", "ok.", "\uff4f\uff4b", "no"], ["ok", "ok", "ok", "no"]],
  ["accents", ["caf\u00e9", "cafe\u0301", "tea"], ["caf\u00e9", "caf\u00e9", "tea"]],
  ["a data frame's floats", ["1", "1.0", "1", "0"], ["1", "1", "1", "0"]],
])("labels that differ in %s are one class", async (_, label, expected) => {
  expect(columnsOf(await imported(table({ label })))).toEqual({ label: expected });
});

test("a merge is reported", async () => {
  const { warnings } = await imported(table({ city: ["Oslo", "oslo", "Oslo", "Rome"] }));
  expect(warnings).toContain('nodes.csv: Respelled 1 cell of "city", such as "oslo" as "Oslo".');
});

test("codes that differ in case stay apart, and as a label must be said to", async () => {
  const genotypes = ["AA", "Aa", "aa"];
  expect(columnsOf(await imported(table({ gene: genotypes })))).toEqual({ gene: genotypes });
  const parts = table({ label: genotypes });
  expect((await refused(parts)).message).toContain('"AA" and "Aa" in "label" differ only in case');
  expect(columnsOf(await imported(parts, { nodes: { types: { label: "category" } } }))).toEqual({ label: genotypes });
});
