// What a search tries on molecules. The planner skips the options that a kind of model does not take.

import { readsShape } from "../../models/create.js";
import type { TaskSearch } from "../definition.js";

export const MOLECULE_SEARCH: TaskSearch = {
  // A shape has only the atoms that were given, so its offsets may differ from those of the standard form.
  readAlike: (a, b) => readsShape(a.model) === readsShape(b.model),
  portfolio: () => [{ model: { pooling: "sum" } }, { optimizer: { learningRate: 0.001 } }],
  space: () => ({
    "model.layers": [2, 3, 4, 5, 6],
    "model.hidden": [64, 128, 192, 256],
    "model.dropout": [0, 0.1, 0.2, 0.3],
    "model.pooling": ["mean", "sum", "max"],
    "optimizer.learningRate": { min: 0.0003, max: 0.01, log: true },
    "optimizer.weightDecay": [0, 0.01, 0.1],
  }),
};
