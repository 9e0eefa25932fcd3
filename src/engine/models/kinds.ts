import type { ModelSpec } from "../../spec/job-spec.js";
import type { Params } from "../ops/params.js";
import { appnp } from "./appnp.js";
import { gat } from "./gat.js";
import { gcn } from "./gcn.js";
import { gcnii } from "./gcnii.js";
import { gin } from "./gin.js";
import { mlp } from "./mlp.js";
import type { Model, ModelShape } from "./model.js";
import { pna } from "./pna.js";
import { rgcn } from "./rgcn.js";
import { sage } from "./sage.js";

type Maker<Spec> = (spec: Spec, shape: ModelShape, params: Params) => Model;

const MODELS: { [Kind in ModelSpec["kind"]]: Maker<ModelSpec & { kind: Kind }> } = {
  sage,
  gcn,
  gat,
  appnp,
  gcnii,
  gin,
  pna,
  rgcn,
  mlp,
};

/** Makes the model, and adds its freshly drawn weights to `params`. */
export function createModel(spec: ModelSpec, shape: ModelShape, params: Params): Model {
  const make = MODELS[spec.kind] as Maker<ModelSpec>;
  return { ...make(spec, shape, params), inputDropout: spec.dropInput ? spec.dropout : 0 };
}
