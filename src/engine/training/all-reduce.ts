// Adds up a step's gradients over the ranks. Each is already weighted by its share of the batch, so the sum is the mean.

import { isEmbedding } from "../features/input.js";
import { NO_NODES, onHost } from "../graph/block.js";
import type { Params } from "../ops/params.js";
import { rowWidth } from "../ops/rows.js";
import { gatherAll, type Ranks } from "../ranks/ranks.js";
import { backend, kernels } from "../tensor/active.js";
import { dispose, type Tensor, tensor, tidy } from "../tensor/tensor.js";
import type { BufferChanges } from "./buffer-changes.js";
import { addRows, type Gradient, type Gradients } from "./gradients.js";

/** A rank's gradient of some rows of an embedding table. */
interface TableRows {
  rows: Int32Array;
  values: Float32Array;
}

/** As one array of words: each table's number of rows, then for each its rows and their values' bits. */
function encodeRows(tables: TableRows[]): Int32Array {
  const parts = tables.flatMap(({ rows, values }) => [
    rows,
    new Int32Array(values.buffer, values.byteOffset, values.length),
  ]);
  const words = new Int32Array(parts.reduce((total, { length }) => total + length, tables.length));
  words.set(tables.map(({ rows }) => rows.length));
  let end = tables.length;
  for (const part of parts) {
    words.set(part, end);
    end += part.length;
  }
  return words;
}

function decodeRows(words: Int32Array, widths: number[]): TableRows[] {
  let end = widths.length;
  const take = (length: number): Int32Array => {
    end += length;
    return words.slice(end - length, end);
  };
  return widths.map((width, i) => ({ rows: take(words[i]), values: new Float32Array(take(words[i] * width).buffer) }));
}

/** Only the rows that some rank touched travel, all tables' in one exchange, and they are added in order of rank. */
function sumTables(ranks: Ranks, { variables }: Params, tables: Map<string, Gradient>): void {
  const embeddings = [...variables].filter(([name]) => isEmbedding(name));
  if (embeddings.length === 0) return;
  const widths = embeddings.map(([, table]) => rowWidth(table));
  const local = embeddings.map(([name]): TableRows => {
    const { rows, values } = tables.get(name) ?? {};
    if (!rows || !values) return { rows: NO_NODES, values: new Float32Array() };
    return { rows: onHost(rows), values: values.dataSync<"float32">() };
  });
  const byRank = gatherAll(ranks, encodeRows(local)).map((words) => decodeRows(words, widths));
  for (const [i, [name]] of embeddings.entries()) {
    const parts = byRank.flatMap(({ [i]: { rows, values } }) =>
      rows.length > 0 ? { rows, values: tensor(values, [rows.length, widths[i]]) } : [],
    );
    tables.get(name)?.values.dispose();
    if (parts.length === 0) tables.delete(name);
    else tables.set(name, parts.length === 1 ? parts[0] : addRows(parts));
    if (parts.length > 1) dispose(parts.map(({ values }) => values));
  }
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

/** Sums the buffer where it lies, if NCCL connects the ranks. */
function sumThroughNccl(ranks: Ranks, flat: Tensor): boolean {
  const { device } = backend();
  if (!device || !ranks.sumOnDevice) return false;
  // The wait for this rank's kernels is no part of the collective call, so a rank whose GPU hangs is the one named.
  ranks.sumOnDevice(device.handOver(flat));
  return true;
}

/**
 * Replaces `gradients` by their sums; a weight that no rank has a gradient for stays without one. The buffers move by
 * the mean of their changes on the ranks that had a batch, so one that no rank changed keeps its bits.
 */
export function allReduce(ranks: Ranks, params: Params, gradients: Gradients, buffers: BufferChanges): void {
  const { layout, reached, tables } = gradients;
  const names = [...layout.slots.keys()];
  gradients.flat ??= layout.pack(new Map());
  const { flat } = gradients;
  const readBuffers = buffers.readLater();
  const readFlat = sumThroughNccl(ranks, flat) ? undefined : kernels().readLater(flat);
  const { before, change } = readBuffers();
  const [sum, reachedBy, changes, [busyRanks]] = sumTogether(ranks, [
    readFlat?.() ?? [],
    names.map((name) => Number(reached.has(name))),
    change,
    [Number(reached.size + tables.size > 0)],
  ]);

  if (readFlat) {
    flat.dispose();
    gradients.flat = tensor(sum);
  }
  for (const [i, name] of names.entries()) if (reachedBy[i] > 0) reached.add(name);
  buffers.assign(before.map((value, i) => value + changes[i] / Math.max(busyRanks, 1)));
  sumTables(ranks, params, tables);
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
