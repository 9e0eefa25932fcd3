import type { ModelSpec } from "../../spec/job-spec.js";
import type { Model, ModelShape } from "./model.js";
import type { Params } from "./params.js";
import { sage } from "./sage.js";

const MODELS: Record<ModelSpec["kind"], (spec: ModelSpec, shape: ModelShape, params: Params) => Model> = { sage };

/** Makes the model, and adds its freshly drawn weights to `params`. */
export function createModel(spec: ModelSpec, shape: ModelShape, params: Params): Model {
  return MODELS[spec.kind](spec, shape, params);
}
