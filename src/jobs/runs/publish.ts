// Writes a fitted model as the file that the worker stores.

import path from "node:path";
import { digestNodes } from "../../datasets/store/node-digest.js";
import { METRICS_KEY, NODES_KEY } from "../../engine/network/model-file.js";
import { mergeFiles, writeTensorFile } from "../../engine/storage/safetensors.js";
import type { Fitted } from "../../engine/training/fit.js";
import { learnedTypes } from "../../spec/defaults/typed.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { RunContext, RunProduct } from "./context.js";
import type { Prepared } from "./prepare.js";

export async function publish(
  spec: TrainSpec,
  { splitRecord }: Prepared,
  { model, classes, result }: Fitted,
  context: RunContext,
): Promise<RunProduct> {
  const file = path.join(context.scratchFolder, "model.safetensors");
  const { metadata, tensors } = mergeFiles(model, splitRecord);
  const nodes = await digestNodes(context.datasetFolder, learnedTypes(spec));
  const facts = { [METRICS_KEY]: JSON.stringify(result.metrics), [NODES_KEY]: JSON.stringify(nodes) };
  writeTensorFile(file, { metadata: { ...metadata, ...facts }, tensors });
  return { result, model: { file, classes } };
}
