import { findNamed } from "../../../spec/by-name.js";
import { findRelation, tripleOf } from "../../../spec/defaults/look-up.js";
import { quoted } from "../../../spec/defaults/options.js";
import { timeColumnOf } from "../../../spec/defaults/split.js";
import type { TrainRequest } from "../../../spec/job-request.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { unworkable } from "../../../spec/problem.js";
import type { DatasetReport } from "../../../spec/report.js";
import type { ColumnTask, TaskRequest } from "../../../spec/requests/task.js";
import { parseDuration } from "../../../spec/times.js";
import { relationKey } from "../../graph/block.js";
import { pairsOf } from "../../graph/pairs.js";
import { stateWidth } from "../../models/create.js";
import { need } from "../../network/description-check.js";
import { checkSubgraphFile } from "../../network/subgraph/network.js";
import { asTable, timesOf } from "../../network/subgraph/table.js";
import type { ColumnLevel } from "../../targets/defaults.js";
import { checkCodes, columnKinds, columnTask, resolveColumnTask } from "../../targets/defaults.js";
import { askStoredEdges } from "../comparison/questions.js";
import { digestEdges } from "../dataset.js";
import type { Defaults, Examples, TaskDefinition, TaskSetting } from "../definition.js";
import { checkSubgraphDataset, subgraphDefaults, withTime } from "../subgraph/defaults.js";
import { subgraphPortfolio } from "../subgraph/portfolio.js";
import { prepareSubgraphExamples } from "../subgraph/prepare.js";
import { subgraphBytes } from "../subgraph/sizes.js";
import { subgraphSpace } from "../subgraph/space.js";
import { headTensors } from "../tensors.js";
import { edgeHead } from "./head.js";
import { matchEdges } from "./match.js";
import { EdgePredictor } from "./predictor.js";
import {
  claimsEdges,
  EDGE_OPTIONS,
  edgesReport,
  relationFor,
  resolveEdgeSplit,
  splitEdges,
  storedEdges,
} from "./table.js";

const LEVEL: ColumnLevel = { name: "edge", error: "rmse" };

function resolve(request: TaskRequest, report: DatasetReport): ColumnTask {
  const relation = relationFor(request, report) ?? findRelation(report);
  const [target] = [request.target ?? relation.label ?? []].flat();
  const missing = [request.target ?? []].flat().find((name) => !findNamed(relation.columns, name));
  if (target === undefined || missing !== undefined) {
    const fault = missing === undefined ? 'no column called "label"' : `no column "${missing}"`;
    const names = relation.columns.map(({ name }) => name);
    const advice =
      names.length > 0 ? `Set task.target to ${quoted(names.slice(0, 20), " or ")}` : "Upload edges that have one";
    throw unworkable(
      missing === undefined ? "no-target" : "unknown-column",
      "/task/target",
      `The "${relation.name}" edges have ${fault}. ${advice}.`,
    );
  }
  if ((request.nodeType ?? relation.src) !== relation.src) {
    const detail = `The edges start from "${relation.src}", not "${request.nodeType}". Remove task.nodeType, or name another task.relation.`;
    throw unworkable("conflicting-options", "/task/nodeType", detail);
  }
  return { ...resolveColumnTask(request, edgesReport(relation), LEVEL, true), relation: tripleOf(relation) };
}

function defaults(request: TrainRequest, resolved: ColumnTask, report: DatasetReport, seed: number): Defaults {
  if (request.preset)
    throw unworkable("preset-mismatch", "/preset", `The "${request.preset}" preset is not for edges. Leave it out.`);
  const relation = findRelation(report, resolved.relation);
  const { split, trainCount } = resolveEdgeSplit(request.split, relation, resolved, seed);
  const task = withTime(request, resolved, timeColumnOf(relation, split));
  if (!request.from) checkCodes(task, edgesReport(relation));
  return subgraphDefaults(request, { report, task, split, trainCount });
}

function prepare(spec: TrainSpec, setting: TaskSetting): Examples {
  const { relation, edges } = storedEdges(setting.dataset.graph, spec.task.relation);
  const table = asTable(relation, relationKey(relation));
  const column = timeColumnOf(relation, spec.split);
  const { sources, destinations } = pairsOf(edges);
  const rows = {
    table,
    types: [relation.src, relation.dst],
    ends: [sources, destinations],
    times: column === undefined ? undefined : timesOf(table, column),
  };
  return prepareSubgraphExamples(spec, setting, rows, {
    items: "edges",
    idHeaders: ["src", "dst"],
    head: edgeHead,
    split: (_, strata) =>
      splitEdges(table, edges, strata, spec.split, setting.earlierParts, parseDuration(spec.task.labelDelay)),
    ask: askStoredEdges,
  });
}

export const edge: TaskDefinition = {
  summary: "Predicts columns of one relation's edges, such as whether a payment is fraud",
  kinds: columnKinds(LEVEL),
  options: EDGE_OPTIONS,
  data: "graph",
  subject: "edges",
  claims: claimsEdges,
  resolve,
  defaults,
  checkDataset: checkSubgraphDataset,
  perceptron: ({ features }) =>
    [features, ...Object.values(features.types ?? {})].some(({ columns }) => columns.length > 0) ||
    features.edgeColumns?.length
      ? { dropout: 0.1, fewestSteps: 500 }
      : undefined,
  hasEnsembles: true,
  search: { portfolio: subgraphPortfolio, space: subgraphSpace },
  sizes: {
    trainCount: (spec, report) =>
      resolveEdgeSplit(spec.split, findRelation(report, spec.task.relation), columnTask(spec), spec.seed).trainCount,
    wholeBatch: (spec, report, examples) => subgraphBytes(spec, report, examples, stateWidth(spec.model)),
  },
  prepare,
  identity: {
    count: ({ graph }, { relation }) => storedEdges(graph, relation).relation.count,
    match: matchEdges,
    digest: ({ graph }, { relation }) => digestEdges(storedEdges(graph, relation).edges),
    redraw: (dataset, spec) => prepare(spec, { dataset, scratchFolder: "", partitionFolder: "" }).parts,
  },
  serving: {
    inputs: ["edges"],
    usual: ["edges"],
    advice: 'Send "edges", each with its "src", "dst" and "values"',
    grows: true,
    tensors: headTensors,
    checkFile(file, params) {
      const { description, ...built } = checkSubgraphFile(file, params);
      need(description.head !== undefined, "It does not say what its outputs mean.");
      edgeHead(built, description, params);
      return [];
    },
    load: (source) => new EdgePredictor(source),
  },
};
