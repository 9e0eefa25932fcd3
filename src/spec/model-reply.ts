import Type, { type Static } from "typebox";
import { TrainRequest } from "./job-request.js";
import { SplitScores } from "./job-result.js";
import { Timestamp } from "./list.js";

const example = {
  id: "mdl_c2e87a105b9f4d3e6a70",
  name: "cora",
  version: 1,
  aliases: [],
  spec: { type: "train", dataset: "ds_5f0c1e9a7b3d42688c1d", name: "cora", seed: 0 },
  classes: ["Genetic_Algorithms", "Neural_Networks", "Theory"],
  dataset: "ds_5f0c1e9a7b3d42688c1d",
  job: "job_9d41c07be2a6485f13aa",
  metrics: { val: { acc: 0.8 }, test: { acc: 0.81 } },
  bytes: 742_912,
  createdAt: "2025-03-01T09:31:03.000Z",
};

export const Model = Type.Object(
  {
    id: Type.String(),
    name: Type.String(),
    version: Type.Integer(),
    aliases: Type.Array(Type.String()),
    spec: TrainRequest,
    classes: Type.Array(Type.String(), { description: "In the order of the outputs" }),
    dataset: Type.String({ description: "The id of the dataset version that it was trained on" }),
    job: Type.String({ description: "The id of the job that made it" }),
    metrics: SplitScores,
    bytes: Type.Integer({ description: "Size of the weights file" }),
    createdAt: Timestamp,
  },
  { title: "Model", description: "One version of a trained model", examples: [example] },
);
export type Model = Static<typeof Model>;
