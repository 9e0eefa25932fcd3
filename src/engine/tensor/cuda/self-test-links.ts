import { type Tensor, tensor } from "@tensorflow/tfjs-core";
import { bySource, type Pairs } from "../../graph/pairs.js";
import type { LinkKernels } from "../link-kernels.js";
import { type Case, INPUTS, integers, matrix, ROWS, SOURCES } from "./self-test-inputs.js";

const PAIRS = 500;

const pairs = (left: number, right: number): Pairs => ({
  sources: integers("left ends", PAIRS, left),
  destinations: integers("right ends", PAIRS, right),
});

/** Enough for two levels of merging. */
const ITEMS = 2501;

/** Their products are exact, and often tie. */
const smallIntegers = (name: string, rows: number): Tensor =>
  tensor(
    Float32Array.from(integers(name, rows * INPUTS, 5), (value) => value - 2),
    [rows, INPUTS],
  );

export const LINK_CASES: Record<keyof LinkKernels | "topK", Case> = {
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
  topK: {
    exact: true,
    run: ({ kernels }) =>
      [1, 37].flatMap((count) =>
        Object.values(
          kernels.topK({
            queries: smallIntegers("queries", count),
            catalogue: smallIntegers("catalogue", ITEMS),
            k: 20,
            excluded: bySource([pairs(count, ITEMS)], count),
            allowed: count > 1 ? new Uint8Array(ITEMS).map((_, item) => item % 3) : undefined,
          }),
        ),
      ),
  },
  logSums: {
    run: ({ kernels }) =>
      Object.values(kernels.logSums(matrix("scores", ROWS, INPUTS), bySource([pairs(ROWS, INPUTS)], ROWS))),
  },
};
