// Predicting a column of the nodes.
import type { Tensor } from "@tensorflow/tfjs-core";
import { SPLITS } from "../../../spec/defaults/split.js";
import { columnTask } from "../../../spec/defaults/task.js";
import type { Scores } from "../../../spec/job-result.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { backend } from "../../backends/active.js";
import type { Features } from "../../features/encode.js";
import { fitEncoders } from "../../features/encoder.js";
import { type Block, rowsUpTo } from "../../graph/block.js";
import type { GraphData } from "../../graph/data.js";
import { type Partition, partitionGraph } from "../../graph/partition/partition.js";
import { nodeSet } from "../../graph/whole.js";
import { exactBlocks, infer, wholeBlocks } from "../../inference/layerwise.js";
import { forward } from "../../models/forward.js";
import { memoryBytes } from "../../native/addon.js";
import { createNetwork, type Network } from "../network.js";
import { type BatchRecipe, edgesOnly, type Task } from "../task.js";
import { nodeBatches } from "./batches.js";
import { gasTask } from "./gas.js";
import type { Head } from "./head.js";
import { addOutputs } from "./scoring.js";
import { type Split, splitNodes } from "./split.js";
import { type NodeTargets, readTargets } from "./targets.js";

export interface NodeTask extends Task {
  network: Network;
  head: Head;
  split: Split;
  partition?: Partition;
  dispose(): void;
}

const score = (targets: NodeTargets, outputs: Tensor, rows: Int32Array, places: Int32Array): Scores =>
  addOutputs(targets.scorer(), outputs, rows, places).scores();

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
): NodeTask {
  const { nodeType } = spec.task;
  const nodes = nodeSet(data, nodeType);
  const { strata, fit } = readTargets(nodes, columnTask(spec));
  const split = splitNodes(nodes, strata, spec.split);
  const targets = fit(split.train);
  const encoders = fitEncoders(data, spec, split.train);
  const network = createNetwork(data, { spec, encoders, head: targets.head }, scratchFolder);
  const { graph, model, input, whole } = network;
  const withOutputs = <T>(blocks: Block[], use: (outputs: Tensor) => T): T => {
    const inferred = infer(model, blocks, whole);
    try {
      return use(inferred.outputs[nodeType]);
    } finally {
      inferred.dispose();
    }
  };
  const { sampler } = spec;
  const partition = sampler.kind === "gas" ? partitionGraph(graph, sampler.parts, partitionFolder) : undefined;
  const gas =
    sampler.kind === "gas" && partition
      ? gasTask({ network, split, targets, sampler, parting: partition, scratchFolder })
      : undefined;
  const batching = {
    parting: partition,
    nodeType,
    trainRows: split.train,
    sampler: spec.sampler,
    layers: spec.model.layers,
    seed: spec.seed,
  };
  const { device } = backend();
  const drawnOnHost = spec.sampler.kind !== "full" && !device?.samples(spec.sampler);
  let validationBlocks: Block[] | undefined;

  return {
    network,
    head: targets.head,
    split,
    partition,
    itemCount: split.train.length,
    sample: nodeBatches(data, batching, device),
    recipe: drawnOnHost
      ? { data: edgesOnly(data), batching, readAhead: readAheadOf(network.features[nodeType]) }
      : undefined,
    sendAhead:
      device && drawnOnHost ? ({ blocks }) => device.sendAhead(blocks, () => input.expect?.(blocks[0])) : undefined,
    targets({ items, blocks }) {
      if (blocks[0].nodes[nodeType].ids) return targets.loss(items);
      // The whole graph's block has an output for every node, and only the batch's count.
      const rows = new Int32Array(nodes.count).fill(-1);
      for (const row of items) rows[row] = row;
      return targets.loss(rows);
    },
    fetch: ({ blocks }) => input.fetch(blocks[0]),
    outputs: ({ blocks }, rows, dropoutKey) => forward(model, blocks, rows, dropoutKey).outputs[nodeType],
    validate() {
      if (split.val.length === 0) return undefined;
      validationBlocks ??= exactBlocks(graph, model.layers.length, { [nodeType]: split.val });
      return withOutputs(validationBlocks, (outputs) => score(targets, outputs, split.val, rowsUpTo(split.val.length)));
    },
    finalScores: () =>
      withOutputs(wholeBlocks(graph, model.layers.length), (outputs) => {
        const used = SPLITS.filter((name) => split[name].length > 0);
        return Object.fromEntries(used.map((name) => [name, score(targets, outputs, split[name], split[name])]));
      }),
    ...gas,
    dispose() {
      gas?.dispose();
      network.dispose();
    },
  };
}
