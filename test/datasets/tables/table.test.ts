import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Expected } from "../../../src/datasets/tables/header.js";
import { Table } from "../../../src/datasets/tables/table.js";
import { edgesOf, idsOf, imported, lines, refused, rowsOf, saved, splitOf } from "../uploads.js";

/** The names, then the rows. */
async function read(content: string | Buffer, expected: Expected, encoding?: string): Promise<string[][]> {
  const table = await Table.open({ ...saved("t.csv", content), encoding }, expected);
  const rows = [table.names];
  await table.rows(
    (row) => rows.push(row.texts().slice(0, table.names.length)),
    ({ detail }) => expect.fail(detail),
  );
  return rows;
}

const windows1252 = (text: string): Buffer => Buffer.from(text.replaceAll("€", "\x80"), "latin1");
const utf16 = (text: string): Buffer => Buffer.from(text, "utf16le");

test("a table reads the same however it is saved", async () => {
  const saving = fc.record({
    header: fc.constantFrom(["ID", "kind", "x"], ["account", "kind", "x"]),
    delimiter: fc.constantFrom(",", ";", "\t", "|", " ", "   ", ", "),
    end: fc.constantFrom("\n", "\r\n", "\r"),
    above: fc.constantFrom([], ["Export of 3 March", ""], ["Accounts, all"], ['# a, "b', "% c"], ["#note"]),
    below: fc.constantFrom([], ["", "# the end"]),
    quote: fc.constantFrom("", '"'),
    saved: fc.constantFrom<{ encode(text: string): Buffer; encoding?: string }>(
      { encode: (text) => Buffer.from(text) },
      { encode: (text) => Buffer.from(`\ufeff${text}`), encoding: "windows-1252" },
      { encode: (text) => utf16(`\ufeff${text}`) },
      { encode: (text) => utf16(`\ufeff${text}`).swap16() },
      { encode: (text) => utf16(text).swap16(), encoding: "utf-16be" },
      { encode: windows1252, encoding: "windows-1252" },
    ),
  });
  const property = fc.asyncProperty(saving, async ({ header, delimiter, end, above, below, quote, saved }) => {
    const rows = [header, ["é", "€", "1"], ["#7", "q", "2.5"], ["c", "q", "3"]];
    const body = rows.map((cells) => cells.map((cell) => quote + cell + quote).join(delimiter));
    const content = saved.encode([...above, ...body, ...below].join(end));
    expect(await read(content, { kind: "nodes" }, saved.encoding)).toEqual(rows);
  });
  await fc.assert(property, { seed: 3, numRuns: 200 });
});

test.each([
  ["utf-8", Buffer.from("あ")],
  ["shift_jis", Buffer.of(0x82, 0xa0)],
])("a character in %s may lie across two chunks", async (encoding, letter) => {
  const ascii = `id\n${`${"a".repeat(999)}\n`.repeat(1048)}`.padEnd(2 ** 20 - 1, "b");
  const rows = await read(Buffer.concat([Buffer.from(ascii), letter]), { kind: "nodes" }, encoding);
  expect(rows.at(-1)?.[0]).toMatch(/^b+あ$/);
});

test("an encoding is never guessed", async () => {
  const text = lines("id / a / é");
  await expect(read(windows1252(text), {})).rejects.toThrow(/line 3: The text is not UTF-8.*options\.encoding/);
  await expect(read(utf16(text), {})).rejects.toThrow("options.encoding");
  await expect(read(utf16(`\ufeff${text}`).subarray(0, -1), {})).rejects.toThrow("not UTF-16LE");
  await expect(read(text, {}, "ansi")).rejects.toThrow('"ansi" is not a known encoding');
});

describe("the first edge", () => {
  test.each([
    ["0 1 / 1 2", "column 1", "0"],
    ["ann,bob / bob,cy", "column 1", "ann"],
    ["node1,node2 / node3,node4", "column 1", "node1"],
    ["ann,bob,2.5 / cy,dan,1", "column 1", "ann"],
    ["#a,#b / #b,#c", "column 1", "#a"],
    ["% sym unweighted / 1 2 / 2 3", "column 1", "1"],
    ["New York,Los Angeles / Los Angeles,San Jose", "column 1", "New York"],
    ["a;b;1,5 / b;c;2,5", "column 1", "a"],
    ["# Nodes: 3 / # FromNodeId\tToNodeId / 5\t6", "FromNodeId", "5"],
    ["# src dst / 5 6", "src", "5"],
    ["#src,dst / a,b", "src", "a"],
    ["node1,node2 / 1,2", "node1", "1"],
    ["u,v / A1,A2", "u", "A1"],
    ["who,whom,weight / ann,bob,1", "who", "ann"],
    ["sep=; / src;dst / a,b;c,d", "src", "a,b"],
    ["Transfers,, / ,, / src,dst,x / a,b,1", "src", "a"],
    ["```csv / src,dst / a,b / ```", "src", "a"],
    ["Exported,today /  / src,dst / a,b", "src", "a"],
  ])("of %j", async (text, name, source) => {
    const [names, first] = await read(lines(text), { kind: "edges" });
    expect([names[0], first[0]]).toEqual([name, source]);
  });

  test("is told from a header by the nodes or the options, or else refused", async () => {
    const [nodes, edges] = [lines("id / a / b / c / d"), lines("a,b / c,d")];
    expect((await refused({ edges })).message).toContain("could be a header or the first row");
    expect((await imported({ edges }, { edges: { src: "column 2", dst: "column 1" } })).counts.edges).toBe(2);
    expect(edgesOf(await imported({ nodes, edges }))).toEqual(["a>b", "c>d"]);
    expect(edgesOf(await imported({ nodes, edges: lines("who,whom / c,d") }))).toEqual(["c>d"]);
  });
});

test("a row of units and a stray NUL are named", async () => {
  const edges = lines("src,dst,mass / -,-,kg / a,b,2.5");
  expect((await refused({ edges })).message).toContain("line 2: The row gives the columns' units");
  expect(rowsOf((await imported({ edges }, { invalidRows: "skip" })).relation.numbers[0])).toEqual([[2.5]]);
  expect((await refused({ edges: lines("src,dst / a,b\0") })).message).toContain("line 2: The text holds a NUL");
});

describe("roles", () => {
  test("guesses and lines passed over are reported", async () => {
    const data = await imported({ edges: lines("# a graph / 1 2 / # 2 3 / 3 1") });
    expect(data.report.files[0]).toMatchObject({ kept: 2, passedLines: 2, guessed: { src: "column 1" } });
    expect(data.warnings.join()).toMatch(/by position.*no header.*passed over 2 lines/);
  });

  test("ends are not guessed behind what may be the edges' own ids", async () => {
    expect((await refused({ edges: lines("transfer,account,shop / 1,2,3") })).message).toContain("options.edges.src");
  });

  test("Neo4j's", async () => {
    const data = await imported({
      nodes: lines("age:int,name:ID(Person),:LABEL / 30,ann,Actor / 40,bob,Critic"),
      edges: lines(":END_ID(Person),:START_ID(Person),:TYPE / ann,bob,KNOWS"),
    });
    expect(edgesOf(data)).toEqual(["bob>ann"]);
    expect(data.report.nodeTypes[0]).toMatchObject({ label: ":LABEL", columns: [{ name: "age" }, {}] });
  });

  test("Gephi's captions are no label, and its undirected edges go both ways", async () => {
    const nodes = `Id,Label,Class\n${Array.from({ length: 20 }, (_, v) => `${v},Name ${v},${v % 2}`).join("\n")}`;
    const data = await imported({ nodes, edges: lines("Source,Target,Type / 0,1,Undirected") });
    expect(data.report.nodeTypes[0].label).toBe("Class");
    expect(edgesOf(data)).toEqual(["1>0", "0>1"]);
    const edges = lines("Source,Target,Type / 0,1,Undirected / 1,2,Directed");
    expect((await refused({ edges })).message).toContain('line 3: "Type" calls some edges undirected');
    expect(edgesOf(await imported({ edges }, { undirected: false }))).toEqual(["0>1", "1>2"]);
  });

  test("DGL's masks are a split", async () => {
    const nodes = lines("node_id,train_mask,val_mask,test_mask / a,True,False,False / b,0,0,1 / c,0,,0");
    const edges = lines("src_id,dst_id / a,b");
    const data = await imported({ nodes, edges });
    expect([idsOf(data), splitOf(data), data.report.nodeTypes[0].columns]).toEqual([["a", "b", "c"], [1, 3, 0], []]);
    expect((await refused({ nodes: `${nodes}d,1,0,1`, edges })).message).toContain('line 5: "train and test"');
  });
});

test("edges keep their ends and columns across batches, also where some are dropped", async () => {
  const rows = Array.from({ length: 700 }, (_, e) => [`${"n".repeat(90)}${e}`, e % 3 ? "hub" : "ghost", e]);
  const nodes = ["id", "hub", ...rows.map(([source]) => source)].join("\n");
  const wanted = rows.filter(([, to]) => to === "hub").map(([from]) => `${from}>hub`);
  for (const width of [2, 3]) {
    const edges = [["src", "dst", "x"], ...rows].map((cells) => cells.slice(0, width)).join("\n");
    expect(edgesOf(await imported({ nodes, edges }, { unknownNodes: "drop" }))).toEqual(wanted);
  }
});
