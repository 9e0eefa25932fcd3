// Learned embeddings on another graph than the one that they were learned on.
import type { HostTensor } from "../storage/safetensors.js";

/** What stands in for a node that training did not see. */
export function meanRow({ shape: [count, width], values }: HostTensor): Float32Array {
  const sums = new Float64Array(width);
  for (let at = 0; at < values.length; at += width) for (let c = 0; c < width; c++) sums[c] += values[at + c];
  return Float32Array.from(sums, (sum) => sum / count);
}

/** `rows` has each node's row of `table`, or −1. */
export function carriedEmbeddings(table: HostTensor, rows: Int32Array): HostTensor {
  const [width, unseen] = [table.shape[1], meanRow(table)];
  const values = new Float32Array(rows.length * width);
  for (const [v, row] of rows.entries())
    values.set(row < 0 ? unseen : table.values.subarray(row * width, (row + 1) * width), v * width);
  return { shape: [rows.length, width], values };
}
