import zlib from "node:zlib";
import fc from "fast-check";
import { parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, it } from "vitest";
import { readManifest } from "../../../src/datasets/store/manifest.js";
import { float32Text, timeText } from "../../../src/datasets/tables/sources/cell-text.js";
import { npy } from "../packing.js";
import { edgesOf, type Imported, idsOf, imported, lines, refused, rowsOf } from "../uploads.js";
import { text, workbook } from "./workbooks.js";

const BIG = ["9007199254740992", "9007199254740993"];
const edges = lines(`src,dst / ${BIG}`);
const twin = lines(
  `id,label,size,seen,vec,late / ${BIG[0]},é,0.1,2024-03-01,"[1, 2.5]", / ${BIG[1]},,,2024-03-01T09:30:00Z,"[3, 4]",7`,
);

function expectSame(actual: Imported, expected: Imported): void {
  expect(readManifest(actual.folder).checksums).toEqual(readManifest(expected.folder).checksums);
  expect(actual.report.nodeTypes).toEqual(expected.report.nodeTypes);
}

const parquet = Buffer.from(
  parquetWriteBuffer({
    rowGroupSize: 1,
    columnData: [
      { name: "id", data: BIG.map(BigInt), type: "INT64" },
      { name: "label", data: ["é", null], type: "STRING" },
      { name: "size", data: [0.1, null], type: "FLOAT" },
      { name: "seen", data: [new Date("2024-03-01"), new Date("2024-03-01T09:30Z")], type: "TIMESTAMP" },
      {
        name: "vec",
        data: [
          [1, 2.5],
          [3, 4],
        ],
        type: "JSON",
      },
      { name: "late", data: [null, 7], type: "INT32" },
    ],
  }),
);

const jsonl = `\ufeff{"id": ${BIG[0]}, "label": "é", "size": 0.1, "seen": "2024-03-01", "vec": [1, 2.5]}\r
\n{"size": NaN, "id": ${BIG[1]}, "label": null, "seen": "2024-03-01T09:30:00Z", "vec": [3, 4], "late": 7}`;

const xlsx = workbook({
  Notes: [[text("Exported in March")]],
  Nodes: [
    ["id", "label", "size", "seen", "vec", "late"].map(text),
    [`><v>${BIG[0]}</v>`, text("é"), "><v>0.10000000000000001</v>", 's="1"><v>45352</v>', text("[1, 2.5]")],
    [`><v>${BIG[1]}</v>`, "", "", 's="1"><v>45352.395833333336</v>', text("[3, 4]"), "><f>3+4</f><v>7</v>"],
  ],
});

describe("a table in another format", () => {
  it.each(Object.entries({ parquet, jsonl, xlsx }))("equals its CSV twin as %s, plain or gzipped", async (_, nodes) => {
    const expected = await imported({ nodes: twin, edges });
    expect(idsOf(expected)).toEqual(BIG);
    expectSame(await imported({ nodes, edges }), expected);
    expectSame(await imported({ nodes: zlib.gzipSync(nodes), edges }), expected);
  });

  it("says which sheet it took", async () => {
    expect((await imported({ nodes: xlsx, edges })).warnings.join()).toContain('sheet "Nodes" and left out "Notes"');
  });

  it("keeps JSON numbers as they are spelled, and skips a broken line on request", async () => {
    const parts = { edges: '{"src": 1.10, "dst": 1.1}\n{"src": 1,\n' };
    expect((await refused(parts)).errors?.[0].line).toBe(2);
    expect(edgesOf(await imported(parts, { invalidRows: "skip" }))).toEqual(["1.10>1.1"]);
  });

  it.each([
    ["cut short", parquet.subarray(0, -9)],
    ["one JSON document", '[{"src": 1, "dst": 2}]'],
    ["a row or a column", npy("<i4", [2, 2], [0, 1, 2, 3])],
    ["not an exact id", npy("<f4", [1, 2], [0, 0.5])],
    ["declares 2", lines("%%MatrixMarket matrix coordinate pattern general / 2 2 2 / 1 2")],
    ["counts from 1", lines("%%MatrixMarket matrix coordinate pattern general / 2 2 1 / 0 1")],
    ["different nodes", lines("%%MatrixMarket matrix coordinate pattern general / 2 3 1 / 1 1")],
  ])("is refused: %s", async (cause, file) => {
    expect((await refused({ edges: file })).message).toContain(cause);
  });

  it("reads npy edges either way round, with exact ids", async () => {
    const expected = ["0>1", "1>2", "0>3"];
    expect(edgesOf(await imported({ edges: npy("<i8", [2, 3], [0, 1, 0, 1, 2, 3]) }))).toEqual(expected);
    expect(edgesOf(await imported({ edges: npy(">i4", [3, 2], [0, 1, 1, 2, 0, 3]) }))).toEqual(expected);
    const big = npy("<i8", [1, 2], [-5, 0]);
    big.writeBigInt64LE(BigInt(BIG[1]), big.length - 8);
    expect(idsOf(await imported({ edges: big }))).toEqual(["-5", BIG[1]]);
  });

  it.each([
    ["npy", npy("<f4", [2, 2], [1, 0, 0.5, 4])],
    ["sparse Matrix Market", lines("%%MatrixMarket matrix coordinate real general / 2 2 3 / 2 2 4 / 1 1 1 / 2 1 .5")],
    ["dense Matrix Market", lines("%%MatrixMarket matrix array real general / 2 2 / 1 / .5 / 0 / 4")],
  ])("takes %s nodes as one vector column", async (_, nodes) => {
    const dataset = await imported({ nodes, edges: lines("src,dst / 1,x") }, { unknownNodes: "create" });
    expect(idsOf(dataset)).toEqual(["0", "1", "x"]);
    expect(rowsOf(dataset.nodes.numbers[0])).toEqual([
      [1, 0],
      [0.5, 4],
      [Number.NaN, Number.NaN],
    ]);
  });

  it("mirrors a symmetric matrix, and keeps all its declared nodes", async () => {
    const matrix = lines("%%MatrixMarket matrix coordinate real symmetric / % note / 4 4 2 / 3 1 0.5 / 2 2 7");
    const dataset = await imported({ edges: matrix });
    expect(idsOf(dataset)).toEqual(["0", "1", "2", "3"]);
    expect(edgesOf(dataset)).toEqual(["2>0", "1>1", "0>2"]);
    expect(dataset.relation.numbers[0].columns[0].name).toBe("weight");
    expect(rowsOf(dataset.relation.numbers[0]).flat()).toEqual([0.5, 7, 0.5]);
  });
});

it("spells a float32 or a time so that it reads back the same", () => {
  const floats = fc.float({ noNaN: true });
  fc.assert(
    fc.property(floats, (value) => Math.fround(Number(float32Text(value))) === value),
    { seed: 1 },
  );
  const dates = fc.date({ noInvalidDate: true });
  fc.assert(
    fc.property(dates, (date) => Date.parse(timeText(BigInt(+date), 3)) === +date),
    { seed: 1 },
  );
});
