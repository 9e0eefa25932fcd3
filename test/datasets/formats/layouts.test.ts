// One small graph, 0 → 1 → 2, in each layout.
import { expect, test } from "vitest";
import { type Entries, npy, tarball, zip } from "../packing.js";
import { cellsOf, edgesOf, idsOf, imported, lines, refused, rowsOf, splitOf } from "../uploads.js";

const ROWS = [
  [1, 0],
  [0, 1],
  [1, 1],
];
const ints = (...values: number[]): Buffer => npy("<i4", [values.length], values);
const feats = npy("<f4", [3, 2], ROWS.flat());
const latin = (text: string): Buffer => Buffer.from(text, "latin1");
const strings = (dtype: string, shape: number[], text: string): Buffer =>
  Buffer.concat([npy(dtype, shape, []), latin(text)]);
const arrays = (members: Entries, prefix = ""): Entries =>
  Object.fromEntries(Object.entries(members).map(([name, bytes]) => [`${prefix}${name}.npy`, bytes]));
const CSR = { shape: ints(3, 3), data: ints(1, 1), indices: ints(1, 2), indptr: ints(0, 1, 2, 2) };
const scipy = (format: string, members: Entries = {}): Buffer =>
  zip(arrays({ ...CSR, format: strings("|S3", [], format), ...members }));
const coo = scipy("coo", { row: ints(0, 1), col: ints(1, 2) });

const byte = String.fromCharCode;
function pickled(rows: number[][]): Buffer {
  const dtype = "cnumpy\ndtype\nU\x02u1\x85R";
  const state = `(K\x01K${byte(rows.length)}K\x02\x86${dtype}\x89U${byte(2 * rows.length, ...rows.flat())}t`;
  return latin(`\x80\x02cnumpy.core.multiarray\n_reconstruct\n)R${state}b.`);
}
const planetoid = {
  "ind.t.allx": pickled([ROWS[0]]),
  "ind.t.tx": pickled([ROWS[2], ROWS[1]]),
  "ind.t.y": pickled([[1, 0]]),
  "ind.t.ally": pickled([[1, 0]]),
  "ind.t.ty": pickled([
    [1, 0],
    [0, 1],
  ]),
  "ind.t.test.index": lines("2 / 1"),
  "ind.t.graph": latin("\x80\x02}(K\x00]K\x01aK\x01]K\x02au."),
};
const benchmark = {
  ...arrays(CSR, "adj_"),
  ...arrays(
    { shape: ints(3, 2), data: ints(1, 1, 1, 1), indices: ints(0, 1, 1, 0), indptr: ints(0, 1, 2, 4) },
    "attr_",
  ),
  "labels.npy": ints(0, 1, 0),
};
const saint = {
  "adj_full.npz": scipy("csr"),
  "feats.npy": feats,
  "class_map.json": '{"2": 0, "0": 0, "1": 1}',
  "role.json": '{"tr": [0], "va": [1], "te": [2]}',
};
const linqs = { "t.content": lines("0\t1\t0\t0 / 1\t0\t1\t1 / 2\t1\t1\t0"), "t.cites": lines("1\t0 / 2\t1") };
const edges = lines("src_id,dst_id / 0,1 / 1,2");
const dgl = {
  "meta.yaml": "node_data: [{file_name: n.csv}]\nedge_data: [{file_name: e.csv}]",
  "n.csv": lines(
    'node_id,label,train_mask,graph_id,feat / 0,0,True,7,"1.0,0.0" / 1,1,False,7,"0.0,1.0" / 2,0,False,7,"1.0,1.0"',
  ),
  "e.csv": edges,
};

test.each<[string, Entries, number[]]>([
  ["Planetoid", planetoid, [1, 3, 3]],
  ["LINQS", linqs, []],
  ["gnn-benchmark", { "t.npz": zip(benchmark) }, []],
  ["GraphSAINT", saint, [1, 2, 3]],
  [
    "Reddit",
    {
      "reddit_graph.npz": coo,
      "reddit_data.npz": zip(arrays({ feature: feats, label: ints(0, 1, 0), node_types: ints(3, 0, 1) })),
    },
    [3, 0, 1],
  ],
  [
    "Reddit with self-loops",
    {
      "reddit_self_loop_graph.npz": coo,
      "reddit_data.npz": zip(arrays({ feature: feats, label: ints(0, 1, 0), node_types: ints(3, 0, 1) })),
    },
    [3, 0, 1],
  ],
  ["DGL CSV", dgl, [1, 0, 0]],
  [
    "MUSAE",
    {
      "t_edges.csv": edges,
      "t_target.csv": lines("id,target / 1,1 / 0,0 / 2,0"),
      "t.json": '{"0":[0],"1":[1,1],"2":[1,0]}',
    },
    [],
  ],
  [
    "an edge list",
    { "edge_list.csv": lines("0,1 / 1,2"), "features.csv": ROWS.join("\n"), "labels.csv": lines("0 / 1 / 0") },
    [],
  ],
  ["tables", { "edges.csv": edges, "nodes.csv": lines("id,label,a,b / 0,0,1,0 / 1,1,0,1 / 2,0,1,1"), README: "" }, []],
])("%s", async (_, files, split) => {
  const inFolder = Object.entries(files).flatMap(([name, bytes]) => [
    [`top/${name}`, bytes],
    [`__MACOSX/top/._${name}`, ""],
  ]);
  for (const archive of [zip(files), await tarball(Object.fromEntries(inFolder))]) {
    const data = await imported({ archive }, { undirected: false });
    const [features, labels] = [rowsOf(data.nodes.numbers[0]), cellsOf(data.nodes.categories[0])];
    expect([edgesOf(data), features, labels, splitOf(data)]).toEqual([["0>1", "1>2"], ROWS, ["0", "1", "0"], split]);
    expect(data.report.nodeTypes[0].label).toBe("label");
  }
});

test("a SciPy matrix points from rows to columns in every format, and keeps its weights", async () => {
  const csc = scipy("csc", { indices: ints(0, 1), indptr: ints(0, 0, 1, 2), data: ints(5, 7) });
  const graphs = await Promise.all([scipy("csr"), coo, csc].map((archive) => imported({ archive })));
  for (const graph of graphs) expect(edgesOf(graph)).toEqual(["0>1", "1>2"]);
  expect(graphs.map(({ relation }) => relation.numbers.map(rowsOf))).toEqual([[], [], [[[5], [7]]]]);
});

test("Planetoid is undirected, and a node missing from test.index has no label", async () => {
  const data = await imported({ archive: zip({ ...planetoid, "ind.t.test.index": lines("3 / 1") }) });
  expect([data.counts.edges, cellsOf(data.nodes.categories[0]), splitOf(data)]).toEqual([
    4,
    ["0", "1", null, "0"],
    [1, 3, 0, 3],
  ]);
});

test("gnn-benchmark's names are used, its pickles are not, and wide features stay sparse", async () => {
  const names = { node_names: strings("|S1", [3], "abc"), class_names: strings("<U1", [2], "é\0\0\0y\0\0\0") };
  const more = arrays({ ...names, metadata: npy("|O", [1], []), attr_shape: ints(3, 200_000) });
  const data = await imported({ archive: zip({ ...benchmark, ...more }) });
  expect([
    idsOf(data).join(""),
    cellsOf(data.nodes.categories[0]).join(""),
    data.nodes.numbers[0].matrix.layout,
  ]).toEqual(["abc", "éyé", "sparse"]);
  expect(data.warnings.join()).toContain('left out "metadata.npy"');
});

test("GraphSAINT's lists are a row of labels each", async () => {
  const data = await imported({ archive: zip({ ...saint, "class_map.json": JSON.stringify({ ...ROWS }) }) });
  expect(rowsOf(data.nodes.numbers[1])).toEqual(ROWS);
});

test.each<Entries>([
  { "nodes-user.csv": lines("id / u"), "edges-user-buys-item.csv": lines("src,dst / u,i") },
  {
    "meta.yaml":
      "separator: ';'\nnode_data: [{file_name: u, ntype: user, node_id_field: who}]\nedge_data: [{file_name: b, etype: [user, buys, item], src_id_field: a, dst_id_field: b}]",
    u: lines("age;who / 3;u"),
    b: lines("b;a / i;u"),
  },
])("typed tables %#", async (files) => {
  const data = await imported({ archive: zip(files) });
  expect([data.relation, edgesOf(data)]).toMatchObject([{ src: "user", name: "buys", dst: "item" }, ["u>i"]]);
});

test.each<[Entries, string]>([
  [
    { ...planetoid, "ind.t.graph": "cfractions\nFraction\n)R." },
    '"fractions.Fraction", and pickles are never executed',
  ],
  [{ ...planetoid, "ind.t.tx": planetoid["ind.t.tx"].subarray(0, 60) }, "damaged or cut short"],
  [{ ...planetoid, "ind.t.test.index": lines("1 / 1") }, "distinct nodes"],
  [{ "ind.t.graph": "" }, 'not "ind.t.allx" beside it'],
  [{ "adj_matrix.npy": npy("|O", [], []) }, 'adj_matrix.npy: Its dtype, "|O", means pickled'],
  [{ ...benchmark, "attr_indices.npy": ints(0, 1, 2, 0) }, "names column 2 of 2"],
  [{ "a.npz": scipy("csr", { indptr: ints(0, 2, 1, 2) }) }, '"indptr" must rise'],
  [{ "a.npz": scipy("csr", { shape: ints(3, 4) }) }, "must be square"],
  [{ "a.npz": coo, "b.npz": coo }, "more than one dataset"],
  [{ ...saint, "role.json": '{"tr": [0], "va": [0], "te": []}' }, "each in one role"],
  [{ ...linqs, "t.cites": lines("1\tghost") }, '"ghost" is not in t.content'],
  [{ ...dgl, "n.csv": dgl["n.csv"].replace(",7,", ",8,") }, "several graphs"],
  [{ "edges-a-b.csv": edges }, "edges-<srcType>-<relation>-<dstType>"],
])("fault %# is named", async (files, words) => {
  expect((await refused({ archive: zip(files) })).message).toContain(words);
});
