import { tensor } from "@tensorflow/tfjs-core";
import type {
  Convolution,
  ConvolutionKernels,
  EdgeAttention,
  MoleculeKernels,
  Normalization,
  RunKernels,
  RunMap,
} from "../equivariant.js";
import { convolutionSizes } from "../equivariant.js";
import type { Aggregation, Shape } from "../kernels.js";
import { type Case, distinct, floats, INPUTS, matrix, OUTPUTS, ROWS } from "./self-test-inputs.js";

const [ATOMS, PAIRS, UNITS, CHANNELS] = [11, 29, 32, 6];

/** Every edge once. One atom has none. */
function edgeLists(): Aggregation {
  const offsets = new Int32Array(ATOMS + 1).map((_, v) => Math.min(6 * v, 2 * PAIRS));
  return { offsets, sources: distinct("edges", 2 * PAIRS, 2 * PAIRS), sourceCount: 2 * PAIRS, mean: false };
}

/** Some hidden units are off for every pair. */
function convolution(inputDegrees: number, inputs: number, outputs: number[]): Convolution {
  const small = (name: string, rows: number, columns: number) =>
    tensor(
      floats(name, rows * columns).map((value) => value / 8),
      [rows, columns],
    );
  const degrees = Array.from({ length: inputDegrees }, (_, i) => i);
  const couplings = (i: number, o: number): number => 2 * Math.min(i, o) + 1;
  const rows = outputs.length * inputDegrees * PAIRS;
  const hidden = floats("hidden", rows * UNITS).map((value, i) => (i % 4 === 1 ? 0 : Math.max(value / 8, 0)));
  const outgoing = edgeLists();
  const senders = new Int32Array(2 * PAIRS);
  for (const [i, edge] of (outgoing.sources as Int32Array).entries()) senders[edge] = Math.floor(i / 6);
  return {
    features: matrix("features", ATOMS * inputDegrees ** 2, inputs),
    hidden: tensor(hidden, [rows, UNITS]),
    weights: outputs.map((width, o) =>
      degrees.map((i) => matrix(`weight ${i} ${o}`, width * inputs * couplings(i, o), UNITS)),
    ),
    bases: degrees.map((i) =>
      outputs.map((_, o) => small(`basis ${i} ${o}`, PAIRS, couplings(i, o) * (2 * o + 1) * (2 * i + 1))),
    ),
    senders,
    outgoing,
  };
}

/** Every pair of degrees, with widths that can be read four at a time and with others. */
const convolutions = (): Convolution[] => [
  convolution(4, 4, [8, 4, 4, 4]),
  convolution(4, 3, [2, 3, 1, 2]),
  convolution(1, 37, [16, 5]),
  convolution(1, 36, [40]),
];

/** Plain rows are as wide as a radial network's. */
function normalization(vectors: boolean): Normalization {
  const width = vectors ? INPUTS : UNITS;
  return {
    rows: matrix("rows", ROWS * (vectors ? 9 : 3), width),
    scales: [matrix("scale", 1, width), matrix("more scales", 2, width)],
    shifts: [matrix("shifts", 3, width)],
    vectors,
  };
}

/** Two of three degrees have keys. */
const attention = (): EdgeAttention => ({
  messages: matrix("messages", 1, 2 * PAIRS * 13 * CHANNELS),
  queries: matrix("queries", 4 * ATOMS, CHANNELS),
  degrees: 3,
  keyed: 2,
  heads: 3,
  incoming: edgeLists(),
});

/** One run is empty. */
function runMap(biased: boolean): RunMap {
  const runs = [0, 1, 2, 3];
  return {
    rows: matrix("rows", ROWS, INPUTS),
    starts: [0, 3, 3, 19, ROWS],
    weights: runs.map((run) => matrix(`weight ${run}`, OUTPUTS, INPUTS)),
    biases: biased ? runs.map((run) => tensor(floats(`bias ${run}`, OUTPUTS))) : [],
    relu: biased,
  };
}

export const MOLECULE_CASES: Record<keyof (MoleculeKernels & ConvolutionKernels & RunKernels), Case> = {
  convolve: { run: ({ kernels }) => convolutions().map((op) => kernels.convolve(op)) },
  convolveGradient: {
    run: ({ kernels }) =>
      convolutions().flatMap((op) =>
        kernels.convolveGradient(op, matrix("gradient", 1, convolutionSizes(op).messageSize)),
      ),
  },
  mapRuns: { run: ({ kernels }) => [false, true].map((biased) => kernels.mapRuns(runMap(biased))) },
  runInputGradient: {
    run: ({ kernels }) => [kernels.runInputGradient(runMap(false), matrix("gradient", ROWS, OUTPUTS))],
  },
  runWeightGradients: {
    run: ({ kernels }) =>
      [false, true].flatMap((biased) => kernels.runWeightGradients(runMap(biased), matrix("gradient", ROWS, OUTPUTS))),
  },
  sumEqualRuns: { run: ({ kernels }) => [kernels.sumEqualRuns(matrix("rows", 3 * ROWS, INPUTS), 3)] },
  normalize: { run: ({ kernels }) => [false, true].map((vectors) => kernels.normalize(normalization(vectors))) },
  normalizeGradient: {
    run: ({ kernels }) =>
      [false, true]
        .map(normalization)
        .flatMap((op) => kernels.normalizeGradient(op, matrix("gradient", ...(op.rows.shape as Shape)))),
  },
  attendToEdges: { run: ({ kernels }) => Object.values(kernels.attendToEdges(attention())) },
  attendToEdgesGradient: {
    run({ kernels }) {
      const op = attention();
      return kernels.attendToEdgesGradient(op, kernels.attendToEdges(op), matrix("gradient", 9 * ATOMS, CHANNELS));
    },
  },
  largest: {
    run({ kernels }) {
      const [rows, starts] = [
        tensor(floats("rows", ROWS * INPUTS).map(Math.round), [ROWS, INPUTS]),
        Int32Array.of(0, 1, 1, 40, ROWS),
      ];
      return [kernels.largest(rows, starts), kernels.largest(rows, starts, matrix("gradient", 4, INPUTS))];
    },
  },
};
