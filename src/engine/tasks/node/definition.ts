import { findNodeType } from "../../../spec/defaults/look-up.js";
import { TARGET_OPTIONS } from "../../../spec/requests/task.js";
import { checkNetworkFile } from "../../network/description-check.js";
import type { ColumnLevel } from "../../targets/defaults.js";
import { columnKinds, resolveColumnTask } from "../../targets/defaults.js";
import type { TaskDefinition } from "../definition.js";
import { resolveFeatures } from "../feature-defaults.js";
import { ROW_IDENTITY, ROW_SIZES } from "../rows.js";
import { headTensors } from "../tensors.js";
import { nodeDefaults } from "./defaults.js";
import { prepareNodes } from "./examples.js";
import { NodePredictor } from "./predictor.js";
import { NODE_SAMPLING } from "./profile.js";

const LEVEL: ColumnLevel = { name: "node", error: "rmse" };

export const node: TaskDefinition = {
  summary: "Predicts columns of one type's nodes",
  kinds: columnKinds(LEVEL),
  options: TARGET_OPTIONS,
  data: "graph",
  subject: "the nodes of a graph",
  resolve: (request, report, adapts) =>
    resolveColumnTask(request, findNodeType(report, request.nodeType, "/task/nodeType"), LEVEL, adapts),
  defaults: nodeDefaults,
  checkDataset: ({ features, task }, report) => resolveFeatures(features, report, task, { pointer: "/dataset" }),
  perceptron: ({ features }) => (features.columns.length > 0 ? { dropout: 0.5, fewestSteps: 500 } : undefined),
  sizes: ROW_SIZES,
  prepare: prepareNodes,
  identity: ROW_IDENTITY,
  sampling: NODE_SAMPLING,
  serving: {
    inputs: ["nodes"],
    usual: ["nodes"],
    advice: 'Send their ids in "nodes"',
    grows: true,
    tensors: headTensors,
    checkFile: (file, params) => checkNetworkFile(file, params, false).embeddings,
    load: (source) => new NodePredictor(source),
  },
};
