// Running totals over a run's steps. They are plain data, so that a checkpoint can hold them.
import type { JobResult, Scores } from "../../spec/job-result.js";
import { type Block, edgeCount, nodeCount } from "../graph/block.js";
import { type Ranks, sumOf } from "../ranks/ranks.js";

export interface BlockSizes {
  /** Each layer's sources, input layer first, then the seeds. */
  nodes: number[];
  edges: number[];
}

export const sizesOf = (blocks: Block[]): BlockSizes => ({
  nodes: [...blocks.map((block) => nodeCount(block, "sources")), nodeCount(blocks[blocks.length - 1], "destinations")],
  edges: blocks.map(edgeCount),
});

export function sizeMetrics({ nodes, edges }: BlockSizes): Scores {
  const named = (name: string, counts: number[]): [string, number][] =>
    counts.map((count, i) => [`${name}/${i}`, count]);
  return Object.fromEntries([...named("num_nodes", nodes), ...named("num_edges", edges)]);
}

export function addSizes(total: BlockSizes, sizes: BlockSizes): BlockSizes {
  const add = (sums: number[], counts: number[]): number[] => counts.map((count, i) => count + (sums[i] ?? 0));
  return { nodes: add(total.nodes, sizes.nodes), edges: add(total.edges, sizes.edges) };
}

/** Summed over the ranks, so a node that two of them read counts twice. */
export function sizesOfAll(ranks: Ranks, { nodes, edges }: BlockSizes): BlockSizes {
  const sums = sumOf(ranks, [...nodes, ...edges]);
  return { nodes: sums.slice(0, nodes.length), edges: sums.slice(nodes.length) };
}

export function meanSizes({ nodes, edges }: BlockSizes, batches: number): NonNullable<JobResult["sampled"]> {
  return { nodes: nodes.map((sum) => sum / batches), edges: edges.map((sum) => sum / batches) };
}

export interface LossTally {
  items: number;
  /** Summed over the items. */
  loss: number;
  truePositives: number;
  mistakes: number;
}

export const NO_LOSS: LossTally = { items: 0, loss: 0, truePositives: 0, mistakes: 0 };

/** `summary` is the loss kernel's. */
export function lossTally(
  [loss, truePositives, falsePositives, falseNegatives]: Float32Array,
  items: number,
): LossTally {
  return { items, loss: loss * items, truePositives, mistakes: falsePositives + falseNegatives };
}

export const addLosses = (a: LossTally, b: LossTally): LossTally => ({
  items: a.items + b.items,
  loss: a.loss + b.loss,
  truePositives: a.truePositives + b.truePositives,
  mistakes: a.mistakes + b.mistakes,
});

export function lossesOfAll(ranks: Ranks, own: LossTally): LossTally {
  const [items, loss, truePositives, mistakes] = sumOf(ranks, [own.items, own.loss, own.truePositives, own.mistakes]);
  return { items, loss, truePositives, mistakes };
}

export function lossMetrics({ items, loss, truePositives, mistakes }: LossTally): Scores {
  const decisions = 2 * truePositives + mistakes;
  return { train_loss: loss / items, ...(decisions > 0 && { train_acc: (2 * truePositives) / decisions }) };
}

/** The first steps of a process fill caches and compile code. */
const WARM_UP_STEPS = 3;

/** The mean time of a step, leaving out the first three where there are more. */
export class StepClock {
  private steps = 0;
  private early = 0;
  private later = 0;

  add(seconds: number): void {
    if (++this.steps <= WARM_UP_STEPS) this.early += seconds;
    else this.later += seconds;
  }

  get mean(): number | undefined {
    if (this.steps === 0) return undefined;
    return this.steps > WARM_UP_STEPS ? this.later / (this.steps - WARM_UP_STEPS) : this.early / this.steps;
  }
}

export const now = (): number => performance.now() / 1000;

/** Rank 0's, for limits that all ranks must reach in the same step. */
export const secondsSince = (ranks: Ranks, began: number): number =>
  sumOf(ranks, [ranks.rank === 0 ? now() - began : 0])[0];
