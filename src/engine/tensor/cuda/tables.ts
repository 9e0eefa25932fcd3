// Constant tables under each placement. Kernels read device and pinned memory alike; the host gathers from the third kind.
import type { Tensor } from "@tensorflow/tfjs-core";
import { hostEdges, onHost } from "../../graph/block.js";
import type { Matrix, NativeTerm, Place } from "../../native/binding.js";
import type { Stored } from "../../storage/arrays.js";
import { hostTable } from "../cpu/tables.js";
import type { KernelTerm, Shape } from "../kernels.js";
import type { Gpu } from "./gpu.js";
import { COMPUTE, LARGEST_STAGED } from "./transfers.js";

/** Up to `count` rows from `first` on. */
export function rowRange({ region, offset, rows, columns }: Matrix, first: number, count: number): Matrix {
  const start = Math.min(first, rows);
  return { region, offset: offset + 4 * start * columns, rows: Math.min(count, rows - start), columns };
}

export function placeTable(gpu: Gpu, values: Stored<Float32Array>, shape: Shape): Tensor {
  if (values.length === 0) return gpu.storage.create(shape);
  const from = hostTable(gpu.host, values);
  if (gpu.placement === "host") {
    gpu.hostRegions.add(from.region);
    return gpu.storage.create(shape, from);
  }
  try {
    const bytes = 4 * values.length;
    const to = gpu.memory.dedicated(bytes, gpu.placement === "pinned");
    gpu.addon.copy({ to, from, bytes, stream: COMPUTE });
    gpu.transfers.wait();
    if (gpu.placement === "pinned") gpu.pinnedRegions.add(to.region);
    return gpu.storage.create(shape, to);
  } finally {
    from.free();
  }
}

type HostTerm = Pick<KernelTerm, "ids" | "edges">;

/** The pinned buffers that rows move through: the rows in each, and the most that all may hold. */
export interface Buffers {
  rows: number;
  mostBytes?: number;
}

export const stagedRows = (width: number): number => Math.ceil(LARGEST_STAGED / (4 * width));

function termRange(table: Matrix, term: HostTerm, first: number, count: number): NativeTerm {
  const { ids, edges } = term;
  if (!edges)
    return ids ? { table, ids: onHost(ids).subarray(first, first + count) } : { table: rowRange(table, first, count) };
  const own = hostEdges(edges);
  return {
    table,
    ids: ids && onHost(ids),
    edges: { ...edges, ...own, offsets: own.offsets.subarray(first, first + count + 1) },
  };
}

/** A term's rows from `first` on, gathered or aggregated by the host. One piece is copied while the next is gathered. */
export function fetchHostRows(
  gpu: Gpu,
  table: Matrix,
  term: HostTerm,
  first: number,
  into: Matrix,
  buffers?: Buffers,
): void {
  const pieceRows = buffers?.rows ?? stagedRows(into.columns);
  for (let at = 0; at < into.rows; at += pieceRows) {
    const piece = rowRange(into, at, pieceRows);
    const terms = [termRange(table, term, first + at, piece.rows)];
    const gather = ({ region, offset }: Place): void =>
      gpu.host.linearSum({ terms, activation: { relu: false }, output: { ...piece, region, offset } });
    gpu.transfers.stage(piece, 4 * piece.rows * piece.columns, gather, into, buffers?.mostBytes);
  }
}

/** Where a term would read each row of a pinned table several times: the same on a copy, if the device has room for one. */
export function withNearTable(gpu: Gpu, term: KernelTerm): KernelTerm {
  const from = gpu.storage.matrix(term.table);
  const bytes = 4 * term.table.size;
  const repeats = gpu.pinnedRegions.has(from.region) && (term.edges?.sources.length ?? 0) > 2 * from.rows;
  if (!repeats || 4 * bytes > gpu.addon.freeBytes({})) return term;
  const table = gpu.storage.create(term.table.shape);
  gpu.addon.copy({ to: gpu.matrix(table), from, bytes, stream: COMPUTE });
  return { ...term, table };
}
