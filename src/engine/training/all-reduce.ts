// Adds up a step's gradients over the ranks. Each is already weighted by its share of the batch, so the sum is the mean.

import { isEmbedding } from "../features/input.js";
import { NO_NODES, onHost } from "../graph/block.js";
import type { Params } from "../ops/params.js";
import { rowWidth } from "../ops/rows.js";
import { gatherAll, type Ranks } from "../ranks/ranks.js";
import { dispose, tensor, tidy } from "../tensor/tensor.js";
import { addRows, type Gradient, type Gradients } from "./gradients.js";

/** Only the rows that some rank touched travel, and they are added in order of rank. */
function sumRows(ranks: Ranks, width: number, own?: Gradient): Gradient | undefined {
  const rows = gatherAll(ranks, own?.rows ? onHost(own.rows) : NO_NODES);
  const values = gatherAll<Float32Array>(ranks, own?.values.dataSync<"float32">() ?? new Float32Array());
  const parts = rows.flatMap((list, r) =>
    list.length > 0 ? { rows: list, values: tensor(values[r], [list.length, width]) } : [],
  );
  if (parts.length < 2) return parts[0];
  const sum = addRows(parts);
  dispose(parts.map((part) => part.values));
  return sum;
}

/** Replaces `gradients`. A weight that no rank has a gradient for stays without one. */
export function sumGradients(ranks: Ranks, { variables }: Pick<Params, "variables">, gradients: Gradients): void {
  const replace = (name: string, sum?: Gradient): void => {
    gradients.get(name)?.values.dispose();
    gradients.delete(name);
    if (sum) gradients.set(name, sum);
  };
  const dense = [...variables].filter(([name]) => !isEmbedding(name));
  // For each weight: the number of ranks that have its gradient, and then the gradient.
  const packed = new Float32Array(dense.reduce((sum, [, { size }]) => sum + 1 + size, 0));
  let end = 0;
  const runs = dense.map(([name, { size }]) => {
    end += 1 + size;
    const [run, own] = [packed.subarray(end - size - 1, end), gradients.get(name)];
    run[0] = Number(own !== undefined);
    if (own) run.set(own.values.dataSync(), 1);
    return run;
  });
  ranks.sum(packed);
  for (const [i, [name, { shape }]] of dense.entries())
    replace(name, runs[i][0] > 0 ? { values: tensor(runs[i].slice(1), shape) } : undefined);
  for (const [name, table] of variables)
    if (isEmbedding(name)) replace(name, sumRows(ranks, rowWidth(table), gradients.get(name)));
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
