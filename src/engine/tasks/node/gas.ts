// What a node task does differently under the gas sampler. An epoch's items are parts.

import { SPLITS } from "../../../spec/defaults/split.js";
import type { SplitScores } from "../../../spec/job-result.js";
import type { GasSpec } from "../../../spec/requests/sampler.js";
import { NO_NODES, onHost } from "../../graph/block.js";
import { forward } from "../../models/forward.js";
import type { Network } from "../../network/network.js";
import { type Assignment, PartLayout } from "../../samplers/gas.js";
import type { Split } from "../../splits/nodes.js";
import type { Scoreboard } from "../../targets/scoreboard.js";
import { addOutputs } from "../../targets/scoring.js";
import type { NodeTargets } from "../../targets/targets.js";
import { Histories } from "../../training/gas/histories.js";
import { MiniInference } from "../../training/gas/inference.js";
import type { Batch, Task } from "../task.js";

type SplitName = (typeof SPLITS)[number];

export interface GasSetting {
  network: Network;
  split: Split;
  targets: NodeTargets;
  board: Scoreboard;
  sampler: GasSpec;
  partition: Assignment;
  scratchFolder: string;
}

export function gasTask({
  network,
  split,
  targets,
  board,
  sampler,
  partition,
  scratchFolder,
}: GasSetting): Omit<Task, "sample"> & { dispose(): void } {
  const { graph, model, input, whole, description } = network;
  const { seed, task } = description.spec;
  const type = task.nodeType;
  const layout = new PartLayout(graph, type, partition);
  const { partOf, parts } = layout;
  const { poolSize, bufferSize, batchSize } = sampler;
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
        const [code, places] = [SPLITS.indexOf(name), [] as number[]];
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
      const [rows, code] = [ids.slice(0, destinations), SPLITS.indexOf("train")];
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
    finalScores: () => evaluate(SPLITS),
    dispose: () => histories.dispose(),
  };
}
