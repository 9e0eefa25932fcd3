// A small valid upload in every format, by its parts.
import { parquetWriteBuffer } from "hyparquet-writer";
import { npy } from "../datasets/packing.js";
import { lines } from "../datasets/uploads.js";
import type { ArraySample, Members, Sample } from "./samples.js";

const ints = (...values: number[]): ArraySample => ({ dtype: "<i4", shape: [values.length], values });
const floats = (rows: number, ...values: number[]): ArraySample => ({
  dtype: "<f4",
  shape: [rows, values.length / rows],
  values,
});
const latin = (text: string): Buffer => Buffer.from(text, "latin1");
const strings = (dtype: string, shape: number[], text: string): Buffer =>
  Buffer.concat([npy(dtype, shape, []), latin(text)]);
const renamed = (members: Members, prefix: string, suffix: string): Members =>
  Object.fromEntries(Object.entries(members).map(([name, member]) => [prefix + name + suffix, member]));
const npz = (members: Members): Sample => ({ zip: renamed(members, "", ".npy") });
const archive = (zip: Members): Members => ({ archive: { zip } });

const feat = floats(3, 1, 0, 0, 1, 1, 1);
const pairs = { ...ints(0, 1, 2, 1, 2, 0), shape: [2, 3] };
const CSR = { shape: ints(3, 3), data: ints(1, 2), indices: ints(1, 2), indptr: ints(0, 1, 2, 2) };
const scipy = (format: string, more: Members = {}): Sample =>
  npz({ ...CSR, format: strings("|S3", [], format), ...more });
const coo = scipy("coo", { row: ints(0, 1), col: ints(1, 2) });
const edges = lines("src,dst,weight,time / 0,1,0.5,10 / 1,2,2,20 / 1,2,1,30");
const nodes = lines(
  'id,label,split,x,seen,vec,ok,tags / 0,é,train,1.5,2024-03-01,"[1, 2]",true,a|b / ' +
    '1,b,val,,2024-03-01T09:30:00Z,"[0, 4]",false,b / 2,"c,""d""",test,-3e2,,,no,',
);

function parquet(codec: "SNAPPY" | "UNCOMPRESSED"): Sample {
  const columnData = [
    { name: "id", data: [0n, 1n, 2n], type: "INT64" as const },
    { name: "label", data: ["a", null, "a"], type: "STRING" as const },
    { name: "x", data: [0.1, null, 3], type: "FLOAT" as const },
    { name: "ok", data: [true, false, null], type: "BOOLEAN" as const },
    { name: "seen", data: [new Date(0), new Date(1e12), null], type: "TIMESTAMP" as const },
    { name: "vec", data: [[1, 2], [3, 4], null], type: "JSON" as const },
  ];
  const bytes = Buffer.from(parquetWriteBuffer({ codec, rowGroupSize: 2, columnData }));
  const start = bytes.length - 8 - bytes.readUInt32LE(bytes.length - 8);
  return { frame: "parquet", body: bytes.subarray(0, start), metadata: bytes.subarray(start, -8) };
}

const REL = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
export const workbook = (rows: string): Sample => ({
  zip: {
    "xl/workbook.xml": `<workbook xmlns:r="${REL}"><sheets><sheet name="a" r:id="s"/></sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="s" Type="${REL}/worksheet" Target="sheet.xml"/><Relationship Id="y" Type="${REL}/styles" Target="styles.xml"/></Relationships>`,
    "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>',
    "xl/sheet.xml": `<worksheet><sheetData>${rows}</sheetData></worksheet>`,
  },
});
const sheet = [
  '<row r="1"><c r="A1" t="str"><v>id</v></c><c r="B1" t="inlineStr"><is><t>seen</t></is></c></row>',
  '<row r="2"><c r="A2"><v>0</v></c><c r="B2" s="1"><v>45352.5</v></c></row>',
  '<row r="3"><c r="A3"><v>1</v></c><c r="B3" t="e"><v>#N/A</v></c></row><row r="4"><c r="A4"><v>2</v></c></row>',
].join("\n");

const byte = String.fromCharCode;
const ndarray = (shape: string, ...values: number[]): string =>
  `cnumpy.core.multiarray\n_reconstruct\n)R(K\x01${shape}cnumpy\ndtype\nU\x02u1\x85R\x89U${byte(values.length, ...values)}tb`;
const vector = (...values: number[]): string => ndarray(`K${byte(values.length)}\x85`, ...values);
const dense = (...values: number[]): Buffer =>
  latin(`\x80\x02${ndarray(`K${byte(values.length / 2)}K\x02\x86`, ...values)}.`);
export const planetoid = {
  "ind.t.allx": dense(1, 0),
  "ind.t.tx": latin(
    "\x80\x02cscipy.sparse.csr\ncsr_matrix\n)\x81}(U\x06_shapeK\x02K\x02\x86" +
      `U\x06indptr${vector(0, 1, 2)}U\x07indices${vector(1, 0)}U\x04data${vector(1, 1)}ub.`,
  ),
  "ind.t.y": dense(1, 0),
  "ind.t.ally": dense(1, 0),
  "ind.t.ty": dense(1, 0, 0, 1),
  "ind.t.test.index": lines("2 / 1"),
  "ind.t.graph": latin("\x80\x02}q\0(K\0]q\x01K\x01aK\x01]q\x02(K\x02K\0eu."),
};

export const graphSaint = {
  "adj_full.npz": scipy("csr"),
  "feats.npy": feat,
  "class_map.json": '{"2": [0, 1], "0": [1, 0], "1": [1, 1]}',
  "role.json": '{"tr": [0], "va": [1], "te": [2]}',
};

const V2000 = lines(
  "m1 /  /  /   2  1  0  0  0  0  0  0  0  0999 V2000 /     0.0000    0.0000    0.0000 C   0  0 / " +
    "    1.2000    0.0000    0.0000 O   0  0 /   1  2  2 / M  END / >  <y> / 1.5 /  / >  <split> / train /  / $$$$",
);
const V3000 = lines(
  "m2 /  /  /   0  0  0     0  0            999 V3000 / M  V30 BEGIN CTAB / M  V30 COUNTS 2 1 0 0 0 / " +
    "M  V30 BEGIN ATOM / M  V30 7 C 0 0 0 0 / M  V30 9 O 1.2 - / M  V30 0 0 0 / M  V30 END ATOM / " +
    "M  V30 BEGIN BOND / M  V30 1 2 7 9 / M  V30 END BOND / M  V30 END CTAB / M  END / $$$$",
);
const positions = floats(2, 0, 0, 0, 1.2, 0, 0);
export const qm9Edges = {
  n_node: ints(2),
  n_edge: ints(2),
  node_attr: floats(2, ...Array(22).fill(6)),
  node_pos: positions,
  src: ints(0, 1),
  dst: ints(1, 0),
  edge_attr: floats(2, 0, 1, 0, 0, 0, 1, 0, 0),
  targets: floats(1, ...Array(19).fill(1)),
};

const numpy = (name: string): string => `name: ${name}, format: numpy, path: ${name}.npy`;

export const CORPUS: Record<string, Members> = {
  CSV: { nodes, edges },
  "CSV of another locale": {
    nodes: lines(
      "sep=; / # note / id;price;day;share / 0;1.234,5;31.01.2024;7% / 1;(4);1 Feb 2024 3:05 pm;1,5% / 2;;;",
    ),
    edges: { gzip: lines("0\t1 / 1\t2") },
  },
  "typed tables": { "nodes.user": nodes, "edges.user.buys.item": edges, "edges.item.near.item": lines("a b / 1 2") },
  "JSON lines": {
    nodes: lines(
      '{"id": 0, "x": 1.10, "vec": [1, 2], "tags": ["a"]} / {"id": 1, "x": NaN, "more": {"a": "\\u00e9"}} / {"id": 2}',
    ),
    edges: lines('{"src": 0, "dst": 1} / {"src": 1, "dst": 2, "weight": 2}'),
  },
  Parquet: { nodes: parquet("UNCOMPRESSED"), edges },
  "Parquet with Snappy": { nodes: parquet("SNAPPY"), edges },
  xlsx: { nodes: workbook(sheet), edges },
  npy: { nodes: feat, edges: pairs },
  "Matrix Market": {
    nodes: lines("%%MatrixMarket matrix array real general / 3 1 / 1 / .5 / 0"),
    edges: lines("%%MatrixMarket matrix coordinate real symmetric / 3 3 2 / 3 1 0.5 / 2 2 7"),
  },
  "SciPy CSR": { archive: scipy("csr") },
  "SciPy CSC": { archive: scipy("csc") },
  "SciPy COO": { archive: coo },
  Planetoid: archive(planetoid),
  LINQS: archive({ "t.content": lines("0\t1\t0\ta / 1\t0\t1\tb / 2\t1\t1\ta"), "t.cites": lines("1\t0 / 2\t1") }),
  "gnn-benchmark": {
    archive: npz({
      ...renamed(CSR, "adj_", ""),
      ...renamed({ ...CSR, shape: ints(3, 40) }, "attr_", ""),
      labels: ints(0, 1, 0),
      node_names: strings("|S1", [3], "abc"),
      class_names: strings("<U1", [2], "é\0\0\0y\0\0\0"),
    }),
  },
  GraphSAINT: archive(graphSaint),
  Reddit: archive({
    "reddit_graph.npz": coo,
    "reddit_data.npz": npz({ feature: feat, label: ints(0, 1, 0), node_types: ints(3, 0, 1) }),
  }),
  HeCo: archive({
    "pa.txt": lines("0\t0 / 2\t1"),
    "p_feat.npz": scipy("csr"),
    ...renamed({ labels: ints(0, 1, 0), train_20: ints(0), val_20: ints(1), test_20: ints(2) }, "", ".npy"),
  }),
  MUSAE: archive({
    "t_edges.csv": edges,
    "t_target.csv": lines("id,target / 1,1 / 0,0 / 2,0"),
    "t.json": '{"0":[0],"1":[1,30],"2":[1,0]}',
  }),
  "edge list": archive({
    "edge_list.csv": lines("0,1 / 1,2"),
    "features.csv": lines("1,0 / 0,1 / 1,1"),
    "labels.csv": lines("0 / 1 / 0"),
  }),
  "DGL CSV": archive({
    "meta.yaml": "node_data: [{file_name: n.csv, ntype: u}]\nedge_data: [{file_name: e.csv, etype: [u, r, u]}]",
    "n.csv": lines('node_id,label,train_mask,graph_id,feat / 0,0,True,7,"1.0,0.0" / 1,1,False,7,"0.0,1.0"'),
    "e.csv": lines("src_id,dst_id / 0,1"),
  }),
  "packed tables": archive({ "nodes-user.csv": nodes, "edges-user-buys-item.csv.gz": { gzip: edges } }),
  MovieLens: archive({
    "movies.csv": lines("movieId,title,genres / 1,A,x|y / 2,B,y"),
    "ratings.csv": lines("userId,movieId,rating,timestamp / 1,1,4.5,964982703 / 2,2,3,964982704"),
    "tags.csv": lines("userId,movieId,tag / 1,1,Fun / 2,1,fun"),
  }),
  GraphBolt: archive({
    "metadata.yaml": lines(
      `graph: /   nodes: [{type: u, num: 3}] /   edges: [{type: "u:r:u", ${numpy("edges")}}] / feature_data: / ` +
        `- {domain: node, ${numpy("feat")}} / - {domain: edge, ${numpy("weight")}} / ` +
        `tasks: [{num_classes: 2, train_set: [{data: [{${numpy("seeds")}}, {${numpy("labels")}}]}]}]`,
    ),
    ...renamed({ edges: pairs, feat, weight: ints(1, 2, 3), seeds: ints(2, 0), labels: ints(1, 0) }, "", ".npy"),
  }),
  OGB: archive({
    "raw/num-node-list.csv": "3\n",
    "raw/num-edge-list.csv": "2\n",
    "raw/edge.csv.gz": { gzip: lines("0,1 / 1,2") },
    "raw/node-label.csv": lines("0 / nan / 1"),
    "split/a/train.csv": lines("0 / 2"),
  }),
  "OGB, typed": archive({
    "raw/num-node-dict.csv": lines("p,a / 3,2"),
    "raw/triplet-type-list.csv": "a,w,p\n",
    "raw/node-feat/p/node_year.csv": lines("2019 / 2010 / 2018"),
    "raw/relations/a___w___p/edge.csv": lines("1,2 / 0,0"),
    "raw/relations/a___w___p/edge-feat.csv": lines("1,2 / 3,4"),
    "split/t/p/test.csv": "1\n",
  }),
  SDF: { molecules: V2000 + V3000 },
  "SDF and properties": { molecules: V2000 + V3000, properties: lines("id,z,label / m2,1,a / m1,2.5,b") },
  XYZ: {
    molecules: lines(
      '2 / C=O e=-1 / C 0 0 0 / O 1.2 0 0 / 1 / Properties=pos:R:3:species:S:1 name="c d" v={1 2} / 1 2 3 Br',
    ),
  },
  "QM9 XYZ": archive({
    "a.xyz": lines(`2 / gdb 1${" -1.1".repeat(15)} / H 0 0 0 0.1 / H 0.7 2.5*^-6 0 0.1 / 1 2 / [H] / InChI`),
  }),
  "QM9 with bonds": { archive: npz(qm9Edges) },
  "QM9 without bonds": { archive: npz({ N: ints(2), Z: ints(6, 8), R: positions, U0: floats(1, -10) }) },
};
