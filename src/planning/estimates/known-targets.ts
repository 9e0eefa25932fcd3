// What a node model takes for reading its training nodes' targets, from a dataset's report.

import { labelWidth } from "../../engine/network/label-input.js";
import { taskOf } from "../../engine/tasks/table.js";
import { findNodeType } from "../../spec/defaults/look-up.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { DatasetReport } from "../../spec/report.js";
import { nodeTotal } from "../../spec/sums.js";

/** A hop's field and the next, each on the host and as a tensor. */
const SPREADING_COPIES = 4;

/** The filled table of labels, a step's on the whole graph, the fields of a hop, and the training nodes' own rows. */
export function knownTargetBytes(spec: TrainSpec, report: DatasetReport): number {
  const { task } = spec;
  const { sizes } = taskOf(task);
  const outputs = sizes.outputs?.(spec, report) ?? 0;
  const labels = labelWidth(spec, outputs);
  const residuals = task.spreadResiduals ? outputs : 0;
  if (labels + residuals === 0) return 0;
  const { count } = findNodeType(report, task.nodeType, "/dataset");
  const tables = 2 * count * labels + SPREADING_COPIES * nodeTotal(report) * residuals;
  return 4 * (tables + Math.min(count, sizes.trainCount(spec, report)) * (labels + residuals));
}
