// A node model's validation scores without some inputs. Spread residuals are left out, since they would hide the loss.

import { type Block, nodeCount, rowsUpTo } from "../../graph/block.js";
import type { GraphData } from "../../graph/data.js";
import { exactBlocks } from "../../network/layerwise.js";
import { keyOf, shuffled } from "../../random.js";
import { addOutputs } from "../../targets/scoring.js";
import type { Ablation, Work } from "../ablation.js";
import { NetworkAblation, passCost } from "../network-ablation.js";
import type { LabelledNodes } from "../task.js";
import { withOutputs } from "./evaluation.js";

const MOST_NODES = 5000;
/** The sample where the larger one leaves fewer passes than WANTED_PASSES. */
const FEWEST_NODES = 500;
const WANTED_PASSES = 16;
/** In rows through a layer. */
const SCORING_COST = 2;
/** GAS is chosen where exact passes do not fit in memory, so it gets none over more nodes than this. */
const MOST_GAS_NODES = 1 << 18;

interface Plan {
  rows: Int32Array;
  blocks: Block[];
  cost: number;
}

export function nodeAblation(nodes: LabelledNodes, data: GraphData, work: Work): Ablation | undefined {
  const { split, targets, labels, partition } = nodes;
  if (split.val.length === 0) return undefined;
  const network = labels?.areRead ? labels.network : nodes.network;
  const ablation = new NetworkAblation(network, data);
  const order = shuffled(split.val, keyOf(0, "importance"));
  function planFor(count: number): Plan {
    const rows = order.slice(0, count).sort();
    const { graph, model, description } = network;
    const blocks = exactBlocks(graph, model.layers.length, { [description.spec.task.nodeType]: rows });
    return { rows, blocks, cost: passCost(blocks) + SCORING_COST * rows.length };
  }
  const large = planFor(MOST_NODES);
  const passesOf = ({ cost }: Plan): number => ablation.passes(work, large.cost, cost);
  const isShort = passesOf(large) < Math.min(WANTED_PASSES, ablation.inputs.length) && order.length > FEWEST_NODES;
  const small = isShort ? planFor(FEWEST_NODES) : large;
  const plan = passesOf(small) > 1.5 * passesOf(large) ? small : large;
  if (partition && nodeCount(plan.blocks[0], "sources") > MOST_GAS_NODES) return undefined;
  const passes = passesOf(plan);
  ablation.screen(passes);
  const { rows } = plan;
  return {
    inputs: ablation.inputs,
    isScreened: true,
    passes,
    scores: (without) =>
      ablation.without(without, plan.blocks, (blocks, whole) =>
        withOutputs({ ...network, whole }, blocks, (outputs) =>
          addOutputs(targets.scorer(), outputs, rows, rowsUpTo(rows.length)).scores(),
        ),
      ),
  };
}
