// The GAS driver: an epoch's items are parts, and each layer reads the nodes outside its batch from histories.

import { SPLITS, type SplitName } from "../../../spec/defaults/split.js";
import type { SplitScores } from "../../../spec/job-result.js";
import type { SamplerSpec } from "../../../spec/requests/sampler.js";
import { NO_NODES, onHost } from "../../graph/block.js";
import { forward } from "../../models/forward.js";
import type { GasOptions } from "../../samplers/gas.js";
import { type Assignment, PartLayout } from "../../samplers/gas.js";
import { addOutputs } from "../../targets/scoring.js";
import type { Batch, LabelledNodes, Task } from "../../tasks/task.js";
import { Histories } from "./histories.js";
import { MiniInference } from "./mini-inference.js";

export function gasDriver(
  { network, split, targets, board, scratchFolder }: LabelledNodes,
  partition: Assignment,
): Omit<Task, "sample"> & { dispose(): void } {
  const { graph, model, input, whole, description } = network;
  const { seed, task, sampler } = description.spec;
  const type = task.nodeType;
  const layout = new PartLayout(graph, type, partition);
  const { partOf, parts } = layout;
  const { poolSize, bufferSize, batchSize } = sampler as SamplerSpec & GasOptions;
  const histories = new Histories({
    nodes: partOf.length,
    count: model.layers.length - (model.input ? 0 : 1),
    scratchFolder,
    poolSize,
    bufferSize,
  });
  const inference = new MiniInference(graph, layout, batchSize);
  const splitOf = new Int8Array(partOf.length).fill(-1);
  for (const [code, name] of SPLITS.entries()) for (const row of split[name]) splitOf[row] = code;
  const trainCounts = new Int32Array(parts);
  for (const row of split.train) trainCounts[partOf[row]]++;
  /** The step in which each part was last pushed. */
  const pushedAt = new Float64Array(parts);
  let condition: "empty" | "exact" | "in use" = "empty";

  function evaluate(names: readonly SplitName[]): SplitScores {
    const scorers = names.filter((name) => split[name].length > 0).map((name) => [name, board.scorer(name)] as const);
    inference.run(model, whole, histories, (ids, outputs) => {
      for (const [name, scorer] of scorers) {
        const code = SPLITS.indexOf(name);
        const places: number[] = [];
        for (let i = 0; i < ids.length; i++) if (splitOf[ids[i]] === code) places.push(i);
        addOutputs(scorer, outputs, Int32Array.from(places.map((i) => ids[i])), Int32Array.from(places));
      }
    });
    condition = "exact";
    return Object.fromEntries(scorers.map(([name, scorer]) => [name, scorer.scores()]));
  }

  function nodesOf({ blocks }: Batch): { ids: Int32Array; destinations: number } {
    const { ids = NO_NODES, destinations } = blocks[0].nodes[type];
    return { ids: onHost(ids), destinations };
  }

  return {
    itemCount: parts,
    lossItems: (request) => layout.partsOf(seed, request).reduce((sum, part) => sum + trainCounts[part], 0),
    resumesAtEpochs: true,
    targets(batch) {
      const { ids, destinations } = nodesOf(batch);
      const rows = ids.slice(0, destinations);
      const code = SPLITS.indexOf("train");
      for (let i = 0; i < destinations; i++) if (splitOf[rows[i]] !== code) rows[i] = -1;
      return targets.loss(rows);
    },
    fetch(batch, step) {
      if (condition === "empty") evaluate([]);
      if (condition === "exact") pushedAt.fill(step);
      condition = "in use";
      const { ids, destinations } = nodesOf(batch);
      let age = 0;
      for (let i = destinations; i < ids.length; i++) age += step - pushedAt[partOf[ids[i]]];
      for (let i = 0; i < destinations; i++) pushedAt[partOf[ids[i]]] = step;
      const pulled = model.layers.length > 1 ? ids.length - destinations : 0;
      const fetched = input.fetch(batch.blocks[0]);
      return { ...fetched, metrics: () => ({ ...fetched.metrics(), history_staleness: pulled && age / pulled }) };
    },
    outputs(batch, rows, dropoutKey) {
      const { ids, destinations } = nodesOf(batch);
      return forward(model, batch.blocks, rows, dropoutKey, {
        halo: histories.haloOf(layout.placesOf(ids), destinations),
      }).outputs[type];
    },
    // Also without validation nodes, since it refreshes the histories.
    validate: () => evaluate(["val"]).val,
    scoreParts: evaluate,
    finalScores: () => evaluate(SPLITS),
    dispose: () => histories.dispose(),
  };
}
