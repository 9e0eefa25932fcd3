// What a search tries first, after the default, where each example reads a subgraph of its own.

import type { Settings } from "../definition.js";

export const subgraphPortfolio = (): Settings[] => [
  { model: { layers: 1 } },
  { model: { dropout: 0.5, dropInput: true }, optimizer: { averageSteps: 200 } },
  { model: { hidden: 128 }, optimizer: { learningRate: 0.001, averageSteps: 200 } },
  { model: { hidden: 32 }, optimizer: { weightDecay: 1e-3 } },
  { model: { dropout: 0.1, dropInput: false, residual: true, norm: "layer" } },
  { model: { kind: "gat", residual: true, norm: "layer" } },
];
