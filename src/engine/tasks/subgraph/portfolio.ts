// What a search tries first, after the default, where each example reads a subgraph of its own.

import type { TrainSpec } from "../../../spec/job-spec.js";
import { isRegression } from "../../targets/defaults.js";
import type { Settings } from "../definition.js";

export function subgraphPortfolio({ model, task }: TrainSpec): Settings[] {
  // Only the latest few rows, with inputs that stay near the range that training saw, as a tree's do.
  const recent = { sampler: { fanouts: Array<number>(model.layers).fill(2) }, features: { clip: 2 } };
  const cautious = {
    model: { dropout: 0.5, dropInput: true },
    optimizer: { learningRate: 0.001, averageSteps: 200 },
  };
  const robust = isRegression(task) ? [{ ...recent, task: { loss: "absolute" } }] : [];
  return [
    recent,
    { features: { clip: 2 } },
    { ...recent, optimizer: { kind: "adamw", weightDecay: 0.3 } },
    { ...recent, ...cautious },
    ...robust,
    { ...recent, features: { clip: 1.5, bins: 8 } },
    { model: { layers: 1 }, features: { clip: 2 } },
    { model: { hidden: 128 }, optimizer: { learningRate: 0.001, averageSteps: 200 } },
    { model: { dropout: 0.1, dropInput: false, residual: true, norm: "layer" } },
    { model: { kind: "gat", residual: true, norm: "layer" } },
  ];
}
