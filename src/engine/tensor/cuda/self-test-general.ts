// The self-test's cases for arithmetic, segments and norms.
import { type Tensor, tensor } from "@tensorflow/tfjs-core";
import { hostEdges } from "../../graph/block.js";
import type { GeneralKernels, Standardization, UnaryName } from "../general-kernels.js";
import type { Aggregation, Dropout } from "../kernels.js";
import { aggregation, type Case, distinct, floats, INPUTS, matrix, ROWS, SOURCES } from "./self-test-inputs.js";

const GROUPS = 3;
const WIDTH = GROUPS * 13;
const BOTH = [false, true];
const ANYWHERE: UnaryName[] = ["leakyRelu", "sigmoid", "tanh", "exp", "gelu"];
const ABOVE_ZERO: UnaryName[] = ["log1p", "rsqrt"];

const dropout = (): Dropout => ({ rate: 0.3, key: 4, ids: distinct("ids", SOURCES, SOURCES) });
const ofEdges = (name: string, width: number): Tensor => matrix(name, aggregation(true).sources.length, width);
const vector = (name: string, length: number): Tensor => tensor(floats(name, length));

/** Some weigh nothing. */
function weighted(): Aggregation {
  const edges = aggregation(false);
  return { ...edges, weights: floats("odds", edges.sources.length).map((value) => Math.max(value + 1, 0)) };
}

const standardization = (byRow: boolean, measured = true): Standardization => ({
  rows: matrix("rows", SOURCES, INPUTS),
  byRow,
  measured,
  mean: vector("mean", byRow ? SOURCES : INPUTS),
  inverse: tensor(floats("inverse", byRow ? SOURCES : INPUTS).map(Math.tanh)),
  weight: vector("weight", INPUTS),
  bias: vector("bias", INPUTS),
});

export const GENERAL_CASES: Record<keyof GeneralKernels, Case> = {
  unary: {
    run: ({ kernels }) =>
      [...ANYWHERE, ...ABOVE_ZERO].flatMap((name) => {
        const drawn = floats("values", ROWS * INPUTS);
        const values = tensor(ABOVE_ZERO.includes(name) ? drawn.map(Math.abs) : drawn, [ROWS, INPUTS]);
        return [kernels.unary(name, values, 0.2), kernels.unary(name, values, 0.2, matrix("gradient", ROWS, INPUTS))];
      }),
  },
  binary: {
    exact: true,
    run: ({ kernels }) =>
      (["add", "multiply"] as const).flatMap((name) =>
        [1, ROWS].flatMap((rows) =>
          [1, GROUPS, WIDTH].map((columns) =>
            kernels.binary(name, matrix("left", ROWS, WIDTH), matrix("right", rows, columns)),
          ),
        ),
      ),
  },
  groupSums: {
    run: ({ kernels }) => [
      kernels.groupSums(matrix("values", ROWS, WIDTH), 1),
      kernels.groupSums(matrix("values", ROWS, WIDTH), GROUPS, matrix("factors", ROWS, WIDTH)),
    ],
  },
  separateEdges: { exact: true, run: ({ kernels }) => [hostEdges(kernels.separateEdges(weighted())).offsets] },
  sumSegments: {
    run: ({ kernels }) => BOTH.map((mean) => kernels.sumSegments(aggregation(mean), ofEdges("rows", INPUTS), SOURCES)),
  },
  spreadSegments: {
    run: ({ kernels }) =>
      BOTH.map((mean) => kernels.spreadSegments(aggregation(mean), matrix("rows", SOURCES, INPUTS))),
  },
  segmentSoftmax: { run: ({ kernels }) => [kernels.segmentSoftmax(weighted(), ofEdges("scores", GROUPS))] },
  segmentSoftmaxGradient: {
    run: ({ kernels }) => [
      kernels.segmentSoftmaxGradient(weighted(), ofEdges("shares", GROUPS), ofEdges("gradient", GROUPS)),
    ],
  },
  dropEdges: { run: ({ kernels }) => [kernels.dropEdges(weighted(), ofEdges("rows", GROUPS), dropout())] },
  moments: {
    run: ({ kernels }) =>
      BOTH.flatMap((byRow) => Object.values(kernels.moments(matrix("rows", SOURCES, INPUTS), byRow))),
  },
  standardize: {
    run: ({ kernels }) =>
      BOTH.flatMap((byRow) => [
        kernels.standardize(standardization(byRow), { relu: false }),
        kernels.standardize(standardization(byRow), { relu: true, dropout: dropout() }),
      ]),
  },
  standardizeGradient: {
    run: ({ kernels }) =>
      BOTH.flatMap((byRow) =>
        BOTH.flatMap((measured) =>
          kernels.standardizeGradient(standardization(byRow, measured), matrix("gradient", SOURCES, INPUTS)),
        ),
      ),
  },
};
