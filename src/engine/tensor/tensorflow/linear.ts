// `linearSum` and its gradients, in stock ops.
import * as tf from "@tensorflow/tfjs-core";
import { hostEdges, onHost } from "../../graph/block.js";
import type { Activation, Kernels, KernelTerm, Shape, Upstream } from "../kernels.js";
import { widthOf } from "../reference/values.js";
import { keptMask } from "./dropout.js";
import type { Ops } from "./ops.js";
import { type Runs, sumRuns, transposed } from "./runs.js";

/** Cut, or padded with zeros, to `count` rows. */
function withRows(ops: Ops, table: tf.Tensor, count: number): tf.Tensor {
  const extra = count - table.shape[0];
  if (extra === 0) return table;
  if (table.size === 0) return ops.zeros([count, widthOf(table)]);
  return extra < 0 ? ops.slice(table, [0, 0], [count, -1]) : ops.padRows(table, extra);
}

/** `rows` with each divided by the length of its run. */
function averaged(ops: Ops, rows: tf.Tensor, { offsets }: Runs): tf.Tensor {
  const lengths = new Float32Array(offsets.length - 1);
  for (let v = 0; v < lengths.length; v++) lengths[v] = Math.max(offsets[v + 1] - offsets[v], 1);
  return ops.divide(rows, tf.tensor(lengths, [lengths.length, 1]));
}

/** [count, the table's width] */
function termRows(ops: Ops, term: KernelTerm, count: number): tf.Tensor {
  const { table, edges } = term;
  const ids = term.ids && onHost(term.ids);
  const first = (rows: number): tf.Tensor =>
    ids ? ops.gather(table, ids.subarray(0, rows)) : withRows(ops, table, rows);
  if (!edges) return first(count);
  const { offsets, sources, weights } = hostEdges(edges);
  const runs = { offsets, rows: sources, weights };
  if (term.reversed) {
    const sent = first(offsets.length - 1);
    return sumRuns(ops, edges.mean ? averaged(ops, sent, runs) : sent, transposed(runs, count));
  }
  const sums = sumRuns(ops, table, ids ? { ...runs, rows: sources.map((source) => ids[source]) } : runs);
  return withRows(ops, edges.mean ? averaged(ops, sums, runs) : sums, count);
}

function activated(ops: Ops, sums: tf.Tensor, activation: Activation): tf.Tensor {
  if (!activation.relu) return sums;
  // A comparison lets NaN through on every device, which Relu does not promise.
  const positive = ops.select(ops.less(sums, 0), 0, sums);
  const { dropout } = activation;
  if (!dropout) return positive;
  const kept = tf.tensor(keptMask(dropout, sums.shape as Shape), sums.shape, "bool");
  return ops.select(kept, ops.divide(positive, 1 - dropout.rate), 0);
}

type LinearKernels = Pick<Kernels, "linearSum" | "activationGradient" | "weightGradients" | "inputGradients">;

export function linearKernels(ops: Ops): LinearKernels {
  const masked = ({ gradient, output, scale }: Upstream): tf.Tensor =>
    output ? ops.select(ops.equal(output, 0), 0, ops.multiply(gradient, scale)) : gradient;

  return {
    linearSum: (terms, [count], activation, join) =>
      tf.tidy(() => {
        const rows = terms.map((term) => tf.tidy(() => ops.identity(termRows(ops, term, count))));
        const weighted = rows.filter((_, i) => terms[i].weight);
        const sums = tf.tidy(() => {
          const products = terms.map(({ weight }, i) => (weight ? ops.product(rows[i], weight, "second") : rows[i]));
          return [...products, ...terms.flatMap(({ bias }) => bias ?? [])].reduce((sum, next) => ops.add(sum, next));
        });
        const output = activated(ops, sums, activation);
        if (!join) return { output };
        return { output, joined: weighted.length > 0 ? ops.concat(weighted, 1) : ops.zeros([count, 0]) };
      }),

    activationGradient: (upstream) => tf.tidy(() => ops.identity(masked(upstream))),

    weightGradients: (upstream, joined, widths) =>
      tf.tidy(() => {
        const gradient = masked(upstream);
        const bias = ops.columnSums(gradient);
        if (!joined) return { weights: [], bias };
        const all = ops.product(gradient, withRows(ops, joined, gradient.shape[0]), "first");
        let column = 0;
        const weights = widths.map((width) => {
          column += width;
          return ops.slice(all, [0, column - width], [-1, width]);
        });
        return { weights, bias };
      }),

    inputGradients: (upstream, weights) =>
      tf.tidy(() => {
        const gradient = masked(upstream);
        return weights.map((weight) => ops.product(gradient, weight));
      }),
  };
}
