import { need } from "../../network/description-check.js";
import { checkSubgraphFile } from "../../network/subgraph/network.js";
import type { TaskDefinition } from "../definition.js";
import { FORECAST_IDENTITY } from "../forecast/identity.js";
import { checkForecastDataset, expectedExamples } from "../forecast/report.js";
import { checkNodeType } from "../predictor.js";
import { LINK_TENSORS, linkTopK } from "../ranking/lists.js";
import { subgraphSpace } from "../subgraph/space.js";
import { WINDOW_TENSOR } from "../tensors.js";
import { listBytes, listDefaults, resolveListFeatures } from "./defaults.js";
import { prepareLists } from "./examples.js";
import { createListHead } from "./head.js";
import { LIST_KIND, LIST_METRICS, LIST_OPTIONS, listTask, resolveListTask } from "./options.js";
import { ListPredictor } from "./predictor.js";

export const list: TaskDefinition = {
  summary:
    "Forecasts which values of a reference each entity's next rows will have, such as a customer's next products",
  kinds: { [LIST_KIND]: LIST_METRICS },
  options: LIST_OPTIONS,
  data: "graph",
  subject: "lists",
  claims: ({ forecast }) => forecast?.of === "list",
  resolve: resolveListTask,
  defaults: listDefaults,
  checkDataset({ features, task, split }, report) {
    checkForecastDataset(task, report);
    resolveListFeatures({ dataset: "", features }, { report, task, split, trainCount: 0 }, { pointer: "/dataset" });
  },
  // Its head reads each entity's rows, whatever the model is.
  perceptron: () => undefined,
  search: { portfolio: () => [], space: subgraphSpace },
  sizes: { trainCount: ({ task, split }, report) => expectedExamples(report, task, split), wholeBatch: listBytes },
  prepare: prepareLists,
  identity: FORECAST_IDENTITY,
  serving: {
    inputs: ["nodes"],
    usual: ["nodes"],
    advice: 'Send the entities\' ids in "nodes"',
    grows: true,
    topK(task, options) {
      checkNodeType(task.nodeType, options.nodeType);
      return linkTopK(task, options);
    },
    tensors: () => [...LINK_TENSORS.filter(({ only }) => only !== "pairs"), WINDOW_TENSOR],
    checkFile(file, params) {
      const { description, outputs, embeddings } = checkSubgraphFile(file, params);
      const { forecast, itemType } = listTask(description.spec);
      need(forecast?.of === "list" && itemType in description.encoders, "It does not say what it lists.");
      need(itemType in embeddings, "Its items have no embeddings.");
      createListHead(description.spec, outputs, params);
      return [];
    },
    load: (source) => new ListPredictor(source),
  },
};
