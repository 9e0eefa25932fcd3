// Sums of linear maps and their gradients: rows are gathered side by side, multiplied by cuBLAS, then activated in place.
import { type Tensor, tidy } from "@tensorflow/tfjs-core";
import type { Matrix } from "../../native/binding.js";
import type { Factor, SpanAggregation, SpanTerm } from "../../native/cuda-binding.js";
import type { Activation, Aggregation, Kernels, KernelTerm, Precision, Shape, Upstream } from "../kernels.js";
import { isRecording } from "../tape.js";
import type { Gpu } from "./gpu.js";
import { fetchHostRows, rowRange, withNearTable } from "./tables.js";

/** Gathered rows that nothing keeps are made this many values at a time. */
const CHUNK_VALUES = 2 ** 26;
const SUM_RUN = 64;
/** Shorter, since a thread that masks takes four columns. */
const MASK_RUN = 32;

type LinearKernels = Pick<Kernels, "linearSum" | "weightGradients" | "inputGradients" | "activationGradient">;

export function reversedEdges(gpu: Gpu, edges: Aggregation): SpanAggregation {
  const { sourceCount, mean } = edges;
  const count = edges.sources.length;
  const [offsets, sources, weights] = gpu.copies.get(
    edges.sources,
    [edges.offsets, edges.weights, sourceCount, mean],
    () =>
      gpu.scoped((temporary) => {
        const result = {
          offsets: gpu.array(Int32Array, sourceCount + 1),
          sources: gpu.array(Int32Array, count),
          weights: gpu.array(Float32Array, count),
        };
        gpu.addon.reverse({
          edges: { ...gpu.edges(edges), sourceCount, mean },
          result,
          work: temporary(gpu.array(Int32Array, 2 * count)),
        });
        return [result.offsets, result.sources, result.weights];
      }),
  );
  return { offsets, sources, weights, sourceCount: edges.offsets.length - 1 };
}

/** [columns] */
export function columnSums(gpu: Gpu, values: Tensor): Tensor {
  const { rows, columns } = gpu.matrix(values);
  const result = gpu.storage.create(rows > SUM_RUN ? [Math.ceil(rows / SUM_RUN), columns] : [columns]);
  gpu.addon.sumRuns({ values: gpu.matrix(values), result: gpu.matrix(result) });
  if (rows <= SUM_RUN) return result;
  const total = columnSums(gpu, result);
  result.dispose();
  return total;
}

export function linearKernels(gpu: Gpu, precision: Precision): LinearKernels {
  const { addon, storage } = gpu;
  const widthOf = (tensor: Tensor): number => storage.matrix(tensor).columns;
  const isOnHost = (tensor: Tensor): boolean => gpu.isOnHost(storage.matrix(tensor));
  const transposed = (tensor: Tensor): Factor => ({ matrix: gpu.matrix(tensor), transposed: true });
  // Scores and predictions are always exact.
  const multiply = (left: Factor, right: Factor, result: Matrix, add = false): void =>
    addon.multiply({ left, right, result, add, precision: isRecording() ? precision : "highest" });

  function spanTerm({ table, ids, edges, reversed }: KernelTerm): SpanTerm {
    const along =
      edges &&
      (reversed
        ? reversedEdges(gpu, edges)
        : { ...gpu.edges(edges), sourceCount: edges.sourceCount, mean: edges.mean });
    return { table: gpu.matrix(table), ids: ids && gpu.span(ids), edges: along };
  }

  /** A `second` term is added in the same pass; the device must then be able to read both. */
  function gather(
    term: KernelTerm,
    first: number,
    into: Matrix,
    column: number,
    add: boolean,
    second?: KernelTerm,
  ): void {
    const { table } = term;
    if (!isOnHost(table)) {
      const { ids, edges } = spanTerm(term);
      addon.gather({
        table: gpu.matrix(table),
        ids,
        edges,
        second: second && spanTerm(second),
        first,
        into: gpu.transfers.claim(into),
        column,
        add,
      });
    } else if (!add && widthOf(table) === into.columns) fetchHostRows(gpu, storage.matrix(table), term, first, into);
    else {
      const fetched = storage.create([into.rows, widthOf(table)]);
      fetchHostRows(gpu, storage.matrix(table), term, first, storage.matrix(fetched));
      gather({ table: fetched }, 0, into, column, add);
      fetched.dispose();
    }
  }

  /** The weights side by side, as their terms' rows are. */
  function joinWeights(weights: Tensor[], shape: Shape): Tensor {
    if (weights.length === 1) return weights[0];
    const joined = storage.create(shape);
    let column = 0;
    for (const table of weights) {
      gather({ table }, 0, storage.matrix(joined), column, false);
      column += widthOf(table);
    }
    return joined;
  }

  /** Rows `first` on of the weighted terms' sum, by one product of their rows side by side. */
  function multiplyJoined(terms: KernelTerm[], first: number, result: Matrix, joined: Matrix, weight: Tensor): void {
    let column = 0;
    for (const term of terms) {
      gather(term, first, joined, column, false);
      column += widthOf(term.table);
    }
    multiply({ matrix: gpu.transfers.claim(joined) }, transposed(weight), gpu.transfers.claim(result));
  }

  /** Terms without weights, two at a pass. */
  function sumPlain(terms: KernelTerm[], result: Matrix, add: boolean): void {
    for (let i = 0; i < terms.length; ) {
      const paired = i + 1 < terms.length && !isOnHost(terms[i].table) && !isOnHost(terms[i + 1].table);
      gather(terms[i], 0, result, 0, add || i > 0, paired ? terms[i + 1] : undefined);
      i += paired ? 2 : 1;
    }
  }

  function activate(output: Tensor, biases: Tensor[], activation: Activation): void {
    for (const bias of biases.slice(1))
      addon.activate({ rows: gpu.matrix(output), bias: gpu.matrix(bias), activation: { relu: false } });
    if (!activation.relu && biases.length === 0) return;
    const dropout = activation.relu ? activation.dropout : undefined;
    addon.activate({
      rows: gpu.matrix(output),
      bias: biases[0] && gpu.matrix(biases[0]),
      activation: {
        relu: activation.relu,
        dropout: dropout && { ...dropout, ids: dropout.ids && gpu.span(dropout.ids) },
      },
    });
  }

  const linearSum: Kernels["linearSum"] = (given, [count, outputs], activation, join) => {
    const terms = given.map((term) => withNearTable(gpu, term));
    const weighted = terms.filter(({ weight }) => weight);
    const depth = weighted.reduce((sum, { table }) => sum + widthOf(table), 0);
    const inPlace = weighted.every(
      ({ table, ids, edges }) => !ids && !edges && !isOnHost(table) && storage.matrix(table).rows >= count,
    );
    const chunk = Math.max(1, join || inPlace ? count : Math.min(count, Math.ceil(CHUNK_VALUES / depth)));
    const output = storage.create([count, outputs]);
    const weights = weighted.flatMap(({ weight }) => weight ?? []);
    const joined = join || !inPlace ? storage.create([Math.min(chunk, count), depth]) : undefined;
    if (!joined) {
      for (const [i, { table }] of weighted.entries())
        multiply({ matrix: rowRange(gpu.matrix(table), 0, count) }, transposed(weights[i]), gpu.matrix(output), i > 0);
    } else if (weights.length > 0) {
      const weight = joinWeights(weights, [outputs, depth]);
      for (let first = 0; first < count; first += chunk) {
        const result = rowRange(storage.matrix(output), first, chunk);
        multiplyJoined(weighted, first, result, rowRange(storage.matrix(joined), 0, result.rows), weight);
      }
      if (weight !== weights[0]) weight.dispose();
    }
    const plain = terms.filter(({ weight }) => !weight);
    if (count > 0) sumPlain(plain, storage.matrix(output), weights.length > 0);
    activate(
      output,
      terms.flatMap(({ bias }) => bias ?? []),
      activation,
    );
    for (const [i, { table }] of terms.entries()) if (table !== given[i].table) table.dispose();
    if (join) return { output, joined };
    joined?.dispose();
    return { output };
  };

  function activationGradient({ gradient, output, scale }: Upstream): Tensor {
    const result = storage.create(gradient.shape);
    const upstream = { gradient: gpu.matrix(gradient), output: output && gpu.matrix(output), scale };
    addon.activationGradient({ upstream, result: gpu.matrix(result) });
    return result;
  }

  const masked = (upstream: Upstream): Tensor => (upstream.output ? activationGradient(upstream) : upstream.gradient);

  /** The masked gradient and its column sums, from one pass over it. */
  function maskedWithSums({ gradient, output, scale }: Upstream): { gradient: Tensor; bias: Tensor } {
    if (!output) return { gradient, bias: columnSums(gpu, gradient) };
    const { rows, columns } = gpu.matrix(gradient);
    const result = storage.create(gradient.shape);
    const sums = storage.create(rows > MASK_RUN ? [Math.ceil(rows / MASK_RUN), columns] : [columns]);
    const upstream = { gradient: gpu.matrix(gradient), output: gpu.matrix(output), scale };
    addon.maskAndSum({ upstream, result: gpu.matrix(result), sums: gpu.matrix(sums) });
    return { gradient: result, bias: rows > MASK_RUN ? columnSums(gpu, sums) : sums };
  }

  /** gradientᵀ · inputs, cut into matrices of these widths. It takes one product, whose transpose has them end to end. */
  function cutProduct(gradient: Matrix, inputs: Matrix, widths: number[]): Tensor[] {
    const weights = widths.map((width) => storage.create([gradient.columns, width]));
    if (widths.length === 1) {
      multiply({ matrix: gradient, transposed: true }, { matrix: inputs, width: widths[0] }, gpu.matrix(weights[0]));
      return weights;
    }
    const stacked = gpu.matrix(storage.create([inputs.columns, gradient.columns]));
    multiply({ matrix: inputs, transposed: true }, { matrix: gradient }, stacked);
    let row = 0;
    for (const [i, width] of widths.entries()) {
      addon.transpose({ source: rowRange(stacked, row, width), result: gpu.matrix(weights[i]) });
      row += width;
    }
    return weights;
  }

  return {
    linearSum,
    activationGradient,

    weightGradients: (upstream, joined, widths) =>
      tidy(() => {
        const { gradient, bias } = maskedWithSums(upstream);
        if (!joined || widths.length === 0) return { weights: [], bias };
        const matrix = gpu.matrix(gradient);
        const inputs = isOnHost(joined)
          ? linearSum([{ table: joined }], [matrix.rows, widthOf(joined)], { relu: false }).output
          : joined;
        return { weights: cutProduct(matrix, rowRange(gpu.matrix(inputs), 0, matrix.rows), widths), bias };
      }),

    inputGradients: (upstream, weights) =>
      tidy(() => {
        const matrix = gpu.matrix(masked(upstream));
        return weights.map((weight) => {
          const input = storage.create([matrix.rows, widthOf(weight)]);
          multiply({ matrix }, { matrix: gpu.matrix(weight) }, gpu.matrix(input));
          return input;
        });
      }),
  };
}
