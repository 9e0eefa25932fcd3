// Files that lie about their sizes, nest without end, or would take quadratic time.
import { expect, test } from "vitest";
import { CORPUS, graphSaint, planetoid, qm9Edges, workbook } from "../fuzz/corpus.js";
import { type Members, packed } from "../fuzz/samples.js";
import { idsOf, imported, lines, type Parts, refused } from "./uploads.js";

const DEEP = `${"[".repeat(20_000)}${"]".repeat(20_000)}`;
const edges = lines("src,dst / 0,1");
const archive = (zip: Members): Parts => ({ archive: packed({ zip }) });
const graph = (pickle: string): Parts => archive({ ...planetoid, "ind.t.graph": Buffer.from(pickle, "latin1") });
const cell = (address: string): Parts => ({ edges: packed(workbook(`<row><c r="${address}"><v>1</v></c></row>`)) });
const members = Object.entries({ ...qm9Edges, src: { dtype: "<f4", shape: [2], values: [0.5, 1] } });

test.each<[string, Parts]>([
  ["nested over 64 levels", { edges: `{"src": 0, "dst": 1}\n{"src": 0, "dst": 1, "x": ${DEEP}}` }],
  ["lists a nested value", archive({ ...graphSaint, "role.json": `{"tr": ${DEEP}}` })],
  ['The entry "0"', archive({ ...graphSaint, "class_map.json": '{"0": 1e300}' })],
  ["distinct nodes", archive({ ...planetoid, "ind.t.test.index": lines("3.5 / 1") })],
  ["a list of neighbours for each node", graph("}(K\0]q\x01K\x01aK\x01h\x01u.")],
  ["4,000,000 opcodes", graph("(".repeat(4_000_001))],
  ["join two of its atoms", archive(Object.fromEntries(members.map(([name, array]) => [`${name}.npy`, array])))],
  ['"A2147483647" is no place', cell("A2147483647")],
  ['"ZZZZZZ1" is no place', cell("ZZZZZZ1")],
  ["50,000,000 cells", cell("XFD1048576")],
])("a refusal says: %s", async (words, parts) => {
  const { status, message } = await refused(parts);
  expect([status < 500, message]).toEqual([true, expect.stringContaining(words)]);
});

test("a refusal is short, however long the names in the file", async () => {
  const files = { "raw/num-node-dict.csv": lines("p / 3"), "raw/triplet-type-list.csv": `p,${"w".repeat(9000)},p` };
  const { message } = await refused(archive(files));
  expect(message).toMatch(/^archive: It is incomplete.{1,1600}Pack the whole of OGB's folder.$/);
});

test("a Parquet page that claims more values than its column is refused unread", async () => {
  const nodes = packed(CORPUS.Parquet.nodes);
  // In Thrift: field 8 of the first page's header, whose field 1 is the count, doubled.
  nodes[nodes.indexOf("5c1504", 0, "hex") + 2] = 2 * 63;
  expect((await refused({ nodes, edges })).message).toContain("it gives 63 as a page's length");
});

test("a title of one long word is read", async () => {
  const title = "a".repeat(900_000);
  expect(idsOf(await imported({ molecules: lines(`1 / ${title} / H 0 0 0`) }))).toEqual([title]);
});

test("a workbook's error cells are read as they are from CSV", async () => {
  const cells = ["x", "1", "#DIV/0!", "#N/A", "2", "3"];
  const rows = cells.map((value, r) => {
    const type = r === 0 ? "str" : value[0] === "#" ? "e" : "n";
    return `<row><c r="A${r + 1}" t="str"><v>${r ? r - 1 : "id"}</v></c><c r="B${r + 1}" t="${type}"><v>${value}</v></c></row>`;
  });
  const sheet = await imported({ nodes: packed(workbook(rows.join(""))), edges });
  const twin = await imported({ nodes: cells.map((value, r) => `${r ? r - 1 : "id"},${value}`).join("\n"), edges });
  expect(sheet.warnings.join()).toContain(
    'line 3: "#DIV/0!" is a spreadsheet\'s error. Read 2 such cells in "x" as blank',
  );
  expect([sheet.warnings, sheet.report.nodeTypes]).toEqual([twin.warnings, twin.report.nodeTypes]);
});
