// A target of 1,700,000,000 + 3x, whose x float32 would lose, in the outputs that are binary.

import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { chooseOutputs } from "../../../src/api/inference-protocol/outputs.js";
import { valueTypeOf } from "../../../src/api/inference-protocol/value-type.js";
import { ensureOutput, SHAPE_FILE } from "../../../src/jobs/runs/output-formats.js";
import { toTensors } from "../../api/tensors.js";
import { newFolder } from "../../datasets/uploads.js";
import { communities, specOf } from "./in-process.js";

const CASES = [
  { numbers: [1700000003.25, 1700000006.5], bytes: 8 },
  { numbers: [3.25, 6.5], bytes: 4 },
];
const headAt = (mean: number) => ({ kind: "values" as const, names: ["amount"], mean: [mean], deviation: [3] });
const predictionsOf = (numbers: number[]) => numbers.map((amount, i) => ({ id: `n${i}`, values: { amount } }));
const decoded = (data: Buffer, bytes: number): number[] =>
  [0, bytes].map((at) => (bytes === 8 ? data.readDoubleLE(at) : data.readFloatLE(at)));

it.each(CASES)("an npy file holds $numbers in $bytes bytes each", async ({ numbers, bytes }) => {
  const folder = newFolder();
  const lines = predictionsOf(numbers).map((prediction) => `${JSON.stringify(prediction)}\n`);
  fs.writeFileSync(path.join(folder, "output.jsonl"), lines.join(""));
  fs.writeFileSync(path.join(folder, SHAPE_FILE), JSON.stringify({ rows: 2, headers: ["id", "value_amount"] }));
  await ensureOutput(folder, "npy");
  const file = fs.readFileSync(path.join(folder, "output.npy"));
  expect(file.toString("latin1", 0, 128)).toContain(`'<f${bytes}'`);
  expect(decoded(file.subarray(128), bytes)).toEqual(numbers);
});

it.each(CASES)("an inference protocol tensor holds $numbers in $bytes bytes each", async ({ numbers, bytes }) => {
  const spec = specOf(await communities(), { task: { target: "amount" } });
  const model = { spec, classes: ["amount"], valueType: valueTypeOf(headAt(numbers[0]), []) };
  const chosen = chooseOutputs(model, {
    inputs: [{ name: "nodes", datatype: "BYTES", shape: [2], data: ["n0", "n1"] }],
    parameters: { binary_data_output: true },
  });
  const { outputs, blobs } = await toTensors(model, chosen, predictionsOf(numbers));
  expect(outputs[0].datatype).toBe(`FP${8 * bytes}`);
  expect(decoded(blobs[0], bytes)).toEqual(numbers);
});

it("counts what a molecule's atoms add to its answer", () => {
  expect(valueTypeOf(headAt(0), [{ 1: -16.4, 6: -1036.1 }])).toBe("FP64");
  expect(valueTypeOf(headAt(0), [{ 1: -0.4, 6: 2.5 }])).toBe("FP32");
});
