// A node task's exact scores: in one process, on ranks that each hold the graph, or on ranks that each hold a part.

import { SPLITS, type SplitName } from "../../../spec/defaults/split.js";
import type { Scores, SplitScores } from "../../../spec/job-result.js";
import { type Block, rowsUpTo } from "../../graph/block.js";
import { lowerBound } from "../../graph/pairs.js";
import { exactBlocks, infer, wholeBlocks } from "../../network/layerwise.js";
import type { Network } from "../../network/network.js";
import { inferShard } from "../../network/shard-inference.js";
import { readRows } from "../../ops/rows.js";
import { pick, shareOf } from "../../ranks/share.js";
import type { ProcessGroup, Shard } from "../../samplers/shard.js";
import type { Split } from "../../splits/nodes.js";
import type { Scoreboard } from "../../targets/scoreboard.js";
import { addOutputs, addTogether } from "../../targets/scoring.js";
import type { Tensor } from "../../tensor/tensor.js";
import type { Task } from "../task.js";

type Evaluation = Pick<Task, "validate" | "finalScores">;

export function nodeEvaluation(
  network: Network,
  split: Split,
  board: Scoreboard,
  { ranks, shard }: ProcessGroup,
): Evaluation {
  const { graph, model, whole, description } = network;
  const { nodeType } = description.spec.task;
  const used = SPLITS.filter((name) => split[name].length > 0);

  function onShards(own: Shard, names: SplitName[]): SplitScores {
    const scorers = names.map((name) => board.scorer(name));
    inferShard(own, network, ({ [nodeType]: ids }, outputs) => {
      for (const [i, rows] of names.map((name) => split[name]).entries()) {
        const places = rowsUpTo(ids.length).filter((place) => rows[lowerBound(rows, ids[place])] === ids[place]);
        addTogether(ranks, scorers[i], pick(ids, places), readRows(outputs[nodeType], places));
      }
    });
    return Object.fromEntries(names.map((name, i) => [name, scorers[i].scores()]));
  }

  function withOutputs<T>(blocks: Block[], use: (outputs: Tensor) => T): T {
    const inferred = infer(model, blocks, whole);
    try {
      return use(inferred.outputs[nodeType]);
    } finally {
      inferred.dispose();
    }
  }

  const share = pick(split.val, shareOf(split.val, ranks));
  let blocks: Block[] | undefined;
  function validate(): Scores {
    const places = rowsUpTo(share.length);
    blocks ??= exactBlocks(graph, model.layers.length, { [nodeType]: share });
    if (ranks.size === 1)
      return withOutputs(blocks, (outputs) => addOutputs(board.scorer("val"), outputs, share, places).scores());
    const values = share.length > 0 ? withOutputs(blocks, (outputs) => readRows(outputs, places)) : new Float32Array();
    return addTogether(ranks, board.scorer("val"), share, values).scores();
  }

  return {
    validate: () => (split.val.length === 0 ? undefined : shard ? onShards(shard, ["val"]).val : validate()),
    finalScores() {
      if (shard) return onShards(shard, used);
      if (ranks.rank > 0) return {};
      return withOutputs(wholeBlocks(graph, model.layers.length), (outputs) =>
        Object.fromEntries(
          used.map((name) => [name, addOutputs(board.scorer(name), outputs, split[name], split[name]).scores()]),
        ),
      );
    },
  };
}
