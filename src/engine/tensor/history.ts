// A row for every node, kept on the host between steps. A row must be pushed before it is pulled.
import { type Tensor, tensor } from "@tensorflow/tfjs-core";
import type { Shape } from "./kernels.js";

export interface History {
  /** Stores the first rows of `rows` at `places`, which are a few runs of consecutive numbers. */
  push(places: Int32Array, rows: Tensor): void;
  /** To be read before those rows are next pushed. The surrounding `tidy` frees a copy, where one is made. */
  pull(places: Int32Array): { table: Tensor; ids?: Int32Array };
  dispose(): void;
}

export interface HistoryOptions {
  /** Put it in a mapped file in this folder, where the backend can. */
  folder?: string;
  /** On a device: the pinned buffers that rows move through, and the rows in each. */
  poolSize?: number;
  bufferSize?: number;
}

export function arrayHistory([count, width]: Shape): History {
  const stored = new Float32Array(count * width);
  return {
    push(places, rows) {
      const values = rows.dataSync();
      for (const [i, place] of places.entries()) stored.set(values.subarray(i * width, (i + 1) * width), place * width);
    },
    pull(places) {
      const values = new Float32Array(places.length * width);
      for (const [i, place] of places.entries())
        values.set(stored.subarray(place * width, (place + 1) * width), i * width);
      return { table: tensor(values, [places.length, width]) };
    },
    dispose() {},
  };
}
