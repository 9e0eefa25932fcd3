// The kernels of molecule models. Each does a layer's work for all degrees at once.
//
// Features are one matrix [atoms · degrees², channels], degree after degree: degree l has 2l + 1 rows for each atom, from
// row atoms · l² on. Messages are one vector in the same order, with edges for atoms, and their channels may differ by
// degree. Pair p has the edges 2p and 2p + 1, one each way, and both use its radial networks' outputs.
import type { Tensor } from "@tensorflow/tfjs-core";
import type { Aggregation } from "../native/operands.js";

/**
 * Each pair of degrees has a radial network. With its R = hidden · weightᵀ as [outputs, inputs, couplings], it adds
 * Σ R[o, c, f] · basis[f, b, a] · features[senders[e], a, c] to edge e's message m[b, o]. For an odd edge the basis of J
 * is times (−1)^J.
 */
export interface Convolution {
  features: Tensor;
  /** [networks · pairs, units], after a ReLU, in the weights' order. */
  hidden: Tensor;
  /** By output and input degree. */
  weights: Tensor[][];
  /** By input and output degree: [pairs, couplings · (2·output + 1) · (2·input + 1)]. */
  bases: Tensor[][];
  senders: Int32Array;
  /** The edges that each atom sends. */
  outgoing: Aggregation;
}

/** One pair of degrees in a convolution. */
export interface DegreePair {
  inputDegree: number;
  outputDegree: number;
  /** The components of the two degrees, and the couplings between them. */
  from: number;
  to: number;
  couplings: number;
  outputs: number;
  weight: Tensor;
  basis: Tensor;
  /** Where its values begin in the features, the hidden units and the messages. */
  featureStart: number;
  hiddenStart: number;
  messageStart: number;
}

export interface ConvolutionSizes {
  atoms: number;
  pairs: number;
  units: number;
  inputDegrees: number;
  inputs: number;
  /** By output degree. */
  outputs: number[];
  messageSize: number;
  /** In the weights' order. */
  networks: DegreePair[];
}

export function convolutionSizes({ features, hidden, weights, bases, senders }: Convolution): ConvolutionSizes {
  const inputDegrees = weights[0].length;
  const atoms = features.shape[0] / inputDegrees ** 2;
  const pairs = senders.length / 2;
  const units = hidden.shape[1] ?? 0;
  const inputs = features.shape[1] ?? 0;
  const outputs = weights.map(([fromScalars]) => fromScalars.shape[0] / inputs);
  const networks: DegreePair[] = [];
  let messageSize = 0;
  for (const [o, byInput] of weights.entries()) {
    for (const [i, weight] of byInput.entries()) {
      networks.push({
        inputDegree: i,
        outputDegree: o,
        from: 2 * i + 1,
        to: 2 * o + 1,
        couplings: 2 * Math.min(i, o) + 1,
        outputs: outputs[o],
        weight,
        basis: bases[i][o],
        featureStart: atoms * i * i * inputs,
        hiddenStart: networks.length * pairs * units,
        messageStart: messageSize,
      });
    }
    messageSize += 2 * pairs * (2 * o + 1) * outputs[o];
  }
  return { atoms, pairs, units, inputDegrees, inputs, outputs, messageSize, networks };
}

export interface ConvolutionKernels {
  /** The messages. */
  convolve(convolution: Convolution): Tensor;
  /** Of the features, of `hidden` where it is not zero, and of each weight. */
  convolveGradient(convolution: Convolution, gradient: Tensor): Tensor[];
}

/** Rows starts[i] to starts[i + 1] are multiplied by weights[i]ᵀ. The weights are small, of one shape, and at most 32. */
export interface RunMap {
  rows: Tensor;
  starts: number[];
  weights: Tensor[];
  /** One for each weight, or none. */
  biases: Tensor[];
  relu: boolean;
}

/** The gradients that these take are those before the ReLU. */
export interface RunKernels {
  /** The result ends with the last run. */
  mapRuns(map: RunMap): Tensor;
  /** Of the rows, as far as the last run. */
  runInputGradient(map: RunMap, gradient: Tensor): Tensor;
  /** Of each weight, and then of each bias. */
  runWeightGradients(map: RunMap, gradient: Tensor): Tensor[];
  /** [runs, columns] */
  sumEqualRuns(rows: Tensor, runs: number): Tensor;
}

/**
 * relu(layerNorm(row)), with a scale and a shift for each of up to 16 equal runs of rows. With `vectors`, the rows are
 * features, a run is a degree, and that is done to the vectors' lengths.
 */
export interface Normalization {
  rows: Tensor;
  /** End to end, they hold a value for each run and channel. */
  scales: Tensor[];
  shifts: Tensor[];
  vectors: boolean;
}

/** Each run has `count` plain rows, or atoms. */
export function normalizedRuns({ rows, scales, vectors }: Normalization): {
  runs: number;
  count: number;
  channels: number;
} {
  const channels = rows.shape[1] ?? 0;
  const runs = scales.reduce((total, { size }) => total + size, 0) / channels;
  return { runs, count: rows.shape[0] / (vectors ? runs ** 2 : runs), channels };
}

/**
 * Each component of a message holds its values, and then, in the first `keyed` degrees, as many keys. A head owns a run of
 * the channels, and scores an edge by key · query / √(the size of a whole key).
 */
export interface EdgeAttention {
  messages: Tensor;
  /** Features of the keyed degrees. */
  queries: Tensor;
  degrees: number;
  keyed: number;
  heads: number;
  /** Each atom's in-edges. */
  incoming: Aggregation;
}

export interface AttendedEdges {
  /** The weighted values, as features. */
  output: Tensor;
  /** [edges, heads] */
  shares: Tensor;
}

export interface MoleculeKernels {
  normalize(normalization: Normalization): Tensor;
  /** Of the rows, and [2 · runs · count, channels]: each row's or atom's part of the scales', and then of the shifts'. */
  normalizeGradient(normalization: Normalization, gradient: Tensor): Tensor[];
  attendToEdges(attention: EdgeAttention): AttendedEdges;
  /** Of the messages and the queries. */
  attendToEdgesGradient(attention: EdgeAttention, attended: AttendedEdges, gradient: Tensor): Tensor[];
  /** Each column's maximum over the runs that `starts` bounds, which cover the rows. Given its gradient, the rows'. */
  largest(rows: Tensor, starts: Int32Array, gradient?: Tensor): Tensor;
}
