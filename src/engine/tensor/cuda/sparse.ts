// Sparse rows are edges from columns to rows, so both products are aggregations.
import { type Tensor, tidy } from "@tensorflow/tfjs-core";
import type { Aggregation, Kernels, KernelTerm, Shape, SparseRows } from "../kernels.js";
import type { DeviceArray } from "./device-array.js";
import type { Gpu } from "./gpu.js";

type Compacted = [
  offsets: DeviceArray<Int32Array>,
  sources: DeviceArray<Int32Array>,
  weights: DeviceArray<Float32Array>,
];

function storedEdges(gpu: Gpu, rows: SparseRows, count: number): Aggregation {
  const whole = {
    offsets: rows.offsets,
    sources: rows.indices,
    weights: rows.values,
    sourceCount: rows.width,
    mean: false,
  };
  const stored = gpu.edges(whole, true);
  if (!rows.ids && count === rows.offsets.length - 1) return whole;
  const ids = rows.ids ?? Int32Array.from({ length: count }, (_, row) => row);
  const [offsets, sources, weights] = gpu.copies.get(ids, [rows.indices, rows.values, count], (): Compacted => {
    const edges = { stored, destinations: gpu.span(ids).slice(0, count), fanout: -1 };
    const starts = gpu.array(Int32Array, count + 1);
    gpu.addon.countNeighbors({ ...edges, starts });
    const total = ArrayBuffer.isView(ids)
      ? ids.subarray(0, count).reduce((sum, id) => sum + rows.offsets[id + 1] - rows.offsets[id], 0)
      : starts.lastLater()();
    const drawn = { offsets: starts, sources: gpu.array(Int32Array, total), weights: gpu.array(Float32Array, total) };
    gpu.addon.drawNeighbors({ ...edges, key: 0, drawn });
    return [drawn.offsets, drawn.sources, drawn.weights];
  });
  return { ...whole, offsets, sources, weights };
}

function edgesOf(gpu: Gpu, rows: SparseRows, count: number): Aggregation {
  const [edges, { dropout }] = [storedEdges(gpu, rows, count), rows];
  if (!dropout) return edges;
  const [weights] = gpu.copies.get(dropout, [edges.sources], () => {
    const result = gpu.array(Float32Array, edges.sources.length);
    gpu.addon.dropEntries({
      rows: gpu.edges(edges),
      dropout: { ...dropout, ids: dropout.ids && gpu.span(dropout.ids) },
      result,
    });
    return [result];
  });
  return { ...edges, weights };
}

export function sparseKernels(
  gpu: Gpu,
  linearSum: Kernels["linearSum"],
): Pick<Kernels, "sparseLinear" | "sparseWeightGradient"> {
  const sum = (term: KernelTerm, count: number): Tensor =>
    linearSum([term], [count, (term.table.shape as Shape)[1]], { relu: false }).output;
  const transposed = (source: Tensor): Tensor => {
    const result = gpu.storage.create(source.shape.toReversed());
    gpu.addon.transpose({ source: gpu.matrix(source), result: gpu.matrix(result) });
    return result;
  };
  return {
    sparseLinear: (rows, count, weight) =>
      tidy(() => sum({ table: transposed(weight), edges: edgesOf(gpu, rows, count) }, count)),
    sparseWeightGradient: (rows, table) =>
      tidy(() => transposed(sum({ table, edges: edgesOf(gpu, rows, table.shape[0]), reversed: true }, rows.width))),
  };
}
