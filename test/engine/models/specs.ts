// Every layered kind in the table, so that a new one is tested without being named here.
import { resolveModel } from "../../../src/engine/models/defaults.js";
import { isLayered } from "../../../src/engine/models/kind.js";
import { MODELS } from "../../../src/engine/models/kinds.js";

const SIZES = { layers: 3, deepLayers: 3, hidden: 6, narrow: 6, heads: 2, attended: 6, dropout: 0.3 };

export const LAYERED_KINDS = Object.keys(MODELS).filter((kind) => isLayered(MODELS[kind]));

/** `wishes` apply where the kind has them. */
export const smallSpec = (kind: string, wishes = {}) =>
  resolveModel({ kind }, SIZES, { dropInput: true, outputHeads: 2, alpha: 0.2, ...wishes });

export const MODEL_SPECS = LAYERED_KINDS.map((kind) => smallSpec(kind));

export const NORMED_SPECS = LAYERED_KINDS.flatMap((kind) => [
  smallSpec(kind, { norm: "batch" }),
  smallSpec(kind, { norm: "layer", residual: true }),
]);
