import { findNodeType } from "../../../spec/defaults/look-up.js";
import { resolveSplit } from "../../../spec/defaults/split.js";
import type { TrainRequest } from "../../../spec/job-request.js";
import type { ColumnTask, SplitSpec } from "../../../spec/job-spec.js";
import type { DatasetReport, NodeTypeReport } from "../../../spec/report.js";
import { sum } from "../../../spec/sums.js";
import { labelledCount, targetNames } from "../../targets/defaults.js";

/** Of sparse assays, as many as there would be if no molecule were in two. */
function mostLabelled(task: ColumnTask, nodes: NodeTypeReport): number {
  const counts = targetNames(task).map((target) => labelledCount({ ...task, target }, nodes));
  return Math.min(nodes.count, sum(counts));
}

/** By scaffold, where nodes would be split at random and the molecules came without 3D structures. */
export function resolveMoleculeSplit(
  request: TrainRequest["split"] = {},
  task: ColumnTask,
  report: DatasetReport,
  seed: number,
): { split: SplitSpec; trainCount: number } {
  const nodes = findNodeType(report, task.nodeType, "/task/nodeType");
  const asRandom = request.kind === "scaffold" ? { ...request, kind: "random" as const } : request;
  const { split, trainCount } = resolveSplit(asRandom, nodes, mostLabelled(task, nodes), seed, false, "molecule");
  const isFlat = Boolean(report.molecules?.withoutGeometry || report.molecules?.generated);
  const byScaffold = request.kind === "scaffold" || (request.kind === undefined && isFlat);
  return { split: split.kind === "random" && byScaffold ? { ...split, kind: "scaffold" } : split, trainCount };
}
