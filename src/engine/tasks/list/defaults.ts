// Chooses the model, batches and stopping of a list forecast.

import { findNodeType } from "../../../spec/defaults/look-up.js";
import type { TrainRequest } from "../../../spec/job-request.js";
import type { FeaturesSpec, TrainSpec } from "../../../spec/job-spec.js";
import { unworkable } from "../../../spec/problem.js";
import type { DatasetReport } from "../../../spec/report.js";
import { findForecastTable, resolveForecastSplit } from "../../forecast/resolve.js";
import { whereWarnings } from "../../forecast/where-check.js";
import { stateWidth } from "../../models/create.js";
import { refuseMoleculeOptions, resolveModel } from "../../models/defaults.js";
import { batchesPerEpoch, layersOf } from "../../samplers/defaults.js";
import type { Defaults } from "../definition.js";
import type { EdgeFacts } from "../edge-defaults.js";
import { resolveDirection } from "../edge-defaults.js";
import type { FeatureOptions } from "../feature-defaults.js";
import { featureWarnings } from "../feature-defaults.js";
import { checkReportedHistory, expectedExamples } from "../forecast/report.js";
import { MOST_HABITS } from "../ranking/habits.js";
import { HABIT_BYTES, SCORE_BYTES } from "../ranking/sizes.js";
import { NODES_AT_ONCE } from "../ranking/timed-vectors.js";
import { resolveOptimizer, resolveStop } from "../schedule-defaults.js";
import { idleRuntimeOptions, resolveSubgraphFeatures, resolveSubgraphSampler } from "../subgraph/defaults.js";
import { subgraphBytes } from "../subgraph/sizes.js";
import { SHARED_ITEMS } from "./loss.js";
import type { ListSpec } from "./options.js";
import { listTask } from "./options.js";

const SIZES = { hidden: 64, narrow: 64, heads: 4, attended: 64, dropout: 0 };
const EMBEDDING_WIDTH = 32;
const LEARNING_RATE = 0.005;
/** A batch is of one window, and pulls the weights towards it. Their average is steadier. */
const AVERAGED_STEPS = 30;
/** From this many training examples, an epoch has steps enough for larger batches. */
const MANY_EXAMPLES = 100_000;
/** A row among the forecast's, and in the indexes by entity and by item. */
const ROW_BYTES = 120;

/** Items learn an embedding beside their columns. Other types learn one only on request. */
export function resolveListFeatures(request: TrainRequest, facts: EdgeFacts, options: FeatureOptions): FeaturesSpec {
  const { nodeType, itemType } = listTask(facts);
  const asked = structuredClone(request.features ?? {});
  const askedOf = (type: string): { embedding?: number } => (type === nodeType ? asked : asked.types?.[type]) ?? {};
  const { embedding = options.embeddingWidth } = askedOf(itemType);
  delete askedOf(itemType).embedding;
  const features = resolveSubgraphFeatures({ ...request, features: asked }, facts, options);
  for (const [type, chosen] of [[nodeType, features] as const, ...Object.entries(features.types ?? {})]) {
    if (type === itemType) chosen.embedding = embedding;
    else if (askedOf(type).embedding === undefined) delete chosen.embedding;
  }
  return features;
}

export function listDefaults(request: TrainRequest, task: ListSpec, report: DatasetReport): Defaults {
  if (request.preset)
    throw unworkable("preset-mismatch", "/preset", `The "${request.preset}" preset is not for lists. Leave it out.`);
  if (request.features?.labels) {
    const detail = "A list forecast always reads what each entity had before. Remove features.labels.";
    throw unworkable("inapplicable-option", "/features/labels", detail);
  }
  refuseMoleculeOptions(request.model);
  const split = resolveForecastSplit(request.split);
  checkReportedHistory(report, task, split);
  const trainCount = expectedExamples(report, task, split);
  const facts = { report, task, split, trainCount };
  const direction = resolveDirection({ ...request, from: undefined }, facts);
  // The head joins each entity to its items, however many references lie between them.
  const layers = layersOf(request.sampler) ?? 1;
  const model = resolveModel(
    { ...(direction && { direction }), ...request.model },
    { ...SIZES, layers, deepLayers: layersOf(request.sampler) ?? 2 },
    request.model?.residual ? {} : { skip: true },
  );
  const sampler = resolveSubgraphSampler(request, task, model, facts, trainCount >= MANY_EXAMPLES ? 1024 : 256);
  const steps = Math.ceil(batchesPerEpoch(sampler, trainCount) / (request.optimizer?.accumulate ?? 1));
  const chosen = {
    task,
    split,
    features: resolveListFeatures(request, facts, { embeddingWidth: EMBEDDING_WIDTH }),
    model,
    sampler,
    optimizer: resolveOptimizer(request.optimizer, {
      learningRate: LEARNING_RATE,
      weightDecay: 0,
      averageSteps: AVERAGED_STEPS,
    }),
    stop: resolveStop(request.stop, steps, { length: 400, patience: 120 }),
  };
  const warnings = [...idleRuntimeOptions(request), ...(sampler.dropLast ? ["sampler.dropLast"] : [])].map(
    (option) => `${option} has no effect in a list forecast.`,
  );
  const ofWhere = whereWarnings(findForecastTable(report, task.forecast.table), task.forecast.where);
  return { chosen, warnings: [...ofWhere, ...featureWarnings(request.features, report, task), ...warnings] };
}

/** As `TaskSizes.wholeBatch`. It keeps the items' vectors, on the host and as a tensor. */
export function listBytes(
  spec: TrainSpec,
  report: DatasetReport,
  entities: number,
): { weights: number; step: number; kept: number } {
  const { nodeType, itemType, forecast } = listTask(spec);
  const width = stateWidth(spec.model);
  const rows = findForecastTable(report, forecast.table).count;
  const items = findNodeType(report, itemType, "/dataset").count;
  const rowsEach = Math.ceil(rows / (findNodeType(report, nodeType, "/dataset").count || 1));
  const habits = entities * Math.min(MOST_HABITS, items, rowsEach);
  const seeds = Math.max(NODES_AT_ONCE, entities, Math.min(items, habits + SHARED_ITEMS));
  const { weights, step, kept } = subgraphBytes(spec, report, seeds, width, true);
  return {
    weights,
    step: step + HABIT_BYTES * habits + 2 * SCORE_BYTES * entities * SHARED_ITEMS,
    kept: kept + 16 * width * items + ROW_BYTES * rows,
  };
}
