import { tensor } from "@tensorflow/tfjs-core";
import { hostEdges } from "../../graph/block.js";
import type { Attention, PortableKernels, Summary, ValueMap } from "../portable.js";
import { GENERAL_CASES } from "./self-test-general.js";
import {
  aggregation,
  type Case,
  distinct,
  floats,
  INPUTS,
  integers,
  matrix,
  ROWS,
  SOURCES,
} from "./self-test-inputs.js";
import { LINK_CASES } from "./self-test-links.js";
import { MOLECULE_CASES } from "./self-test-molecules.js";

const [HEADS, CHANNELS] = [3, 5];
const ids = (): Int32Array => distinct("ids", SOURCES, SOURCES);
const degrees = (): Float32Array => Float32Array.from(integers("degrees", SOURCES, 50));
const valueMap = (): ValueMap => ({ elu: true, scale: 0.7, dropout: { rate: 0.3, key: 4, ids: ids() } });

function attention(): Attention {
  const edges = aggregation(false);
  return {
    values: matrix("values", SOURCES, HEADS * CHANNELS),
    sourceScores: matrix("source scores", SOURCES, HEADS),
    destinationScores: matrix("destination scores", ROWS, HEADS),
    edges: { ...edges, weights: floats("odds", edges.sources.length).map((value) => Math.max(value + 1, 0)) },
    dropout: valueMap().dropout,
  };
}

const summary = (): Summary => ({
  sent: matrix("sent", SOURCES, CHANNELS),
  own: matrix("own", ROWS, CHANNELS),
  edges: aggregation(true),
  ids: ids(),
  degrees: degrees(),
  meanLogDegree: tensor([1.5]),
});

export const PORTABLE_CASES: Record<keyof PortableKernels | "topK", Case> & typeof MOLECULE_CASES = {
  ...MOLECULE_CASES,
  ...LINK_CASES,
  ...GENERAL_CASES,
  pointwise: {
    run({ kernels }) {
      const table = matrix("table", ROWS, INPUTS);
      return [
        kernels.pointwise(
          [
            { table, count: 100 },
            { table, ids: integers("tail", 50, ROWS), count: 50 },
          ],
          valueMap(),
        ),
      ];
    },
  },
  pointwiseGradient: {
    run({ kernels }) {
      const output = kernels.pointwise([{ table: matrix("table", ROWS, INPUTS), count: ROWS }], valueMap());
      return [kernels.pointwiseGradient(matrix("gradient", ROWS, INPUTS), output, 100, valueMap())];
    },
  },
  joinColumns: {
    exact: true,
    run: ({ kernels }) => [
      kernels.joinColumns(
        [
          { from: 0, width: 3 },
          { table: matrix("table", ROWS, INPUTS), from: 4, width: 9 },
        ],
        100,
      ),
    ],
  },
  weighEdges: {
    run: ({ kernels }) =>
      [false, true].flatMap((loops) => {
        const norms = loops ? floats("norms", SOURCES) : undefined;
        const weighed = kernels.weighEdges({
          edges: aggregation(false),
          ids: ids(),
          degrees: degrees(),
          norms,
          scale: 0.9,
          loops,
        });
        const { offsets, sources, weights = [] } = hostEdges(weighed);
        return [offsets, sources, weights];
      }),
  },
  attend: { run: ({ kernels }) => [kernels.attend(attention()).output] },
  attendGradient: {
    run({ kernels }) {
      const own = attention();
      return kernels.attendGradient(own, kernels.attend(own), matrix("gradient", ROWS, HEADS * CHANNELS));
    },
  },
  summarize: { run: ({ kernels }) => [kernels.summarize(summary())] },
  summarizeGradient: {
    run: ({ kernels }) => kernels.summarizeGradient(summary(), matrix("gradient", ROWS, 12 * CHANNELS)),
  },
};
