// A job that starts from a stored model takes over whatever gives its weights their meaning.

import { isDeepStrictEqual } from "node:util";
import { isRegression } from "../engine/targets/defaults.js";
import { taskOf } from "../engine/tasks/table.js";
import type { DatasetFacts } from "../spec/defaults/look-up.js";
import { hasMembers } from "../spec/defaults/runs.js";
import type { TrainRequest } from "../spec/job-request.js";
import type { TaskSpec, TrainSpec } from "../spec/job-spec.js";
import { unworkable } from "../spec/problem.js";
import { checkModelFits } from "./inference.js";
import { expandTrainPreset } from "./presets.js";
import { resolveTrainSpec } from "./train.js";

interface Parent {
  id: string;
  name: string;
  version: number;
  spec: TrainSpec;
}

/** What a request may change, since no weight depends on it. */
const OPEN = {
  task: [
    "metric",
    "classWeight",
    "threshold",
    "calibrate",
    "spreadResiduals",
    "unlabelled",
    "negatives",
    "sharedNegatives",
    "negativeGroups",
    "sharedFrom",
    "exclude",
    "temperature",
  ],
  model: ["dropout", "dropInput"],
  features: [] as string[],
};

/** What a field means when a spec leaves it out. */
const OFF = [false, 0, "none", "in", []];

/** A request need not repeat all of a stored forecast. */
function withForecast({ task }: TrainRequest, { forecast }: TrainSpec["task"]): TrainRequest["task"] {
  return task?.forecast && forecast ? { ...task, forecast: { ...forecast, ...task.forecast } } : task;
}

/** A stored regression that names no loss was trained with the squared one. */
const withLoss = (task: TaskSpec): TaskSpec =>
  isRegression(task) && "loss" in taskOf(task).options ? { loss: "squared", ...task } : task;

/** One that names no transform was trained without. */
const withTransform = (task: TaskSpec): TaskSpec =>
  isRegression(task) && "transform" in taskOf(task).options ? { transform: "none", ...task } : task;

function refuseOverrides(request: TrainRequest, { name, version, spec }: Parent): void {
  for (const section of ["task", "model", "features"] as const) {
    const inherited = new Map<string, unknown>(Object.entries(spec[section]));
    for (const [field, value] of Object.entries(request[section] ?? {})) {
      const own = inherited.get(field);
      const staysOff = own === undefined && OFF.some((off) => isDeepStrictEqual(value, off));
      if (OPEN[section].includes(field) || staysOff || isDeepStrictEqual(value, own)) continue;
      const trained = own === undefined ? "without it" : `with ${JSON.stringify(own).slice(0, 200)}`;
      const reason = `${section}.${field} cannot change: the weights of ${name}@${version} were trained ${trained}.`;
      throw unworkable("fixed-by-model", `/${section}/${field}`, `${reason} Remove it, or leave out "from".`);
    }
  }
}

export function resolveInheritedSpec(
  request: TrainRequest,
  parent: Parent,
  dataset: DatasetFacts,
): { spec: TrainSpec; warnings: string[] } {
  const { ensemble } = parent.spec;
  if (hasMembers(parent.spec) && (request.ensemble ?? ensemble) !== ensemble) {
    const reason = `${parent.name}@${parent.version} is an ensemble of ${ensemble} models, each of which the job trains further, so "ensemble" cannot be ${request.ensemble}.`;
    throw unworkable("from-ensemble", "/ensemble", `${reason} Remove it, or leave out "from".`);
  }
  const { model, features, split } = parent.spec;
  const task = withTransform(withLoss(parent.spec.task));
  const asked = withForecast(request, task);
  refuseOverrides({ ...request, task: asked }, { ...parent, spec: { ...parent.spec, task } });
  // Whether learned embeddings fit these nodes is for the job to tell, which has the model's file.
  checkModelFits(parent.spec, dataset);
  const inherited = {
    name: parent.name,
    split,
    ...(hasMembers(parent.spec) && { ensemble }),
    ...request,
    from: parent.id,
    task: { ...task, ...asked },
    model: { ...model, ...request.model },
    features,
  };
  const { spec, warnings } = resolveTrainSpec(expandTrainPreset(inherited, dataset.report), dataset);
  // What the parent left out must stay out, whatever the default would be here.
  return { spec: { ...spec, features }, warnings };
}
