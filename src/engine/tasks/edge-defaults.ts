// What a model reads of a graph's edges, unless the request says: in which direction, and which columns.

import { isNumeric } from "../../spec/defaults/look-up.js";
import type { TrainRequest } from "../../spec/job-request.js";
import type { SplitSpec, TrainSpec } from "../../spec/job-spec.js";
import { nearestName } from "../../spec/nearest.js";
import { unworkable } from "../../spec/problem.js";
import type { ColumnReport, DatasetReport, RelationReport } from "../../spec/report.js";
import type { SamplerSpec } from "../../spec/requests/sampler.js";
import type { TaskSpec } from "../../spec/requests/task.js";
import { hiddenColumns } from "../features/edge-columns.js";
import type { Direction } from "../graph/direction.js";
import { isDirected, messageRelations } from "../graph/direction.js";
import { kindOf, readsEdges } from "../models/create.js";
import { samplerKind } from "../samplers/kinds.js";
import type { Defaults } from "./definition.js";

/** With fewer training examples than this, a second set of weights costs more than it can tell. */
const FEW_EXAMPLES = 1000;
/** From this share of mutual edges, a file that lists some pairs one way only means it. */
const MUTUAL_SHARE = 0.05;

export interface EdgeFacts {
  report: DatasetReport;
  task: TaskSpec;
  split: SplitSpec;
  trainCount: number;
}

/** A preset repeats its published set-up, and a stored model keeps its own. */
export const takesNewDefaults = ({ preset, from }: TrainRequest): boolean => !preset && !from;

/** Whether a relation looks like a list of pairs, each written once in some order. */
function listsPairs({ src, dst, count, mutual = 0, ordered, time }: RelationReport, trainCount: number): boolean {
  if (src !== dst || time !== undefined) return false;
  return ordered === true || (mutual < MUTUAL_SHARE * count && trainCount < FEW_EXAMPLES);
}

/** Nothing where it would make no difference. */
export function resolveDirection(
  request: TrainRequest,
  { report, task, trainCount }: EdgeFacts,
): Direction | undefined {
  const copied = new Set(
    report.relations.flatMap(({ name, reverse, added, undirected }) => (added || undirected ? [name, reverse] : [])),
  );
  // A reverse that was only recognised has the same pairs, but may have them at other times, as replies do.
  const mayDiffer = ({ name, time }: RelationReport): boolean =>
    task.asOf === "own" && time !== undefined && !copied.has(name);
  const directed = report.relations.filter(
    (relation) => (isDirected(relation) || mayDiffer(relation)) && relation.count > 0,
  );
  if (request.model?.direction || directed.length === 0) return request.model?.direction;
  if (!takesNewDefaults(request)) return "in";
  return directed.every((relation) => listsPairs(relation, trainCount)) ? "undirected" : "both";
}

const isSplit = ({ name, type }: ColumnReport): boolean => type === "category" && name.toLowerCase() === "split";

/** Nothing where the edges have no column to choose. */
export function resolveEdgeColumns(
  request: TrainRequest,
  facts: EdgeFacts,
  pointer = "/features/edgeColumns",
): string[] | undefined {
  const { relations } = facts.report;
  const usable = relations.flatMap((relation) => {
    const hidden = hiddenColumns(relation, facts);
    return relation.columns.filter(({ name }) => !hidden.includes(name)).map((column) => ({ column, relation }));
  });
  const raw = request.features?.scaling === "none";
  const named = request.features?.edgeColumns;
  const byName = new Map(usable.toReversed().map(({ column }) => [column.name, column]));
  for (const name of named ?? []) {
    const found = byName.get(name);
    if (found && (!raw || isNumeric(found))) continue;
    if (found) {
      const detail = `Column "${name}" is not numeric, and the scaling "none" encodes nothing. Leave one of them out.`;
      throw unworkable("unusable-feature", pointer, detail);
    }
    if (relations.some(({ columns }) => columns.some((column) => column.name === name))) {
      const detail = `"${name}" is the edges' target, time or split. Take it out of features.edgeColumns.`;
      throw unworkable("target-as-feature", pointer, detail);
    }
    const nearest = nearestName(
      name,
      usable.map(({ column }) => column.name),
    );
    const advice = nearest === undefined ? "Upload edges that have it." : `The nearest is "${nearest}".`;
    throw unworkable("unknown-column", pointer, `The dataset's edges have no column "${name}". ${advice}`);
  }
  if (named || usable.length === 0) return named;
  if (!takesNewDefaults(request)) return [];
  // A label is rarely known when predicting, even where another column is the target.
  const labels = new Set(relations.map(({ label }) => label));
  const useful = usable.filter(
    ({ column }) => !column.useless && !isSplit(column) && !labels.has(column.name) && (!raw || isNumeric(column)),
  );
  return [...new Set(useful.map(({ column }) => column.name))];
}

const takesOneRelation = (sampler: SamplerSpec): boolean => samplerKind(sampler).refuses?.typedGraphs !== undefined;

/** Adds the direction and the edge columns to the choices for a network on the whole graph. */
export function withEdgeChoices(
  request: TrainRequest,
  chosen: Defaults["chosen"],
  facts: Omit<EdgeFacts, "split">,
): Defaults["chosen"] {
  const { split, sampler } = chosen;
  const { direction: _, ...model } = chosen.model;
  if (!readsEdges(model)) {
    refuseEdgeOptions(request, model.kind);
    return { ...chosen, model };
  }
  const usual = resolveDirection(request, { ...facts, split });
  // A kind without a convolution has no weights for each relation.
  const tellsApart = !takesOneRelation(sampler) && "conv" in kindOf(model);
  const direction = usual === "both" && !tellsApart && !request.model?.direction ? "undirected" : usual;
  const edgeColumns = resolveEdgeColumns(request, { ...facts, split });
  return {
    ...chosen,
    model: { ...model, ...(direction && { direction }) },
    features: { ...chosen.features, ...(edgeColumns && { edgeColumns }) },
  };
}

export function refuseEdgeOptions({ model, features }: TrainRequest, kind: string): void {
  const option = features?.edgeColumns?.length
    ? "features.edgeColumns"
    : (model?.direction ?? "in") !== "in" && "model.direction";
  if (!option) return;
  const detail = `${option} does not apply to the "${kind}" model, which reads no edge. Remove it, or choose another model.kind.`;
  throw unworkable("inapplicable-option", `/${option.replace(".", "/")}`, detail);
}

/** Whether the sampler can draw all the relations that the model's direction gives. */
export const drawsDirection = (
  { model, sampler }: Pick<TrainSpec, "model" | "sampler">,
  { relations }: DatasetReport,
): boolean => !takesOneRelation(sampler) || messageRelations(relations, model.direction).length <= 1;

export function checkDirection(spec: TrainSpec, report: DatasetReport): void {
  if (drawsDirection(spec, report)) return;
  const detail = `The "${spec.sampler.kind}" sampler takes one relation, and model.direction "both" makes a second of the outgoing edges.`;
  const advice = spec.from
    ? 'Set sampler.kind to "neighbor".'
    : 'Set it to "undirected", or sampler.kind to "neighbor".';
  throw unworkable("conflicting-options", "/model/direction", `${detail} ${advice}`);
}

/** Refuses another dataset whose edges lack a column that the model reads. */
export function checkEdgeColumns({ features, task, split }: TrainSpec, report: DatasetReport): void {
  resolveEdgeColumns({ dataset: "", features }, { report, task, split, trainCount: 0 }, "/dataset");
}
