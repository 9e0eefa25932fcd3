import Type, { type Static } from "#typebox";
import { ProblemBody } from "./problem-reply.js";
import { Nullable, Timestamp } from "./schema.js";

const example = {
  id: "ds_5f0c1e9a7b3d42688c1d",
  name: "cora",
  version: 1,
  status: "ready",
  kind: "graph",
  counts: { nodes: 2708, edges: 10556 },
  warnings: [],
  error: null,
  createdAt: "2025-03-01T09:30:00.000Z",
};

export const DownloadProgress = Type.Object(
  { file: Type.String(), bytes: Type.Integer(), totalBytes: Nullable(Type.Integer()) },
  { description: "Of a catalogue entry's download, while the dataset is importing" },
);
export type DownloadProgress = Static<typeof DownloadProgress>;

export const ConformerProgress = Type.Object(
  { done: Type.Integer(), total: Type.Integer() },
  { description: "Of the conformers that are being made, while the dataset is importing" },
);
export type ConformerProgress = Static<typeof ConformerProgress>;
export type ImportProgress = DownloadProgress | ConformerProgress;

export const Dataset = Type.Object(
  {
    id: Type.String(),
    name: Type.String(),
    version: Type.Integer(),
    status: Type.Enum(["importing", "ready", "failed"], { type: "string" }),
    kind: Nullable(Type.String({ description: "`graph` or `molecules`, once the dataset is ready" })),
    counts: Nullable(
      Type.Record(Type.String(), Type.Integer(), {
        description:
          "`nodes`, directed `edges` as stored, and any `addedEdges` among them, in added reverse relations; or `molecules`, `atoms` and `bonds`",
      }),
    ),
    base: Type.Optional(
      Type.Object(
        { id: Type.String(), name: Type.String(), version: Type.Integer() },
        { description: "The dataset that this one adds to. It may since have been deleted" },
      ),
    ),
    progress: Type.Optional(DownloadProgress),
    conformers: Type.Optional(ConformerProgress),
    warnings: Type.Array(Type.String()),
    error: Nullable(ProblemBody),
    createdAt: Timestamp,
  },
  { title: "Dataset", description: "One version of a dataset", examples: [example] },
);
export type Dataset = Static<typeof Dataset>;

const Version = Type.Object({ id: Type.String(), name: Type.String(), version: Type.Integer() });

export const Holders = Type.Object(
  {
    datasets: Type.Array(Version, { description: "The earlier versions of its name" }),
    models: Type.Array(Version, { description: "Trained on those datasets, or started from such a model or job" }),
    jobs: Type.Array(Type.String(), { description: "That read those datasets or models, or resumed such a job" }),
    inUse: Type.Array(Type.String(), {
      description: "Those models' aliases, and those of the jobs that have not ended. Each stops a deletion",
    }),
    related: Type.Array(Version, {
      description: "Other datasets that share its past. They may have rows that it lacks, and need their own removal",
    }),
    sharesFiles: Type.Boolean({
      description: "Its own files may still have the old values of corrected cells, since its segments are not merged",
    }),
    untraced: Type.Array(Type.String(), {
      description: "The ids of jobs and models made from something since deleted, of which it cannot be told",
    }),
  },
  {
    title: "Holders",
    description: "What may still hold the rows and cells that a dataset version lacks; newest first",
    examples: [
      {
        datasets: [{ id: example.id, name: "cora", version: 1 }],
        models: [],
        jobs: [],
        inUse: [],
        related: [],
        sharesFiles: false,
        untraced: [],
      },
    ],
  },
);
export type Holders = Static<typeof Holders>;
