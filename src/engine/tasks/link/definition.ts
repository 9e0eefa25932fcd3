import { findNodeType, findRelation } from "../../../spec/defaults/look-up.js";
import { ITEM_OPTIONS, TIME_OPTIONS } from "../../../spec/requests/task.js";
import { edgeTotal } from "../../../spec/sums.js";
import { stateWidth } from "../../models/create.js";
import { checkNetworkFile } from "../../network/description-check.js";
import { storedSpec } from "../../network/model-file.js";
import { readsSubgraphs } from "../../network/subgraph/description.js";
import { checkSubgraphFile } from "../../network/subgraph/network.js";
import { isRegressionLoss } from "../../targets/loss-defaults.js";
import type { TaskDefinition } from "../definition.js";
import { checkEdgeColumns } from "../edge-defaults.js";
import { resolveFeatures } from "../feature-defaults.js";
import { LINK_TENSORS, linkTopK } from "../ranking/lists.js";
import { SCORE_BYTES } from "../ranking/sizes.js";
import { checkSubgraphDataset, isTimed } from "../subgraph/defaults.js";
import { createDecoder } from "./decoder.js";
import { DEGREE_OBSTACLE, linkDefaults } from "./defaults.js";
import { LINK_IDENTITY, prepareLinks } from "./examples.js";
import { createNeighborWeights } from "./neighbor-weights.js";
import { LINK_KIND, LINK_METRICS, LINK_OPTIONS, linkTask, resolveLinkSplit, resolveLinkTask } from "./options.js";
import { LinkPredictor } from "./predictor.js";
import { LINK_SAMPLING } from "./profile.js";
import { LINK_SEARCH } from "./search.js";
import { timedLinkBytes } from "./timed-defaults.js";
import { createTimedHead } from "./timed-head.js";

/** The split's lists and marks, the links by either end, and two copies of the edges that carry messages. */
const LINK_EDGE_BYTES = 24;
/** A value of a group's negative: its copy for the group, its gradient, and that again among all the groups'. */
const GROUPED_VALUE_BYTES = 12;

export const link: TaskDefinition = {
  summary: "Predicts the edges of one relation: the scores of pairs, and each node's likeliest partners",
  kinds: { [LINK_KIND]: LINK_METRICS },
  options: { ...LINK_OPTIONS, asOf: TIME_OPTIONS.asOf, repeats: ITEM_OPTIONS.repeats },
  data: "graph",
  subject: "links",
  claims: (request) =>
    Object.keys(LINK_OPTIONS).some((option) => request[option] !== undefined) && !isRegressionLoss(request.loss),
  resolve: resolveLinkTask,
  defaults: linkDefaults,
  checkDataset(spec, report) {
    const { features, task } = spec;
    findRelation(report, task.relation, "/dataset");
    if (isTimed(task)) return checkSubgraphDataset(spec, report);
    resolveFeatures(features, report, task, { pointer: "/dataset", degreeObstacle: DEGREE_OBSTACLE });
    checkEdgeColumns(spec, report);
  },
  // Without columns, its embeddings still learn from the links that they are trained on.
  perceptron: ({ task, sampler }) => ({
    dropout: 0,
    fewestSteps: 200,
    task: {
      // Its batches are small, so one set of negatives serves each.
      negativeGroups: undefined,
      ...(linkTask({ task }).decoder === "neighbors" && { decoder: "dot" }),
      ...(linkTask({ task }).recency && { recency: false }),
    },
    // The batches' size decides how old a graph they read.
    ...(isTimed(task) && { sampler: { ...sampler, fanouts: [0, 0] } }),
  }),
  search: LINK_SEARCH,
  sizes: {
    trainCount: ({ task, split, seed }, report) =>
      resolveLinkSplit(split, findRelation(report, task.relation), seed, { repeats: task.repeats }).trainCount,
    wholeBatch: (spec, report, links) => (isTimed(spec.task) ? timedLinkBytes(spec, report, links) : undefined),
    overhead(spec, report, links) {
      const { negatives, sharedNegatives, negativeGroups = 1, nodeType, loss } = linkTask(spec);
      // Under a softmax, a source's positives share one row of scores.
      const rows = loss === "bce" ? links : Math.min(links, findNodeType(report, nodeType, "/dataset").count);
      const grouped = negativeGroups > 1 ? negativeGroups * sharedNegatives * stateWidth(spec.model) : 0;
      return {
        step: SCORE_BYTES * (links * (1 + negatives) + rows * sharedNegatives) + GROUPED_VALUE_BYTES * grouped,
        held: LINK_EDGE_BYTES * edgeTotal(report),
      };
    },
  },
  prepare: prepareLinks,
  identity: LINK_IDENTITY,
  sampling: LINK_SAMPLING,
  serving: {
    inputs: ["nodes", "pairs"],
    usual: ["nodes", "pairs"],
    advice: 'Send "pairs", or ids in "nodes"',
    grows: true,
    topK: linkTopK,
    tensors: () => LINK_TENSORS,
    checkFile(file, params) {
      if (readsSubgraphs(file)) {
        createTimedHead(storedSpec(file), checkSubgraphFile(file, params).outputs, params);
        return [];
      }
      const { outputs, embeddings } = checkNetworkFile(file, params, true);
      const task = linkTask(storedSpec(file));
      createDecoder(task, outputs, params);
      createNeighborWeights(task, params);
      return embeddings;
    },
    load: (source) => new LinkPredictor(source),
  },
};
