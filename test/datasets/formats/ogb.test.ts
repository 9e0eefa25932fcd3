import zlib from "node:zlib";
import { expect, test } from "vitest";
import { startMirror } from "../catalog/mirror.js";
import { zip } from "../packing.js";
import { cellsOf, edgesOf, imported, importSource, lines, newFolder, refused, rowsOf, splitOf } from "../uploads.js";

type Files = Record<string, string | undefined>;

function packed(files: Files): Buffer {
  const present = Object.entries(files).flatMap(([name, text]) =>
    text === undefined ? [] : [[`top/${name}.csv.gz`, zlib.gzipSync(lines(text))]],
  );
  return zip(Object.fromEntries(present));
}

const WRITES = "raw/relations/author___writes___paper";
const mag: Files = {
  "raw/num-node-dict": "paper,author / 3,2",
  "raw/triplet-type-list": "author,writes,paper / paper,cites,paper",
  "raw/nodetype-has-label": "paper,author / True,False",
  "raw/node-feat/paper/node-feat": "0.5,1 / 2,3 / 4,5e-01",
  "raw/node-feat/paper/node_year": "2019 / 2010 / 2018",
  "raw/node-label/paper/node-label": "7 / nan / 2",
  [`${WRITES}/edge`]: "1,2 / 0,0 / 1,1",
  [`${WRITES}/num-edge-list`]: "3",
  [`${WRITES}/edge_reltype`]: "0 / 0 / 0",
  [`${WRITES}/edge-feat`]: "12 / 0 / 11",
  "raw/relations/paper___cites___paper/edge": "0,1",
  "split/time/paper/train": "2",
  "split/time/paper/test": "0",
};

test("the heterogeneous layout imports", async () => {
  const data = await imported({ archive: packed(mag) });
  expect([data.counts, data.warnings]).toEqual([{ nodes: 5, edges: 8, addedEdges: 4 }, []]);
  expect(data.graph.relations.map(({ name }) => name)).toEqual(["writes", "cites", "rev_writes", "rev_cites"]);
  expect([edgesOf(data), edgesOf(data, 3)]).toEqual([["0>0", "1>1", "1>2"], ["1>0"]]);
  expect(data.relation.numbers.map(rowsOf)).toEqual([[[0], [11], [12]]]);
  expect(data.nodes.numbers.flatMap(rowsOf).flat()).toEqual([0.5, 1, 2, 3, 4, 0.5]);
  expect(data.nodes.categories.map(cellsOf)).toEqual([
    ["2019", "2010", "2018"],
    ["7", null, "2"],
  ]);
  expect(splitOf(data)).toEqual([3, 0, 1]);
  expect(data.report.nodeTypes).toMatchObject([{ label: "label" }, { label: undefined, split: undefined }]);
});

test("the homogeneous layout imports, with the first of its splits", async () => {
  const files = {
    "raw/num-node-list": "2",
    "raw/edge": "0,1",
    "raw/node-label": "0.5 / 1",
    "split/a/valid": "1",
    "split/b/train": "0",
  };
  const data = await imported({ archive: packed(files) }, { undirected: true });
  expect([edgesOf(data), splitOf(data), rowsOf(data.nodes.numbers[0]).flat()]).toEqual([
    ["1>0", "0>1"],
    [0, 2],
    [0.5, 1],
  ]);
  expect(data.warnings).toEqual([expect.stringContaining("split/b/train.csv.gz")]);
});

test.each<[Files, string]>([
  [{ [`${WRITES}/edge`]: undefined }, `no top/${WRITES}/edge.csv.gz`],
  [{ [`${WRITES}/edge`]: "2,2 / 0,0 / 1,1" }, 'those of the type "author" are 0 to 1'],
  [{ [`${WRITES}/num-edge-list`]: "4" }, "the count beside it is 4"],
  [{ "raw/num-node-dict": "paper,author / 3,2 / 3,2" }, "one graph"],
  [{ "raw/num-node-dict": "paper,writer / 3,2" }, 'the node type "author"'],
  [{ "raw/node-feat/paper/node-feat": "1,2 / 3 / 4,5" }, "line 2: The row has 1 cell"],
  [{ "raw/node-feat/paper/node-feat": "a,b / 1,2 / 3,4" }, "no header"],
  [{ "raw/node-label/paper/node-label": "1 / 2" }, '3 nodes of the type "paper"'],
  [{ "split/time/paper/test": "3" }, "Node 3 is not among"],
])("fault %# is named", async (files, words) => {
  expect((await refused({ archive: packed({ ...mag, ...files }) })).message).toContain(words);
});

test("ogbn-mag is downloaded, here from a mock server", async () => {
  const site = { folder: newFolder(), mirror: await startMirror((_, reply) => reply.end(packed(mag))) };
  expect((await importSource({ catalog: "ogbn-mag", site })).counts.nodes).toBe(5);
});
