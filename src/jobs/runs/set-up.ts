// Makes a train job's task, of whichever kind, and writes its split.

import { type OpenDataset, openDataset } from "../../datasets/store/open.js";
import { nodeSet, wholeGraph } from "../../engine/graph/whole.js";
import { packModel, unpackModel } from "../../engine/network/model-file.js";
import type { Network } from "../../engine/network/network.js";
import type { Params } from "../../engine/ops/params.js";
import { readsWholeGraph } from "../../engine/samplers/kinds.js";
import type { ProcessGroup } from "../../engine/samplers/shard.js";
import { partsOfNodes } from "../../engine/splits/nodes.js";
import type { HostTensors, TensorFile } from "../../engine/storage/safetensors.js";
import { isGraphTask, isLinkTask, linkTask } from "../../engine/targets/defaults.js";
import type { Head } from "../../engine/targets/head.js";
import { packMoleculeModel, unpackMoleculeModel } from "../../engine/tasks/graph/model-file.js";
import { createGraphTask } from "../../engine/tasks/graph/task.js";
import { createLinkTask } from "../../engine/tasks/link/task.js";
import { createNodeTask } from "../../engine/tasks/node/task.js";
import type { Baselines } from "../../engine/tasks/task.js";
import { noValidationWarnings, type Task } from "../../engine/tasks/task.js";
import { spreadEmbeddings } from "../../engine/training/all-reduce.js";
import type { JobResult } from "../../spec/job-result.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { RunContext } from "./context.js";
import { restoreLeaning, takeWeights } from "./origin.js";
import { partitionFolder, partitionResult } from "./partition.js";
import { joinProcessGroup, shardResult } from "./process-group.js";
import { writeLinkSplit, writeNodeSplit } from "./split-file.js";

export interface SetUp {
  task: Task & { dispose(): void };
  params: Params;
  /** A link model has none. */
  head?: Head;
  trainCount: number;
  /** One of SPLIT_CODES for each node, or each edge of a link task's relation. */
  parts: Uint8Array;
  /** What only the opened dataset can tell. */
  warnings: string[];
  pack(weights: HostTensors): TensorFile;
  /** The task's own part of the result. */
  remarks(): Partial<JobResult>;
  /** Those that need no training. */
  baselines(): Baselines;
}

/** What every kind of task is made from. */
interface Opened {
  dataset: OpenDataset;
  spec: TrainSpec;
  context: RunContext;
  group: ProcessGroup;
  origin?: TensorFile;
  earlierParts?: Uint8Array;
}

function withNetwork(
  network: Network,
  validated: number,
): Omit<SetUp, "task" | "trainCount" | "parts" | "remarks" | "baselines"> {
  const { description, params, features } = network;
  const { runtime, sampler, task } = description.spec;
  const warnings = noValidationWarnings(validated, isLinkTask(task) ? "links" : "nodes");
  const anyDense = Object.values(features).some(({ matrix }) => matrix.layout === "dense");
  if (runtime.cacheSize && (!anyDense || readsWholeGraph(sampler))) {
    warnings.push("cacheSize has no effect here: the cache holds dense features, for sampled batches.");
  }
  return {
    params,
    head: description.head,
    warnings,
    pack: (weights) => packModel(description, weights),
  };
}

function setUpNodes({ dataset, spec, context, group, origin, earlierParts }: Opened): SetUp {
  const task = createNodeTask(dataset.graph, spec, context.scratchFolder, partitionFolder(context), group, {
    origin: origin && unpackModel(origin),
    earlierParts,
  });
  if (group.ranks.rank === 0) writeNodeSplit(context.outputFolder, task.split, dataset.ids(spec.task.nodeType));
  if (!context.checkpointFile && !origin) {
    if (group.ranks.rank === 0) task.network.input.start?.(wholeGraph(dataset.graph));
    spreadEmbeddings(group.ranks, task.network.params);
  }
  const held = shardResult(group, task.network);
  const shared = withNetwork(task.network, task.split.val.length);
  return {
    task,
    ...shared,
    trainCount: task.split.train.length,
    parts: partsOfNodes(task.split, nodeSet(dataset.graph, spec.task.nodeType).count),
    warnings: [...shared.warnings, ...task.warnings()],
    remarks: () => ({ ...partitionResult(task.partition), ...task.board.details(), ...held }),
    baselines: () => task.board.constantBaseline(),
  };
}

function setUpLinks({ dataset, spec, context, group, origin, earlierParts }: Opened): SetUp {
  const task = createLinkTask(dataset.graph, spec, context.scratchFolder, group, {
    origin: origin && unpackModel(origin),
    earlierParts,
  });
  if (group.ranks.rank === 0) writeLinkSplit(context.outputFolder, task.split, dataset, linkTask(spec).relation);
  const held = shardResult(group, task.network);
  const shared = withNetwork(task.network, task.split.val.sources.length);
  return {
    task,
    ...shared,
    warnings: [...shared.warnings, ...task.warnings],
    remarks: () => ({ ...task.context(), ...held }),
    baselines: task.baselines,
    parts: task.split.parts,
    trainCount: task.itemCount,
  };
}

function setUpMolecules({ dataset, spec, context, group, origin, earlierParts }: Opened): SetUp {
  const task = createGraphTask(dataset.graph, spec, group.ranks, {
    origin: origin && unpackMoleculeModel(origin),
    earlierParts,
  });
  const { description, params } = task.network;
  if (group.ranks.rank === 0) writeNodeSplit(context.outputFolder, task.split, dataset.ids(spec.task.nodeType));
  return {
    task,
    params,
    head: description.head,
    trainCount: task.itemCount,
    parts: partsOfNodes(task.split, nodeSet(dataset.graph, spec.task.nodeType).count),
    warnings: task.warnings,
    pack: (weights) => packMoleculeModel(description, weights),
    remarks: () => task.board.details(),
    baselines: () => task.board.constantBaseline(),
  };
}

/** With `origin`, the network is that model's, weights included. */
export function setUp(spec: TrainSpec, context: RunContext, origin?: TensorFile, earlierParts?: Uint8Array): SetUp {
  const own = isGraphTask(spec.task) ? setUpMolecules : isLinkTask(spec.task) ? setUpLinks : setUpNodes;
  const dataset = openDataset(context.datasetFolder);
  const made = own({
    dataset,
    spec,
    context,
    group: joinProcessGroup(dataset.graph, spec.runtime, context),
    origin,
    earlierParts,
  });
  if (origin) takeWeights(made.params, origin);
  if (context.checkpointFile) return made;
  if (origin) restoreLeaning(made.params, made.head, origin);
  made.task.checkData?.();
  return made;
}
