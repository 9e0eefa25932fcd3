// A history in pinned host memory, or in a mapped file. Pulls and pushes each move on a stream of their own.
import { hostZeros } from "../cpu/history.js";
import type { History, HistoryOptions } from "../history.js";
import type { Shape } from "../kernels.js";
import type { Gpu } from "./gpu.js";
import { fetchHostRows, rowRange, stagedRows } from "./tables.js";

/** Each run of consecutive places, cut to `longest`, as [its index, its length]. */
function* runsOf(places: Int32Array, longest: number): Generator<[number, number]> {
  for (let start = 0, end = 1; start < places.length; end++) {
    if (places[end] === places[end - 1] + 1 && end - start < longest) continue;
    yield [start, end - start];
    start = end;
  }
}

export function cudaHistory(
  gpu: Gpu,
  [rows, columns]: Shape,
  { folder, poolSize, bufferSize }: HistoryOptions,
): History {
  const { host, transfers } = gpu;
  const rowBytes = 4 * columns;
  const memory = folder ? hostZeros(host, rows * rowBytes, folder) : gpu.memory.dedicated(rows * rowBytes, true);
  const table = { region: memory.region, offset: 0, rows, columns };
  const bufferRows = bufferSize ?? stagedRows(columns);
  const buffers = { rows: bufferRows, mostBytes: poolSize && poolSize * bufferRows * rowBytes };
  let pushing = 0;
  return {
    push(places, tensor) {
      const source = gpu.matrix(tensor);
      for (const [start, count] of runsOf(places, folder ? bufferRows : Infinity)) {
        const target = rowRange(table, places[start], count);
        // The device cannot write to a file.
        const buffer = folder ? transfers.buffer(count * rowBytes, buffers.mostBytes) : undefined;
        pushing++;
        transfers.sendBehind(buffer ?? target, source, start * rowBytes, count * rowBytes, () => {
          const terms = buffer && [{ table: { ...target, region: buffer.region, offset: buffer.offset } }];
          if (terms) host.linearSum({ terms, activation: { relu: false }, output: target });
          buffer?.free();
          pushing--;
        });
      }
    },
    pull(ids) {
      if (pushing > 0) transfers.wait();
      const pulled = gpu.storage.create([ids.length, columns]);
      transfers.ahead(() => fetchHostRows(gpu, table, { ids }, 0, gpu.storage.matrix(pulled), buffers));
      return { table: pulled };
    },
    dispose() {
      if (pushing > 0) transfers.wait();
      memory.free();
    },
  };
}
