// The kernels' arguments that are plain data, on every backend. native/shared/operands.h has the same in C++.
import type { RuntimeSpec } from "../../spec/job-spec.js";

export type Precision = RuntimeSpec["precision"];

/** An array that was made on a GPU. Only kernels should read it: `read` waits for the device. */
export interface OnDevice<T> {
  readonly length: number;
  read(): T;
}

export type Indices = Int32Array | OnDevice<Int32Array>;
export type Floats = Float32Array | OnDevice<Float32Array>;

/** In-edges by destination: those of v are offsets[v] to offsets[v + 1]. */
export interface Edges {
  offsets: Indices | Float64Array;
  sources: Indices;
  weights?: Floats;
  /**
   * Each edge's position in the stored relation, which is also its row in that relation's columns. Only a graph that
   * `givesEdgeIds` has them made. Even then they are absent where the edges are the stored ones, in their order.
   */
  edgeIds?: Int32Array;
}

/** Row v of the result is Σ weight·row over v's in-edges; with `mean`, divided by their number. */
export interface Aggregation extends Edges {
  sourceCount: number;
  mean: boolean;
}

export interface Dropout {
  rate: number;
  key: number;
  /** The rows' global ids, which the mask is hashed from; by default their numbers. */
  ids?: Indices;
}

/** Dropout is fused only after ReLU, where a zero in the output is all that the gradient needs to know. */
export type Activation = { relu: false } | { relu: true; dropout?: Dropout };

/** Constant compressed rows; with `ids`, row r is the stored row ids[r]. */
export interface SparseRows {
  width: number;
  offsets: Float64Array;
  indices: Int32Array;
  values: Float32Array;
  ids?: Indices;
  /** Applied as the values are read. */
  dropout?: Dropout;
}

/** A class below 0, or a NaN value, is left out. The others' losses are summed and multiplied by `share`. */
export type LossTargets = { share: number } & (
  | {
      kind: "cross-entropy";
      classes: Int32Array;
      /** By class. */
      weights?: Float32Array;
    }
  | {
      kind: "binary-cross-entropy" | "squared" | "absolute" | "tweedie";
      values: Float32Array;
      /** 1 or −1 where a value is a bound that the truth lies above or below. The tape applies them, and no kernel does. */
      sides?: Int8Array;
    }
);
