import { bySource, type Pairs } from "../../graph/pairs.js";
import type { LinkKernels } from "../link-kernels.js";
import { type Case, INPUTS, integers, matrix, ROWS, SOURCES } from "./self-test-inputs.js";

const PAIRS = 500;

const pairs = (left: number, right: number): Pairs => ({
  sources: integers("left ends", PAIRS, left),
  destinations: integers("right ends", PAIRS, right),
});

export const LINK_CASES: Record<keyof LinkKernels, Case> = {
  unitRows: {
    run({ kernels }) {
      const rows = matrix("rows", ROWS, INPUTS);
      return [kernels.unitRows(rows), kernels.unitRows(rows, matrix("gradient", ROWS, INPUTS))];
    },
  },
  pairDots: {
    run: ({ kernels }) => [
      kernels.pairDots(matrix("left", ROWS, INPUTS), matrix("right", SOURCES, INPUTS), pairs(ROWS, SOURCES)),
    ],
  },
  pairDotsGradient: {
    run: ({ kernels }) => [
      kernels.pairDotsGradient(
        ROWS,
        matrix("right", SOURCES, INPUTS),
        pairs(ROWS, SOURCES),
        matrix("gradient", PAIRS, 1),
      ),
    ],
  },
  logSums: {
    run: ({ kernels }) =>
      Object.values(kernels.logSums(matrix("scores", ROWS, INPUTS), bySource([pairs(ROWS, INPUTS)], ROWS))),
  },
};
