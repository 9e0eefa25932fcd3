import zlib from "node:zlib";
import { describe, expect, test } from "vitest";
import YAML from "yaml";
import { type Entries, npy, tarball, zip } from "../packing.js";
import { cellsOf, edgesOf, imported, refused, rowsOf, splitOf } from "../uploads.js";

const numpy = (name: string, path: string): object => ({ name, format: "numpy", path });
const set = (name: string): object[] => [
  { type: null, data: [numpy("seeds", `${name}.npy`), numpy("labels", `${name}-labels.npy`)] },
];
const graph = { nodes: [{ num: 4 }], edges: [{ format: "numpy", path: "edges.npy" }] };
const task = { name: "topics", train_set: set("train"), test_set: set("test") };

function dataset(files: Entries = {}, metadata: object = {}): Entries {
  const features = [
    { domain: "node", ...numpy("feat", "data/feat.npy") },
    { domain: "edge", ...numpy("weight", "data/weight.npy") },
  ];
  return {
    "metadata.yaml": YAML.stringify({ graph, feature_data: features, tasks: [task], ...metadata }),
    "edges.npy": npy("<i8", [2, 3], [2, 0, 3, 1, 1, 0]),
    "data/feat.npy": npy("<f4", [4, 2], [1, 2, 3, 4, 5, 6, 7, 8]),
    "data/weight.npy": npy("<f8", [3], [21, 1, 30]),
    "train.npy": npy("<i8", [2], [3, 0]),
    "train-labels.npy": npy("<i8", [2], [10, 2]),
    "test.npy": npy("<i8", [1], [1]),
    "test-labels.npy": npy("<i8", [1], [-1]),
    ...files,
  };
}

const under = (folder: string, entries: Entries): Entries =>
  Object.fromEntries(Object.entries(entries).map(([name, content]) => [`${folder}/${name}`, content]));
const csvGraph = { graph: { ...graph, edges: [{ format: "csv", path: "edges.csv" }] } };

test.each<[string, () => Buffer | Promise<Buffer>]>([
  ["a zip", () => zip(dataset())],
  ["a stored zip with a top folder", () => zip(under("top", dataset({ "preprocessed/metadata.yaml": "" })), false)],
  ["a tar", () => tarball(under(".", dataset()))],
  ["a tar.gz", async () => zlib.gzipSync(await tarball(under("a/b", dataset())))],
  ["CSV edges", () => zip(dataset({ "edges.csv": "2,1\n0,1\n3,0\n" }, csvGraph))],
  ["edges as rows", () => zip(dataset({ "edges.npy": npy(">i4", [3, 2], [2, 1, 0, 1, 3, 0]) }))],
])("%s imports", async (_, pack) => {
  const data = await imported({ archive: await pack() });
  expect(edgesOf(data)).toEqual(["3>0", "0>1", "2>1"]);
  expect(rowsOf(data.relation.numbers[0])).toEqual([[30], [1], [21]]);
  expect(data.nodes.numbers[0].columns).toEqual([{ name: "feat", width: 2 }]);
  expect(rowsOf(data.nodes.numbers[0]).flat()).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  expect(cellsOf(data.nodes.categories[0])).toEqual(["2", null, null, "10"]);
  expect(splitOf(data)).toEqual([1, 3, 0, 1]);
  expect(data.report.nodeTypes[0]).toMatchObject({ label: "label", split: { train: 2, val: 0, test: 1 } });
  expect(["3", "4", "03", "-1"].map(data.ids.rowOf)).toEqual([3, -1, -1, -1]);
});

test("a dropped edge takes its features with it", async () => {
  const archive = zip(dataset({ "edges.npy": npy("<i8", [2, 3], [2, 9, 3, 1, 1, 0]) }));
  expect((await refused({ archive })).message).toContain("Edge 1 names node 9");
  const data = await imported({ archive }, { unknownNodes: "drop" });
  expect([edgesOf(data), rowsOf(data.relation.numbers[0]).flat()].flat()).toEqual(["3>0", "2>1", 30, 21]);
});

describe("labels", () => {
  const floats = { "train-labels.npy": npy("<f4", [2], [1, 0]), "test-labels.npy": npy("<f4", [1], [1]) };

  test("a matrix is a wide number column", async () => {
    const files = {
      "train-labels.npy": npy("|b1", [2, 2], [1, 0, 1, 1]),
      "test-labels.npy": npy("|b1", [1, 2], [0, 1]),
    };
    const { nodes, report } = await imported({ archive: zip(dataset(files)) });
    expect(rowsOf(nodes.numbers[1]).flat()).toEqual([1, 1, 0, 1, Number.NaN, Number.NaN, 1, 0]);
    expect(report.nodeTypes[0].columns[1]).toMatchObject({ name: "label", type: "vector", width: 2, missing: 1 });
  });

  test("floats are numbers, unless the task counts classes", async () => {
    const { nodes } = await imported({ archive: zip(dataset(floats)) });
    expect(rowsOf(nodes.numbers[1]).flat()).toEqual([0, 1, Number.NaN, 1]);
    const counted = await imported({ archive: zip(dataset(floats, { tasks: [{ ...task, num_classes: 2 }] })) });
    expect(cellsOf(counted.nodes.categories[0])).toEqual(["0", "1", null, "1"]);
  });

  test("a feature named label is never an input", async () => {
    const metadata = { feature_data: [{ domain: "node", ...numpy("label", "y.npy") }], tasks: null };
    const { nodes } = await imported({
      archive: zip(dataset({ "y.npy": npy("<i8", [4, 1], [2, 1, 1, 0]) }, metadata)),
    });
    expect([nodes.numbers, cellsOf(nodes.categories[0])]).toEqual([[], ["2", "1", "1", "0"]]);
  });
});

test.each<[string, Entries, object, string]>([
  ["too few feature rows", { "data/feat.npy": npy("<f4", [1], [1]) }, {}, "the graph has 4 nodes"],
  ["an infinite feature", { "data/feat.npy": npy("<f8", [4], [1, 2, 1e300, 4]) }, {}, 'Row 2 of "feat"'],
  ["a seed out of range", { "test.npy": npy("<i8", [1], [4]) }, {}, "Node 4 is not among"],
  ["a seed in two sets", { "test.npy": npy("<i8", [1], [3]) }, {}, "Node 3 is in an earlier set"],
  ["labels of another length", { "test-labels.npy": npy("<i8", [2], [1, 1]) }, {}, "Give each seed a row"],
  ["a header over CSV edges", { "edges.csv": "src,dst\n0,1" }, csvGraph, "edges.csv line 1"],
  ["a missing file", {}, csvGraph, '"edges.csv", which is not a file'],
  ["torch tensors", {}, { graph: { ...graph, edges: [{ format: "torch", path: "edges.npy" }] } }, "numpy.save"],
  ["two node types", {}, { graph: { ...graph, nodes: [{ num: 1 }, { num: 3 }] } }, "2 node types"],
  ["no node count", {}, { graph: { ...graph, nodes: [{}] } }, "/graph/nodes/0"],
  ["broken YAML", { "metadata.yaml": "graph: [" }, {}, "not valid YAML"],
])("%s is named", async (_, files, metadata, words) => {
  const problem = await refused({ archive: zip(dataset(files, metadata)) });
  expect([problem.status, problem.message]).toEqual([422, expect.stringContaining(words)]);
});

describe("a typed graph", () => {
  const edges = [{ ...graph.edges[0], type: "user:buys:item" }];
  const typed = {
    graph: {
      nodes: [
        { type: "user", num: 4 },
        { type: "item", num: 2 },
      ],
      edges,
    },
    feature_data: [
      { domain: "node", type: "user", ...numpy("feat", "data/feat.npy") },
      { domain: "node", type: "item", ...numpy("feat", "item.npy") },
      { domain: "edge", type: "user:buys:item", ...numpy("weight", "data/weight.npy") },
    ],
    tasks: [{ train_set: [{ ...set("train")[0], type: "user" }], test_set: [{ ...set("test")[0], type: "item" }] }],
  };
  const files = { "item.npy": npy("<f4", [2], [8, 9]), "pairs.npy": npy("<i8", [1, 2], [2, 1]) };
  const archive = (changes: object = {}): Buffer => zip(dataset(files, { ...typed, ...changes }));

  test("gives each type its own features, sets and edges", async () => {
    const data = await imported({ archive: archive() });
    expect(data.report.nodeTypes).toMatchObject([
      { name: "user", label: "label", split: { train: 2, test: 0 } },
      { name: "item", label: undefined, split: { train: 0, test: 1 } },
    ]);
    expect(rowsOf(data.graph.nodeTypes[1].numbers[0])).toEqual([[8], [9]]);
    expect(edgesOf(data, 1)).toEqual(["1>0", "1>2", "0>3"]);
    expect(rowsOf(data.graph.relations[1].numbers[0]).flat()).toEqual([1, 21, 30]);
  });

  test("imports with only a link task", async () => {
    const tasks = [{ name: "links", train_set: [{ type: "user:buys:item", data: [numpy("seeds", "pairs.npy")] }] }];
    const { counts, warnings } = await imported({ archive: archive({ tasks }) });
    expect(counts).toEqual({ nodes: 6, edges: 6, addedEdges: 3 });
    expect(warnings).toContainEqual(expect.stringContaining('left out the task "links"'));
  });

  test.each<[object, string]>([
    [{ feature_data: [{ domain: "node", ...numpy("feat", "item.npy") }] }, '"feat" has no type'],
    [{ tasks: [{ train_set: [{ ...set("train")[0], type: "usr" }] }] }, 'the type "usr"'],
    [{ graph: { ...typed.graph, nodes: [...typed.graph.nodes, { type: "a.b", num: 1 }] } }, '"a.b" cannot name'],
    [{ graph: { ...typed.graph, edges: [...edges, ...edges] } }, "listed twice"],
  ])("names fault %#", async (changes, words) => {
    expect((await refused({ archive: archive(changes) })).message).toContain(words);
  });
});

describe("damaged archives", () => {
  test("a changed byte fails the CRC", async () => {
    const archive = zip(dataset(), false);
    archive[archive.indexOf("num: 4") + 5]++;
    expect((await refused({ archive })).message).toContain('"metadata.yaml" fails its CRC');
  });

  test("an archive cut anywhere is refused", async () => {
    const plain = await tarball(dataset());
    for (const whole of [zip(dataset()), plain.subarray(0, -1024), zlib.gzipSync(plain)]) {
      for (let cut = 1; cut < whole.length; cut += Math.ceil(whole.length / 12)) {
        expect((await refused({ archive: whole.subarray(0, -cut) })).status).toBe(422);
      }
    }
  });

  test("a tar.gz with a wrong checksum is refused", async () => {
    const archive = zlib.gzipSync(Buffer.concat([await tarball(dataset()), Buffer.alloc(3 << 20)]));
    archive[archive.length - 8]++;
    expect((await refused({ archive })).code).toBe("damaged-file");
  });

  test("entries never leave the archive", async () => {
    const entries = dataset({ "../outside.txt": "x" });
    for (const archive of [zip(entries), await tarball(entries)]) {
      expect((await refused({ archive })).message).toContain("../outside.txt");
    }
    const linked = await tarball(dataset({}, csvGraph), { "edges.csv": "../edges.csv" });
    expect((await refused({ archive: linked })).message).toContain("not as a link");
  });

  test("other content is named", async () => {
    expect((await refused({ archive: "src,dst\n" })).message).toContain("not a zip, tar or tar.gz");
    expect((await refused({ archive: zip({ "a.csv": "" }) })).message).toContain('"a.csv", which is no known layout');
  });
});
