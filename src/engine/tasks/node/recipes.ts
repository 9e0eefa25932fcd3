// Which model suits a graph's nodes, from their number, their columns, and how alike neighbours' targets are.

import { findColumn } from "../../../spec/defaults/look-up.js";
import { isDistributed } from "../../../spec/defaults/runtime.js";
import { encodedWidth } from "../../../spec/encodings.js";
import type { TrainRequest } from "../../../spec/job-request.js";
import type { OptimizerSpec } from "../../../spec/job-spec.js";
import type { DatasetReport, NodeTypeReport } from "../../../spec/report.js";
import type { ColumnTask } from "../../../spec/requests/task.js";
import { nodeTotal, sum } from "../../../spec/sums.js";
import { takes } from "../../models/options.js";
import { drawsEdges, SHALLOW } from "../../samplers/defaults.js";
import { impliedSampler } from "../../samplers/options.js";
import { isSmall } from "../../samplers/sizes.js";
import { isMultiLabel, isRegression, outputWidth, targetNames } from "../../targets/defaults.js";
import { takesNewDefaults } from "../edge-defaults.js";

/** Inputs this wide are words or embeddings, and narrower ones are a table's columns. */
const WIDE = 64;
/** With fewer training nodes, a deep model learns them by heart. */
const ENOUGH_FOR_DEPTH = 1000;
/** A recipe for the whole graph needs this many steps to beat the plain model. */
const FEWEST_WHOLE_STEPS = 100;
/** Of a target's likeness across edges, where 0 is chance. */
const ALIKE = 0.2;
const UNLIKE = -0.05;
/** A served model keeps this many values for each hop that residuals are spread. */
const MOST_RESIDUALS = 2 ** 23;

export interface Recipe {
  model: NonNullable<TrainRequest["model"]>;
  sampler?: TrainRequest["sampler"];
  optimizer: Pick<OptimizerSpec, "learningRate" | "weightDecay" | "averageSteps">;
}

/** Few labels and many words: a small perceptron, heavily regularised, whose outputs are smoothed far over the graph. */
export const smoothed = (alpha: number): Recipe => ({
  model: { kind: "appnp", alpha, dropout: 0.7, dropInput: true },
  sampler: { kind: "full" },
  optimizer: { learningRate: 0.01, weightDecay: 0.005, averageSteps: 50 },
});

/** Labels enough, and a signal that takes several hops to work out (Luo et al., 2024). */
export const deep = (layers: number, hidden: number): Recipe => ({
  model: { layers, hidden, dropout: 0.2, norm: "batch", residual: true },
  sampler: { kind: "full" },
  optimizer: { learningRate: 0.01, weightDecay: 0, averageSteps: 20 },
});

/** The same on a graph that must be sampled, where each layer multiplies a batch. */
export const deepSampled = (layers: number, hidden: number): Recipe => ({
  model: { ...deep(layers, hidden).model, norm: "layer" },
  optimizer: { learningRate: 0.003, weightDecay: 0, averageSteps: 50 },
});

export interface RecipeFacts {
  report: DatasetReport;
  nodes: NodeTypeReport;
  task: ColumnTask;
  trainCount: number;
  /** The nodes' feature columns. */
  columns: string[];
}

const likenessOf = (nodes: NodeTypeReport, task: ColumnTask): number | undefined =>
  findColumn(nodes, targetNames(task)[0], "/task/target").likeness?.value;

function suitedRecipe({ report, nodes, task, trainCount, columns }: RecipeFacts): Recipe | undefined {
  const width = sum(columns.map((name) => encodedWidth(findColumn(nodes, name, "/features/columns"))));
  if (width === 0 || report.relations.every(({ count }) => count === 0)) return undefined;
  const likeness = likenessOf(nodes, task) ?? ALIKE;
  const isWords =
    columns.length >= WIDE || nodes.columns.some((column) => column.width >= WIDE && columns.includes(column.name));
  const hasOneClass = !isRegression(task) && !isMultiLabel(task, nodes);
  if (isWords && trainCount < 2 * width) {
    // Where neighbours are unlike, a node's own row must be kept apart from theirs, as GraphSAGE keeps it.
    return hasOneClass && isSmall(report) && likeness > UNLIKE ? smoothed(likeness < ALIKE ? 0.3 : 0.1) : undefined;
  }
  if (trainCount < ENOUGH_FOR_DEPTH || (isWords && likeness >= ALIKE)) return undefined;
  const isNarrow = width < WIDE && outputWidth(task, nodes) <= 8;
  if (!isSmall(report)) return deepSampled(3, isNarrow ? 64 : 128);
  return isNarrow ? deep(8, 32) : deep(4, 96);
}

/** Whether the request leaves the choice of model to the data. */
export const isOpen = (request: TrainRequest): boolean => takesNewDefaults(request) && !request.model?.kind;

/** Whether validation is to try spreading the training nodes' residuals. It finds no gain where neighbours are unlike. */
export function triesResiduals(request: TrainRequest, { report, nodes, task }: RecipeFacts): boolean {
  const isAffordable = nodeTotal(report) * outputWidth(task, nodes) <= MOST_RESIDUALS;
  return isOpen(request) && isAffordable && (likenessOf(nodes, task) ?? 0) >= ALIKE;
}

function isCompatible(recipe: Recipe, { model = {}, sampler, stop = {} }: TrainRequest): boolean {
  if (!recipe.sampler) return (model.layers ?? 0) <= SHALLOW;
  // A batch size asks for less memory, and on the whole graph an epoch is one step.
  const isBrief = Math.min(stop.epochs ?? Infinity, stop.steps ?? Infinity) < FEWEST_WHOLE_STEPS;
  if (isBrief || (sampler?.batchSize !== undefined && !sampler.kind)) return false;
  const { kind } = recipe.model;
  return !kind || (!model.layers && Object.entries(model).every(([option, value]) => takes(kind, option, value)));
}

/** Nothing where the plain GraphSAGE suits the data, or the request has settled what a recipe would. */
export function chooseRecipe(request: TrainRequest, facts: RecipeFacts): Recipe | undefined {
  const { model = {}, sampler } = request;
  if (!isOpen(request) || model.skip || isDistributed(request.runtime)) return undefined;
  if (drawsEdges(sampler) || (impliedSampler(sampler) ?? "full") !== "full") return undefined;
  const recipe = suitedRecipe(facts);
  return recipe && isCompatible(recipe, request) ? recipe : undefined;
}
