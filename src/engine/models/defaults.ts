// Fills in a request for a layered model, from the sizes that its task proposes.

import type { ModelSpec } from "../../spec/job-spec.js";
import { unworkable } from "../../spec/problem.js";
import type { ModelRequest } from "../../spec/requests/training.js";
import { kindOf } from "./create.js";
import type { Sizes } from "./kind.js";
import { isLayered } from "./kind.js";
import { refuseForeignOptions, takenBy } from "./options.js";
export const DEFAULT_MODEL = "sage";

/** The model that every job is compared with. */
export const perceptron = (dropout: number): ModelSpec => ({ kind: "mlp", layers: 2, hidden: 64, dropout });

/** `wishes` are options that the task would like, and that apply only where the kind has them. */
export function resolveModel(request: ModelRequest = {}, sizes: Sizes, wishes: ModelRequest = {}): ModelSpec {
  const { kind: name = DEFAULT_MODEL } = request;
  const kind = kindOf({ kind: name });
  if (!isLayered(kind)) {
    const reason = `The "${name}" model takes molecules, and this dataset is a graph.`;
    const advice = 'Upload a "molecules" part, or choose another model.kind.';
    throw unworkable("needs-molecules", "/model/kind", `${reason} ${advice}`);
  }
  refuseForeignOptions(name, request);
  const { layers, hidden, dropout } = sizes;
  // No `norm` is filled in, since a client may know that field only as the SE(3)-Transformer's boolean.
  const usual = { kind: name, layers, hidden, dropout, dropInput: false, residual: false };
  return { ...usual, ...kind.defaults?.(request, sizes), ...takenBy(name, wishes), ...request };
}

/** For a task on a graph. */
export function refuseMoleculeOptions(request: ModelRequest = {}): void {
  for (const option of ["pooling", "cutoff"] as const) {
    if (request[option] === undefined) continue;
    const detail = `model.${option} applies to molecules, and this dataset is a graph. Remove it.`;
    throw unworkable("inapplicable-option", `/model/${option}`, detail);
  }
}

const ANY_SIZES: Sizes = { layers: 1, deepLayers: 1, hidden: 1, narrow: 1, heads: 1, attended: 1, dropout: 0 };

/** Refuses a spec that did not come from the defaults here, such as an uploaded file's, if no model can be built of it. */
export function checkModelSpec(spec: ModelSpec): void {
  const kind = kindOf(spec);
  const filled = isLayered(kind)
    ? { hidden: 1, dropout: 0, ...kind.defaults?.({}, ANY_SIZES) }
    : kind.candidates({}, 0)[0];
  const missing = Object.keys(filled).find((option) => spec[option] === undefined);
  if (missing) throw new Error(`It has no model.${missing}.`);
  try {
    refuseForeignOptions(spec.kind, spec);
    if (!isLayered(kind)) kind.check?.(spec);
  } catch (error) {
    // It is the file's fault, and not a request's.
    throw new Error((error as Error).message.split(". ")[0]);
  }
}
