// What a search tries on molecules. The planner skips the options that a kind of model does not take.

import type { TrainSpec } from "../../../spec/job-spec.js";
import { isGeometric, readsShape } from "../../models/create.js";
import type { Settings, TaskSearch } from "../definition.js";

/** The likeliest come first, since time may run out. They also differ enough for their mean to beat each of them. */
function moleculePortfolio({ model }: TrainSpec): Settings[] {
  if (isGeometric(model)) return [{ model: { pooling: "sum" } }, { optimizer: { learningRate: 0.001 } }];
  const wider = 1.5 * Number(model.hidden);
  return [
    { model: { layers: model.layers + 2 }, optimizer: { learningRate: 0.001 } },
    { model: { hidden: Math.round(wider), dropout: 0.2 }, optimizer: { learningRate: 0.001 } },
    { model: { pooling: "mean", dropout: 0 }, sampler: { batchSize: 16 }, optimizer: { learningRate: 0.001 } },
    { model: { fingerprint: !model.fingerprint } },
    { model: { residual: false, layers: model.layers + 1 } },
    { model: { layers: 2, dropout: 0.3 } },
  ];
}

export const MOLECULE_SEARCH: TaskSearch = {
  // A shape has only the atoms that were given, so its offsets may differ from those of the standard form.
  readAlike: (a, b) => readsShape(a.model) === readsShape(b.model),
  portfolio: moleculePortfolio,
  space: () => ({
    "model.layers": [2, 3, 4, 5, 6, 8],
    "model.hidden": [64, 128, 192, 256],
    "model.dropout": [0, 0.1, 0.2, 0.3],
    "model.pooling": ["mean", "sum", "max"],
    "model.fingerprint": [false, true],
    "model.maxima": [false, true],
    "model.descriptors": [false, true],
    "sampler.batchSize": [16, 32, 64],
    "optimizer.learningRate": { min: 0.0005, max: 0.005, log: true },
    "optimizer.weightDecay": [0, 0.03, 0.1, 0.3],
  }),
};
