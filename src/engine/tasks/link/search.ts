// What a search tries on links, after the default. The likeliest come first, since time may run out.
import type { TaskSearch } from "../definition.js";

export const LINK_SEARCH: TaskSearch = {
  methods: [
    "decoder",
    "loss",
    "temperature",
    "negatives",
    "sharedNegatives",
    "negativeGroups",
    "sharedFrom",
    "exclude",
  ],
  portfolio: () => [{ task: { temperature: 0.1 } }, { task: { temperature: 0.25 } }, { model: { hidden: 128 } }],
  space: () => ({
    "task.temperature": [0.05, 0.07, 0.1, 0.12, 0.15, 0.2, 0.3, 0.5],
    "task.sharedNegatives": [256, 512, 1024, 2048],
    "model.layers": [1, 2, 3, 4, 6],
    "model.hidden": [32, 64, 128, 256, 512],
    "model.dropout": [0, 0.1, 0.3, 0.5, 0.7],
    "optimizer.learningRate": { min: 0.001, max: 0.1, log: true },
    "optimizer.weightDecay": [0, 1e-6, 1e-5, 1e-4],
    "optimizer.averageSteps": [0, 20, 100],
  }),
};
