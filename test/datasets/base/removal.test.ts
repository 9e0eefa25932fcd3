import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { heritageOf, holdBase } from "../../../src/datasets/base/base.js";
import { storedColumns } from "../../../src/datasets/base/stored-cells.js";
import type { DatasetSource } from "../../../src/datasets/import.js";
import { readManifest } from "../../../src/datasets/store/manifest.js";
import { openDataset } from "../../../src/datasets/store/open.js";
import { matchEdges } from "../../../src/engine/tasks/edge/match.js";
import type { DatasetOptions } from "../../../src/spec/dataset-options.js";
import { linksOf, partsOf, SHOP, type Tables } from "../linked/databases.js";
import { npy } from "../packing.js";
import {
  edgesOf,
  type Imported,
  idsOf,
  importSource,
  lines,
  newFolder,
  type Parts,
  rowsOf,
  sourceOf,
} from "../uploads.js";

type Version = Imported & { source: DatasetSource };

const stored = async (source: DatasetSource): Promise<Version> => ({ ...(await importSource(source)), source });
const first = (parts: Parts, options?: DatasetOptions): Promise<Version> => stored(sourceOf(parts, options));

async function next({ folder, report, source }: Version, parts: Parts, options?: DatasetOptions): Promise<Version> {
  const base = { id: "ds_1", name: "g", version: 1, path: path.join(newFolder(), "base") };
  await holdBase(folder, report, base.path);
  return stored({ ...sourceOf(parts, options), base: { ...base, ...heritageOf(source as object, report) } });
}

const contentOf = ({ folder, report, counts }: Imported) => ({
  arrays: Object.values(readManifest(folder).checksums).map(({ sha256 }) => sha256),
  nodeTypes: report.nodeTypes,
  tables: report.tables,
  counts,
});

const bytesOf = ({ folder, report, warnings }: Imported): string =>
  [
    ...fs.readdirSync(folder).map((name) => fs.readFileSync(path.join(folder, name))),
    JSON.stringify(report),
    warnings,
  ].join();

/** Each row of a type as "id:cell,cell". */
function cellsIn({ graph, report, idsOfType }: Imported, type = graph.nodeTypes[0].name): string[] {
  const t = graph.nodeTypes.findIndex(({ name }) => name === type);
  const columns = storedColumns(graph.nodeTypes[t], report.nodeTypes[t].columns);
  const rowText = (row: number): string => `${idsOfType(type).idOf(row)}:${columns.map(({ text }) => text(row))}`;
  return Array.from({ length: graph.nodeTypes[t].count }, (_, row) => rowText(row));
}

const table = (header: string, rows: unknown[]): string => [header, ...rows, ""].join("\n");
const day = (number: number): string => `2024-03-0${number + 1}`;

describe("a base less some rows equals an import of the others", () => {
  const node = fc.nat(4);
  const picks = fc.array(fc.tuple(fc.nat(30), fc.boolean()), { maxLength: 2 });

  it("of a graph", async () => {
    const cases = fc.record({
      edges: fc.array(fc.tuple(node, node, fc.nat(1)), { minLength: 6, maxLength: 14 }),
      labels: fc.array(fc.tuple(node, fc.nat(1)), { minLength: 2, maxLength: 6 }),
      goneNodes: fc.subarray([0, 1, 2, 3, 4], { maxLength: 2 }),
      edgePicks: picks,
      labelPicks: picks,
      undirected: fc.boolean(),
    });
    const property = fc.asyncProperty(
      cases,
      async ({ edges, labels, goneNodes, edgePicks, labelPicks, undirected }) => {
        const parts = (nodes: number[], edgeRows: number[][], labelRows: number[][]): Parts => ({
          nodes: table(
            "id,x,town,vec",
            nodes.map((v) => `n${v},${v}.5,${"abcab"[v]},"[${v}, 1]"`),
          ),
          edges: table(
            "src,dst,date",
            edgeRows.map(([u, v, t]) => `n${u},n${v},${day(t)}`),
          ),
          ...(labelRows.length > 0 && {
            labels: table(
              "id,date,label",
              labelRows.map(([v, t]) => `n${v},${day(t)},${"pq"[t]}`),
            ),
          }),
        });
        const goneEdges = edgePicks.map(([i, timed]) => edges[i % edges.length].slice(0, timed ? 3 : 2));
        const goneLabels = labelPicks.map(([i, timed]) => labels[i % labels.length].slice(0, timed ? 2 : 1));
        const isListed = (list: number[][], row: number[]): boolean =>
          list.some((cells) => cells.every((cell, i) => cell === row[i]));
        const stays = (v: number): boolean => !goneNodes.includes(v);
        const rest = parts(
          [0, 1, 2, 3, 4].filter(stays),
          edges.filter(
            ([u, v, t]) =>
              stays(u) &&
              stays(v) &&
              !isListed(goneEdges, [u, v, t]) &&
              !(undirected && isListed(goneEdges, [v, u, t])),
          ),
          labels.filter((row) => stays(row[0]) && !isListed(goneLabels, row)),
        );
        // Without a row, nothing says that a column holds dates.
        fc.pre(rest.edges !== "src,dst,date\n");
        const actual = await next(await first(parts([0, 1, 2, 3, 4], edges, labels), { undirected }), {
          remove: table(
            "id",
            goneNodes.map((v) => `n${v}`),
          ),
          "remove.edges": table(
            "src,dst,date",
            goneEdges.map(([u, v, t]) => `n${u},n${v},${t === undefined ? "" : day(t)}`),
          ),
          "remove.labels": table(
            "id,date",
            goneLabels.map(([v, t]) => `n${v},${t === undefined ? "" : day(t)}`),
          ),
        });
        expect(contentOf(actual)).toEqual(contentOf(await first(rest, { undirected })));
      },
    );
    await fc.assert(property, { seed: 4, numRuns: 12, endOnFailure: true });
  });

  it("of linked tables", async () => {
    const cases = fc.record({
      buyers: fc.array(fc.nat(3), { minLength: 6, maxLength: 6 }),
      owners: fc.array(fc.nat(5), { minLength: 8, maxLength: 8 }),
      gone: fc.subarray([1, 2, 3], { minLength: 1, maxLength: 2 }),
      unlinks: fc.boolean(),
    });
    const property = fc.asyncProperty(cases, async ({ buyers: others, owners, gone, unlinks }) => {
      const buyers = [0, ...others];
      const shop = (left: number[]): Parts => {
        const hasOrder = (order: number): boolean => unlinks || !left.includes(buyers[order]);
        const name = (customer: number): string => (left.includes(customer) ? "" : `c${customer}`);
        return {
          "tables.customers": table(
            "customer_id,age",
            [0, 1, 2, 3].filter(name).map((c) => `c${c},${30 + c}`),
          ),
          "tables.orders": table(
            "order_id,customer_id,placed_at",
            buyers.flatMap((c, o) => (hasOrder(o) ? `o${o},${name(c)},${day(o)}` : [])),
          ),
          "tables.lines": table(
            "line_id,order_id,price",
            [0, ...owners].flatMap((o, l) => (hasOrder(o) ? `l${l},o${o},${l}.5` : [])),
          ),
        };
      };
      const list = {
        "remove.customers": table(
          "customer_id",
          gone.map((c) => `c${c}`),
        ),
      };
      const actual = await next(await first(shop([])), list, unlinks ? { unlink: ["orders"] } : {});
      expect(contentOf(actual)).toEqual(contentOf(await first(shop(gone))));
    });
    await fc.assert(property, { seed: 7, numRuns: 6, endOnFailure: true });
  });

  it("of molecules, a title's repeats included", async () => {
    const all = await first({
      molecules: lines("id,smiles,y,split / a,CCO,>1,train / b,CCN,2,val / c,CCC,3.5,test / b,CN,4,val"),
    });
    const rest = await first({ molecules: lines("id,smiles,y,split / a,CCO,>1,train / c,CCC,3.5,test") });
    expect(contentOf(await next(all, { remove: "b\n" }))).toEqual(contentOf(rest));
  });
});

const people = {
  nodes: lines("id,town,age / ann,Oslo,30 / bob,Bergen,41 / zoe,Hammerfest,25"),
  edges: lines("src,dst,date,amount / ann,bob,2024-03-01,5 / ann,bob,2024-03-13,6 / zoe,ann,2024-03-02,7"),
};

it.each([
  ["no header", "zoe\nbob"],
  ["a mark, CRLF and spaces", "\ufeffID\r\nzoe \r\n\r\nbob\r\n"],
  ["a title and other columns", "Requests\n\nasked;id\nMonday;zoe\nFriday;bob\n"],
  ["a data frame's index", ",user_id\n0,zoe\n1,bob\n"],
  ["JSON Lines", '{"id":"zoe"}\n{"id":"bob"}\n'],
])("reads a list with %s", async (_, remove) => {
  const dataset = await next(await first(people), { remove });
  expect(idsOf(dataset)).toEqual(["ann"]);
  expect(bytesOf(dataset)).not.toMatch(/zoe|Hammerfest/);
});

it("reports an unknown id by its line, and never by its text", async () => {
  const base = await first(people);
  const problem = await next(base, { remove: lines("zeo / bob") }).catch((error) => error);
  expect(problem.toJSON()).toMatchObject({ code: "unknown-rows", errors: [{ line: 1 }] });
  expect(JSON.stringify(problem)).not.toContain("zeo");
  const skipped = await next(base, { remove: lines("id / bob / zeo") }, { unknownRemovals: "skip" });
  expect(skipped.warnings.join()).toContain("on line 3");
  expect(bytesOf(skipped)).not.toContain("zeo");
  await expect(next(skipped, { remove: lines("id / zeo") })).rejects.toThrow("line 2");
});

it.each<[string, Parts, DatasetOptions?]>([
  ["names no table", { "remove.users": "ann" }],
  ["which column holds the ids", { remove: lines("who,why / ann,1") }],
  ["No row of", { remove: lines("ann / bob / zoe") }],
  ["names no edge", { "remove.edges": lines("src,dst / bob,ann") }],
  ["cannot be told apart", { "remove.edges": lines("ann,bob,2024-03-01") }],
  ["no label rows", { "remove.labels": "ann" }],
  ["not a linked table", { remove: "ann" }, { unlink: ["orders"] }],
])("refuses with: %s", async (words, parts, options) => {
  await expect(next(await first(people), parts, options)).rejects.toThrow(words);
});

it("corrects an edge by removing and adding it", async () => {
  const dataset = await next(await first(people), {
    "remove.edges": lines("src;dst;date / ann;bob;13.03.2024"),
    edges: lines("src,dst,date,amount / ann,zoe,2024-03-13,60"),
  });
  expect(edgesOf(dataset)).toEqual(["zoe>ann", "ann>bob", "ann>zoe"]);
  expect(rowsOf(dataset.relation.numbers[0]).flat()).toEqual([7, 5, 60]);
});

it("removes triples with their added reverses, and tells of a reverse that was uploaded", async () => {
  const triples = await first({ edges: lines("head,relation,tail / a,likes,b / a,pays,b / b,pays,c") });
  const dataset = await next(triples, { "remove.edges": lines("head,relation,tail / a,pays,b") });
  expect(dataset.graph.relations.map((_, r) => edgesOf(dataset, r).join())).toEqual(["a>b", "b>c", "b>a", "c>b"]);
  const both = await first({ edges: lines("src,dst / a,b / b,a") });
  expect((await next(both, { "remove.edges": lines("src,dst / a,b") })).warnings.join()).toContain("turned round");
});

it("keeps the ids that were row numbers", async () => {
  const matrix = await first({ nodes: npy("<f4", [3, 2], [1, 2, 3, 4, 5, 6]), edges: lines("src,dst / 0,1 / 2,1") });
  const graph = await next(matrix, { remove: "0.0" });
  expect([cellsIn(graph), edgesOf(graph)]).toEqual([["1:[3, 4]", "2:[5, 6]"], ["2>1"]]);
  const shop = await next(await first(partsOf(SHOP)), partsOf({ "remove.orders": "order_id / 1" }));
  const grown = await next(shop, partsOf({ lines: "order_id,quantity / 2,9" }));
  expect(linksOf(grown, "lines", "order_id")).toEqual(["1>3", "2>3", "3>2"]);
});

it("never gives a removed row's number to a new row", async () => {
  const shop = await next(await first(partsOf(SHOP)), partsOf({ "remove.lines": "2" }));
  const later = await next(shop, partsOf({ lines: "order_id,quantity / 2,9" }));
  const shrunk = await next(later, partsOf({ "remove.lines": "3" }));
  const grown = await next(shrunk, partsOf({ lines: "order_id,quantity / 1,8" }));
  expect(cellsIn(grown, "lines").map((row) => row.split(":")[0])).toEqual(["0", "1", "4"]);
});

it("finds parallel edges again after one of them is removed", async () => {
  const edges = lines("src,dst,time / a,b,2024-03-03 / a,b,2024-03-01 / a,b,2024-03-02");
  const before = await first({ edges });
  const after = await next(before, { "remove.edges": lines("src,dst,time / a,b,2024-03-03") });
  const opened = ({ folder }: Imported) => openDataset(folder);
  expect([...matchEdges(opened(before), opened(after), {})]).toEqual([-1, 0, 1]);
  // Without times, the one that stays may be either.
  const twice = await first({ edges: lines("src,dst,x / a,b,1 / a,b,2") });
  const once = await first({ edges: lines("src,dst,x / a,b,2") });
  expect([...matchEdges(opened(twice), opened(once), {})]).toEqual([0, 0]);
});

describe("rows that refer to a removed one", () => {
  const after = async (tables: Tables, list: Tables, options?: DatasetOptions): Promise<Imported> =>
    next(await first(partsOf(tables)), partsOf(list), options);

  it.each([[[]], [["orders"]]])("do not name it by a dangling key, with unlink %j", async (unlink) => {
    const orders = `${SHOP.orders} / 4,ghost,2024-04-01,1`;
    const dataset = await after({ ...SHOP, orders }, { "remove.customers": "ghost / c2" }, { unlink });
    expect(bytesOf(dataset)).not.toMatch(/ghost|dangling/);
    expect(cellsIn(dataset, "orders")).toHaveLength(unlink.length > 0 ? 4 : 2);
  });

  it("stay if they are of its own table, and go if it is their key", async () => {
    const tables = {
      staff: "id,manager_id,pay / ann,,3 / bob,ann,2 / cy,bob,1",
      badges: "staff_id,colour / ann,red / bob,blue",
      notes: "note_id,written_by / n1,ann / n2,unknown / n3,nobody",
    };
    const options = { "tables.badges": { id: "staff_id", references: { staff_id: "staff" } } };
    const dataset = await next(
      await first(partsOf(tables), options),
      { "remove.staff": "ann" },
      { unlink: ["badges"] },
    );
    expect([linksOf(dataset, "staff", "manager_id"), cellsIn(dataset, "badges")]).toEqual([["cy>bob"], ["bob:blue"]]);
    expect(dataset.warnings.join()).toContain('still a value of "written_by"');
  });

  it("may be all of a table's, and of its labels", async () => {
    const tables = { ...SHOP, "labels.customers": "customer_id,date,left / c1,2024-02-01,no" };
    const { report } = await after(tables, { "remove.tables.customers": "c1" });
    expect(report.nodeTypes.map(({ name, count, labels }) => [name, count, labels])).toEqual([
      ["customers", 2, undefined],
      ["orders", 1, undefined],
    ]);
  });
});

describe("blankCells", () => {
  const clear = { blankCells: "clear" } as const;

  it("clears the cells of nodes that are sent blank, in that upload only", async () => {
    const cleared = await next(await first(people), { nodes: lines("id,town / zoe,") }, clear);
    expect(bytesOf(cleared)).not.toContain("Hammerfest");
    const later = await next(cleared, { nodes: lines("id,town,age / ann,,31") });
    expect(cellsIn(later)).toEqual(["ann:Oslo,31", "bob:Bergen,41", "zoe:,25"]);
    expect(cellsIn(await next(later, { labels: lines("id,town / bob,") }, clear))[1]).toBe("bob:,41");
  });

  it("clears vectors, references and molecules' properties", async () => {
    const matrix = await first({ nodes: npy("<f4", [2, 2], [1, 2, 3, 4]), edges: lines("src,dst / 0,1") });
    expect(cellsIn(await next(matrix, { nodes: lines("id,features / 0,") }, clear))).toEqual(["0:", "1:[3, 4]"]);
    const shop = await next(await first(partsOf(SHOP)), partsOf({ orders: "order_id,customer_id / 2," }), clear);
    expect([linksOf(shop, "orders", "customer_id"), cellsIn(shop, "orders")[1]]).toEqual([
      ["1>c1", "3>c1"],
      "2:2024-02-01,3",
    ]);
    const assay = await first({ molecules: lines("id,smiles,y,z / a,CCO,1.5,7 / b,CCN,2.5,8 / c,CCC,3.5,9") });
    const corrected = await next(assay, { properties: lines("id,y / c, / a,4.5") }, clear);
    expect(cellsIn(corrected)).toEqual(["a:4.5,7", "b:2.5,8", "c:,9"]);
  });
});
