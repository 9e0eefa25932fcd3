import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { type Base, heritageOf, holdBase } from "../../../src/datasets/base/base.js";
import type { DatasetSource } from "../../../src/datasets/import.js";
import { boundSides } from "../../../src/engine/graph/columns/bounds.js";
import { SPLIT_CODES } from "../../../src/engine/graph/data.js";
import { storedMolecules } from "../../../src/engine/graph/stored-molecules.js";
import { viewArray } from "../../../src/engine/storage/arrays.js";
import type { DatasetOptions } from "../../../src/spec/dataset-options.js";
import { npy } from "../packing.js";
import { arraysIn } from "../segments/versions.js";
import {
  cellsOf,
  edgesOf,
  type Imported,
  idsOf,
  imported,
  importSource,
  lines,
  newFolder,
  type Parts,
  rowsOf,
  sourceOf,
} from "../uploads.js";

/** Imports `first`, deletes it, and adds `later` to what was held of it. */
async function appended(first: Parts | DatasetSource, later: Parts, options?: DatasetOptions, own?: DatasetOptions) {
  const source = "catalog" in first ? first : sourceOf(first as Parts, options);
  const { folder, report } = await importSource(source);
  const held = path.join(newFolder(), "base");
  const base: Base = { id: "ds_1", name: "g", version: 1, path: held, ...heritageOf(source as object, report) };
  await holdBase(folder, report, held);
  fs.rmSync(folder, { recursive: true });
  return importSource({ ...sourceOf(later, own), base });
}

const contentOf = ({ folder, report, counts }: Imported) => ({
  arrays: arraysIn(folder),
  nodeTypes: report.nodeTypes,
  // The figures of edges' columns count a file's rows, those that were merged away too.
  relations: report.relations.map((relation) => ({ ...relation, columns: relation.columns.map(({ type }) => type) })),
  counts,
});

const cell = (...values: string[]) => fc.constantFrom("", ...values);
const nodeCells = fc.tuple(
  cell("a", "b007", "b7"),
  cell("train", "test"),
  cell("0", "0.1", "-1.234", "3e20"),
  cell("2024-03-01", "2024-03-01T09:30:00.25Z"),
  cell('"[1, 0.1]"', '"[0, 0]"'),
  cell("red", '"x, y"'),
);
const edgeList = fc.array(fc.tuple(fc.nat(20), fc.nat(20), cell("1", "2.5")), { maxLength: 6 });

it("equals one upload of everything", async () => {
  const cases = fc.record({
    old: fc.array(nodeCells, { minLength: 1, maxLength: 4 }),
    late: fc.array(nodeCells, { maxLength: 6 }),
    edges: fc.tuple(edgeList, edgeList),
    undirected: fc.boolean(),
    duplicateEdges: fc.constantFrom("keep" as const, "merge" as const),
  });
  const property = fc.asyncProperty(cases, async ({ old, late, edges, ...rest }) => {
    const all = (late.length > old.length ? late : old).map((cells, v) =>
      cells.map((_, i) => late[v]?.[i] || old[v]?.[i] || ""),
    );
    const links = [old, all].map(({ length }, i) => edges[i].map(([u, v, w]) => `n${u % length},n${v % length},${w}`));
    const parts = (nodes: string[][], rows: string[]): Parts => ({
      nodes: ["account,kind,split,x,seen,vec,colour", ...nodes.map((cells, v) => `n${v},${cells}`)].join("\n"),
      edges: ["payer,payee,weight", ...rows].join("\n"),
    });
    const options = { ...rest, nodes: { id: "account", label: "kind" }, edges: { src: "payer", dst: "payee" } };
    const actual = await appended(parts(old, links[0]), parts(late, links[1]), options);
    expect(contentOf(actual)).toEqual(contentOf(await imported(parts(all, links.flat()), options)));
    expect(actual.report.files.map(({ read }) => read)).toEqual([late.length, links[1].length]);
  });
  await fc.assert(property, { seed: 9, numRuns: 10, endOnFailure: true });
});

it("joins a new row with its mirror image in an undirected base, and keeps every other row", async () => {
  const rows = fc.array(fc.tuple(fc.nat(2), fc.nat(2), cell("5")), { minLength: 1, maxLength: 8 });
  const table = (list: unknown[]): Parts => ({ edges: ["src,dst,amount", ...list].join("\n") });
  const property = fc.asyncProperty(rows, rows, async (old, late) => {
    const options = { undirected: true };
    const actual = await appended(table(old), table(late), options);
    expect(contentOf(actual)).toEqual(contentOf(await imported(table([...old, ...late]), options)));
  });
  await fc.assert(property, { seed: 2, numRuns: 15, endOnFailure: true });
});

it.each<[string, string, string, string?]>([
  ["triples", "head,relation,tail / a,/film.genre,b / b,x@2e,c", "head,relation,tail / c,new,a / a,/film.genre,c"],
  ["Gephi's undirected edges", "Source,Target,Type / a,b,Undirected", "Source,Target,Type / b,c,Undirected"],
  ["two types, in another order", "user,movie / 1,2", "movie,user / 1,3", "user,movie / 1,2 / 3,1"],
  ["ids that a data frame wrote as floats", "src,dst / 1,2", "src,dst / 2.0,3.0", "src,dst / 1,2 / 2,3"],
])("adds to %s", async (_, first, later, whole = first + later.replace(/^\S+/, "")) => {
  const dataset = await appended({ edges: lines(first) }, { edges: lines(later) });
  expect(contentOf(dataset)).toEqual(contentOf(await imported({ edges: lines(whole) })));
  expect(dataset.report.files).toMatchObject([{ kept: later.split(" / ").length - 1 }]);
});

const small = { nodes: lines("id,label,x / a,,1.5 / b,no,2"), edges: lines("src,dst / a,b") };

it("takes late labels in the file's own conventions, and says what changed", async () => {
  const dataset = await appended(small, { nodes: lines("id;x;label / b;2,0; / a;0,25;yes") });
  expect(cellsOf(dataset.nodes.categories[0])).toEqual(["yes", "no"]);
  expect(rowsOf(dataset.nodes.numbers[0]).flat()).toEqual([0.25, 2]);
  expect(dataset.warnings.join()).toContain("changed 2 cells of 1 node");
});

it("keeps numbers that float32 would round, and reads a spreadsheet's error as a blank", async () => {
  const first = { nodes: lines("id,due / a,1700000003 / b,1700000006"), edges: small.edges };
  const dataset = await appended(first, { nodes: lines("id,due / c,1700000009 / d,#DIV/0!") });
  const values = dataset.nodes.exact?.flatMap((column) => [...viewArray(column.values, Float64Array)]);
  expect(values).toEqual([1_700_000_003, 1_700_000_006, 1_700_000_009, Number.NaN]);
  expect(dataset.warnings.join()).toContain("#DIV/0!");
});

it("adds to a typed graph, and creates the nodes of types that have no table", async () => {
  const [first, later] = [lines("src,dst / u,i"), lines("src,dst / v,i")];
  const items = { "nodes.item": lines("id,x / i,1") };
  const dataset = await appended({ ...items, "edges.user.buys.item": first }, { "edges.user.buys.item": later });
  const whole = await imported({ ...items, "edges.user.buys.item": lines("src,dst / u,i / v,i") });
  expect(contentOf(dataset)).toEqual(contentOf(whole));
});

it("keeps a base's arrays, with the vectors that new rows give", async () => {
  const first = { nodes: npy("<f4", [2, 2], [1, 2, 3, 4]), edges: lines("src,dst / 0,1") };
  const later = { nodes: lines("id,features / x,5 6 / 0,7 8 / y,"), edges: lines("src,dst / x,1") };
  const dataset = await appended(first, later);
  expect([idsOf(dataset), edgesOf(dataset)]).toEqual([
    ["0", "1", "x", "y"],
    ["0>1", "x>1"],
  ]);
  expect(rowsOf(dataset.nodes.numbers[0]).join(" ")).toBe("7,8 3,4 5,6 NaN,NaN");
  await expect(appended(first, { nodes: lines("id,features / x,5 6 7") })).rejects.toThrow("must hold 2 numbers");
});

it.each<[string, Parts, DatasetOptions?]>([
  ['edges.csv line 2: "ghost"', { edges: lines("src,dst / a,ghost") }],
  ['line 2: "many" in "x" is not a number', { nodes: lines("id,x / c,many") }],
  ['"dst" is the error #N/A', { edges: lines("src,dst / a,#N/A") }],
  ["also on line 2", { nodes: lines("id,label / a,x / a,y") }],
  ["cannot be skipped", { nodes: lines("id,split / a,soon") }, { invalidRows: "skip" }],
  ["does not add to the base", { "nodes.user": lines("id / u") }],
  ["whole", { molecules: "1\nH\nH 0 0 0\n" }],
])("refuses with: %s", async (words, later, own) => {
  await expect(appended(small, later, {}, own)).rejects.toThrow(words);
});

it("stores added molecules as one upload of them all would", async () => {
  const first = { molecules: lines("code;mol;y;split / a;CCO;1,234;train / b;CCN;2,5;val / c;CCC;>3,5;test") };
  const later = { molecules: lines("code,mol,y,z,split / b,CCNC,,7.5, / d,Cl.CCO,4.5,8.5,train") };
  const whole = lines(
    "code,mol,y,z,split / a,CCO,1.234,,train / b,CCNC,2.5,7.5,val / c,CCC,>3.5,,test / d,Cl.CCO,4.5,8.5,train",
  );
  const properties = { id: "code" };
  const joined = await appended(first, later, { properties, decimal: "," });
  expect(contentOf(joined)).toEqual(contentOf(await imported({ molecules: whole }, { properties })));
  expect(joined.report.molecules).toMatchObject({ stripped: 1, duplicates: 1 });
  expect(joined.report.files).toMatchObject([{ read: 2, kept: 2 }]);
  expect(joined.warnings.join()).toMatch(/replaces 1 molecule.*lacks: "z"/);
});

it("keeps the bounds of stored molecules", async () => {
  const first = { molecules: lines("id,smiles,y / a,CCO,>10 / b,CCN,2.5 / c,CCC,<1") };
  const { nodes } = await appended(first, { molecules: lines("id,smiles,y / c,CCC,0.5 / d,CCCC,<2") });
  expect([...boundSides(nodes, "y")]).toEqual([1, 0, 0, -1]);
});

it("loses no stored molecule to an untitled one, or to a row that is skipped", async () => {
  const untitled = await appended({ molecules: "1\n\nH 0 0 0\n" }, { molecules: "1\n\nO 0 0 0\n" });
  expect(idsOf(untitled)).toEqual(["molecule-1", "molecule-2"]);
  const first = { molecules: lines("id,smiles,y / a,CCO,1.5 / b,CCN,2.5") };
  const later = { molecules: lines("id,smiles,y / a,CCCO,high") };
  await expect(appended(first, later)).rejects.toThrow(/line 2.*"high"/);
  const skipped = await appended(first, later, {}, { invalidRows: "skip" });
  expect([idsOf(skipped), storedMolecules(skipped.graph)(0).smiles]).toEqual([["a", "b"], "CCO"]);
});

it("trains on the molecules that came without a split, unless they repeat a held-out one", async () => {
  const split = { molecules: lines("id,smiles,y,split / a,CCO,1.5,train / b,c1ccccc1N,2.5,test") };
  const unsplit = { molecules: lines("id,smiles,y / c,CCC,3.5 / d,Cl.NC1=CC=CC=C1,4.5") };
  const { none, train, test } = SPLIT_CODES;
  const partsOf = ({ nodes }) => [...viewArray(nodes.split, Uint8Array)];
  expect(partsOf(await appended(split, unsplit))).toEqual([train, test, train, none]);
  expect(partsOf(await appended(unsplit, split))).toEqual([train, none, train, test]);
});
