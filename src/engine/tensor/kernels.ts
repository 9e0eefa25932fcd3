// What a backend must compute. reference/ defines each kernel with plain loops; ops/ adds the gradients.
// An array that a kernel has been given must not change afterwards: a device keeps its copy.
import type { Tensor, Variable } from "@tensorflow/tfjs-core";
import type { RuntimeSpec } from "../../spec/job-spec.js";
import type { Edges, Indices } from "../graph/block.js";
import type { Stored } from "../storage/arrays.js";
import type { Device } from "./device.js";
import type { ConvolutionKernels } from "./equivariant.js";
import type { History, HistoryOptions } from "./history.js";
import type { PortableKernels } from "./portable.js";

export type Precision = RuntimeSpec["precision"];
export type Shape = [rows: number, columns: number];

/** A result on its way to the host. All that were asked for by then arrive with one wait. */
export type Later<T> = () => T;

/** Row v of the result is Σ weight·row over v's in-edges; with `mean`, divided by their number. */
export interface Aggregation extends Edges {
  sourceCount: number;
  mean: boolean;
}

/** One summand of `linearSum`: rows of `table`, perhaps aggregated, then perhaps multiplied by weightᵀ, plus a bias. */
export interface KernelTerm {
  table: Tensor;
  /** Row r is table[ids[r]]. Without ids it is table[r], and zero past the table's end. */
  ids?: Indices;
  edges?: Aggregation;
  /** Sends each destination's row back to its sources: the aggregation's transpose. */
  reversed?: boolean;
  /** [outputs, inputs] */
  weight?: Tensor;
  bias?: Tensor;
}

export interface Dropout {
  rate: number;
  key: number;
  /** The rows' global ids, which the mask is hashed from; by default their numbers. */
  ids?: Indices;
}

/** Dropout is fused only after ReLU, where a zero in the output is all that the gradient needs to know. */
export type Activation = { relu: false } | { relu: true; dropout?: Dropout };

/** The gradient before an activation: `gradient`, or, given `output`, `gradient · scale` where that is not zero. */
export interface Upstream {
  gradient: Tensor;
  output?: Tensor;
  scale: number;
}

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
  | { kind: "binary-cross-entropy" | "squared" | "absolute"; values: Float32Array }
);

/** The values that go in a flat buffer from `start` on. */
export interface Piece {
  start: number;
  values: Tensor;
}

/** A stretch of a flat buffer whose weights decay alike. */
export interface Segment {
  start: number;
  end: number;
  coupledDecay: number;
  shrink: number;
}

/**
 * With g = gradientScale·gradient + coupledDecay·w, SGD is w ← shrink·w − stepSize·g. In Adam the moments are moving
 * averages of g and g², and w ← shrink·w − stepSize·first / (√(second·secondCorrection) + epsilon).
 */
export interface OptimizerStep {
  gradientScale: number;
  beta1: number;
  beta2: number;
  stepSize: number;
  secondCorrection: number;
  epsilon: number;
}

export interface Kernels extends PortableKernels, ConvolutionKernels {
  /** A constant matrix, left in its file where the backend can read it there. */
  table(values: Stored<Float32Array>, shape: Shape): Tensor;
  /** `joined`, made on request, holds the weighted terms' rows side by side, before their weights. */
  linearSum(
    terms: KernelTerm[],
    shape: Shape,
    activation: Activation,
    join?: boolean,
  ): { output: Tensor; joined?: Tensor };
  /** upstreamᵀ · joined, cut into matrices of the given widths, and upstream's column sums. */
  weightGradients(
    upstream: Upstream,
    joined: Tensor | undefined,
    widths: number[],
  ): { weights: Tensor[]; bias: Tensor };
  /** upstream · weight, for each weight. */
  inputGradients(upstream: Upstream, weights: Tensor[]): Tensor[];
  activationGradient(upstream: Upstream): Tensor;
  /** The first `count` rows · weightᵀ. */
  sparseLinear(rows: SparseRows, count: number, weight: Tensor): Tensor;
  /** gradientᵀ · rows. */
  sparseWeightGradient(rows: SparseRows, gradient: Tensor): Tensor;
  /** `summary` is [loss, true positives, false positives, false negatives]; `gradient` is the loss's. */
  loss(outputs: Tensor, targets: LossTargets): { summary: Tensor; gradient: Tensor };
  /** A flat buffer of `size` values: the pieces, which ascend, with zeros between them. */
  pack(pieces: Piece[], size: number): Tensor;
  /** The values of a flat buffer from `start` on. Where kernels change variables in place, it shares their memory. */
  unpack(flat: Tensor, start: number, shape: number[]): Tensor;
  /** Adam, given the first and second `moments`, or with none SGD. It changes only the `segments`, which ascend. */
  optimize(step: OptimizerStep, segments: Segment[], weights: Variable, gradient: Tensor, moments: Variable[]): void;
  /** target ← keep·target + scale·source */
  addScaled(target: Variable, keep: number, source: Tensor, scale: number): void;
  /** target[rows[i]] ← source[sourceRows[i]], or source[i]. `rows` are distinct. */
  putRows(target: Variable, rows: Indices, source: Tensor, sourceRows?: Indices): void;
  /** Of all their values, in doubles. */
  sumSquares(tensors: Tensor[]): Later<number>;
  /** The tensor may be disposed at once. */
  readLater(tensor: Tensor): Later<Float32Array>;
}

export interface Backend {
  /** The precision of products in training: the one asked for, or `highest` if the hardware lacks it. */
  precision: Precision;
  kernels: Kernels;
  /** Its tensors and blocks have no values: see shapes.ts. */
  shapesOnly?: boolean;
  /** Of a backend whose memory is not the host's. */
  device?: Device;
  history(shape: Shape, options: HistoryOptions): History;
  /** The most that tensors have held at once, constant tables and histories left out. */
  peakTensorBytes(): number;
  /** Runs `work`, putting tensors that would pass the memory budget in mapped files, where the backend can. */
  spilling<T>(work: () => T): T;
}

export interface BackendOptions {
  precision?: Precision;
  threads?: number;
  /** The GPU's number. */
  device?: number;
  /** For `cuda`; by default chosen by size. */
  placement?: RuntimeSpec["placement"];
  /** Where spilled tensors go; without it nothing is spilled. */
  scratchFolder?: string;
  /** For `cpu`: one of the addon's `instructionSets`; by default the widest. */
  instructionSet?: string;
  /** For `cpu`: run `medium` without bfloat16 instructions too, slowly, which lets any machine test it. */
  emulateBfloat16?: boolean;
}
