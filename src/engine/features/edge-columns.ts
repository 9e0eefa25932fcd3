// Which of a relation's columns a model reads.

import { without } from "../../spec/by-name.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { RelationName } from "../graph/block.js";
import { columnNames } from "../graph/columns/cells.js";
import type { Relation } from "../graph/data.js";
/** The columns of a relation that are no input, whatever the request says of other relations' columns of that name. */
export function hiddenColumns(
  relation: RelationName & { time?: string },
  { task, split }: Pick<TrainSpec, "task" | "split">,
): string[] {
  const [src, , dst] = task.relation ?? [];
  // Any relation between the two types may hold a copy of the task's rows.
  const joinsEnds = [`${src}.${dst}`, `${dst}.${src}`].includes(`${relation.src}.${relation.dst}`);
  const splitBy = "column" in split ? split.column : undefined;
  return [relation.time, ...(joinsEnds ? [task.target ?? [], splitBy].flat() : [])].filter(
    (name) => name !== undefined,
  );
}

/** Those of the spec's edge columns that this relation has. */
export function edgeColumnsOf(relation: Relation, spec: Pick<TrainSpec, "features" | "task" | "split">): string[] {
  const readable = new Set(without(columnNames(relation), hiddenColumns(relation, spec)));
  return (spec.features.edgeColumns ?? []).filter((name) => readable.has(name));
}
