import { findNodeType } from "../../../spec/defaults/look-up.js";
import { TARGET_OPTIONS, TIME_OPTIONS } from "../../../spec/requests/task.js";
import { checkNetworkFile, need } from "../../network/description-check.js";
import { readsSubgraphs } from "../../network/subgraph/description.js";
import { checkSubgraphFile } from "../../network/subgraph/network.js";
import type { ColumnLevel } from "../../targets/defaults.js";
import { columnKinds, resolveColumnTask } from "../../targets/defaults.js";
import type { TaskDefinition } from "../definition.js";
import { checkEdgeColumns } from "../edge-defaults.js";
import { resolveFeatures } from "../feature-defaults.js";
import { examplesReport, ROW_SIZES } from "../rows.js";
import { checkSubgraphDataset, drawsSubgraphs } from "../subgraph/defaults.js";
import { subgraphBytes } from "../subgraph/sizes.js";
import { headTensors } from "../tensors.js";
import { nodeDefaults } from "./defaults.js";
import { prepareNodes } from "./examples.js";
import { NodePredictor } from "./predictor.js";
import { NODE_SAMPLING } from "./profile.js";
import { NODE_IDENTITY, prepareTimedNodes } from "./timed.js";
import { TimedNodePredictor } from "./timed-predictor.js";

const LEVEL: ColumnLevel = { name: "node", error: "rmse" };

export const node: TaskDefinition = {
  summary: "Predicts columns of one type's nodes",
  kinds: columnKinds(LEVEL),
  options: { ...TARGET_OPTIONS, ...TIME_OPTIONS },
  data: "graph",
  subject: "the nodes of a graph",
  resolve: (request, report, adapts) =>
    resolveColumnTask(
      request,
      examplesReport(findNodeType(report, request.nodeType, "/task/nodeType"), request.target),
      LEVEL,
      adapts,
    ),
  defaults: nodeDefaults,
  checkDataset(spec, report) {
    if (drawsSubgraphs(spec)) return checkSubgraphDataset(spec, report);
    resolveFeatures(spec.features, report, spec.task, { pointer: "/dataset" });
    checkEdgeColumns(spec, report);
  },
  perceptron: ({ features }) => (features.columns.length > 0 ? { dropout: 0.5, fewestSteps: 500 } : undefined),
  sizes: {
    ...ROW_SIZES,
    wholeBatch: (spec, report, examples) =>
      drawsSubgraphs(spec) ? subgraphBytes(spec, report, examples, ROW_SIZES.outputs(spec, report)) : undefined,
  },
  prepare: (spec, setting) => prepareTimedNodes(spec, setting) ?? prepareNodes(spec, setting),
  identity: NODE_IDENTITY,
  sampling: NODE_SAMPLING,
  serving: {
    inputs: ["nodes"],
    usual: ["nodes"],
    advice: 'Send their ids in "nodes"',
    grows: true,
    tensors: headTensors,
    checkFile(file, params) {
      if (!readsSubgraphs(file)) return checkNetworkFile(file, params, false).embeddings;
      need(checkSubgraphFile(file, params).description.head !== undefined, "It does not say what its outputs mean.");
      return [];
    },
    load: (source) => (readsSubgraphs(source.file) ? new TimedNodePredictor(source) : new NodePredictor(source)),
  },
};
