// The fields that a search changes in its best trials on a graph's nodes.

import type { Space } from "../../../spec/requests/search.js";

export const nodeSpace = (): Space => ({
  "model.layers": [1, 2, 3, 4, 6, 8, 10, 14],
  "model.hidden": [16, 32, 64, 128, 256],
  "model.dropout": [0, 0.1, 0.2, 0.3, 0.5, 0.6, 0.7, 0.8],
  "model.dropInput": [false, true],
  "model.residual": [false, true],
  "model.norm": ["none", "layer", "batch"],
  "optimizer.learningRate": { min: 0.001, max: 0.03, log: true },
  "optimizer.weightDecay": [0, 5e-5, 5e-4, 2e-3],
  "optimizer.averageSteps": [0, 20, 100],
});
