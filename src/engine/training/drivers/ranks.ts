// The ranks' driver: several processes score a task's nodes together, each holding the whole graph or a shard of it.

import { SPLITS, type SplitName } from "../../../spec/defaults/split.js";
import type { Scores, SplitScores } from "../../../spec/job-result.js";
import type { Block } from "../../graph/block.js";
import { rowsUpTo } from "../../graph/block.js";
import { lowerBound } from "../../graph/pairs.js";
import { exactBlocks } from "../../network/layerwise.js";
import { inferShard } from "../../network/shard-inference.js";
import { readRows } from "../../ops/rows.js";
import { pick, shareOf } from "../../ranks/share.js";
import type { Shard } from "../../samplers/shard.js";
import { addTogether } from "../../targets/scoring.js";
import type { Evaluation } from "../../tasks/node/evaluation.js";
import { withOutputs } from "../../tasks/node/evaluation.js";
import type { LabelledNodes } from "../../tasks/task.js";

/** Each rank validates a share of the nodes, and rank 0 alone computes the final scores. */
export function replicaDriver(
  alone: Evaluation,
  { network, split, board, group: { ranks } }: LabelledNodes,
): Evaluation {
  const { graph, model, description } = network;
  const blocksOf: Partial<Record<SplitName, Block[]>> = {};
  function scorePart(name: SplitName): Scores {
    const share = pick(split[name], shareOf(split[name], ranks));
    let values: Float32Array = new Float32Array();
    if (share.length > 0) {
      blocksOf[name] ??= exactBlocks(graph, model.layers.length, { [description.spec.task.nodeType]: share });
      values = withOutputs(network, blocksOf[name], (outputs) => readRows(outputs, rowsUpTo(share.length)));
    }
    return addTogether(ranks, board.scorer(name), share, values).scores();
  }
  return {
    validate: () => (split.val.length > 0 ? scorePart("val") : undefined),
    scoreParts: (parts) =>
      Object.fromEntries(parts.filter((name) => split[name].length > 0).map((name) => [name, scorePart(name)])),
    finalScores: () => (ranks.rank === 0 ? alone.finalScores() : {}),
  };
}

/** Each rank computes and scores the nodes of its shard. */
export function shardDriver(shard: Shard, { network, split, board }: LabelledNodes): Evaluation {
  const { nodeType } = network.description.spec.task;
  function evaluate(wanted: readonly SplitName[]): SplitScores {
    const names = wanted.filter((name) => split[name].length > 0);
    if (names.length === 0) return {};
    const scorers = names.map((name) => board.scorer(name));
    inferShard(shard, network, ({ [nodeType]: ids }, outputs) => {
      for (const [i, rows] of names.map((name) => split[name]).entries()) {
        const places = rowsUpTo(ids.length).filter((place) => rows[lowerBound(rows, ids[place])] === ids[place]);
        addTogether(shard.ranks, scorers[i], pick(ids, places), readRows(outputs[nodeType], places));
      }
    });
    return Object.fromEntries(names.map((name, i) => [name, scorers[i].scores()]));
  }
  return { validate: () => evaluate(["val"]).val, scoreParts: evaluate, finalScores: () => evaluate(SPLITS) };
}
