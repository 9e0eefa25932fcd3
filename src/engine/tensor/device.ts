// What a backend with memory of its own adds to its kernels: where data lies, and how batches get there.

import type { Tensor } from "@tensorflow/tfjs-core";
import type { RuntimeSpec } from "../../spec/job-spec.js";
import type { Block } from "../graph/block.js";
import type { Graph } from "../graph/whole.js";
import type { Matrix } from "../native/binding.js";
import type { Indices } from "../native/operands.js";
import type { Later } from "./kernels.js";

export type Placement = NonNullable<RuntimeSpec["placement"]>;

export interface CachedRows {
  /** The caller's to dispose. */
  rows: Tensor;
  /** The share of them that had to be read from the store. */
  missed: Later<number>;
}

export interface RowCache {
  /** Starts on the rows `ids`. The function returned gives them; each must be called once, in the order of the starts. */
  request(ids: Indices): () => CachedRows;
  dispose(): void;
}

export interface Device {
  name: string;
  /** Where the graph and constant tables lie. */
  readonly placement: Placement;
  /** Settles the placement, and puts the graph there. Tables that are made later follow it; `otherBytes` counts them. */
  place(graph: Graph, otherBytes: number): void;
  /** A cache that takes ids on the device. */
  cache(table: Tensor, size: number): RowCache;
  /** Copies these blocks, and the host's rows that `work` reads, beside the kernels that are queued next. */
  sendAhead(blocks: Block[], work: () => void): void;
  release(blocks: Block[]): void;
  /** Frees its copy of a host array that will not be read again. */
  forget(array: Float32Array): void;
  /** Waits for the queued kernels, and returns a tensor's memory, for another library to work on. */
  handOver(tensor: Tensor): Matrix;
}
