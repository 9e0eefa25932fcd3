import fs from "node:fs";
import path from "node:path";
import { type OpenDataset, openDataset } from "../../datasets/store/open.js";
import { copyAll, type Params } from "../../engine/models/params.js";
import {
  type HostTensors,
  readTensorFile,
  type TensorFile,
  writeTensorFile,
} from "../../engine/storage/safetensors.js";
import { packMoleculeModel } from "../../engine/tasks/graph/model-file.js";
import { createGraphTask } from "../../engine/tasks/graph/task.js";
import { packModel } from "../../engine/tasks/model-file.js";
import type { Head } from "../../engine/tasks/node/head.js";
import { createNodeTask, type NodeTask } from "../../engine/tasks/node/task.js";
import { type Checkpoint, packCheckpoint, unpackCheckpoint } from "../../engine/training/checkpoint.js";
import { train } from "../../engine/training/loop.js";
import { currentEpoch } from "../../engine/training/schedule.js";
import { isGraphTask } from "../../spec/defaults/task.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { RunContext, RunProduct } from "./context.js";
import { partitionFolder, partitionResult } from "./partition.js";
import { writeNodeSplit } from "./split-file.js";

/** What only the opened dataset can tell. */
function warningsOf(spec: TrainSpec, { split, network }: NodeTask): string[] {
  const warnings: string[] = [];
  if (split.val.length === 0) {
    warnings.push("There are no validation nodes, so training cannot stop early and the last weights are kept.");
  }
  const anyDense = Object.values(network.features).some(({ matrix }) => matrix.layout === "dense");
  if (spec.runtime.cacheSize && (!anyDense || spec.sampler.kind === "full")) {
    warnings.push("cacheSize has no effect here: the cache holds dense features, for sampled batches.");
  }
  return warnings;
}

interface SetUp {
  task: Omit<NodeTask, "network" | "head">;
  params: Params;
  head: Head;
  warnings: string[];
  pack(weights: HostTensors): TensorFile;
}

function setUpNodes({ graph }: OpenDataset, spec: TrainSpec, context: RunContext): SetUp {
  const task = createNodeTask(graph, spec, context.scratchFolder, partitionFolder(context));
  const { description, params, input } = task.network;
  if (!context.checkpointFile) input.start?.(task.network.graph);
  return {
    task,
    params,
    head: task.head,
    warnings: warningsOf(spec, task),
    pack: (weights) => packModel(description, weights),
  };
}

function setUpMolecules({ graph }: OpenDataset, spec: TrainSpec): SetUp {
  const task = createGraphTask(graph, spec);
  const { description, params } = task.network;
  return {
    task,
    params,
    head: description.head,
    warnings: task.warnings,
    pack: (weights) => packMoleculeModel(description, weights),
  };
}

export async function runTrain(spec: TrainSpec, context: RunContext): Promise<RunProduct> {
  const dataset = openDataset(context.datasetFolder);
  const { task, params, head, pack, warnings } = isGraphTask(spec.task)
    ? setUpMolecules(dataset, spec)
    : setUpNodes(dataset, spec, context);
  writeNodeSplit(context.outputFolder, task.split, dataset.ids(spec.task.nodeType));
  for (const message of context.checkpointFile ? [] : warnings)
    context.emit({ type: "log", level: "warning", message });

  let previous: string | undefined;
  const save = async (checkpoint: Checkpoint): Promise<void> => {
    const { step, cursor, best } = checkpoint.state;
    const file = path.join(context.outputFolder, `checkpoint-${step}.safetensors`);
    writeTensorFile(file, packCheckpoint(pack(checkpoint.kept), checkpoint));
    await context.recordCheckpoint(file, {
      epoch: currentEpoch(cursor),
      step,
      best: best && { epoch: best.epoch, step: best.step },
    });
    if (previous) fs.rmSync(previous, { force: true });
    previous = file;
  };
  try {
    const result = await train(spec, task, params, {
      signal: context.signal,
      resumeFrom: context.checkpointFile ? unpackCheckpoint(readTensorFile(context.checkpointFile)) : undefined,
      emit: (event) => context.emit(event),
      progress: (progress) => context.progress(progress),
      save,
    });
    const file = path.join(context.scratchFolder, "model.safetensors");
    writeTensorFile(file, pack(copyAll(params.variables)));
    return {
      result: { ...result, ...partitionResult(task.partition) },
      model: { file, classes: head.names },
    };
  } finally {
    task.dispose();
  }
}
