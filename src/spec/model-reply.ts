import Type, { type Static } from "#typebox";
import { TrainRequest } from "./job-request.js";
import { SplitScores } from "./job-result.js";
import { Nullable, Timestamp } from "./schema.js";
import { Threshold } from "./uncertainty.js";

const example = {
  id: "mdl_c2e87a105b9f4d3e6a70",
  name: "cora",
  version: 1,
  aliases: ["prod"],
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
    dataset: Nullable(
      Type.String({ description: "The id of the dataset version that it was trained on, or imported for" }),
    ),
    job: Nullable(Type.String({ description: "The id of the job that made it; null if it was imported" })),
    metrics: SplitScores,
    threshold: Type.Optional(Threshold),
    bytes: Type.Integer({ description: "Size of the weights file" }),
    createdAt: Timestamp,
  },
  { title: "Model", description: "One version of a trained model", examples: [example] },
);
export type Model = Static<typeof Model>;

const version = { id: Type.String(), name: Type.String(), version: Type.Integer() };
const deleted = Type.Boolean();
const PastJob = (description: string) => Nullable(Type.Object({ id: Type.String(), deleted }, { description }));

export const Lineage = Type.Object(
  {
    model: Type.Object(version),
    imported: Type.Boolean({ description: "Whether it came as a file, and not from a job here" }),
    datasets: Type.Array(Type.Object({ ...version, deleted }), {
      description: "Its dataset version, then that one's `base`, and so on up to the first that is deleted",
    }),
    job: PastJob("The job that made it"),
    resumedFrom: PastJob("The job that its job took further"),
    from: Nullable(Type.Object({ ...version, deleted }, { description: "The model that its training started from" })),
    derived: Type.Array(Type.Object(version), {
      description: "The models that started from it, or from its job's checkpoint; newest first",
    }),
  },
  {
    title: "Lineage",
    description: "What a model was made from, and what was made from it",
    examples: [
      {
        model: { id: example.id, name: "cora", version: 1 },
        imported: false,
        datasets: [{ id: example.dataset, name: "cora", version: 1, deleted: false }],
        job: { id: example.job, deleted: false },
        resumedFrom: null,
        from: null,
        derived: [],
      },
    ],
  },
);
export type Lineage = Static<typeof Lineage>;
