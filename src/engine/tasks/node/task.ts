import type { TrainSpec } from "../../../spec/job-spec.js";
import type { Features } from "../../features/encode.js";
import { fitEncoders } from "../../features/encoder.js";
import type { GraphData } from "../../graph/data.js";
import type { Partition } from "../../graph/partition/partition.js";
import { nodeSet } from "../../graph/whole.js";
import { forward } from "../../models/forward.js";
import { memoryBytes } from "../../native/addon.js";
import { createNetwork, type ModelDescription, type Network } from "../../network/network.js";
import { ALONE } from "../../ranks/ranks.js";
import { replicaOf } from "../../ranks/share.js";
import { partitionFor } from "../../samplers/sampling.js";
import type { ProcessGroup } from "../../samplers/shard.js";
import type { Inheritance } from "../../splits/earlier-parts.js";
import { type Split, splitNodes } from "../../splits/nodes.js";
import { columnTask } from "../../targets/defaults.js";
import type { Head } from "../../targets/head.js";
import { Scoreboard } from "../../targets/scoreboard.js";
import { readTargets } from "../../targets/targets.js";
import { classWarnings, giveawayWarnings } from "../../targets/warnings.js";
import { backend } from "../../tensor/active.js";
import { drawingAhead } from "../drawing.js";
import { type BatchRecipe, edgesOnly, type Task } from "../task.js";
import { nodeBatches } from "./batches.js";
import { nodeEvaluation } from "./evaluation.js";

export interface NodeTask extends Task {
  network: Network;
  head: Head;
  split: Split;
  board: Scoreboard;
  /** What the training rows tell of the targets and the features. */
  warnings(): string[];
  partition?: Partition;
  dispose(): void;
}

function readAheadOf(features?: Features): BatchRecipe["readAhead"] {
  if (features?.matrix.layout !== "dense") return undefined;
  const { values } = features.matrix;
  return "file" in values && 4 * values.length > memoryBytes / 2
    ? { file: values.file, rowBytes: 4 * features.width }
    : undefined;
}

/** Partitions are kept in `partitionFolder`, for later jobs. */
export function createNodeTask(
  data: GraphData,
  spec: TrainSpec,
  scratchFolder: string,
  partitionFolder?: string,
  group: ProcessGroup = { ranks: ALONE },
  { origin, earlierParts }: Inheritance<ModelDescription> = {},
): NodeTask {
  const [{ nodeType }, { shard }] = [spec.task, group];
  const nodes = nodeSet(data, nodeType);
  const { strata, fit, checkCodes } = readTargets(nodes, columnTask(spec), origin?.head);
  const split = splitNodes(nodes, strata, spec.split, earlierParts);
  const targets = fit(split.train);
  const board = new Scoreboard(targets, split);
  const encoders = origin?.encoders ?? fitEncoders(data, spec, split.train);
  const network = createNetwork(
    data,
    { spec, encoders, head: targets.head, relations: origin?.relations },
    scratchFolder,
    shard?.graphOf(data, {}, spec.seed),
    shard,
  );
  const { graph, model, input } = network;
  const partition = partitionFor(spec.sampler, graph, partitionFolder);
  const batching = {
    partition,
    nodeType,
    trainRows: split.train,
    sampler: spec.sampler,
    layers: spec.model.layers,
    seed: spec.seed,
    replica: replicaOf(group.ranks),
  };
  const recipe = { data: edgesOnly(data), batching, readAhead: readAheadOf(network.features[nodeType]) };

  return {
    network,
    head: targets.head,
    split,
    board,
    nodes: { network, split, targets, board, group, partition, scratchFolder },
    calibrate: (validate) => board.calibrate(validate, network.params.readout),
    checkData: columnTask(spec).unlabelled ? undefined : checkCodes,
    warnings: () => [...classWarnings(targets, strata, split), ...giveawayWarnings(nodes, spec, split.train, targets)],
    partition,
    itemCount: split.train.length,
    sample: nodeBatches(data, batching, backend().device, shard),
    ...drawingAhead(recipe, input, shard),
    targets({ items, blocks }) {
      if (blocks[0].nodes[nodeType].ids) return targets.loss(items);
      // The whole graph's block has an output for every node, and only the batch's count.
      const rows = new Int32Array(nodes.count).fill(-1);
      for (const row of items) rows[row] = row;
      return targets.loss(rows);
    },
    fetch: ({ blocks }) => input.fetch(blocks[0]),
    outputs: ({ blocks }, rows, dropoutKey) => forward(model, blocks, rows, dropoutKey).outputs[nodeType],
    ...nodeEvaluation(network, split, board),
    dispose: () => network.dispose(),
  };
}
