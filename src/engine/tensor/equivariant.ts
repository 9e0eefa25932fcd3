// The kernels of molecule models. A feature of degree l is [atoms · (2l + 1), channels]. Pair p has the edges 2p and
// 2p + 1, one each way, and both use its radial network's output.
import type { Tensor } from "@tensorflow/tfjs-core";
import type { Aggregation } from "../native/operands.js";

/**
 * One input degree's part of a convolution. With R = hidden · weightᵀ as [outputs, inputs, couplings], edge e's message is
 * m[b, o] = Σ R[o, c, f] · basis[f, b, a] · features[senders[e], a, c]. For an odd edge the basis of J is times (−1)^J.
 */
export interface Coupling {
  inputDegree: number;
  outputDegree: number;
  features: Tensor;
  /** [pairs, units], after a ReLU. */
  hidden: Tensor;
  weight: Tensor;
  /** [pairs, couplings · (2·outputDegree + 1) · (2·inputDegree + 1)] */
  basis: Tensor;
  senders: Int32Array;
}

export function couplingSizes({ inputDegree, outputDegree, features, hidden, weight }: Coupling) {
  const [from, to, inputs] = [2 * inputDegree + 1, 2 * outputDegree + 1, features.shape[1] ?? 0];
  const couplings = Math.min(from, to);
  return { from, to, couplings, inputs, outputs: weight.shape[0] / (inputs * couplings), pairs: hidden.shape[0] };
}

export interface ConvolutionKernels {
  /** [edges, (2·outputDegree + 1) · outputs]: the sum of these parts. */
  convolve(parts: Coupling[]): Tensor;
  /** Of what each edge was sent, [edges, (2·inputDegree + 1) · inputs]; of `hidden` where it is not zero; of the weight. */
  convolveGradient(part: Coupling, gradient: Tensor): Tensor[];
}

/** relu(layerNorm(row)). With `components`, a row holds a vector for each channel, and that is done to their lengths. */
export interface Normalization {
  rows: Tensor;
  scale: Tensor;
  shift: Tensor;
  components: number;
}

/**
 * By degree: each component of a message holds its values, and then, for a degree that has queries, as many keys. A head
 * owns a run of the channels, and scores an edge by key · query / √(the size of a whole key).
 */
export interface EdgeAttention {
  messages: Tensor[];
  queries: Tensor[];
  heads: number;
  /** Each atom's in-edges, by their rows in the messages. */
  incoming: Aggregation;
}

export interface AttendedEdges {
  /** [atoms, degrees² · channels]: the weighted values, degree after degree. */
  output: Tensor;
  /** [edges, heads] */
  shares: Tensor;
}

export interface MoleculeKernels {
  normalize(normalization: Normalization): Tensor;
  /** Of the rows, and each row's part of the scale's and the shift's. */
  normalizeGradient(normalization: Normalization, gradient: Tensor): Tensor[];
  attendToEdges(attention: EdgeAttention): AttendedEdges;
  /** Of the messages, then the queries. */
  attendToEdgesGradient(attention: EdgeAttention, attended: AttendedEdges, gradient: Tensor): Tensor[];
  /** Each column's maximum over the runs that `starts` bounds, which cover the rows. Given its gradient, the rows'. */
  largest(rows: Tensor, starts: Int32Array, gradient?: Tensor): Tensor;
}
