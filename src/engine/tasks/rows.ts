// What the tasks share whose examples are the labelled rows of one node type.

import { findNodeType } from "../../spec/defaults/look-up.js";
import { resolveSplit, SPLITS } from "../../spec/defaults/split.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { DatasetReport, NodeTypeReport } from "../../spec/report.js";
import type { TaskRequest } from "../../spec/requests/task.js";
import { nodeSet } from "../graph/whole.js";
import type { Split } from "../splits/nodes.js";
import { allTrained, partsOfNodes, splitNodes } from "../splits/nodes.js";
import { columnTask, labelledCount, outputWidth } from "../targets/defaults.js";
import { readTargets } from "../targets/read.js";
import type { NodeTargets, TargetColumns } from "../targets/targets.js";
import { unseenColumns } from "./comparison/columns.js";
import { askNodes } from "./comparison/questions.js";
import { timingOf, type UnseenExamples, unseenRows } from "./comparison/unseen.js";
import { matchRows } from "./dataset.js";
import type { ExampleIdentity, Examples, TaskSetting, TaskSizes } from "./definition.js";

/** The table that has the target: a type's labels, or its own columns. */
export function examplesReport(nodes: NodeTypeReport, target: TaskRequest["target"]): NodeTypeReport {
  const { labels, name } = nodes;
  const [column] = [target ?? labels?.label ?? nodes.label].flat();
  const isLabels = labels && (column === undefined || labels.columns.some((known) => known.name === column));
  return isLabels ? { ...labels, name } : nodes;
}

function rowsOf({ task }: TrainSpec, report: DatasetReport): NodeTypeReport {
  return examplesReport(findNodeType(report, task.nodeType, "/dataset"), task.target);
}

export const ROW_SIZES = {
  trainCount(spec, report) {
    const nodes = rowsOf(spec, report);
    return resolveSplit(spec.split, nodes, labelledCount(columnTask(spec), nodes), spec.seed).trainCount;
  },
  outputs: (spec, report) => outputWidth(columnTask(spec), rowsOf(spec, report)),
} satisfies TaskSizes;

export const ROW_IDENTITY: ExampleIdentity = {
  count: ({ graph }, { nodeType }) => nodeSet(graph, nodeType).count,
  match: (from, to, { nodeType }) => matchRows(from, to, nodeType),
  redraw({ graph }, spec) {
    const nodes = nodeSet(graph, spec.task.nodeType);
    return partsOfNodes(splitNodes(nodes, readTargets(nodes, columnTask(spec)).strata, spec.split), nodes.count);
  },
};

export function splitRows(
  spec: TrainSpec,
  { dataset, earlierParts, trainsOnAll }: TaskSetting,
  { strata, checkCodes }: Omit<TargetColumns, "fit">,
  dealt = splitNodes(nodeSet(dataset.graph, spec.task.nodeType), strata, spec.split, earlierParts),
): Omit<Examples, "build" | "unseen"> & { split: Split } {
  const nodes = nodeSet(dataset.graph, spec.task.nodeType);
  const split = trainsOnAll ? allTrained(dealt) : dealt;
  return {
    split,
    trainCount: split.train.length,
    parts: partsOfNodes(split, nodes.count),
    check: spec.task.unlabelled ? undefined : checkCodes,
    *splitTable() {
      const ids = dataset.ids(nodes.name);
      yield ["id", "split"];
      for (const name of SPLITS) for (const row of split[name]) yield [ids.idOf(row), name];
    },
  };
}

/** As `Examples.unseen`, for the `parts` of `splitRows`. */
export function unseenNodes(
  { task, split }: TrainSpec,
  { dataset }: TaskSetting,
  parts: Uint8Array,
  seen: Uint8Array,
  targets: NodeTargets,
): UnseenExamples {
  const timing = timingOf(nodeSet(dataset.graph, task.nodeType), split.kind === "time" ? split.column : undefined);
  return unseenColumns(unseenRows(parts, seen, timing), targets, askNodes(dataset.ids(task.nodeType)));
}
