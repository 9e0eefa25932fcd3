// The fields that a search changes in its best trials, where each example reads a subgraph of its own.

import type { Space } from "../../../spec/requests/search.js";

export const subgraphSpace = (): Space => ({
  "features.clip": [1, 1.5, 2, 3, 10],
  "model.layers": [1, 2, 3],
  "model.hidden": [16, 32, 64, 128, 256],
  "model.dropout": [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6],
  "model.dropInput": [false, true],
  "model.norm": ["none", "layer"],
  "sampler.batchSize": [64, 128, 256, 512],
  "optimizer.learningRate": { min: 3e-4, max: 0.01, log: true },
  "optimizer.weightDecay": [0, 1e-4, 1e-3, 1e-2],
  "optimizer.averageSteps": [0, 50, 200, 500],
});
