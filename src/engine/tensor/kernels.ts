// What a backend must compute. reference/ defines each kernel with plain loops; ops/ adds the gradients.
// An array that a kernel has been given must not change afterwards: a device keeps its copy.
import type { Tensor, Variable } from "@tensorflow/tfjs-core";
import type {
  Activation,
  Aggregation,
  Dropout,
  Indices,
  LossTargets,
  Precision,
  SparseRows,
} from "../native/operands.js";
import type { Stored } from "../storage/arrays.js";
import type { ConvolutionKernels, RunKernels } from "./equivariant.js";
import type { PortableKernels } from "./portable.js";
import type { Leaders, Ranking } from "./top-k.js";

export type { Activation, Aggregation, Dropout, LossTargets, Precision, SparseRows };

export type Shape = [rows: number, columns: number];

/** A result on its way to the host. All that were asked for by then arrive with one wait. */
export type Later<T> = () => T;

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

/** The gradient before an activation: `gradient`, or, given `output`, `gradient · scale` where that is not zero. */
export interface Upstream {
  gradient: Tensor;
  output?: Tensor;
  scale: number;
}

/** The values that go in a flat buffer from `start` on. */
export interface Piece {
  start: number;
  values: Tensor;
}

export interface Decay {
  coupledDecay: number;
  shrink: number;
}

/** A stretch of a flat buffer whose weights decay alike. */
export interface Segment extends Decay {
  start: number;
  end: number;
}

/** The gradient of some distinct rows of a table: row i of `values` is that of rows[i]. */
export interface RowGradient {
  rows: Indices;
  values: Tensor;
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

export interface Kernels extends PortableKernels, ConvolutionKernels, RunKernels {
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
  /** Each query's k best items. Only those come to the host. */
  topK(ranking: Ranking): Leaders;
  /** A flat buffer of `size` values: the pieces, which ascend, with zeros between them. */
  pack(pieces: Piece[], size: number): Tensor;
  /** The values of a flat buffer from `start` on. Where kernels change variables in place, it shares their memory. */
  unpack(flat: Tensor, start: number, shape: number[]): Tensor;
  /** Adam, given the first and second `moments`, or with none SGD. It changes only the `segments`, which ascend. */
  optimize(step: OptimizerStep, segments: Segment[], weights: Variable, gradient: Tensor, moments: Variable[]): void;
  /** The same on the gradient's rows of a table. */
  optimizeRows(step: OptimizerStep, decay: Decay, weights: Variable, gradient: RowGradient, moments: Variable[]): void;
  /** target ← keep·target + scale·source */
  addScaled(target: Variable, keep: number, source: Tensor, scale: number): void;
  /** target[rows[i]] ← source[sourceRows[i]], or source[i]. `rows` are distinct. */
  putRows(target: Variable, rows: Indices, source: Tensor, sourceRows?: Indices): void;
  /** Of all their values, in doubles. */
  sumSquares(tensors: Tensor[]): Later<number>;
  /** The tensor may be disposed at once. */
  readLater(tensor: Tensor): Later<Float32Array>;
}
