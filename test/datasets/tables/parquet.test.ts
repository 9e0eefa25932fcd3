import { type ColumnSource, parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, test } from "vitest";
import { idsOf, imported, type Parts, refused } from "../uploads.js";
import { columnsOf, EDGES, upTo } from "./cells.js";

function parquet(columnData: ColumnSource[], index?: unknown): Buffer {
  const kvMetadata = index ? [{ key: "pandas", value: JSON.stringify({ index_columns: [index] }) }] : [];
  return Buffer.from(parquetWriteBuffer({ columnData, kvMetadata }));
}

function withColumn(name: string, data: unknown[], type: ColumnSource["type"]): Parts {
  const id: ColumnSource = { name: "id", data: upTo(data.length).map((row) => `n${row}`), type: "STRING" };
  return { nodes: parquet([id, { name, data, type }]), edges: EDGES };
}

describe("declared types", () => {
  const codes = ["00501", "1E5", "1.10", "1.1"];

  test("strings stay strings, unless the options say that they are numbers", async () => {
    const parts = withColumn("code", codes, "STRING");
    expect(columnsOf(await imported(parts))).toEqual({ code: codes });
    const { code } = columnsOf(await imported(parts, { nodes: { types: { code: "number" } } }));
    expect(code).toEqual([501, 1e5, 1.1, 1.1].map(Math.fround));
  });

  test("numbers are not read by the option decimal", async () => {
    const data = await imported(withColumn("x", [1.125, 2.375], "DOUBLE"), { decimal: "," });
    expect(columnsOf(data)).toEqual({ x: [1.125, 2.375] });
  });

  test("measurements that an error or a bound made strings are still measurements", async () => {
    const data = await imported(withColumn("x", ["1.5", "#DIV/0!", "2"], "STRING"));
    expect(columnsOf(data)).toEqual({ x: [1.5, Number.NaN, 2] });
    expect((await refused(withColumn("x", ["1.5", ">10", "2"], "STRING"))).message).toContain('line 2: ">10"');
  });

  test("JSON's strings are codes where they are padded", async () => {
    const nodes = '{"id": "n0", "zip": "00501", "x": "1.5"}\n{"id": "n1", "zip": "10001", "x": "2"}\n';
    expect(columnsOf(await imported({ nodes, edges: EDGES }))).toEqual({ zip: ["00501", "10001"], x: [1.5, 2] });
  });
});

describe("a label of lists", () => {
  test.each<[string, string, unknown[]]>([
    ["words", '[["a", "b"], [], null, ["a"]]', ["a|b", "|", null, "a"]],
    ["classes' numbers", "[[3, 7], [], [1]]", ["3|7", "|", "1"]],
    ["flags", "[[0, 1, 1], [1, 0, 0]]", JSON.parse("[[0, 1, 1], [1, 0, 0]]")],
    ["measurements", "[[0.5, 2], [1, 3]]", JSON.parse("[[0.5, 2], [1, 3]]")],
  ])("of %s", async (_, lists, label) => {
    const data = await imported(withColumn("label", JSON.parse(lists), "JSON"));
    expect([data.report.nodeTypes[0].label, columnsOf(data)]).toEqual(["label", { label }]);
  });

  test("as Python prints them", async () => {
    const nodes = `id,label\nn0,"['a', 'b']"\nn1,[]\n`;
    expect(columnsOf(await imported({ nodes, edges: EDGES }))).toEqual({ label: ["a|b", "|"] });
  });

  test("of whole numbers and one length is ambiguous", async () => {
    const { message } = await refused(withColumn("label", JSON.parse("[[3, 7], [1, 2]]"), "JSON"));
    expect(message).toContain("may be a set of classes or 2 numbers");
  });
});

describe("a data frame's index", () => {
  const age: ColumnSource = { name: "age", data: [30, 40, 50], type: "INT32" };
  const edges = "src,dst\n";

  test("is read from the metadata if it is a range", async () => {
    const nodes = parquet([age], { kind: "range", name: "id", start: 10, stop: 15, step: 2 });
    const data = await imported({ nodes, edges });
    expect([idsOf(data), columnsOf(data)]).toEqual([["10", "12", "14"], { age: [30, 40, 50] }]);
  });

  test("comes first, though it is stored last", async () => {
    const nodes = parquet([age, { name: "account", data: ["a", "b", "c"], type: "STRING" }], "account");
    const data = await imported({ nodes, edges });
    expect([idsOf(data), columnsOf(data)]).toEqual([["a", "b", "c"], { age: [30, 40, 50] }]);
  });
});
