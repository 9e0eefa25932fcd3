import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { readTensorFile, sizeOf } from "../../src/engine/storage/safetensors.js";
import { newFolder } from "../datasets/uploads.js";
import { specOf } from "../planning/defaults/specs.js";
import { Chance, RUNS } from "./chance.js";
import { mutateMembers } from "./mutations.js";
import { fuzz } from "./reader.js";
import { packed, type Sample } from "./samples.js";

const TENSORS = {
  a: { dtype: "F32", shape: [2, 3], data_offsets: [0, 24] },
  b: { dtype: "F32", shape: [1], data_offsets: [24, 28] },
};
const tensorFile = (header: object): Sample => ({
  frame: "safetensors",
  metadata: JSON.stringify(header),
  body: Buffer.alloc(28),
});

const metadata = {
  "nodewise.format": "1",
  "nodewise.spec": JSON.stringify(specOf({})),
  "nodewise.head": JSON.stringify({ kind: "classes", names: ["a", "b"] }),
};

test("model header", () =>
  fuzz("model header", { model: tensorFile({ __metadata__: metadata, ...TENSORS }) }, ([file]) => ({
    model: file.path,
  })));

test("safetensors are refused by name, or have their shapes and no more values than the file", () => {
  const file = path.join(newFolder(), "tensors");
  for (let run = 0; run < 10 * RUNS; run++) {
    const bytes = packed(mutateMembers({ file: tensorFile(TENSORS) }, new Chance(`safetensors ${run}`)).file);
    fs.writeFileSync(file, bytes);
    let read: ReturnType<typeof readTensorFile>;
    try {
      read = readTensorFile(file);
    } catch (error) {
      expect(error, `run ${run}`).toMatchObject({ name: "Error", message: expect.stringContaining(file) });
      continue;
    }
    const tensors = Object.values(read.tensors);
    for (const { shape, values } of tensors) expect(values, `run ${run}`).toHaveLength(sizeOf(shape));
    expect(tensors.reduce((sum, { values }) => sum + values.byteLength, 0)).toBeLessThan(bytes.length);
    expect(Object.getPrototypeOf(read.tensors), `run ${run}`).toBe(Object.prototype);
  }
});
