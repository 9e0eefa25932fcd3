// Sums of linear maps and their gradients: rows are gathered side by side, multiplied by cuBLAS, then activated in place.
import { type Tensor, tidy } from "@tensorflow/tfjs-core";
import type { Matrix } from "../../native/binding.js";
import type { Factor, SpanAggregation } from "../../native/cuda-binding.js";
import type { Activation, Aggregation, Kernels, KernelTerm, Precision, Shape, Upstream } from "../kernels.js";
import { isRecording } from "../tape.js";
import type { Gpu } from "./gpu.js";
import { fetchHostRows, rowRange, withNearTable } from "./tables.js";

/** Gathered rows that nothing keeps are made this many values at a time. */
const CHUNK_VALUES = 2 ** 26;
const SUM_RUN = 64;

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
  // Scores and predictions are always exact.
  const multiply = (left: Factor, right: Factor, result: Matrix, add = false): void =>
    addon.multiply({ left, right, result, add, precision: isRecording() ? precision : "highest" });

  function gather(term: KernelTerm, first: number, into: Matrix, column: number, add: boolean): void {
    const { table, ids, edges, reversed } = term;
    if (!isOnHost(table)) {
      const own =
        edges &&
        (reversed
          ? reversedEdges(gpu, edges)
          : { ...gpu.edges(edges), sourceCount: edges.sourceCount, mean: edges.mean });
      addon.gather({
        table: gpu.matrix(table),
        ids: ids && gpu.span(ids),
        edges: own,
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

  /** Rows `first` on of the sum. Weighted terms are gathered into `joined`, and without it read where they lie. */
  function sumRows(terms: KernelTerm[], first: number, result: Matrix, joined?: Matrix): void {
    let column = 0;
    for (const [i, term] of terms.entries()) {
      const { table, weight } = term;
      if (!weight) {
        gather(term, first, result, 0, i > 0);
        continue;
      }
      const width = widthOf(table);
      if (joined) gather(term, first, joined, column, false);
      const left = joined
        ? { matrix: gpu.transfers.claim(joined), column, width }
        : { matrix: rowRange(gpu.matrix(table), first, result.rows) };
      multiply(left, { matrix: gpu.matrix(weight), transposed: true }, gpu.transfers.claim(result), i > 0);
      column += width;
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
    const joined = join || !inPlace ? storage.create([Math.min(chunk, count), depth]) : undefined;
    for (let first = 0; first < count; first += chunk) {
      const result = rowRange(storage.matrix(output), first, chunk);
      sumRows(terms, first, result, joined && rowRange(storage.matrix(joined), 0, result.rows));
    }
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

  return {
    linearSum,
    activationGradient,

    weightGradients: (upstream, joined, widths) =>
      tidy(() => {
        const gradient = masked(upstream);
        const left = { matrix: gpu.matrix(gradient), transposed: true };
        const { rows, columns: outputs } = left.matrix;
        const inputs =
          joined && isOnHost(joined)
            ? linearSum([{ table: joined }], [rows, widthOf(joined)] as Shape, { relu: false }).output
            : joined;
        let column = 0;
        const weights = widths.map((width) => {
          const weight = storage.create([outputs, width]);
          if (inputs)
            multiply(left, { matrix: rowRange(gpu.matrix(inputs), 0, rows), column, width }, gpu.matrix(weight));
          column += width;
          return weight;
        });
        return { weights, bias: columnSums(gpu, gradient) };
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
