import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import {
  nestedFiles,
  nestFiles,
  readTensorFile,
  type TensorFile,
  writeTensorFile,
} from "../../../src/engine/storage/safetensors.js";
import { newFolder, saved } from "../../datasets/uploads.js";

const CONTENT: TensorFile = {
  metadata: { note: 'naïve "引用"' },
  tensors: {
    "layers.0.weight": { shape: [2, 3], values: Float32Array.of(1, -0, Number.NaN, Infinity, 1e-45, 0.1) },
    empty: { shape: [0, 4], values: new Float32Array() },
    view: { shape: [], values: Float32Array.of(7, 8, 9).subarray(1, 2) },
  },
};

function written(): string {
  const file = path.join(newFolder(), "model.safetensors");
  writeTensorFile(file, CONTENT);
  return file;
}

function withHeader(header: string): string {
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(header.length));
  return saved("model", Buffer.concat([length, Buffer.from(header), Buffer.from(Float32Array.of(1, 2).buffer)])).path;
}
const entry = (fields: object) => JSON.stringify({ w: { dtype: "F32", shape: [2], data_offsets: [0, 8], ...fields } });

it("reads back what it wrote, and leaves nothing else", () => {
  const file = written();
  expect(readTensorFile(file)).toEqual(CONTENT);
  expect(fs.readdirSync(path.dirname(file))).toEqual(["model.safetensors"]);
});

it("writes the standard layout, with aligned data", () => {
  const bytes = fs.readFileSync(written());
  const start = 8 + Number(bytes.readBigUInt64LE());
  expect([start % 8, bytes.length - start, bytes.readFloatLE(start + 24)]).toEqual([0, 28, 8]);
  expect(JSON.parse(bytes.toString("utf8", 8, start))).toMatchObject({
    __metadata__: CONTENT.metadata,
    view: { dtype: "F32", shape: [], data_offsets: [24, 28] },
  });
});

it("reads a file with no metadata and no padding", () => {
  const tensors = { w: { shape: [2], values: Float32Array.of(1, 2) } };
  expect(readTensorFile(withHeader(entry({})))).toEqual({ metadata: {}, tensors });
});

it("leaves nothing aside when the file cannot be put in place", () => {
  const folder = newFolder();
  fs.mkdirSync(path.join(folder, "taken"));
  expect(() => writeTensorFile(path.join(folder, "taken"), CONTENT)).toThrow(/EISDIR/);
  expect(fs.readdirSync(folder)).toEqual(["taken"]);
});

it("refuses a file that is cut short anywhere", () => {
  const file = written();
  for (let size = fs.statSync(file).size - 1; size >= 0; size--) {
    fs.truncateSync(file, size);
    expect(() => readTensorFile(file)).toThrow(`${file} is cut short`);
  }
});

it.each([
  "{not json",
  "null",
  "[]",
  '{"w":null}',
  '{"__metadata__":null}',
  entry({ dtype: "F16" }),
  entry({ shape: [3] }),
  entry({ shape: [-1, -2] }),
  entry({ shape: [0.5, 4] }),
  entry({ shape: undefined }),
  entry({ data_offsets: undefined }),
  entry({ data_offsets: [-8, 0] }),
  entry({ data_offsets: [4, 12] }),
])("refuses the header %s, naming the file", (header) => {
  const file = withHeader(header);
  expect(() => readTensorFile(file)).toThrow(file);
});

it("takes nested files apart again, however many there are", () => {
  const files = Array.from({ length: 20_000 }, (_, i) => ({
    metadata: { "a.place": String(i) },
    tensors: i % 10_000 === 1 ? CONTENT.tensors : {},
  }));
  expect(nestedFiles("parts.", nestFiles("parts.", files))).toEqual(files);
});
