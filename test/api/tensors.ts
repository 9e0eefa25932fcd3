import fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { buffer, json } from "node:stream/consumers";
import type { ChosenOutput } from "../../src/api/inference-protocol/outputs.js";
import { gatherTensors, replyJson } from "../../src/api/inference-protocol/reply.js";
import { Spool } from "../../src/api/inference-protocol/spool.js";
import type { InferReply } from "../../src/spec/inference-protocol.js";
import type { Prediction } from "../../src/spec/prediction.js";

/** A reply's tensors, and the bytes of each binary one. Each prediction is a piece, and most of those go to a file. */
export async function toTensors(
  { classes }: { classes: string[] },
  chosen: ChosenOutput[],
  predictions: Prediction[],
): Promise<{ outputs: InferReply["outputs"]; blobs: Buffer[] }> {
  const spool = new Spool(20, () => fs.mkdtemp(path.join(os.tmpdir(), "nodewise-test-")));
  try {
    const lists = predictions.map((one) => JSON.stringify([one]));
    const tensors = await gatherTensors(classes, chosen, lists, spool);
    const { outputs } = (await json(replyJson({ model_name: "m", model_version: "1" }, tensors))) as InferReply;
    const binary = tensors.filter(({ output }) => output.binary);
    return { outputs, blobs: await Promise.all(binary.map((tensor) => buffer(tensor.bytes()))) };
  } finally {
    await spool.close();
  }
}
