// Real samples of each layout, against their published counts. A folder is read as an unpacked archive.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { zip } from "../packing.js";
import { cellsOf, edgesOf, imported, importSource, rowsOf, splitOf } from "../uploads.js";

const SAMPLES = fileURLToPath(new URL("../../../../shared/data", import.meta.url));
const sample = (name: string) =>
  importSource({ files: [{ part: "archive", name, path: path.join(SAMPLES, name) }], options: {} });
const CORA = { train: 140, val: 500, test: 1000 };
const ACM = { train: 60, val: 1000, test: 1000 };

describe.skipIf(!fs.existsSync(SAMPLES))("the shared samples", () => {
  test.each<[string, number[], number[], number, object?]>([
    ["cora/planetoid", [2708], [10_556], 1433, CORA],
    ["cora/linqs/cora.tgz", [2708], [5429], 1433],
    ["cora/gnn-benchmark/cora.npz", [2708], [5429], 1433],
    ["formats/dgl-csv-cora.zip", [2708], [10_556], 1433, CORA],
    ["formats/graphbolt-cora.zip", [2708], [10_556], 1433, CORA],
    ["formats/graphsaint-cora.zip", [2708], [10_556], 1433, CORA],
    ["formats/dgl-reddit-layout-cora.zip", [2708], [10_556], 1433, CORA],
    ["formats/ogb-cora.zip", [2708], [5278], 1433, CORA],
    ["formats/ogb-hetero-acm.zip", [60, 4019, 7167], [4019, 13_407], 128, ACM],
    ["acm/raw", [60, 4019, 7167], [4019, 13_407], 1902, ACM],
    ["coauthor-physics", [34_493], [495_924], 8415],
    ["facebook-pages/raw", [22_470], [2 * 170_823 + 179], 4714],
    ["humloc/raw", [3106], [18_496], 32],
    ["ca-grqc/csv", [5242], [14_484], 0],
    ["movielens-small/raw/ml-latest-small.zip", [610, 1475, 9742], [3574, 100_836], 0],
  ])("%s", async (name, nodes, edges, width, split) => {
    const { nodeTypes, relations } = (await sample(name)).report;
    const counts = (sets: { count: number }[]): number[] => sets.map(({ count }) => count).sort((a, b) => a - b);
    expect([counts(nodeTypes), counts(relations.filter(({ added }) => !added))]).toEqual([nodes, edges]);
    if (width === 0) return;
    const labelled = nodeTypes.find(({ label }) => label);
    expect([labelled?.columns.find((column) => column.name === "feat")?.width, labelled?.split]).toEqual([
      width,
      split,
    ]);
  });

  test("Planetoid's pickles give the graph of its rebuilt twin", async () => {
    const twins = await Promise.all([sample("cora/planetoid"), sample("formats/graphsaint-cora.zip")]);
    const [first, second] = twins.map((data) => ({
      edges: edgesOf(data).join(),
      labels: cellsOf(data.nodes.categories[0]).join(""),
      split: splitOf(data).join(""),
      features: rowsOf(data.nodes.numbers[0]).map((row) => row.reduce((sum, value, i) => sum + value * (i + 1), 0)),
    }));
    expect(first).toEqual(second);
  });

  test("a packed Matrix Market file", async () => {
    const archive = zip({
      "c/c.mtx": fs.readFileSync(path.join(SAMPLES, "formats/chesapeake.mtx")),
      "c/c_coord.mtx": "",
    });
    expect((await imported({ archive })).counts).toEqual({ nodes: 39, edges: 340 });
  });

  test("the partial ogbn-arxiv is refused", async () => {
    await expect(sample("formats/ogbn-arxiv-partial")).rejects.toThrow("It is incomplete: it has no raw/edge.csv.gz");
  });
});
