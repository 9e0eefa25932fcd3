// What a model's direction and edge columns add to a job, from a dataset's report.

import { hiddenColumns } from "../../engine/features/edge-columns.js";
import { IN_MEMORY_VALUES } from "../../engine/features/encode.js";
import { messageRelations } from "../../engine/graph/direction.js";
import { filterNamed, without } from "../../spec/by-name.js";
import { findNodeType } from "../../spec/defaults/look-up.js";
import { tableWidth } from "../../spec/encodings.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { DatasetReport, RelationReport } from "../../spec/report.js";
import { sum } from "../../spec/sums.js";

/** A turned edge's source and id, and a node's offset. */
const TURNED_BYTES = 8;

/** The report as the model sees the graph: with the relations that its direction adds, or joins. */
export function messageReport({ model }: TrainSpec, report: DatasetReport): DatasetReport {
  const relations = messageRelations(report.relations, model.direction).map(
    ({ stored, forward, backward, ...names }) => {
      const relation = report.relations[stored];
      return { ...relation, ...names, count: relation.count * (Number(forward) + Number(backward)) };
    },
  );
  return { ...report, relations };
}

/** The width of the inputs that a relation's messages carry. */
export function edgeInputWidth(spec: TrainSpec, relation: RelationReport): number {
  const { edgeColumns = [] } = spec.features;
  if (edgeColumns.length === 0) return 0;
  const hidden = hiddenColumns(relation, spec);
  const read = filterNamed(relation.columns, without(edgeColumns, hidden));
  return tableWidth(read, spec.features);
}

/** What is held throughout: turned edges, and the encoded columns that are too few to go to a file. */
export function heldEdgeBytes(spec: TrainSpec, report: DatasetReport): number {
  const turned = messageRelations(report.relations, spec.model.direction)
    .filter(({ backward }) => backward)
    .map(
      ({ stored, forward, dst }) =>
        report.relations[stored].count * (forward ? 2 : 1) + findNodeType(report, dst, "/dataset").count,
    );
  const values = report.relations.map((relation) => relation.count * edgeInputWidth(spec, relation));
  return TURNED_BYTES * sum(turned) + 4 * sum(values.filter((count) => count <= IN_MEMORY_VALUES));
}
