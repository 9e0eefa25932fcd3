// The kernels that any model is composed of, and their calls into either addon: arithmetic, segments and norms.
import type { Tensor } from "@tensorflow/tfjs-core";
import type { Activation, Aggregation, Dropout } from "../native/operands.js";
import type { PortableAddon } from "../native/portable-binding.js";
import type { Operands } from "./operands.js";
import { dropoutOperand, edgesOperand, matrixOperands } from "./operands.js";

export type UnaryName = "leakyRelu" | "sigmoid" | "tanh" | "exp" | "log1p" | "gelu" | "rsqrt";

/** (rows − mean) · inverse · weight + bias. `mean` and `inverse` have a value for each row, or for each column. */
export interface Standardization {
  rows: Tensor;
  byRow: boolean;
  mean: Tensor;
  inverse: Tensor;
  /** The moments are those of `rows`, so the gradient flows through them too. */
  measured: boolean;
  weight: Tensor;
  bias: Tensor;
}

export interface GeneralKernels {
  /** `parameter` is the leaky ReLU's slope, and what `rsqrt` adds under the root. Given its gradient, the values'. */
  unary(name: UnaryName, values: Tensor, parameter: number, gradient?: Tensor): Tensor;
  /** `right` has the rows of `left` or one, and a column for each equal group of its columns. */
  binary(name: "add" | "multiply", left: Tensor, right: Tensor): Tensor;
  /** [rows, groups]: the sum over each equal group of columns, of the values or of their products with `factors`. */
  groupSums(values: Tensor, groups: number, factors?: Tensor): Tensor;
  /** The same edges without weights, each into a destination of its own. */
  separateEdges(edges: Aggregation): Aggregation;
  /** Aggregates a row for each edge. The result has `count` rows: zeros follow the destinations'. */
  sumSegments(edges: Aggregation, rows: Tensor, count: number): Tensor;
  /** Its transpose: each edge gets its destination's row, times what the edge counts for. */
  spreadSegments(edges: Aggregation, rows: Tensor): Tensor;
  /** [edges, heads]: each edge's share of its destination, in proportion to weight · exp(score). */
  segmentSoftmax(edges: Aggregation, scores: Tensor): Tensor;
  segmentSoftmaxGradient(edges: Aggregation, shares: Tensor, gradient: Tensor): Tensor;
  /** Dropout on a row for each edge, with the mask that `attend` has: it is hashed from the ids of the two ends. */
  dropEdges(edges: Aggregation, rows: Tensor, dropout: Dropout): Tensor;
  /** Of each row, or of each column. The variance is the mean square. */
  moments(rows: Tensor, byRow: boolean): { mean: Tensor; variance: Tensor };
  standardize(standardization: Standardization, activation: Activation): Tensor;
  /** Of the rows, the weight and the bias, from the gradient before the activation. */
  standardizeGradient(standardization: Standardization, gradient: Tensor): Tensor[];
}

/** As in native/shared/kernels/standardize.h. */
const CHUNK_ROWS = 128;

export function generalKernels(addon: PortableAddon, operands: Operands): GeneralKernels {
  const { create, matrix } = operands;
  const matrices = (tensors: Record<string, Tensor | undefined>): object => matrixOperands(operands, tensors);
  const partialsFor = ({ shape }: Tensor): Tensor => create([Math.ceil(shape[0] / CHUNK_ROWS), 2 * (shape[1] ?? 0)]);
  const normOf = ({ byRow, measured, ...tensors }: Standardization): object => ({
    byRow,
    measured,
    ...matrices(tensors),
  });

  /** Calls a kernel that reads edges and writes one result. */
  function along(kernel: keyof PortableAddon, edges: Aggregation, count: number, rows: Tensor, rest = {}): Tensor {
    const result = create([count, matrix(rows).columns]);
    addon[kernel]({ edges: edgesOperand(operands, edges), ...matrices({ rows, result }), ...rest });
    return result;
  }

  return {
    unary(name, values, parameter, gradient) {
      const result = create(values.shape);
      addon.unary({ name, parameter, ...matrices({ values, gradient, result }) });
      return result;
    },

    binary(name, left, right) {
      const result = create(left.shape);
      addon.binary({ adds: name === "add", ...matrices({ left, right, result }) });
      return result;
    },

    groupSums(values, groups, factors) {
      const result = create([matrix(values).rows, groups]);
      addon.groupSums({ ...matrices({ values, factors, result }) });
      return result;
    },

    separateEdges({ sources, sourceCount }) {
      const { offsets } = operands.derivedEdges(sources, ["separate"], sources.length, 0, (result) =>
        addon.countUp({ offsets: result.offsets }),
      );
      return { offsets, sources, sourceCount, mean: false };
    },

    sumSegments: (edges, rows, count) => along("sumSegments", edges, count, rows),
    spreadSegments: (edges, rows) => along("spreadSegments", edges, edges.sources.length, rows),
    segmentSoftmax: (edges, scores) => along("segmentSoftmax", edges, scores.shape[0], scores),
    segmentSoftmaxGradient: (edges, shares, gradient) =>
      along("segmentSoftmaxGradient", edges, shares.shape[0], shares, matrices({ gradient })),
    dropEdges: (edges, rows, dropout) =>
      along("dropEdges", edges, rows.shape[0], rows, { dropout: dropoutOperand(operands, dropout) }),

    moments(rows, byRow) {
      const shape = [rows.shape[byRow ? 0 : 1] ?? 0];
      const moments = { mean: create(shape), variance: create(shape) };
      const partials = byRow ? undefined : partialsFor(rows);
      addon.moments({ byRow, ...matrices({ rows, partials, ...moments }) });
      partials?.dispose();
      return moments;
    },

    standardize(standardization, activation) {
      const result = create(standardization.rows.shape);
      const dropout = activation.relu ? dropoutOperand(operands, activation.dropout) : undefined;
      addon.standardize({ ...normOf(standardization), activation: { ...activation, dropout }, result: matrix(result) });
      return result;
    },

    standardizeGradient(standardization, gradient) {
      const { rows, weight, bias } = standardization;
      const results = { ofRows: create(rows.shape), ofWeight: create(weight.shape), ofBias: create(bias.shape) };
      const partials = partialsFor(rows);
      addon.standardizeGradient({ ...normOf(standardization), ...matrices({ gradient, partials, ...results }) });
      partials.dispose();
      return Object.values(results);
    },
  };
}
