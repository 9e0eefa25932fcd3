// The options that only links with times have: `repeats` and `recency`.

import type { TrainRequest } from "../../../spec/job-request.js";
import type { SplitSpec } from "../../../spec/job-spec.js";
import { unworkable } from "../../../spec/problem.js";
import type { RelationReport } from "../../../spec/report.js";
import type { TaskRequest } from "../../../spec/requests/task.js";
import { readsEdges } from "../../models/create.js";
import { DEFAULT_MODEL } from "../../models/defaults.js";
import { takesNewDefaults } from "../edge-defaults.js";
import { isTimed } from "../subgraph/defaults.js";
import { type LinkSpec, recurringCount } from "./options.js";

/** From this share of the edges, links often recur. */
const OFTEN = 0.1;

/** Whether a time split would count repeats. */
export function wantsRepeats(request: TrainRequest, relation: RelationReport): boolean {
  const { repeats, asOf } = request.task ?? {};
  return repeats ?? (takesNewDefaults(request) && asOf !== "end" && recurringCount(relation) >= OFTEN * relation.count);
}

/** Why the task cannot read earlier links, and the way out. */
function timeObstacle(task: TaskRequest): string | undefined {
  if (isTimed(task)) return undefined;
  return task.asOf
    ? 'task.asOf is "end". Set that to "own"'
    : 'these have no times. Upload a "time" column, name one in a time split';
}

function refuse(request: TrainRequest, option: string, reason: string): never {
  const pointer = request.from ? "/from" : `/task/${option}`;
  const way = request.from ? 'leave out "from"' : `remove task.${option}`;
  throw unworkable("inapplicable-option", pointer, `task.${option} ${reason}, or ${way}.`);
}

/** Fills both in where links are read as of their times, and refuses them elsewhere. `task` has its `asOf`. */
export function withTimedOptions<Task extends LinkSpec>(
  request: TrainRequest,
  task: Task,
  relation: RelationReport,
  split: SplitSpec,
): Task {
  const asked = request.task ?? {};
  const obstacle = timeObstacle(task);
  for (const option of obstacle ? ["repeats", "recency"] : [])
    if (asked[option]) refuse(request, option, `applies to links that are read as of their times, and ${obstacle}`);
  if (obstacle) return task;
  if (asked.repeats && split.kind !== "time") {
    const reason = `needs a split by time: a ${split.kind} one keeps all of a pair's links in one part`;
    refuse(request, "repeats", `${reason}. Set split.kind to "time"`);
  }
  const isUsual = takesNewDefaults(request) && readsEdges({ kind: request.model?.kind ?? DEFAULT_MODEL });
  const recency = Boolean(asked.recency ?? isUsual);
  return { ...task, repeats: split.kind === "time" && wantsRepeats(request, relation), recency };
}
