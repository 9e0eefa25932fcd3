import { findNodeType } from "../../../spec/defaults/look-up.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { unworkable } from "../../../spec/problem.js";
import type { DatasetReport } from "../../../spec/report.js";
import { FORECAST_OPTIONS } from "../../../spec/requests/forecast.js";
import type { ColumnTask, TaskSpec } from "../../../spec/requests/task.js";
import { REGRESSION_OPTIONS, SPREADING_OPTIONS, TARGET_OPTIONS, TIME_OPTIONS } from "../../../spec/requests/task.js";
import { checkNetworkFile, need } from "../../network/description-check.js";
import { readsSubgraphs } from "../../network/subgraph/description.js";
import { checkSubgraphFile } from "../../network/subgraph/network.js";
import type { ColumnLevel } from "../../targets/defaults.js";
import { columnKinds, resolveColumnTask } from "../../targets/defaults.js";
import type { ExampleIdentity, TaskDefinition } from "../definition.js";
import { checkEdgeColumns } from "../edge-defaults.js";
import { resolveFeatures } from "../feature-defaults.js";
import { FORECAST_IDENTITY } from "../forecast/identity.js";
import { checkForecastDataset, expectedExamples } from "../forecast/report.js";
import { examplesReport, ROW_SIZES } from "../rows.js";
import { checkSubgraphDataset, drawsSubgraphs } from "../subgraph/defaults.js";
import { subgraphPortfolio } from "../subgraph/portfolio.js";
import { subgraphBytes } from "../subgraph/sizes.js";
import { subgraphSpace } from "../subgraph/space.js";
import { headTensors } from "../tensors.js";
import { nodeDefaults } from "./defaults.js";
import { prepareNodes } from "./examples.js";
import { forecastDefaults, prepareForecast, resolveForecastTask } from "./forecast.js";
import { nodePortfolio } from "./portfolio.js";
import { NodePredictor } from "./predictor.js";
import { NODE_SAMPLING } from "./profile.js";
import { checkKnownTargets } from "./served-targets.js";
import { nodeSpace } from "./space.js";
import { NODE_IDENTITY, prepareTimedNodes } from "./timed.js";
import { TimedNodePredictor } from "./timed-predictor.js";

const LEVEL: ColumnLevel = { name: "node", error: "rmse" };

function outputs(spec: TrainSpec, report: DatasetReport): number {
  const { forecast } = spec.task;
  return !forecast ? ROW_SIZES.outputs(spec, report) : forecast.above === undefined ? 1 : 2;
}

const identityOf = ({ forecast }: TaskSpec): ExampleIdentity => (forecast ? FORECAST_IDENTITY : NODE_IDENTITY);

export const node: TaskDefinition = {
  summary: "Predicts columns of one type's nodes",
  kinds: columnKinds(LEVEL),
  options: { ...TARGET_OPTIONS, ...REGRESSION_OPTIONS, ...TIME_OPTIONS, ...FORECAST_OPTIONS, ...SPREADING_OPTIONS },
  data: "graph",
  subject: "the nodes of a graph",
  claims: ({ forecast }) => forecast !== undefined && forecast.of !== "list",
  resolve(request, report, adapts) {
    if (request.forecast) return resolveForecastTask(request, report, LEVEL, adapts);
    const nodes = examplesReport(findNodeType(report, request.nodeType, "/task/nodeType"), request.target);
    return resolveColumnTask(request, nodes, LEVEL, adapts);
  },
  defaults(request, task: ColumnTask, report, seed) {
    const defaults = task.forecast
      ? forecastDefaults(request, task, report)
      : nodeDefaults(request, task, report, seed);
    if (task.spreadResiduals && drawsSubgraphs({ task, ...defaults.chosen })) {
      const detail = "task.spreadResiduals applies to the nodes of a graph without times or linked tables. Remove it.";
      throw unworkable("inapplicable-option", "/task/spreadResiduals", detail);
    }
    return defaults;
  },
  checkDataset(spec, report) {
    if (spec.task.forecast) checkForecastDataset(spec.task, report);
    if (drawsSubgraphs(spec)) return checkSubgraphDataset(spec, report);
    resolveFeatures(spec.features, report, spec.task, { pointer: "/dataset" });
    checkEdgeColumns(spec, report);
  },
  perceptron: ({ features }) => (features.columns.length > 0 ? { dropout: 0.5, fewestSteps: 500 } : undefined),
  hasEnsembles: true,
  search: {
    portfolio: (spec, report) => (drawsSubgraphs(spec) ? subgraphPortfolio(spec) : nodePortfolio(spec, report)),
    space: (spec) => (drawsSubgraphs(spec) ? subgraphSpace() : nodeSpace()),
  },
  sizes: {
    trainCount: (spec, report) =>
      spec.task.forecast ? expectedExamples(report, spec.task, spec.split) : ROW_SIZES.trainCount(spec, report),
    outputs,
    wholeBatch: (spec, report, examples) =>
      drawsSubgraphs(spec) ? subgraphBytes(spec, report, examples, outputs(spec, report)) : undefined,
  },
  prepare: (spec, setting) =>
    spec.task.forecast
      ? prepareForecast(spec, setting)
      : (prepareTimedNodes(spec, setting) ?? prepareNodes(spec, setting)),
  identity: {
    count: (dataset, task) => identityOf(task).count(dataset, task),
    match: (from, to, task) => identityOf(task).match(from, to, task),
    digest: (dataset, task) => identityOf(task).digest?.(dataset, task),
    redraw: (dataset, spec) => identityOf(spec.task).redraw(dataset, spec),
  },
  sampling: NODE_SAMPLING,
  serving: {
    inputs: ["nodes"],
    usual: ["nodes"],
    advice: 'Send their ids in "nodes"',
    grows: true,
    tensors: headTensors,
    checkFile(file, params) {
      if (!readsSubgraphs(file)) {
        const { outputs: width, embeddings } = checkNetworkFile(file, params, false);
        checkKnownTargets(file, width);
        return embeddings;
      }
      need(checkSubgraphFile(file, params).description.head !== undefined, "It does not say what its outputs mean.");
      return [];
    },
    load: (source) => (readsSubgraphs(source.file) ? new TimedNodePredictor(source) : new NodePredictor(source)),
  },
};
