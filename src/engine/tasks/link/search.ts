// What a search tries on links, after the default. The likeliest come first, since time may run out.
import type { TrainSpec } from "../../../spec/job-spec.js";
import { stateWidth } from "../../models/create.js";
import type { Settings, TaskSearch } from "../definition.js";
import { linkTask } from "./options.js";

function linkPortfolio({ model, task }: TrainSpec): Settings[] {
  const { temperature = 0, sharedNegatives, decoder } = linkTask({ task });
  const scaled = (factor: number): Settings[] =>
    temperature > 0 ? [{ task: { temperature: Number((factor * temperature).toPrecision(2)) } }] : [];
  // A request that names a kind gets the plain decoder, unless it names that too.
  const kinds = ["lightgcn", "sage"].map((kind) => ({ model: { kind }, task: { decoder } }));
  return [
    { model: { hidden: 2 * stateWidth(model) } },
    ...scaled(1.5),
    ...kinds,
    { model: { layers: model.layers + 1 } },
    ...scaled(2 / 3),
    { task: { sharedNegatives: 2 * sharedNegatives } },
    { model: { dropout: 0.3, dropInput: true } },
  ];
}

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
  portfolio: linkPortfolio,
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
