import Type, { type Static } from "typebox";
import { SamplerRequest } from "./requests/sampler.js";
import { FeaturesRequest, SplitRequest, TaskRequest } from "./requests/task.js";
import { CheckpointRequest, ModelRequest, OptimizerRequest, RuntimeRequest, StopRequest } from "./requests/training.js";
import { Closed, Count, Name, Reference, Seed, string } from "./schema.js";

const { Optional } = Type;

const Tags = Type.Record(Type.String(), Type.String({ maxLength: 1000 }), {
  maxProperties: 100,
  description: "Your own notes, returned with the job",
});

export const TrainRequest = Closed(
  {
    type: Optional(Type.Enum(["train"], string)),
    dataset: Reference("dataset"),
    name: Optional(Name("The model's name; by default the dataset's")),
    seed: Optional(Seed("Drawn and recorded when left out")),
    task: Optional(TaskRequest),
    split: Optional(SplitRequest),
    features: Optional(FeaturesRequest),
    model: Optional(ModelRequest),
    sampler: Optional(SamplerRequest),
    optimizer: Optional(OptimizerRequest),
    stop: Optional(StopRequest),
    checkpoint: Optional(CheckpointRequest),
    runtime: Optional(RuntimeRequest),
    logEvery: Optional(Count(1, Number.MAX_SAFE_INTEGER, "Steps between step events; by default at most ten a second")),
    tags: Optional(Tags),
  },
  { title: "TrainRequest" },
);
export type TrainRequest = Static<typeof TrainRequest>;

export const InferenceRequest = Closed(
  {
    type: Type.Enum(["inference"], string),
    model: Reference("model"),
    dataset: Optional(Reference("dataset")),
    nodes: Optional(Type.Array(Type.String(), { minItems: 1, description: "By default every node" })),
    embeddings: Optional(Type.Boolean({ description: "Add each node's input to the last layer" })),
    runtime: Optional(RuntimeRequest),
    tags: Optional(Tags),
  },
  { title: "InferenceRequest" },
);
export type InferenceRequest = Static<typeof InferenceRequest>;

/** The schema for each value of a job's `type`. */
export const JOB_REQUESTS = { train: TrainRequest, inference: InferenceRequest };
export type JobType = keyof typeof JOB_REQUESTS;
export type JobRequest = TrainRequest | InferenceRequest;
