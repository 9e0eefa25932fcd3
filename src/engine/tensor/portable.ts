// The kernels that are written once, in native/shared/kernels/, for both addons.
import type { Tensor } from "@tensorflow/tfjs-core";
import type { Indices } from "../graph/block.js";
import type { Aggregation, Dropout } from "../native/operands.js";
import type { MoleculeKernels } from "./equivariant.js";
import type { GeneralKernels } from "./general-kernels.js";
import type { LinkKernels } from "./link-kernels.js";

/** The first `count` rows of a table, or with `ids` those that it lists. */
export interface RowPiece {
  table: Tensor;
  ids?: Indices;
  count: number;
}

/** Perhaps ELU, then the scale, then perhaps dropout. */
export interface ValueMap {
  elu?: boolean;
  scale: number;
  dropout?: Dropout;
}

/** `width` columns from `from` on; without a table, zeros. */
export interface ColumnPiece {
  table?: Tensor;
  from: number;
  width: number;
}

/** `ids` are the sources' global ids, which the whole graph's arrays are indexed by. */
interface InGraph {
  edges: Aggregation;
  ids?: Indices;
  degrees: Float32Array;
}

/**
 * An edge u→v weighs scale · norms[u] · norms[v] · its own weight · degrees[v] / (v's edges in the block). With `loops`,
 * existing loops weigh nothing, and every destination gets one of scale · norms[v]².
 */
export interface Weighing extends InGraph {
  norms?: Float32Array;
  scale: number;
  loops: boolean;
}

/**
 * For each head, a destination's sum of `values`, with shares in proportion to an edge's weight times
 * exp(leakyRelu(its two ends' scores)). Dropout falls on the shares.
 */
export interface Attention {
  /** [sources, heads · channels] */
  values: Tensor;
  /** [sources, heads] and [destinations, heads] */
  sourceScores: Tensor;
  destinationScores: Tensor;
  edges: Aggregation;
  dropout?: Dropout;
}

export interface Attended {
  output: Tensor;
  /** Of the unnormalised shares. */
  logSums: Tensor;
}

/**
 * The mean, minimum, maximum and deviation of the messages own[v] + sent[u], then the four times ln(degree + 1) /
 * `meanLogDegree`, then divided by it: [destinations, 12 · width]. `edges` must take the mean.
 */
export interface Summary extends InGraph {
  sent: Tensor;
  own: Tensor;
  meanLogDegree: Tensor;
}

export interface PortableKernels extends GeneralKernels, MoleculeKernels, LinkKernels {
  /** The pieces' rows one after another, mapped. */
  pointwise(pieces: RowPiece[], map: ValueMap): Tensor;
  /** For its first `count` rows. */
  pointwiseGradient(gradient: Tensor, output: Tensor, count: number, map: ValueMap): Tensor;
  /** The pieces side by side, in their first `count` rows. */
  joinColumns(pieces: ColumnPiece[], count: number): Tensor;
  /** The same edges again give the same result, which lives as long as they do. */
  weighEdges(weighing: Weighing): Aggregation;
  attend(attention: Attention): Attended;
  /** Of the values, the sources' scores and the destinations'. */
  attendGradient(attention: Attention, attended: Attended, gradient: Tensor): Tensor[];
  summarize(summary: Summary): Tensor;
  /** Of `sent` and `own`. */
  summarizeGradient(summary: Summary, gradient: Tensor): Tensor[];
}
