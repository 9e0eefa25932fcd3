// Plans a job with `search`: its default trial, what stays fixed, and the checks of a user's space.

import Value from "#typebox/value";
import { keyOf } from "../../engine/random.js";
import { chooseTask, taskOf } from "../../engine/tasks/table.js";
import type { DatasetFacts } from "../../spec/defaults/look-up.js";
import type { TrainRequest } from "../../spec/job-request.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { nearestName } from "../../spec/nearest.js";
import { Problem, unworkable } from "../../spec/problem.js";
import type { DatasetReport } from "../../spec/report.js";
import type { Dimension, FieldValue, Space } from "../../spec/requests/search.js";
import { expandTrainPreset } from "../presets.js";
import { checkEnsemble, resolveTrainSpec } from "../train.js";
import { fieldsOf, fieldsWhere, isQuestion, variableFields, withFields } from "./fields.js";
import { anyPoint, nearestPoint } from "./space.js";
import { allowedChanges, trialSpec } from "./trial-spec.js";

const USUAL_TRIALS = 20;
const USUAL_MEMBERS = 5;
/** A value is refused if it works with none of this many points of the space. */
const POINTS_TRIED = 32;

export function noValidationPart(): Problem {
  const detail =
    'A search compares its trials on the validation part, and this split has none. Give it one, or leave out "search".';
  return unworkable("no-validation", "/split", detail);
}

const pointerTo = (path: string): string => `/search/space/${path.replaceAll("~", "~0").replaceAll("/", "~1")}`;
const endsOf = (dimension: Dimension): FieldValue[] =>
  Array.isArray(dimension) ? dimension : [dimension.min, dimension.max];
const shown = (value: FieldValue): string => JSON.stringify(value).slice(0, 100);

function checkDimension(job: TrainSpec, path: string, dimension: Dimension): void {
  const refuse = (detail: string): Problem => unworkable("invalid-space", pointerTo(path), detail);
  const fields = new Map([...variableFields()].filter(([name]) => !isQuestion(taskOf(job.task), name)));
  const schema = fields.get(path);
  if (!schema) {
    const advice = `It takes the fields of features, model, sampler, optimizer and stop, and how a link task learns. Did you mean "${nearestName(path, [...fields.keys()])}"?`;
    throw refuse(`search.space cannot vary ${shown(path)}. ${advice}`);
  }
  if (job.search?.fixed?.includes(path))
    throw refuse(`The request gives ${path}, so search.space cannot vary it. Remove it from one of the two.`);
  if (!Array.isArray(dimension) && !(dimension.min < dimension.max && (!dimension.log || dimension.min > 0))) {
    const rule = dimension.log ? "0 < min < max" : "min < max";
    throw refuse(`In search.space, the range of ${path} is ${shown(dimension)}. Give one with ${rule}, or a list.`);
  }
  for (const value of endsOf(dimension)) {
    const [fault] = Value.Errors(schema, value);
    if (fault)
      throw refuse(`In search.space, ${path} cannot be ${shown(value)}: it ${fault.message}. Change that value.`);
  }
}

function checkWorkable(job: TrainSpec, report: DatasetReport, space: Space, path: string, value: FieldValue): void {
  let first: Problem | undefined;
  for (let i = 0; i < POINTS_TRIED; i++) {
    const point = i === 0 ? nearestPoint(space, fieldsOf(job)) : anyPoint(space, keyOf(0, "check", i));
    const spec = trialSpec(job, report, { ...allowedChanges(job, { ...point, [path]: value }), [path]: value });
    if (!(spec instanceof Problem)) return;
    first ??= spec;
  }
  throw unworkable("invalid-space", pointerTo(path), `No trial can have ${path} ${shown(value)}. ${first?.message}`);
}

function checkSearchable({ split, runtime }: TrainSpec): void {
  if ((runtime.ranks ?? 1) > 1 || runtime.partitioned) {
    const option = runtime.partitioned ? "partitioned" : "ranks";
    const detail = `Each trial of a search runs in one process. Remove runtime.${option}, or leave out "search".`;
    throw unworkable("conflicting-options", `/runtime/${option}`, detail);
  }
  if ("val" in split && (split.val?.fraction === 0 || split.val?.count === 0)) throw noValidationPart();
}

export function resolveSearchSpec(
  { search = {}, ensemble, ...request }: TrainRequest,
  dataset: DatasetFacts,
): { spec: TrainSpec; warnings: string[] } {
  if (request.from) {
    const detail = 'A search trains new models, and "from" goes on with a stored one. Leave out one of the two.';
    throw unworkable("conflicting-options", "/from", detail);
  }
  // A job's spec is a valid request, and it says which of its fields were asked for.
  const { fixed = Object.keys(fieldsOf(request)) } = search;
  const task = chooseTask(request.task, dataset.report);
  const given = fieldsWhere(fieldsOf(request), (path) => fixed.includes(path) || isQuestion(task, path));
  const single = withFields({ ...request, ensemble: 1 }, given);
  const { spec, warnings } = resolveTrainSpec(expandTrainPreset(single, dataset.report), dataset);
  checkSearchable(spec);
  const usual = search.seconds === undefined && { trials: USUAL_TRIALS };
  const job = {
    ...spec,
    ensemble: ensemble ?? (task.hasEnsembles ? USUAL_MEMBERS : 1),
    search: { ...usual, ...search, fixed: fixed.filter((path) => Object.hasOwn(given, path)) },
  };
  checkEnsemble(job);
  const { space = {} } = search;
  for (const [path, dimension] of Object.entries(space)) checkDimension(job, path, dimension);
  for (const [path, dimension] of Object.entries(space))
    for (const value of endsOf(dimension)) checkWorkable(job, dataset.report, space, path, value);
  return { spec: job, warnings };
}
