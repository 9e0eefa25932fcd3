// The op that layers are made of: activation(Σ linear(operand)), with gathering and aggregation fused in.

import { kernels } from "../tensor/active.js";
import type { Activation, KernelTerm, Shape, Upstream } from "../tensor/kernels.js";
import { differentiable, isRecording, wantsGradient } from "../tensor/tape.js";
import { Tensor, tidy } from "../tensor/tensor.js";
import { sliceColumns } from "./pointwise.js";
import type { JoinedPieces } from "./rows.js";
import { asConstant, isJoined, isSparse, type Operand, rowWidth } from "./rows.js";
import { sparseLinear } from "./sparse-linear.js";

/** x·weightᵀ + bias, with `weight` [outputs, inputs]. Without a weight, x + bias. */
export interface Linear {
  weight?: Tensor;
  bias?: Tensor;
}

export type Term = [Linear, Operand];

interface PlannedTerm extends KernelTerm {
  constant: boolean;
}

export const NO_ACTIVATION: Activation = { relu: false };
/** Fetching a value along an edge takes about as long as this many multiply-adds. */
const GATHER_COST = 8;
/** Aggregating first overlaps its fetches with the product, and keeps the gradient sparse, so it wins a near tie. */
const CLEAR_GAIN = 0.8;

/** Whether it is cheaper to apply the weight to every source, and then to aggregate the narrower rows. */
function transformsFirst({ count, edges }: Operand, weight: Tensor): boolean {
  if (!edges) return false;
  const [outputs, inputs] = weight.shape as Shape;
  const cost = (rows: number, width: number): number =>
    rows * inputs * outputs + GATHER_COST * edges.sources.length * width;
  return cost(edges.sourceCount, outputs) < CLEAR_GAIN * cost(count, inputs);
}

/** W·[a ‖ b] = W_a·a + W_b·b */
function planPieces({ weight, bias }: Linear, operand: Operand, { pieces }: JoinedPieces): PlannedTerm[] {
  if (!weight) throw new Error("Joined rows can only enter a sum through a weight.");
  let end = 0;
  return pieces.flatMap((rows, i) => {
    const width = rowWidth(rows);
    end += width;
    const linear = { weight: sliceColumns(weight, end - width, width), bias: i === 0 ? bias : undefined };
    return plan([linear, { ...operand, rows }]);
  });
}

function plan([{ weight, bias }, operand]: Term): PlannedTerm | PlannedTerm[] {
  const { rows, edges } = operand;
  if (isJoined(rows)) return planPieces({ weight, bias }, operand, rows);
  const count = edges?.sourceCount ?? operand.count;
  if (isSparse(rows)) {
    if (!weight) throw new Error("Sparse rows can only enter a sum through a weight.");
    return { table: sparseLinear(rows, count, weight), edges, bias, constant: false };
  }
  if (weight && transformsFirst(operand, weight)) {
    return { table: linearSum([[{ weight }, { rows, count }]]), edges, bias, constant: false };
  }
  return { ...asConstant(rows), edges, weight, bias, constant: !(rows instanceof Tensor && wantsGradient(rows)) };
}

/** The gradient of each table that wants one: what its terms received, sent back along their edges. */
function tableGradients(terms: PlannedTerm[], upstream: Upstream): Map<Tensor, Tensor> {
  const open = terms.filter((term) => !term.constant);
  const weights = open.flatMap((term) => term.weight ?? []);
  const throughWeights = weights.length > 0 ? kernels().inputGradients(upstream, weights) : [];
  const direct =
    upstream.output && weights.length < open.length ? kernels().activationGradient(upstream) : upstream.gradient;
  let next = 0;
  const pieces = open.map(({ weight, edges }) => ({
    table: weight ? throughWeights[next++] : direct,
    edges,
    reversed: true,
  }));

  const byTable = new Map<Tensor, typeof pieces>();
  for (const [i, { table }] of open.entries())
    if (!byTable.get(table)?.push(pieces[i])) byTable.set(table, [pieces[i]]);
  const gradients = new Map<Tensor, Tensor>();
  for (const [table, own] of byTable) {
    const complete = own.length === 1 && !own[0].edges && own[0].table.shape[0] === table.shape[0];
    gradients.set(
      table,
      complete ? own[0].table.clone() : kernels().linearSum(own, table.shape as Shape, NO_ACTIVATION).output,
    );
  }
  return gradients;
}

/** The gradient at an activation's input, from that at its output. */
export const upstreamOf = (gradient: Tensor, output: Tensor, activation: Activation): Upstream =>
  activation.relu ? { gradient, output, scale: 1 / (1 - (activation.dropout?.rate ?? 0)) } : { gradient, scale: 1 };

function fusedSum(terms: PlannedTerm[], shape: Shape, activation: Activation): Tensor {
  const weighted = terms.filter((term) => term.weight);
  const weights = terms.flatMap((term) => term.weight ?? []);
  const biases = terms.flatMap((term) => term.bias ?? []);
  const tables = [...new Set(terms.filter((term) => !term.constant).map((term) => term.table))];
  // A lone table that is read in order already is the joined input.
  const [only] = weighted;
  const inPlace = weighted.length === 1 && !only.ids && !only.edges && only.table.shape[0] >= shape[0];
  const learns = [...weights, ...biases].some(wantsGradient);
  const join = learns && weighted.length > 0 && !inPlace;

  return differentiable([...weights, ...biases, ...tables], () => {
    const { output, joined } = kernels().linearSum(terms, shape, activation, join);
    const gradients = (gradient: Tensor): (Tensor | undefined)[] => {
      const upstream = upstreamOf(gradient, output, activation);
      const ofTables = [...tableGradients(terms, upstream).values()];
      if (!learns) return [...[...weights, ...biases].map(() => undefined), ...ofTables];
      const own = kernels().weightGradients(upstream, inPlace ? only.table : joined, weights.map(rowWidth));
      return [...own.weights, ...biases.map((_, i) => (i === 0 ? own.bias : own.bias.clone())), ...ofTables];
    };
    return { value: output, saved: joined && [joined], gradients };
  });
}

/** [count, outputs]. Every term has the same count and the same outputs. */
export function linearSum(terms: Term[], activation: Activation = NO_ACTIVATION): Tensor {
  const [{ weight }, { rows, count }] = terms[0];
  const run = (): Tensor =>
    fusedSum(terms.flatMap(plan), [count, weight ? weight.shape[0] : rowWidth(rows)], activation);
  // While recording, the tape's own scope frees the intermediate tensors.
  return isRecording() ? run() : tidy(run);
}

/** Lazy rows as a tensor. */
export function computed(operand: Operand): Tensor {
  const { rows, count, edges } = operand;
  return rows instanceof Tensor && !edges && rows.shape[0] === count ? rows : linearSum([[{}, operand]]);
}
