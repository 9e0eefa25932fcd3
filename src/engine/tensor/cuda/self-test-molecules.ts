import { tensor } from "@tensorflow/tfjs-core";
import type { ConvolutionKernels, Coupling, EdgeAttention, MoleculeKernels, Normalization } from "../equivariant.js";
import { type Case, distinct, floats, INPUTS, integers, matrix, ROWS } from "./self-test-inputs.js";

const [ATOMS, PAIRS, UNITS, CHANNELS] = [11, 29, 32, 6];

/** To degree 2. Some hidden units are off for every pair. */
function coupling(inputDegree: number, inputs: number): Coupling {
  const from = 2 * inputDegree + 1;
  const hidden = floats("hidden", PAIRS * UNITS).map((value, i) => (i % 4 === 1 ? 0 : Math.max(value / 8, 0)));
  return {
    inputDegree,
    outputDegree: 2,
    features: matrix("features", ATOMS * from, inputs),
    hidden: tensor(hidden, [PAIRS, UNITS]),
    weight: matrix("weight", CHANNELS * inputs * from, UNITS),
    basis: tensor(
      floats("basis", PAIRS * 5 * from * from).map((value) => value / 8),
      [PAIRS, 5 * from * from],
    ),
    senders: integers("senders", 2 * PAIRS, ATOMS),
  };
}

/** Plain rows are as wide as a radial network's. */
function normalization(components: number): Normalization {
  const width = components ? INPUTS : UNITS;
  return {
    rows: matrix("rows", ROWS, (components || 1) * width),
    scale: matrix("scale", 1, width),
    shift: matrix("shift", 1, width),
    components,
  };
}

/** Two of three degrees have keys, and one atom has no edge. */
function attention(): EdgeAttention {
  const offsets = new Int32Array(ATOMS + 1).map((_, v) => Math.min(6 * v, 2 * PAIRS));
  return {
    messages: [2, 6, 5].map((widths) => matrix(`messages ${widths}`, 2 * PAIRS, widths * CHANNELS)),
    queries: [1, 3].map((components) => matrix(`queries ${components}`, ATOMS * components, CHANNELS)),
    heads: 3,
    incoming: { offsets, sources: distinct("edges", 2 * PAIRS, 2 * PAIRS), sourceCount: 2 * PAIRS, mean: false },
  };
}

export const MOLECULE_CASES: Record<keyof (MoleculeKernels & ConvolutionKernels), Case> = {
  convolve: { run: ({ kernels }) => [kernels.convolve([coupling(0, 16), coupling(1, 5), coupling(2, 3)])] },
  convolveGradient: {
    run: ({ kernels }) =>
      [coupling(1, 16), coupling(2, 3)].flatMap((part) =>
        kernels.convolveGradient(part, matrix("gradient", 2 * PAIRS, 5 * CHANNELS)),
      ),
  },
  normalize: { run: ({ kernels }) => [0, 1, 3].map((components) => kernels.normalize(normalization(components))) },
  normalizeGradient: {
    run: ({ kernels }) =>
      [0, 3].flatMap((components) =>
        kernels.normalizeGradient(normalization(components), matrix("gradient", ROWS, components * INPUTS || UNITS)),
      ),
  },
  attendToEdges: { run: ({ kernels }) => Object.values(kernels.attendToEdges(attention())) },
  attendToEdgesGradient: {
    run({ kernels }) {
      const own = attention();
      return kernels.attendToEdgesGradient(own, kernels.attendToEdges(own), matrix("gradient", ATOMS, 9 * CHANNELS));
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
