// Writes a fitted model as the file that the worker stores.

import path from "node:path";
import { digestNodes } from "../../datasets/store/node-digest.js";
import { openDataset } from "../../datasets/store/open.js";
import { fitProfile } from "../../engine/drift/fit-profile.js";
import { packProfile } from "../../engine/drift/profile.js";
import { memberFiles } from "../../engine/network/ensemble-file.js";
import { METRICS_KEY, NODES_KEY, storedSpec } from "../../engine/network/model-file.js";
import type { TensorFile } from "../../engine/storage/safetensors.js";
import { mergeFiles, writeTensorFile } from "../../engine/storage/safetensors.js";
import type { Fitted } from "../../engine/training/fit.js";
import { learnedTypes } from "../../spec/defaults/typed.js";
import type { SplitScores } from "../../spec/job-result.js";
import type { RunContext, RunProduct } from "./context.js";

export async function publish(
  { model, classes }: Pick<Fitted, "model" | "classes">,
  splitRecord: TensorFile,
  metrics: SplitScores,
  context: RunContext,
): Promise<RunProduct["model"]> {
  const file = path.join(context.scratchFolder, "model.safetensors");
  const { graph } = openDataset(context.datasetFolder, context.nodeTimes);
  const profile = graph.structures ? [] : [packProfile(fitProfile(graph, model))];
  const { metadata, tensors } = mergeFiles(model, splitRecord, ...profile);
  const learned = new Set(memberFiles(model).flatMap((member) => learnedTypes(storedSpec(member))));
  const nodes = await digestNodes(context.datasetFolder, [...learned]);
  const facts = { [METRICS_KEY]: JSON.stringify(metrics), [NODES_KEY]: JSON.stringify(nodes) };
  writeTensorFile(file, { metadata: { ...metadata, ...facts }, tensors });
  return { file, classes };
}
