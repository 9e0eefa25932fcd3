// Adds up a step's gradients over the ranks. Each is already weighted by its share of the batch, so the sum is the mean.

import { isEmbedding } from "../features/input.js";
import { NO_NODES, onHost } from "../graph/block.js";
import type { Params } from "../ops/params.js";
import { rowWidth } from "../ops/rows.js";
import { gatherAll, type Ranks } from "../ranks/ranks.js";
import { kernels } from "../tensor/active.js";
import { dispose, tensor, tidy } from "../tensor/tensor.js";
import type { BufferChanges } from "./buffer-changes.js";
import { addRows, type Gradient, type Gradients } from "./gradients.js";

/** Only the rows that some rank touched travel, and they are added in order of rank. */
function sumRows(ranks: Ranks, width: number, local?: Gradient): Gradient | undefined {
  const rows = gatherAll(ranks, local?.rows ? onHost(local.rows) : NO_NODES);
  const values = gatherAll<Float32Array>(ranks, local?.values.dataSync<"float32">() ?? new Float32Array());
  const parts = rows.flatMap((list, r) =>
    list.length > 0 ? { rows: list, values: tensor(values[r], [list.length, width]) } : [],
  );
  if (parts.length < 2) return parts[0];
  const sum = addRows(parts);
  dispose(parts.map((part) => part.values));
  return sum;
}

/** Each array's sum over the ranks, in one collective. */
function sumTogether(ranks: Ranks, arrays: ArrayLike<number>[]): Float32Array[] {
  const joined = new Float32Array(arrays.reduce((total, { length }) => total + length, 0));
  let end = 0;
  const sums = arrays.map((array) => {
    joined.set(array, end);
    end += array.length;
    return joined.subarray(end - array.length, end);
  });
  ranks.sum(joined);
  return sums;
}

/**
 * Replaces `gradients` by their sums; a weight that no rank has a gradient for stays without one. The buffers move by
 * the mean of their changes on the ranks that had a batch, so one that no rank changed keeps its bits.
 */
export function allReduce(ranks: Ranks, { variables }: Params, gradients: Gradients, buffers: BufferChanges): void {
  const { layout, flat, reached, tables } = gradients;
  const names = [...layout.slots.keys()];
  const readFlat = flat && kernels().readLater(flat);
  const { before, change } = buffers.readLater()();
  const [sum, reachedBy, changes, [busyRanks]] = sumTogether(ranks, [
    readFlat?.() ?? new Float32Array(layout.size),
    names.map((name) => Number(reached.has(name))),
    change,
    [Number(reached.size + tables.size > 0)],
  ]);

  flat?.dispose();
  gradients.flat = tensor(sum);
  for (const [i, name] of names.entries()) if (reachedBy[i] > 0) reached.add(name);
  buffers.assign(before.map((value, i) => value + changes[i] / Math.max(busyRanks, 1)));

  for (const [name, table] of variables) {
    if (!isEmbedding(name)) continue;
    const rows = sumRows(ranks, rowWidth(table), tables.get(name));
    tables.get(name)?.values.dispose();
    if (rows) tables.set(name, rows);
    else tables.delete(name);
  }
}

/** Gives every rank the embeddings that rank 0 started from the graph. Other weights are hashes, and alike already. */
export function spreadEmbeddings(ranks: Ranks, { variables }: Pick<Params, "variables">): void {
  for (const [name, table] of ranks.size > 1 ? variables : []) {
    if (!isEmbedding(name)) continue;
    const [values] = gatherAll<Float32Array>(
      ranks,
      ranks.rank === 0 ? table.dataSync<"float32">() : new Float32Array(),
    );
    tidy(() => table.assign(tensor(values, table.shape)));
  }
}
