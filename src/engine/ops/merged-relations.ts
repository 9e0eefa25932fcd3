// Many relations between two types as two aggregations, whose sizes follow the edges. A "slot" is a destination that
// has edges in one relation.
//
//   relation 0: 7→0, 9→0    relation 1: 7→0, 8→2      slots: (0, 0), (1, 0), (1, 2)      starts: 0, 1, 3

import type { Edges } from "../graph/block.js";
import { hostEdges } from "../graph/block.js";
import { backend } from "../tensor/active.js";
import type { Aggregation } from "../tensor/kernels.js";
import { sketchArray } from "../tensor/shapes.js";
import type { Tensor } from "../tensor/tensor.js";
import { groupedLinear } from "./grouped-linear.js";
import { linearSum } from "./linear-sum.js";
import type { Operand } from "./rows.js";
import { allRows } from "./rows.js";

/** From this many relations between two types, it pays to apply them together. */
export const MANY_RELATIONS = 32;

interface MergedRelations {
  /** From sources to slots: the mean of a slot's edges. */
  toSlots: Aggregation;
  /** From slots to destinations: their sum. */
  toDestinations: Aggregation;
  /** Relation r has the slots starts[r] to starts[r + 1]. */
  starts: Int32Array;
  slots: number;
}

export function mergeRelations(all: Edges[], sourceCount: number, destinations: number): MergedRelations {
  const relations = all.map(hostEdges);
  const total = relations.reduce((sum, { sources }) => sum + sources.length, 0);
  const sources = new Int32Array(total);
  const weights = relations.some((own) => own.weights) ? new Float32Array(total).fill(1) : undefined;
  const slotOffsets = new Int32Array(total + 1);
  const owners = new Int32Array(total);
  const offsets = new Int32Array(destinations + 1);
  const starts = new Int32Array(relations.length + 1);
  let slots = 0;
  for (const [r, own] of relations.entries()) {
    const first = slotOffsets[slots];
    sources.set(own.sources, first);
    if (own.weights) weights?.set(own.weights, first);
    const ends = own.offsets;
    for (let v = 0, done = 0; done < own.sources.length; v++) {
      if (ends[v + 1] === done) continue;
      done = ends[v + 1];
      owners[slots++] = v;
      slotOffsets[slots] = first + done;
      offsets[v + 1]++;
    }
    starts[r + 1] = slots;
  }
  for (let v = 0; v < destinations; v++) offsets[v + 1] += offsets[v];
  const next = offsets.slice();
  const bySlot = new Int32Array(slots);
  for (let slot = 0; slot < slots; slot++) bySlot[next[owners[slot]]++] = slot;
  return {
    toSlots: { offsets: slotOffsets.slice(0, slots + 1), sources, weights, sourceCount, mean: true },
    toDestinations: { offsets, sources: bySlot, sourceCount: slots, mean: false },
    starts,
    slots,
  };
}

/** The same sizes, at their largest, for an estimate. */
function sketchRelations(all: Edges[], sourceCount: number, destinations: number): MergedRelations {
  const total = all.reduce((sum, { sources }) => sum + sources.length, 0);
  const slots = Math.min(total, all.length * destinations);
  return {
    toSlots: { offsets: sketchArray(slots + 1), sources: sketchArray(total), sourceCount, mean: true },
    toDestinations: {
      offsets: sketchArray(destinations + 1),
      sources: sketchArray(slots),
      sourceCount: slots,
      mean: false,
    },
    starts: new Int32Array(),
    slots,
  };
}

/** Σ weights[r]·mean_r(sources), and Σ mean_r(sources), over relations between two types. Nothing without edges. */
export function sumOverRelations(
  relations: Edges[],
  sources: Operand,
  weights: Tensor[],
): { messages: Operand; means: Operand } | undefined {
  const count = relations[0].offsets.length - 1;
  const { shapesOnly } = backend();
  const { toSlots, toDestinations, starts, slots } = (shapesOnly ? sketchRelations : mergeRelations)(
    relations,
    sources.count,
    count,
  );
  if (slots === 0) return undefined;
  const means = linearSum([[{}, { rows: sources.rows, count: slots, edges: toSlots }]]);
  const messages = shapesOnly
    ? linearSum([[{ weight: weights[0] }, allRows(means)]])
    : groupedLinear(means, starts, weights);
  return {
    messages: { rows: messages, count, edges: toDestinations },
    means: { rows: means, count, edges: toDestinations },
  };
}
