// Sums described as data, and their value and gradients from the reference kernels alone: no plan and no tape.
import * as tf from "@tensorflow/tfjs-core";
import { linearSum, type Term } from "../../../src/engine/ops/linear-sum.js";
import { asConstant, isSparse, type Rows } from "../../../src/engine/ops/rows.js";
import type { Activation, KernelTerm, LossTargets, Upstream } from "../../../src/engine/tensor/kernels.js";
import * as reference from "../../../src/engine/tensor/reference/linear.js";
import { loss } from "../../../src/engine/tensor/reference/loss.js";
import { backpropagate } from "../../../src/engine/tensor/tape.js";
import { Draws, densified, type EdgeStyle } from "../draws.js";

/** Terms that give a table, weight or bias the same name share it. */
export interface TermCase {
  table?: string;
  rows?: "constant" | "ids" | "sparse" | "sparse ids";
  weight?: string;
  bias?: string;
  edges?: EdgeStyle;
}

export interface SumCase {
  /** Of its dropout. */
  rate?: number;
  /** [rows, inputs, outputs] */
  shape: [number, number, number];
  sources?: number;
  terms: TermCase[];
  activation?: "relu" | "dropout" | "dropout by id";
}

export interface Sum {
  terms: Term[];
  shape: [number, number];
  activation: Activation;
  targets: LossTargets & { kind: "squared" };
  variables: Map<string, tf.Tensor>;
}

export const SAGE: TermCase[] = [
  { weight: "self", bias: "b" },
  { weight: "neighbours", edges: { mean: true } },
];

/** `replaced` gives some variables other values. */
export function buildSum(given: SumCase, replaced: Record<string, Float32Array> = {}): Sum {
  const [count, inputs, outputs] = given.shape;
  const sources = given.sources ?? 2 * count + 3;
  const draws = new Draws();
  const variables = new Map<string, tf.Tensor>();
  const variable = (name: string, ...shape: number[]): tf.Tensor => {
    const drawn = variables.get(name) ?? draws.tensor(...shape);
    variables.set(name, replaced[name] ? tf.tensor(replaced[name], shape) : drawn);
    return variables.get(name) ?? drawn;
  };
  const rowsOf = ({ table = "x", rows, weight }: TermCase): Rows => {
    const width = weight ? inputs : outputs;
    if (!rows) return variable(table, sources, width);
    const ids = rows.endsWith("ids") ? draws.integers(sources, sources + 5) : undefined;
    const stored = ids ? sources + 5 : sources;
    if (rows.startsWith("sparse")) return { ...draws.sparse(stored, width), ids };
    return { table: draws.tensor(stored, width), ids };
  };
  const terms = given.terms.map(
    (term): Term => [
      {
        weight: term.weight ? variable(term.weight, outputs, inputs) : undefined,
        bias: term.bias ? variable(term.bias, outputs) : undefined,
      },
      { rows: rowsOf(term), count, edges: term.edges && draws.edges(count, sources, term.edges) },
    ],
  );
  const ids = given.activation === "dropout by id" ? draws.integers(count, 2 ** 31) : undefined;
  const dropout = given.activation?.startsWith("dropout") ? { rate: given.rate ?? 0.3, key: -77, ids } : undefined;
  const activation: Activation = given.activation ? { relu: true, dropout } : { relu: false };
  const targets = { kind: "squared", values: draws.floats(count * outputs), share: 0.5 } as const;
  return { terms, shape: [count, outputs], activation, targets, variables };
}

/** The op's output, and the gradients of its squared error, on the active backend. */
export function runSum({ terms, activation, targets, variables }: Sum) {
  let output: Float32Array = new Float32Array();
  const { gradients } = backpropagate([...variables.values()], targets, () => {
    const sum = linearSum(terms, activation);
    output = sum.dataSync<"float32">();
    return sum;
  });
  const named = [...variables.keys()].map((name, i) => [name, gradients[i]?.dataSync<"float32">()] as const);
  tf.dispose(gradients);
  return { output, gradients: new Map(named) };
}

function kernelTerm([linear, { rows, count, edges }]: Term): KernelTerm {
  if (!isSparse(rows)) return { ...linear, ...asConstant(rows), edges };
  const height = edges?.sourceCount ?? count;
  return { ...linear, table: tf.tensor(densified(rows, height), [height, rows.width]), edges };
}

export const referenceOutput = ({ terms, shape, activation }: Sum): Float32Array =>
  tf.tidy(() => reference.linearSum(terms.map(kernelTerm), shape, activation).output.dataSync<"float32">());

/** Taken at the given output, so that a sum within rounding of zero falls on the same side of the ReLU. */
export function referenceGradients(sum: Sum, values: Float32Array): Map<string, Float64Array> {
  const { terms, shape, activation, targets, variables } = sum;
  const totals = new Map([...variables.values()].map((tensor) => [tensor as unknown, new Float64Array(tensor.size)]));
  const add = (variable: unknown, gradient: tf.Tensor): void => {
    const [total, piece] = [totals.get(variable) ?? [], gradient.dataSync()];
    for (let i = 0; i < total.length; i++) total[i] += piece[i];
  };
  tf.tidy(() => {
    const output = tf.tensor(values, shape);
    const { gradient } = loss(output, targets);
    const upstream: Upstream = activation.relu
      ? { gradient, output, scale: 1 / (1 - (activation.dropout?.rate ?? 0)) }
      : { gradient, scale: 1 };
    for (const term of terms) {
      const { weight, bias, ...operand } = kernelTerm(term);
      const [height, width] = operand.table.shape;
      const read = reference.linearSum([operand], [shape[0], width], { relu: false }).output;
      const own = reference.weightGradients(upstream, read, [width]);
      add(weight, own.weights[0]);
      add(bias, own.bias);
      const [table] = weight ? reference.inputGradients(upstream, [weight]) : [reference.activationGradient(upstream)];
      const back = { table, edges: operand.edges, reversed: true };
      add(term[1].rows, reference.linearSum([back], [height, width], { relu: false }).output);
    }
  });
  return new Map([...variables].map(([name, tensor]) => [name, totals.get(tensor) ?? new Float64Array()]));
}

/** Every kind of term, alone and together. */
export const TERM_KINDS: Record<string, TermCase[]> = {
  "a weight alone": [{ weight: "w" }],
  "a bias alone": [{ bias: "b" }],
  "a sum along edges": [{ edges: {} }],
  "a weighted mean with 64-bit offsets": [
    { weight: "w", bias: "b", edges: { mean: true, weighted: true, wide: true } },
  ],
  "a hub": [{ weight: "w", edges: { mean: true, hub: 700 } }],
  "no edges at all": [{ weight: "w", bias: "b", edges: { mean: true, degree: 0 } }],
  GraphSAGE: SAGE,
  "constant rows": SAGE.map((term) => ({ ...term, rows: "constant" })),
  "rows by id": SAGE.map((term) => ({ ...term, rows: "ids" })),
  "sparse rows": SAGE.map((term) => ({ ...term, rows: "sparse" })),
  "sparse rows by id": SAGE.map((term) => ({ ...term, rows: "sparse ids" })),
  "one table, weight and bias in several terms": [
    { weight: "w", bias: "b" },
    { weight: "w", bias: "b", edges: { weighted: true } },
    { weight: "v", bias: "c", edges: { mean: true, wide: true } },
  ],
  "weighted and unweighted terms": [
    { table: "skip" },
    { weight: "w", rows: "ids", edges: { mean: true } },
    { table: "skip", edges: { weighted: true }, bias: "b" },
    { weight: "v" },
    { rows: "ids" },
  ],
};
