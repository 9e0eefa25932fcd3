import zlib from "node:zlib";
import fc from "fast-check";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import { cellsOf, edgesOf, idsOf, imported, lines, refused, rowsOf, splitOf } from "../uploads.js";

const noEdges = "src,dst\n";

describe("ids", () => {
  test("integers past 2^53 stay distinct", async () => {
    const data = await imported({ edges: lines("src,dst / 9007199254740992,9007199254740993") });
    expect(data.counts).toEqual({ nodes: 2, edges: 1 });
    expect(edgesOf(data)).toEqual(["9007199254740992>9007199254740993"]);
  });

  test("get no type guessing and no null words", async () => {
    const data = await imported({ nodes: "\ufeffid\r\n007\r\n7\r\n7.0\r\n1e3\r\nNA\r\n", edges: noEdges });
    expect(idsOf(data)).toEqual(["007", "7", "7.0", "1e3", "NA"]);
    expect(["7.0", "07", ""].map(data.ids.rowOf)).toEqual([2, -1, -1]);
  });

  test("keep their spaces, and are refused where only those or an accent's form tell them apart", async () => {
    const edges = lines("src,dst / a, b / b,a");
    expect((await refused({ edges })).message).toContain('" b" and "b" differ only in spaces');
    expect((await refused({ edges: lines("src,dst / \u00e9,e\u0301") })).message).toContain("accents");
    const data = await imported({ nodes: lines("id / a /  b / b"), edges });
    expect(idsOf(data)).toEqual(["a", " b", "b"]);
    expect(data.warnings.join()).toContain('" b"');
  });

  test("are found after a blank header in a TSV file", async () => {
    expect(idsOf(await imported({ nodes: "\tid\n0\ta\n", edges: noEdges }))).toEqual(["a"]);
  });

  test("a repeated node is refused with both lines, or skipped", async () => {
    const parts = { nodes: lines("id,label / a,x / b,x / a,y"), edges: noEdges };
    const problem = await refused(parts);
    expect(problem.errors?.map(({ line, value }) => [line, value])).toEqual([
      [4, "a"],
      [2, "a"],
    ]);
    expect(cellsOf((await imported(parts, { invalidRows: "skip" })).nodes.categories[0])).toEqual(["x", "x"]);
  });
});

describe("edges to unknown nodes", () => {
  const parts = { nodes: lines("id,x,label / a,1,p / b,2,q"), edges: lines("src,dst / a,b / b,ghost / ,a") };

  test("are refused by line", async () => {
    const problem = await refused(parts);
    expect(problem.status).toBe(422);
    expect(problem.message).toContain('edges.csv line 3: "ghost" is not in nodes.csv. Add it, or set unknownNodes');
    expect(problem.errors).toMatchObject([
      { file: "edges.csv", line: 3, column: "dst", value: "ghost" },
      { file: "edges.csv", line: 4, column: "src" },
    ]);
  });

  test("can be dropped", async () => {
    const data = await imported(parts, { unknownNodes: "drop" });
    expect(edgesOf(data)).toEqual(["a>b"]);
    expect(data.report.files[1]).toMatchObject({ file: "edges.csv", read: 3, kept: 1, skipped: 2 });
  });

  test("can create nodes, but never a blank one", async () => {
    const data = await imported({ ...parts, edges: `${parts.edges}lone,\n` }, { unknownNodes: "create" });
    expect(data.counts).toEqual({ nodes: 3, edges: 2 });
    expect(rowsOf(data.nodes.numbers[0])).toEqual([[1], [2], [Number.NaN]]);
    expect(cellsOf(data.nodes.categories[0])).toEqual(["p", "q", null]);
  });
});

describe("edges", () => {
  test("undirected stores a pair once each way and a loop once", async () => {
    const data = await imported({ edges: lines("src,dst / a,b / b,a / c,c") }, { undirected: true });
    expect(edgesOf(data)).toEqual(["b>a", "a>b", "c>c"]);
  });

  test("repeats are kept unless merged, which adds up their weights", async () => {
    const parts = { edges: lines("src,dst,amount / a,b,1 / b,a,2 / a,b,3") };
    expect(rowsOf((await imported(parts)).relation.numbers[0])).toEqual([[2], [1], [3]]);
    const merged = await imported(parts, { duplicateEdges: "merge" });
    expect(rowsOf(merged.relation.numbers[0])).toEqual([[2], [4]]);
    expect(merged.warnings.join()).toContain("merged 1 repeated edge");
  });

  test("a node without edges and a file without rows each get a warning", async () => {
    const nodes = lines("id / a / b / c");
    const some = await imported({ nodes, edges: lines("src,dst / a,b") });
    expect(some.warnings).toEqual(["edges.csv leaves 1 node with no edge."]);
    expect(some.report.relations[0].inDegree).toEqual({ min: 0, median: 0, mean: 1 / 3, max: 1 });
    const none = await imported({ nodes, edges: "src,dst,weight" });
    expect(none.counts).toEqual({ nodes: 3, edges: 0 });
    expect(none.warnings.join()).toContain("has no edges");
  });

  test("columns follow their edges, whatever the ids and options", async () => {
    const id = fc.constantFrom("a", "b,c", 'd"', "é\n", "007", "7");
    const rowsArbitrary = fc.array(fc.tuple(id, id), { minLength: 1, maxLength: 25 });
    const property = fc.asyncProperty(rowsArbitrary, fc.boolean(), fc.nat(1), async (pairs, undirected, sparse) => {
      const zeros = new Array<number>(sparse * 12).fill(0);
      const header = ["src", "dst", "note", "row", ...zeros.map((_, i) => `z${i}`)];
      const edges = Papa.unparse([header, ...pairs.map((pair, i) => [...pair, `note ${i}`, i + 1, ...zeros])]);
      const data = await imported({ edges }, { undirected });

      const wanted = pairs.flatMap(([a, b], i): [string, number][] => [
        [`${a}>${b}`, i],
        ...(undirected && a !== b ? [[`${b}>${a}`, i] as [string, number]] : []),
      ]);
      const [notes, numbers] = [cellsOf(data.relation.categories[0]), rowsOf(data.relation.numbers[0])];
      expect(data.relation.numbers[0].matrix.layout).toBe(sparse ? "sparse" : "dense");
      expect(
        edgesOf(data)
          .map((edge, e) => [edge, notes[e], ...numbers[e]].join())
          .sort(),
      ).toEqual(wanted.map(([edge, i]) => [edge, `note ${i}`, i + 1, ...zeros].join()).sort());
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });
});

describe("columns", () => {
  test("a blank label is no class", async () => {
    const data = await imported({ nodes: lines("id,label / a,bad / b, / c,ok"), edges: lines("src,dst / b,a") });
    expect(data.nodes.categories[0].values).toEqual(["bad", "ok"]);
    expect(cellsOf(data.nodes.categories[0])).toEqual(["bad", null, "ok"]);
    expect(data.report.nodeTypes[0]).toMatchObject({ label: "label", columns: [{ missing: 1, distinct: 2 }] });
    expect(edgesOf(data)).toEqual(["b>a"]);
  });

  test("labels are in natural order, and a doubtful one gets a warning", async () => {
    const data = await imported({ nodes: lines("id,Class / a,10 / b,2 / c,2|10 / d,2.0 / e,None"), edges: noEdges });
    expect(data.nodes.categories[0].values).toEqual(["2", "2|10", "10", "None"]);
    expect(data.warnings.join()).toMatch(/"None" counts as a class/);
  });

  test("numbers form one block in the file's order, around a category", async () => {
    const nodes = lines("id,b,city,split,a / p,10,1,train,1 / q,,Rome,Valid,NA / r,2.5,Oslo,,-1e-3");
    const data = await imported({ nodes, edges: noEdges });
    expect(rowsOf(data.nodes.numbers[0]).flat()).toEqual([10, 1, Number.NaN, Number.NaN, 2.5, Math.fround(-0.001)]);
    expect(data.report.nodeTypes[0].columns.map(({ name, type, missing }) => `${name} ${type} ${missing}`)).toEqual([
      "b number 1",
      "city category 0",
      "a number 1",
    ]);
    expect(splitOf(data)).toEqual([1, 2, 0]);
  });

  test.each([
    [2, "sparse"],
    [3, "dense"],
  ])("%i values in 20 cells are stored %s", async (count, layout) => {
    const values = Array.from({ length: 20 }, (_, v) => (v < count ? v + 1 : 0));
    const nodes = `id,x\n${values.map((value, v) => `n${v},${value}`).join("\n")}`;
    const [block] = (await imported({ nodes, edges: noEdges })).nodes.numbers;
    expect([block.matrix.layout, rowsOf(block).flat()]).toEqual([layout, values]);
  });

  test("options name the roles and types", async () => {
    const data = await imported(
      {
        nodes: lines("account,fold,zip,id,fraud / a,test,0150,5,1 / b,train,99,6,0"),
        edges: lines("payer,payee / b,a"),
      },
      {
        nodes: { id: "account", split: "fold", label: "fraud", ignore: ["id"], types: { zip: "category" } },
        edges: { src: "payer", dst: "payee" },
      },
    );
    expect(data.nodes.categories.flatMap(cellsOf)).toEqual(["0150", "99", "1", "0"]);
    expect([data.nodes.numbers, splitOf(data), edgesOf(data)]).toEqual([[], [3, 1], ["b>a"]]);
  });

  test("a data frame's index does not become a feature", async () => {
    const data = await imported({ nodes: lines(",id,x / 0,a,5 / 1,b,6"), edges: noEdges });
    expect(rowsOf(data.nodes.numbers[0])).toEqual([[5], [6]]);
  });
});

describe("however a table is saved", () => {
  const plain = lines("id,label,x / a,p,1.5 / b,q,-2");
  test.each<[string, string | Buffer]>([
    ["tabs", plain.replaceAll(",", "\t")],
    ["semicolons", plain.replaceAll(",", ";")],
    ["CR", plain.replaceAll("\n", "\r")],
    ["quotes", plain.replace(/[^,\n]+/g, '"$&"')],
    ["a space after each comma", plain.replace("p", '"p"').replaceAll(",", ", ")],
    ["gzip with a BOM", zlib.gzipSync(`\ufeff${plain}`)],
    ["empty rows", `\n,,\n${plain.replaceAll("\n", "\n\n,,\n")}`],
    ["trailing delimiters", plain.replaceAll("\n", ",\n")],
    ["other headers", plain.replace("id,label", "Node ID, LABEL ")],
  ])("%s", async (_, nodes) => {
    const data = await imported({ nodes, edges: "Source,Target\na,b" });
    const content = [edgesOf(data), cellsOf(data.nodes.categories[0]), rowsOf(data.nodes.numbers[0])];
    expect(content).toEqual([["a>b"], ["p", "q"], [[1.5], [-2]]]);
  });
});

describe("bad tables", () => {
  test.each<[string, string | Buffer, number | undefined, string]>([
    ["inf", lines("id,x / a,1 / b,-inf"), 3, '"-inf" in "x" is infinite'],
    ["a number beyond float32", lines("id,x / a,1e39"), 2, "float32"],
    ["two decimal marks", lines("id;x / a;1.5 / b;1,5"), 3, "decimal mark"],
    ["a short row", lines("id,x / a"), 2, "1 cell and the header has 2"],
    ["a long row after a cell of two lines", lines('id,x / "a / b",1 / c,1,2'), 4, "3 cells"],
    ["a blank id", lines("id,x / ,1"), 2, "id is blank"],
    ["an unknown split", lines("id,split / a,holdout"), 2, "train, val or test"],
    ["a second header", lines("id,x / a,1 / id,x"), 3, "repeats the header"],
    ["a second header with a BOM", lines("\ufeffid,x / a,1 / \ufeffid,x"), 3, "repeats the header"],
    ["an open quote", lines('id,x / a,1 / "b,2 / c,3'), 3, "never closed"],
    ["text after a quote", lines('id,x / "a"b,1'), 2, "closing quote"],
    ["two encodings", Buffer.concat([Buffer.from("id\né\n"), Buffer.from("café\n", "latin1")]), 3, "UTF-8"],
    ["no id column", lines("x,account / 0.5,a"), 1, "options.nodes.id"],
    ["two id columns", lines("id,ID / a,b"), 1, "Any of"],
    ["a repeated column", lines("id,x,x / a,1,2"), 1, "Two columns"],
    ["an empty file", "", undefined, "empty"],
    ["no rows", "id\n", undefined, "no nodes"],
    ["a cut gzip file", zlib.gzipSync(lines("id / a / b")).subarray(0, -6), undefined, "cut short"],
  ])("%s is named", async (_, nodes, line, words) => {
    const problem = await refused({ nodes, edges: noEdges });
    expect([problem.status, problem.errors?.[0].file, problem.errors?.[0].line]).toEqual([422, "nodes.csv", line]);
    expect(problem.message).toContain(words);
  });

  test("a mistyped column in the options gets the nearest name", async () => {
    const problem = await refused({ edges: lines("payer,payee / a,b") }, { edges: { src: "Payr", dst: "payee" } });
    expect(problem.message).toContain('Did you mean "payer"?');
  });

  test("options for a nodes table that was not sent are refused", async () => {
    const problem = await refused({ edges: lines("src,dst / a,b") }, { nodes: { label: "fraud" } });
    expect([problem.status, problem.errors?.[0].pointer]).toEqual([422, "/options/nodes"]);
  });

  test("invalid rows can be skipped, and are accounted for", async () => {
    const nodes = lines("id,x / a,1 / b,inf / c / d,four / e,5");
    const data = await imported({ nodes, edges: noEdges }, { invalidRows: "skip", nodes: { types: { x: "number" } } });
    expect([idsOf(data), rowsOf(data.nodes.numbers[0]).flat()].flat()).toEqual(["a", "e", 1, 5]);
    expect(data.report.files[0]).toMatchObject({ read: 5, kept: 2, skipped: 3 });
    expect(data.warnings[0]).toMatch(/Skipped 3 rows.*line 3/);
  });

  test("a refusal lists at most 100 rows", async () => {
    const problem = await refused({ nodes: "id\na", edges: noEdges + "a,ghost\n".repeat(5000) });
    expect(problem.errors).toHaveLength(100);
  });

  test("an overlong cell passes a limit", async () => {
    const problem = await refused({ edges: `${noEdges}a,${"b".repeat(2 ** 20 + 1)}` });
    expect([problem.status, problem.errors?.[0].line]).toEqual([413, 2]);
  });
});
