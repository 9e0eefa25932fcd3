import fc from "fast-check";
import { expect, test } from "vitest";
import { viewArray } from "../../../src/engine/storage/arrays.js";
import { npy } from "../packing.js";
import { columnsOf, table, upTo } from "../tables/cells.js";
import { imported, lines } from "../uploads.js";

const BASE = 1_700_000_000;

test("values that lie close together read back exactly, in dense and sparse tables", async () => {
  const offsets = fc.array(fc.option(fc.nat(50_000)), { maxLength: 30 });
  const property = fc.asyncProperty(offsets, fc.constantFrom(0, 20), async (some, zeroColumns) => {
    const due = [1, 2, ...some].map((offset) => (offset === null ? Number.NaN : BASE + offset / 4));
    const zeros = Object.fromEntries(upTo(zeroColumns).map((i) => [`z${i}`, due.map(() => 0)]));
    const data = await imported(table({ ...zeros, due }));
    expect(columnsOf(data).due).toEqual(due);
  });
  await fc.assert(property, { seed: 4, numRuns: 10 });
});

test("the report is of the exact values, and other columns get no copy", async () => {
  const rows = upTo(30);
  const data = await imported(
    table({
      due: rows.map((row) => BASE + 3 * (row % 3)),
      half: rows.map((row) => BASE + 0.5 + row),
      serial: rows.map((row) => BASE + row),
      same: rows.map(() => 0.1),
      wide: rows.map((row) => (row < 29 ? BASE + 3 * row : 5)),
    }),
  );
  expect(data.nodes.exact?.map(({ name }) => name).sort()).toEqual(["due", "half", "serial"]);
  const [due, half, serial, same] = data.report.nodeTypes[0].columns;
  expect([due.distinct, due.useless, half.numbers]).toEqual([3, undefined, "fractions"]);
  expect([serial.useless, same.useless]).toEqual(["id-like", "constant"]);
});

test("an edge's copy follows the stored order", async () => {
  const { relation } = await imported({ edges: lines(`src,dst,due / a,b,${BASE + 1} / b,a,${BASE + 2}`) });
  expect(relation.exact?.map(({ values }) => [...viewArray(values, Float64Array)])).toEqual([[BASE + 2, BASE + 1]]);
});

test("a molecule's property in an array is kept exactly", async () => {
  const molecules = lines("1 / a / H 0 0 0 / 1 / b / H 0 0 0");
  const data = await imported({ molecules, properties: npy("<f8", [2], [-400.000001, -400.000002]) });
  expect(columnsOf(data)).toEqual({ value: [-400.000001, -400.000002] });
});
