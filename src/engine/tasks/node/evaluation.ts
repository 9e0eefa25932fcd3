// A node task's exact scores, in one process.
import { SPLITS } from "../../../spec/defaults/split.js";
import type { Scores } from "../../../spec/job-result.js";
import { type Block, rowsUpTo } from "../../graph/block.js";
import { exactBlocks, infer, wholeBlocks } from "../../network/layerwise.js";
import type { Network } from "../../network/network.js";
import type { Split } from "../../splits/nodes.js";
import type { Scoreboard } from "../../targets/scoreboard.js";
import { addOutputs } from "../../targets/scoring.js";
import type { Tensor } from "../../tensor/tensor.js";
import type { ScoreParts, Task } from "../task.js";

export type Evaluation = Pick<Task, "validate" | "finalScores"> & { scoreParts: ScoreParts };

/** Lends `use` the outputs of the last block's destinations. */
export function withOutputs<T>(
  { model, whole, description }: Network,
  blocks: Block[],
  use: (outputs: Tensor) => T,
): T {
  const inferred = infer(model, blocks, whole);
  try {
    return use(inferred.outputs[description.spec.task.nodeType]);
  } finally {
    inferred.dispose();
  }
}

export function nodeEvaluation(network: Network, split: Split, board: Scoreboard): Evaluation {
  const { graph, model, description } = network;
  const layers = model.layers.length;
  let blocks: Block[] | undefined;
  function validate(): Scores | undefined {
    if (split.val.length === 0) return undefined;
    blocks ??= exactBlocks(graph, layers, { [description.spec.task.nodeType]: split.val });
    return withOutputs(network, blocks, (outputs) =>
      addOutputs(board.scorer("val"), outputs, split.val, rowsUpTo(split.val.length)).scores(),
    );
  }
  const scoreParts: ScoreParts = (parts) => {
    const used = parts.filter((name) => split[name].length > 0);
    if (used.length === 0) return {};
    return withOutputs(network, wholeBlocks(graph, layers), (outputs) =>
      Object.fromEntries(
        used.map((name) => [name, addOutputs(board.scorer(name), outputs, split[name], split[name]).scores()]),
      ),
    );
  };
  return { validate, scoreParts, finalScores: () => scoreParts(SPLITS) };
}
