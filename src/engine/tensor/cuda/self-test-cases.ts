// What the self-test runs, once on the cpu backend and once on the GPU. A new kernel adds one entry.

import { type Tensor, tensor, variable } from "@tensorflow/tfjs-core";
import type { Backend } from "../backend.js";
import type { Kernels, LossTargets, Upstream } from "../kernels.js";
import {
  aggregation,
  type Case,
  changeable,
  distinct,
  featureTable,
  floats,
  INPUTS,
  integers,
  matrix,
  OUTPUTS,
  ROWS,
  SOURCES,
  sparseRows,
} from "./self-test-inputs.js";
import { PORTABLE_CASES } from "./self-test-portable.js";

function upstream(width = OUTPUTS): Upstream {
  const output = floats("output", ROWS * width).map((value) => Math.max(value, 0));
  return { gradient: matrix("gradient", ROWS, width), output: tensor(output, [ROWS, width]), scale: 2 };
}

function readTable({ kernels }: Backend): Tensor[] {
  const term = { table: featureTable(kernels), ids: integers("ids", ROWS, SOURCES) };
  return [kernels.linearSum([term], [ROWS, INPUTS], { relu: false }).output];
}

/** A case may rely on those above it, since the first that fails is the one reported. */
const KERNEL_CASES: Record<keyof Kernels, Case> = {
  readLater: { exact: true, run: ({ kernels }) => [kernels.readLater(matrix("values", ROWS, INPUTS))()] },
  linearSum: {
    run({ kernels }) {
      const [table, ids] = [matrix("table", SOURCES, INPUTS), distinct("ids", SOURCES, SOURCES)];
      const terms = [
        { table, ids, weight: matrix("self", OUTPUTS, INPUTS), bias: tensor(floats("bias", OUTPUTS)) },
        { table, ids, edges: aggregation(true), weight: matrix("neighbours", OUTPUTS, INPUTS) },
      ];
      const activation = { relu: true, dropout: { rate: 0.3, key: 5, ids } };
      const { output, joined } = kernels.linearSum(terms, [ROWS, OUTPUTS], activation, true);
      const reversed = { table: matrix("sent back", ROWS, INPUTS), edges: aggregation(false), reversed: true };
      const sentBack = kernels.linearSum([{ table: reversed.table }, reversed], [SOURCES, INPUTS], { relu: false });
      return [output, joined ?? [], sentBack.output];
    },
  },
  table: { exact: true, run: readTable },
  activationGradient: { run: ({ kernels }) => [kernels.activationGradient(upstream())] },
  weightGradients: {
    run({ kernels }) {
      const { weights, bias } = kernels.weightGradients(upstream(), matrix("joined", ROWS, INPUTS + 5), [INPUTS, 5]);
      return [...weights, bias];
    },
  },
  inputGradients: {
    run: ({ kernels }) => kernels.inputGradients(upstream(), [matrix("a", OUTPUTS, INPUTS), matrix("b", OUTPUTS, 5)]),
  },
  sparseLinear: { run: ({ kernels }) => [kernels.sparseLinear(sparseRows(), ROWS, matrix("weight", OUTPUTS, INPUTS))] },
  sparseWeightGradient: {
    run: ({ kernels }) => [kernels.sparseWeightGradient(sparseRows(), matrix("gradient", ROWS, OUTPUTS))],
  },
  loss: {
    run({ kernels }) {
      const values = floats("targets", ROWS * OUTPUTS).map((value, i) => (i % 11 ? Number(value > 0) : Number.NaN));
      const classes = integers("classes", ROWS, OUTPUTS + 1).map((label) => label - 1);
      const kinds: LossTargets[] = [
        { kind: "cross-entropy", classes, share: 0.5 },
        { kind: "cross-entropy", classes, weights: floats("class weights", OUTPUTS).map(Math.abs), share: 0.5 },
        { kind: "binary-cross-entropy", values, share: 0.5 },
        { kind: "squared", values, share: 0.5 },
        { kind: "absolute", values, share: 0.5 },
        { kind: "tweedie", values, share: 0.5 },
      ];
      return kinds.flatMap((targets) => Object.values(kernels.loss(matrix("outputs", ROWS, OUTPUTS), targets)));
    },
  },
  pack: {
    exact: true,
    run({ kernels }) {
      const pieces = [3, 10 * INPUTS, 15 * INPUTS].map((start) => ({
        start,
        values: matrix(`piece ${start}`, 5, INPUTS),
      }));
      return [kernels.pack(pieces, 21 * INPUTS), kernels.pack([], 9)];
    },
  },
  unpack: { exact: true, run: ({ kernels }) => [kernels.unpack(matrix("flat", ROWS, INPUTS), 64, [7, 9])] },
  optimize: {
    run({ kernels }) {
      const weights = changeable("weights");
      const second = variable(tensor(floats("second", ROWS * INPUTS).map(Math.abs), [ROWS, INPUTS]));
      const moments = [changeable("first"), second];
      const step = { gradientScale: 0.5, beta1: 0.9, beta2: 0.99, stepSize: 0.1, secondCorrection: 2, epsilon: 1e-3 };
      const segments = [
        { start: 0, end: 100, coupledDecay: 0.1, shrink: 0.9 },
        { start: 150, end: ROWS * INPUTS - 7, coupledDecay: 0.3, shrink: 1 },
      ];
      kernels.optimize(step, segments, weights, matrix("gradient", ROWS, INPUTS), moments);
      kernels.optimize(step, segments, weights, matrix("next gradient", ROWS, INPUTS), []);
      return [weights, ...moments];
    },
  },
  optimizeRows: {
    run({ kernels }) {
      const weights = changeable("weights");
      const second = variable(tensor(floats("second", ROWS * INPUTS).map(Math.abs), [ROWS, INPUTS]));
      const moments = [changeable("first"), second];
      const step = { gradientScale: 0.5, beta1: 0.9, beta2: 0.99, stepSize: 0.1, secondCorrection: 2, epsilon: 1e-3 };
      const decay = { coupledDecay: 0.1, shrink: 0.9 };
      const gradient = (name: string) => ({ rows: distinct(name, 50, ROWS), values: matrix(name, 50, INPUTS) });
      kernels.optimizeRows(step, decay, weights, gradient("gradient"), moments);
      kernels.optimizeRows(step, decay, weights, gradient("next gradient"), []);
      return [weights, ...moments];
    },
  },
  addScaled: {
    run({ kernels }) {
      const target = changeable("target");
      kernels.addScaled(target, 0.9, matrix("source", ROWS, INPUTS), -0.3);
      return [target];
    },
  },
  putRows: {
    exact: true,
    run({ kernels }) {
      const [target, source] = [changeable("target"), matrix("source", 50, INPUTS)];
      kernels.putRows(target, distinct("rows", 50, ROWS), source);
      kernels.putRows(target, distinct("more rows", 20, ROWS), source, integers("source rows", 20, 50));
      return [target];
    },
  },
  sumSquares: { run: ({ kernels }) => [[kernels.sumSquares([matrix("a", SOURCES, 67), matrix("b", 1, OUTPUTS)])()]] },
  ...PORTABLE_CASES,
};

export const CASES: Record<string, Case> = {
  ...KERNEL_CASES,
  // Where widths are multiples of four, as most models' are, a thread takes four columns.
  "wide loads": {
    run({ kernels }) {
      const table = matrix("table", SOURCES, 36);
      const terms = [
        { table, weight: matrix("self", 20, 36), bias: tensor(floats("bias", 20)) },
        { table, edges: aggregation(true), weight: matrix("neighbours", 20, 36) },
      ];
      const activation = { relu: true, dropout: { rate: 0.3, key: 5 } };
      const { output, joined } = kernels.linearSum(terms, [ROWS, 20], activation, true);
      const { weights, bias } = kernels.weightGradients(upstream(20), joined, [36, 36]);
      const masked = kernels.activationGradient(upstream(20));
      const pieces = [{ table: masked }, { table: masked, edges: aggregation(true), reversed: true }];
      return [output, ...weights, bias, kernels.linearSum(pieces, [SOURCES, 20], { relu: false }).output];
    },
  },
  "pinned table": { exact: true, placement: "pinned", run: readTable },
  "host table": { exact: true, placement: "host", run: readTable },
  history: {
    exact: true,
    run(backend) {
      const history = backend.history([ROWS, INPUTS], { poolSize: 2, bufferSize: 20 });
      history.push(
        new Int32Array(ROWS).map((_, i) => (i + 50) % ROWS),
        matrix("pushed", ROWS, INPUTS),
      );
      const rows = backend.kernels.pointwise([{ ...history.pull(integers("pulled", 70, ROWS)), count: 70 }], {
        scale: 1,
      });
      history.dispose();
      return [rows];
    },
  },
};
