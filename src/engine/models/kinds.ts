// Every kind of model. A new one is a file beside this one, and a line here.

import { appnp } from "./appnp.js";
import { dmpnn } from "./dmpnn.js";
import { gat } from "./gat.js";
import { gatv2 } from "./gatv2.js";
import { gcn } from "./gcn.js";
import { gcnii } from "./gcnii.js";
import { gin } from "./gin.js";
import type { ModelKind } from "./kind.js";
import { lightgcn } from "./lightgcn.js";
import { mlp } from "./mlp.js";
import { pna } from "./pna.js";
import { rgcn } from "./rgcn.js";
import { sage } from "./sage.js";
import { se3 } from "./se3/kind.js";

export const MODELS: Record<string, ModelKind> = {
  sage,
  gcn,
  gat,
  gatv2,
  appnp,
  gcnii,
  gin,
  pna,
  rgcn,
  lightgcn,
  mlp,
  dmpnn,
  "se3-transformer": se3,
};
