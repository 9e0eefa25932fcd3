import type { TrainSpec } from "../../../spec/job-spec.js";
import type { Features } from "../../features/encode.js";
import type { GraphData } from "../../graph/data.js";
import { drawableGraph } from "../../graph/drawable.js";
import { messageEdges } from "../../graph/turned.js";
import type { Graph } from "../../graph/whole.js";
import { nodeSet, wholeGraph } from "../../graph/whole.js";
import { forward } from "../../models/forward.js";
import { memoryBytes } from "../../native/addon.js";
import { packModel } from "../../network/model-file.js";
import type { Network } from "../../network/network.js";
import { createNetwork } from "../../network/network.js";
import type { Ranks } from "../../ranks/ranks.js";
import { replicaOf } from "../../ranks/share.js";
import { partitionFor } from "../../samplers/sampling.js";
import type { Split } from "../../splits/nodes.js";
import { mergeFiles } from "../../storage/safetensors.js";
import { Scoreboard } from "../../targets/scoreboard.js";
import type { NodeTargets } from "../../targets/targets.js";
import { classWarnings, giveawayWarnings } from "../../targets/warnings.js";
import { backend } from "../../tensor/active.js";
import type { TaskSetting } from "../definition.js";
import { drawingAhead } from "../drawing.js";
import type { EncodedInputs } from "../networks.js";
import { cacheWarnings, partitionResult, shardResult } from "../networks.js";
import type { TaskWithModel } from "../task.js";
import { type BatchRecipe, edgesOnly, noValidationWarnings } from "../task.js";
import { nodeAblation } from "./ablation.js";
import { nodeBatches } from "./batches.js";
import { nodeEvaluation } from "./evaluation.js";
import { KnownTargets } from "./known-targets.js";
import { MaskedLabels, mostPredicted } from "./masked-labels.js";

export interface NodeData {
  data: GraphData;
  split: Split;
  strata: Int32Array;
  targets: NodeTargets;
  inputs: EncodedInputs;
}

function readAheadOf(nodeType: string, features?: Features): BatchRecipe["readAhead"] {
  if (features?.matrix.layout !== "dense") return undefined;
  const { values } = features.matrix;
  return "file" in values && 4 * values.length > memoryBytes / 2
    ? { nodeType, file: values.file, rowBytes: 4 * features.width }
    : undefined;
}

const unsharded = (data: GraphData, { edges }: Network): Graph =>
  drawableGraph(data, {}, 0, { messages: messageEdges(data, edges.messages) });

export function createNodeTask(
  spec: TrainSpec,
  { dataset, scratchFolder, partitionFolder, shard }: TaskSetting,
  ranks: Ranks,
  { data, split, strata, targets, inputs: { encoded, ...inputs } }: NodeData,
): TaskWithModel {
  const { nodeType } = spec.task;
  const group = { ranks, shard };
  const nodes = nodeSet(data, nodeType);
  const board = new Scoreboard(targets, split);
  const network = createNetwork(data, { spec, ...inputs, head: targets.head }, scratchFolder, { shard, encoded });
  const held = shardResult(group, network);
  const { graph, model, input } = network;
  // Partitions are kept with the dataset, so they are of its stored edges.
  const partition = partitionFor(spec.sampler, wholeGraph(data), partitionFolder);
  const labels = spec.features.labels ? new MaskedLabels(network, split.train, targets) : undefined;
  const mostItems = labels && mostPredicted(split.train.length);
  const batching = {
    ...network.edges,
    partition,
    nodeType,
    trainRows: split.train,
    mostItems,
    sampler: spec.sampler,
    layers: spec.model.layers,
    seed: spec.seed,
    replica: replicaOf(group.ranks),
  };
  const recipe = {
    data: edgesOnly(data),
    maker: { file: "node/batches.js", name: "nodeBatches" },
    batching,
    readAhead: readAheadOf(nodeType, network.features[nodeType]),
  };

  const labelled = { network, split, targets, board, group, labels, partition, scratchFolder };
  const evaluation = nodeEvaluation(network, split, board);
  const known = new KnownTargets(labelled, dataset, labels);
  return {
    params: network.params,
    head: targets.head,
    board,
    startEmbeddings: () => input.start?.(shard ? unsharded(data, network) : graph),
    nodes: labelled,
    calibrate: (validate, scoreParts = evaluation.scoreParts) => known.settle(validate, scoreParts),
    restoreChoices: (file) => known.restore(file),
    repeatChoices: (choices) => known.repeat(choices),
    ablation: (work) => nodeAblation(labelled, data, work),
    warnings: () => [
      ...noValidationWarnings(split.val.length, "nodes"),
      ...cacheWarnings(network),
      ...classWarnings(targets, strata, split),
      ...giveawayWarnings(nodes, spec, split.train, targets),
    ],
    pack: (weights) => mergeFiles(packModel(network.description, weights), known.pack()),
    details: () => ({ ...partitionResult(partition), ...board.details(), ...known.details(), ...held }),
    baselines: () => board.constantBaseline(),
    itemCount: split.train.length,
    ...(mostItems && { lossItems: ({ from, to }) => Math.min(to - from, mostItems) }),
    sample: nodeBatches(data, batching, backend().device, shard),
    ...drawingAhead(recipe, input, shard),
    targets({ items, blocks }) {
      if (blocks[0].nodes[nodeType].ids) return targets.loss(items);
      // The whole graph's block has an output for every node, and only the batch's count.
      const rows = new Int32Array(nodes.count).fill(-1);
      for (const row of items) rows[row] = row;
      return targets.loss(rows);
    },
    fetch: (batch, step) => labels?.fetch(batch, step) ?? input.fetch(batch.blocks[0]),
    outputs: ({ blocks }, rows, dropoutKey) => forward(model, blocks, rows, dropoutKey).outputs[nodeType],
    ...evaluation,
    dispose() {
      labels?.dispose();
      network.dispose();
    },
  };
}
