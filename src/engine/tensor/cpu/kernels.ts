// Each kernel sets aside its results and calls the addon.
import type * as tf from "@tensorflow/tfjs-core";
import type { Addon, Matrix, NativeUpstream } from "../../native/binding.js";
import type { Kernels, KernelTerm, Precision, Upstream } from "../kernels.js";
import type { NativeStorage } from "../native-storage.js";
import { portableKernels } from "../portable-kernels.js";
import { readLater } from "../reference/updates.js";
import { isRecording } from "../tape.js";
import { vacantLeaders } from "../top-k.js";
import { updateKernels } from "../update-kernels.js";
import { convolutionKernels } from "./convolve.js";
import { cpuOperands, isShared, reversedEdges } from "./operands.js";
import { rowOrder } from "./row-order.js";
import { runKernels } from "./runs.js";
import { hostTable } from "./tables.js";

const DENSE_DEGREE = 160;
const CACHED_VALUES = 1 << 17;

/** Whether a term's rows outgrow the L2 cache, and are each read hundreds of times. */
function isDense({ table, edges, reversed }: KernelTerm): boolean {
  if (!edges || reversed || table.size <= CACHED_VALUES) return false;
  const { offsets, sources, sourceCount } = edges;
  return sources.length >= DENSE_DEGREE * Math.max(offsets.length - 1, sourceCount);
}

export function nativeKernels(addon: Addon, storage: NativeStorage, precision: Precision): Kernels {
  const matrix = (tensor: tf.Tensor): Matrix => storage.matrix(tensor);
  const optional = (tensor?: tf.Tensor): Matrix | undefined => tensor && matrix(tensor);
  const upstreamOf = ({ gradient, output, scale }: Upstream): NativeUpstream => ({
    gradient: matrix(gradient),
    output: optional(output),
    scale,
  });
  const aggregated = ({ table, ids, edges, weight, bias }: KernelTerm, count: number): KernelTerm => {
    const result = storage.create([count, matrix(table).columns]);
    addon.denseAggregate({ term: { table: matrix(table), ids, edges }, result: matrix(result) });
    return { table: result, weight, bias };
  };

  const turned = (term: KernelTerm, count: number): KernelTerm =>
    term.reversed && term.edges?.sourceCount === count && isShared(term.edges)
      ? { ...term, edges: reversedEdges(addon, term.edges), reversed: false }
      : term;

  const operands = cpuOperands(addon, storage);
  return {
    ...portableKernels(addon, operands),
    ...updateKernels(addon, storage, operands),
    ...convolutionKernels(addon, storage),
    ...runKernels(addon, storage),
    table: (values, shape) => storage.create(shape, values.length > 0 ? hostTable(addon, values) : undefined),

    linearSum(given, shape, activation, join) {
      const terms = given
        .map((term) => turned(term, shape[0]))
        .map((term) => (isDense(term) ? aggregated(term, shape[0]) : term));
      const depth = terms.reduce((sum, { weight }) => sum + (weight ? matrix(weight).columns : 0), 0);
      const output = storage.create(shape);
      const joined = join ? storage.create([shape[0], depth]) : undefined;
      addon.linearSum({
        terms: terms.map(({ table, ids, edges, reversed, weight, bias }) => ({
          table: matrix(table),
          ids,
          edges,
          reversed,
          weight: optional(weight),
          bias: optional(bias),
        })),
        activation,
        output: matrix(output),
        joined: optional(joined),
        order: rowOrder(terms, shape[0]),
        // Scores and predictions are always exact.
        bfloat16: precision === "medium" && isRecording(),
      });
      for (const [i, { table }] of terms.entries()) if (table !== given[i].table) table.dispose();
      return { output, joined };
    },

    weightGradients(upstream, joined, widths) {
      const outputs = matrix(upstream.gradient).columns;
      const weights = widths.map((width) => storage.create([outputs, width]));
      const bias = storage.create([outputs]);
      addon.weightGradients({
        upstream: upstreamOf(upstream),
        joined: optional(joined),
        weights: weights.map(matrix),
        bias: matrix(bias),
      });
      return { weights, bias };
    },

    inputGradients(upstream, weights) {
      const inputs = weights.map((weight) => storage.create([upstream.gradient.shape[0], matrix(weight).columns]));
      addon.inputGradients({
        upstream: upstreamOf(upstream),
        weights: weights.map(matrix),
        inputs: inputs.map(matrix),
      });
      return inputs;
    },

    activationGradient(upstream) {
      const result = storage.create(upstream.gradient.shape);
      addon.activationGradient({ upstream: upstreamOf(upstream), result: matrix(result) });
      return result;
    },

    sparseLinear(rows, count, weight) {
      const output = storage.create([count, weight.shape[0]]);
      addon.sparseLinear({ rows, weight: matrix(weight), output: matrix(output) });
      return output;
    },

    sparseWeightGradient(rows, gradient) {
      const weight = storage.create([matrix(gradient).columns, rows.width]);
      addon.sparseWeightGradient({ rows, gradient: matrix(gradient), weight: matrix(weight) });
      return weight;
    },

    loss(outputs, targets) {
      const [summary, gradient] = [storage.create([4]), storage.create(outputs.shape)];
      addon.loss({ outputs: matrix(outputs), targets, gradient: matrix(gradient), summary: matrix(summary) });
      return { summary, gradient };
    },

    topK(ranking) {
      const { queries, catalogue, k, excluded, allowed } = ranking;
      const leaders = vacantLeaders(ranking);
      addon.topK({
        queries: matrix(queries),
        catalogue: matrix(catalogue),
        k,
        excluded: { offsets: excluded.offsets, sources: excluded.partners },
        allowed,
        result: leaders,
      });
      return leaders;
    },

    sumSquares(tensors) {
      const total = tensors.reduce((sum, values) => sum + addon.sumSquares({ values: matrix(values) }), 0);
      return () => total;
    },

    readLater,
  };
}
