// A perceptron that reads no edge: what a graph model has to beat.

import type { LayeredKind } from "./kind.js";
import { linearRoot } from "./stages.js";
export const mlp: LayeredKind = {
  summary: "A perceptron of each node's own features, which reads no edge",
  reach: "none",
  names: { layers: "lins", root: "" },
  root: linearRoot,
};
