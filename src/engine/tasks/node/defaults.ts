// Chooses what a train request on a graph's nodes leaves out.

import { findNodeType } from "../../../spec/defaults/look-up.js";
import { resolveSplit, timeColumnOf } from "../../../spec/defaults/split.js";
import type { TrainRequest } from "../../../spec/job-request.js";
import { unworkable } from "../../../spec/problem.js";
import type { DatasetReport } from "../../../spec/report.js";
import type { ColumnTask } from "../../../spec/requests/task.js";
import { readsEdges } from "../../models/create.js";
import { DEFAULT_MODEL, refuseMoleculeOptions, resolveModel } from "../../models/defaults.js";
import type { Sizes } from "../../models/kind.js";
import { batchesPerEpoch, depthsOf, resolveSampler, samplerWarnings } from "../../samplers/defaults.js";
import { samplerKind } from "../../samplers/kinds.js";
import { checkCodes, isMultiLabel, labelledCount } from "../../targets/defaults.js";
import type { Defaults } from "../definition.js";
import { withEdgeChoices } from "../edge-defaults.js";
import { featureWarnings, resolveFeatures } from "../feature-defaults.js";
import { examplesReport } from "../rows.js";
import { mayStopByLoss, resolveOptimizer, resolveStop } from "../schedule-defaults.js";
import { resolveSummaries, subgraphDefaults, withTime } from "../subgraph/defaults.js";
import { chooseRecipe, isOpen, triesResiduals } from "./recipes.js";
import { checkEarly, readsOwnSubgraph } from "./timed.js";

/** Below this many, a model overfits without weight decay. */
const FEW_NODES = 5000;
/** Below this many, validation's accuracy is too coarse to stop by. */
const FEW_HELD_OUT = 2000;
/** From this many training nodes, an epoch has steps enough for a wider model. */
const MANY_NODES = 50_000;

function sizesFor(trainCount: number): Omit<Sizes, "layers" | "deepLayers"> {
  const many = trainCount >= MANY_NODES;
  const hidden = many ? 256 : 128;
  return { hidden, narrow: many ? hidden : 64, heads: 8, attended: hidden, dropout: 0.5 };
}

export function nodeDefaults(
  request: TrainRequest,
  resolved: ColumnTask,
  report: DatasetReport,
  seed: number,
): Defaults {
  const nodeType = findNodeType(report, resolved.nodeType, "/task/nodeType");
  const nodes = examplesReport(nodeType, resolved.target);
  const labelled = labelledCount(resolved, nodes);
  const { split, trainCount } = resolveSplit(request.split, nodes, labelled, seed, !request.preset);
  const task = withTime(request, resolved, timeColumnOf(nodes, split));
  if (!request.from) checkCodes(task, nodes);
  if (resolveSummaries(request, report) || readsOwnSubgraph(task, nodeType)) {
    const defaults = subgraphDefaults(request, { report, task, split, trainCount });
    if (readsEdges(defaults.chosen.model)) checkEarly({ report, task, split, trainCount }, nodes, labelled);
    return defaults;
  }
  const multiLabel = isMultiLabel(task, nodes);
  const facts = { trainCount, report };
  refuseMoleculeOptions(request.model);
  const features = resolveFeatures(request.features, report, task, {
    splitBy: "column" in split ? split.column : undefined,
    adapts: !request.preset && readsEdges({ kind: request.model?.kind ?? DEFAULT_MODEL }),
    widens: !request.preset && !request.model?.kind,
  });
  const recipeFacts = { ...facts, nodes, task, columns: features.columns };
  const recipe = chooseRecipe(request, recipeFacts);
  const sizes = { ...sizesFor(trainCount), ...depthsOf(request.sampler) };
  const model = resolveModel({ ...recipe?.model, ...request.model }, sizes);
  const sampler = resolveSampler(
    { ...recipe?.sampler, ...request.sampler },
    { ...facts, edgeless: !readsEdges(model), layers: model.layers },
  );
  const labels = request.features?.labels;
  if (labels && samplerKind(sampler).blocks === "parts") {
    const reason = `Under the "${sampler.kind}" sampler, histories would carry a node's target back to it.`;
    throw unworkable(
      "inapplicable-option",
      "/features/labels",
      `${reason} Remove features.labels, or name another sampler.`,
    );
  }
  const steps = Math.ceil(batchesPerEpoch(sampler, trainCount) / (request.optimizer?.accumulate ?? 1));
  // Micro-F1 stays flat for long stretches, until outputs cross their threshold.
  const stop = resolveStop(request.stop, steps, { length: 1000, patience: multiLabel ? 100 : 50 });
  const few = trainCount < FEW_NODES;
  // A loss that is averaged over many labels has gradients too small to stand up to decay.
  const usual = { learningRate: few ? 0.01 : 0.003, weightDecay: few && !multiLabel ? 5e-4 : 0 };
  // Accuracy moves in steps of one node, so on few of them its best epoch is a matter of luck.
  const isNoisy = recipe || (isOpen(request) && labelled - trainCount < FEW_HELD_OUT);
  const stopsByLoss = isNoisy && !multiLabel && mayStopByLoss(request, task);
  const chosen = {
    task: {
      ...task,
      ...(stopsByLoss && { metric: "loss" }),
      ...(task.spreadResiduals === undefined && triesResiduals(request, recipeFacts) && { spreadResiduals: true }),
    },
    split,
    features: { ...features, ...(labels && { labels }) },
    model,
    sampler,
    optimizer: resolveOptimizer(request.optimizer, recipe?.optimizer ?? usual),
    stop,
  };
  return {
    chosen: withEdgeChoices(request, chosen, { ...facts, task }),
    warnings: [...featureWarnings(request.features, report, task), ...samplerWarnings(request.sampler, sampler)],
  };
}
