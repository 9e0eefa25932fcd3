// Defaults for examples that each read a subgraph of their own: those with times, and edges.

import { typesRead } from "../../../spec/defaults/typed.js";
import type { TrainRequest } from "../../../spec/job-request.js";
import type { FeaturesSpec, ModelSpec, TrainSpec } from "../../../spec/job-spec.js";
import type { Problem } from "../../../spec/problem.js";
import { unworkable } from "../../../spec/problem.js";
import type { DatasetReport } from "../../../spec/report.js";
import type { SamplerSpec } from "../../../spec/requests/sampler.js";
import type { TaskRequest, TaskSpec } from "../../../spec/requests/task.js";
import { readsEdges } from "../../models/create.js";
import { DEFAULT_MODEL, refuseMoleculeOptions, resolveModel } from "../../models/defaults.js";
import { layersThrough } from "../../network/subgraph/routes.js";
import { batchesPerEpoch, layersOf, resolveSampler } from "../../samplers/defaults.js";
import { samplerKind } from "../../samplers/kinds.js";
import { impliedSampler } from "../../samplers/options.js";
import type { Defaults } from "../definition.js";
import type { EdgeFacts } from "../edge-defaults.js";
import { refuseEdgeOptions, resolveDirection, resolveEdgeColumns, takesNewDefaults } from "../edge-defaults.js";
import type { FeatureOptions } from "../feature-defaults.js";
import { featureWarnings, resolveFeatures } from "../feature-defaults.js";
import { mayStopByLoss, resolveOptimizer, resolveStop } from "../schedule-defaults.js";

/** From this many training examples, an epoch has steps enough for a wider model and larger batches. */
const MANY_EXAMPLES = 100_000;
/** A batch grows with the product of the fanouts, since examples share no rows. */
const FANOUTS = { near: 10, far: 5 };

/** Linked tables give many inputs and noisy targets, and the averaged weights score better than any one step's. */
const AVERAGED_STEPS = 200;
/** A forecast can make millions of examples, and a model has learned what it can long before thirty epochs of them. */
const MOST_LINKED_STEPS = { few: 3000, many: 2000 };

/** What a job is told when too few of its examples have an edge at their own time. */
export function tooEarly(linked: number, examples: number): Problem {
  const reason = `Only ${linked} of the ${examples} examples have an edge at their own time, so the model would read almost no graph.`;
  const advice =
    'Set task.after, such as "30d", to judge each that much later; or set task.asOf to "end" if the labels are not about the future.';
  return unworkable("no-edges-yet", "/task/after", `${reason} ${advice}`);
}
export const isTooEarly = (linked: number, examples: number): boolean => linked < examples / 10;

export const isTimed = ({ asOf }: TaskRequest): boolean => asOf === "own";

/** Fills in `asOf` where the examples have times, and refuses the options of time where they are not read. */
export function withTime<Task extends TaskSpec>(request: TrainRequest, task: Task, column: string | undefined): Task {
  const asked = request.task?.asOf;
  if (asked === "own" && column === undefined) {
    const detail = request.from
      ? 'The model reads each example as of its time, and these have none. Keep its time split, or leave out "from".'
      : 'task.asOf is "own", and the examples have no times. Remove it, upload a "time" column, or name one in a time split.';
    throw unworkable("inapplicable-option", request.from ? "/from" : "/task/asOf", detail);
  }
  const asOf = column === undefined ? undefined : (asked ?? (takesNewDefaults(request) ? "own" : "end"));
  for (const option of asOf === "own" ? [] : (["after", "labelDelay"] as const)) {
    if (task[option] === undefined) continue;
    const reason = asOf ? 'task.asOf is "end"' : "these have none";
    const advice = asOf ? 'set task.asOf to "own"' : 'upload a "time" column, or name one in a time split';
    const detail = `task.${option} applies to examples that are read as of their times, and ${reason}. Remove it, or ${advice}.`;
    throw unworkable("inapplicable-option", `/task/${option}`, detail);
  }
  const filled = { ...task, asOf };
  if (!asOf) delete filled.asOf;
  return filled;
}

/** The sampler, or else the option, with which no subgraph can be drawn for each example. */
function unfitChoice(request: TrainRequest): { kind: string } | { section: string; option: string } | undefined {
  const kind = impliedSampler(request.sampler) ?? (request.sampler?.budgets ? "poisson-ladies" : undefined);
  if (kind !== undefined && !samplerKind({ kind }).drawsSubgraphs) return { kind };
  if (request.runtime?.partitioned) return { section: "runtime", option: "partitioned" };
  const option = (["prob", "mask", "vertexLimit"] as const).find((name) => request.sampler?.[name] !== undefined);
  return option && { section: "sampler", option };
}

function refuseUnfit(request: TrainRequest, task: TaskSpec): void {
  const choice = unfitChoice(request);
  if (!choice) return;
  const withoutTimes = task.relation ? "hide each edge from itself" : "give each example a subgraph of its own";
  const why = isTimed(task) ? "keep to each example's time" : withoutTimes;
  const mayReadAll = isTimed(task) && !task.forecast && !(task.relation && task.target);
  const untimed = mayReadAll ? ', or set task.asOf to "end" to read the whole graph' : "";
  if ("kind" in choice) {
    const asOf = isTimed(task) && !untimed ? " whatever task.asOf is" : "";
    const detail = `The "${choice.kind}" sampler cannot ${why}. Set sampler.kind to "neighbor"${asOf}${untimed}.`;
    throw unworkable("inapplicable-option", "/sampler/kind", detail);
  }
  const { section, option } = choice;
  const detail = `With ${section}.${option}, a job cannot ${why}. Remove it${untimed}.`;
  throw unworkable("inapplicable-option", `/${section}/${option}`, detail);
}

export function resolveSubgraphSampler(
  request: TrainRequest,
  task: TaskSpec,
  model: ModelSpec,
  facts: EdgeFacts,
  batchSize: number,
): SamplerSpec {
  refuseUnfit(request, task);
  const { layers } = model;
  const timed = isTimed(task);
  const fanoutAt = (layer: number): number =>
    !readsEdges(model) ? 0 : layer === layers - 1 ? FANOUTS.near : FANOUTS.far;
  const usual = { kind: "neighbor", fanouts: Array.from({ length: layers }, (_, layer) => fanoutAt(layer)), batchSize };
  return resolveSampler(
    { ...usual, order: timed ? "recent" : "uniform", ...request.sampler },
    { ...facts, layers, orders: timed ? ["recent", "uniform"] : ["uniform"] },
  );
}

function resolveLabels({ features = {}, model, preset }: TrainRequest, task: TaskSpec): boolean {
  const known = isTimed(task) ? task.labelDelay !== undefined : task.relation !== undefined;
  if (features.labels && !known) {
    const detail =
      "A target is an input only once it was known. Set task.labelDelay for examples with times, or remove features.labels.";
    throw unworkable("inapplicable-option", "/features/labels", detail);
  }
  return features.labels ?? (known && (isTimed(task) || (model?.kind === undefined && !preset)));
}

/** Nothing where the dataset is not of linked tables. */
export function resolveSummaries(request: TrainRequest, { tables }: DatasetReport): boolean | undefined {
  const { features = {}, model } = request;
  const hearsRows = readsEdges({ kind: model?.kind ?? DEFAULT_MODEL });
  if (features.summaries && !(tables && hearsRows)) {
    const reason = tables ? `the "${model?.kind}" model reads no other row` : "this dataset is a graph";
    const detail = `features.summaries applies to the rows of linked tables, and ${reason}. Remove it.`;
    throw unworkable("inapplicable-option", "/features/summaries", detail);
  }
  const isUsual = hearsRows && features.degree !== false && takesNewDefaults(request) && !unfitChoice(request);
  return tables && (features.summaries ?? isUsual);
}

/** An example's own nodes learn no embeddings unless asked to: those would learn its target by heart, and help no new node. */
export function resolveSubgraphFeatures(
  request: TrainRequest,
  facts: EdgeFacts,
  options: FeatureOptions = {},
): FeaturesSpec {
  const { report, task } = facts;
  const { degree = true, labels: _, summaries: __, clip, ...asked } = request.features ?? {};
  const summaries = resolveSummaries(request, report);
  const features = resolveFeatures(asked, report, task, options);
  for (const type of task.target === undefined ? [] : typesRead(task)) {
    const named = type === task.nodeType ? asked : asked.types?.[type];
    const chosen = type === task.nodeType ? features : features.types?.[type];
    if (named?.embedding === undefined) delete chosen?.embedding;
  }
  // A row of a link table is met too seldom to learn a vector of its own.
  for (const [type, chosen] of summaries ? Object.entries(features.types ?? {}) : [])
    if (asked.types?.[type]?.embedding === undefined && !typesRead(task).includes(type)) delete chosen.embedding;
  const isRead =
    task.target === undefined ||
    task.relation !== undefined ||
    readsEdges({ kind: request.model?.kind ?? DEFAULT_MODEL });
  const edgeColumns = isRead ? resolveEdgeColumns(request, facts, options.pointer) : undefined;
  return {
    ...features,
    degree,
    labels: resolveLabels(request, task),
    ...(summaries !== undefined && { summaries }),
    ...(clip && { clip }),
    ...(edgeColumns && { edgeColumns }),
  };
}

export function checkSubgraphDataset(spec: TrainSpec, report: DatasetReport): void {
  const { features, task, split } = spec;
  resolveSubgraphFeatures({ dataset: "", features }, { report, task, split, trainCount: 0 }, { pointer: "/dataset" });
}

/** The request's options that do nothing where each example reads a subgraph of its own. */
export const idleRuntimeOptions = ({ runtime }: TrainRequest): string[] =>
  (["samplerWorkers", "cacheSize"] as const).filter((name) => runtime?.[name]).map((name) => `runtime.${name}`);

/** Of a task that predicts columns. */
export function subgraphDefaults(request: TrainRequest, facts: EdgeFacts): Defaults {
  const { task, split, trainCount, report } = facts;
  const many = trainCount >= MANY_EXAMPLES;
  const hidden = many ? 128 : 64;
  const linked = resolveSummaries(request, report);
  const layers = layersOf(request.sampler) ?? (linked ? layersThrough(report.relations, typesRead(task)) : 2);
  // Summaries repeat one another and the future is noisy, so few examples overfit unless inputs are dropped too.
  const overfits = Boolean(linked) && isTimed(task) && !many;
  const dropout = overfits ? 0.3 : 0.1;
  const sizes = { layers, deepLayers: layers, hidden, narrow: hidden, heads: 4, attended: hidden, dropout };
  refuseMoleculeOptions(request.model);
  const wishes =
    linked && request.model?.kind === undefined && !request.model?.skip
      ? { residual: true, norm: "layer", dropInput: overfits }
      : {};
  const plain = resolveModel(request.model, sizes, wishes);
  const direction = readsEdges(plain) && resolveDirection({ ...request, from: undefined, preset: undefined }, facts);
  const model = direction ? resolveModel({ direction, ...request.model }, sizes, wishes) : plain;
  // The head of an edge task reads the example's own columns, whatever the model is.
  if (!readsEdges(model) && !request.from)
    refuseEdgeOptions(task.relation ? { ...request, features: undefined } : request, model.kind);
  const sampler = resolveSubgraphSampler(request, task, model, facts, many ? 512 : 128);
  const steps = Math.ceil(batchesPerEpoch(sampler, trainCount) / (request.optimizer?.accumulate ?? 1));
  const stop = resolveStop(request.stop, steps, { length: 1500, patience: 200 });
  const mostSteps = MOST_LINKED_STEPS[many ? "many" : "few"];
  const isLong = linked && request.stop?.epochs === undefined && (stop.epochs ?? 0) * steps > mostSteps;
  const splitBy = "column" in split && !task.relation ? split.column : undefined;
  // A few epochs decide when to stop here, and accuracy moves too little between them to tell which is better.
  const metric = mayStopByLoss(request, task) ? "loss" : task.metric;
  const chosen = {
    task: { ...task, metric },
    split,
    features: resolveSubgraphFeatures(request, facts, { splitBy }),
    model,
    sampler,
    optimizer: resolveOptimizer(request.optimizer, {
      learningRate: 0.003,
      weightDecay: 0,
      averageSteps: linked ? AVERAGED_STEPS : 0,
    }),
    stop: isLong ? resolveStop({ steps: mostSteps, ...request.stop }, steps, { length: 0, patience: 200 }) : stop,
  };
  const warnings = idleRuntimeOptions(request).map(
    (option) => `${option} has no effect where each example reads a subgraph of its own.`,
  );
  return { chosen, warnings: [...featureWarnings(request.features, report, task), ...warnings] };
}

/** Whether a spec is of such examples. No other has an order. */
export const drawsSubgraphs = ({ sampler }: Pick<TrainSpec, "sampler">): boolean => sampler.order !== undefined;
