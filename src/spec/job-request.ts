import Type, { type Static, type TInteger } from "typebox";
import { Closed, Name, Reference } from "./schema.js";

const { Optional } = Type;
const Count = (minimum: number, maximum: number, description: string): TInteger =>
  Type.Integer({ minimum, maximum, description });
const Seed = (description: string): TInteger => Count(0, Number.MAX_SAFE_INTEGER, description);
const string = { type: "string" };
const MAX_LAYERS = 128;

export const TaskRequest = Closed({
  kind: Optional(Type.Enum(["node-classification"], string)),
  target: Optional(Type.String({ description: "The column to predict; by default the dataset's label" })),
  nodeType: Optional(Type.String()),
  metric: Optional(
    Type.Enum(["acc", "macro_f1", "loss"], {
      ...string,
      description: "The validation score that picks the best epoch",
    }),
  ),
});

const SplitSize = Closed(
  {
    fraction: Optional(Type.Number({ minimum: 0, maximum: 1 })),
    count: Optional(Count(0, 2 ** 31 - 1, "Labelled nodes")),
  },
  { minProperties: 1, maxProperties: 1 },
);
export type SplitSize = Static<typeof SplitSize>;

export const SplitRequest = Closed({
  kind: Optional(Type.Enum(["given", "random"], { ...string, description: "`random` is stratified by class" })),
  train: Optional(SplitSize),
  val: Optional(SplitSize),
  test: Optional(SplitSize),
  seed: Optional(Seed("By default the job's seed")),
});

export const FeaturesRequest = Closed({
  columns: Optional(
    Type.Array(Type.String(), { uniqueItems: true, description: "By default every numeric column but the target" }),
  ),
  scaling: Optional(
    Type.Enum(["auto", "standard", "row", "none"], {
      ...string,
      description: "`auto` standardises the scalar columns that reach outside [-1, 1]",
    }),
  ),
});

export const ModelRequest = Closed({
  kind: Optional(Type.Enum(["sage"], string)),
  layers: Optional(Count(1, MAX_LAYERS, "Rounds of message passing")),
  hidden: Optional(Count(1, 16_384, "Width between layers")),
  dropout: Optional(Type.Number({ minimum: 0, exclusiveMaximum: 1 })),
});

export const SamplerRequest = Closed({
  kind: Optional(Type.Enum(["neighbor"], string)),
  batchSize: Optional(Count(1, 2 ** 31 - 1, "Seed nodes in a step")),
  fanouts: Optional(
    Type.Array(Count(-1, 2 ** 31 - 1, "-1 keeps every edge"), {
      minItems: 1,
      maxItems: MAX_LAYERS,
      description: "In-edges drawn for each node, input layer first",
    }),
  ),
  dropLast: Optional(
    Type.Boolean({ description: "Leave out an epoch's last, short batch, unless it is the only one" }),
  ),
});

export const OptimizerRequest = Closed({
  kind: Optional(Type.Enum(["adam"], string)),
  learningRate: Optional(Type.Number({ exclusiveMinimum: 0 })),
  weightDecay: Optional(Type.Number({ minimum: 0 })),
  clipGradNorm: Optional(Type.Union([Type.Number({ exclusiveMinimum: 0 }), Type.Null()])),
});

export const StopRequest = Closed(
  {
    epochs: Optional(Count(1, Number.MAX_SAFE_INTEGER, "Passes over the training nodes")),
    steps: Optional(Count(1, Number.MAX_SAFE_INTEGER, "Optimizer steps")),
    seconds: Optional(Type.Number({ exclusiveMinimum: 0 })),
    patience: Optional(
      Type.Union([Count(1, Number.MAX_SAFE_INTEGER, "Epochs without a better validation score"), Type.Null()]),
    ),
  },
  { description: "Whichever comes first; giving one of epochs, steps and seconds drops the default for the others" },
);

export const CheckpointRequest = Closed({
  keep: Optional(Type.Enum(["best", "last"], { ...string, description: "Which weights become the model" })),
  everySeconds: Optional(Type.Number({ minimum: 0 })),
});

export const RuntimeRequest = Closed({
  backend: Optional(Type.Enum(["auto", "cpu", "js"], string)),
  precision: Optional(Type.Enum(["highest"], string)),
  threads: Optional(Count(1, 1024, "By default the worker's cores; the results do not depend on it")),
});
export type RuntimeRequest = Static<typeof RuntimeRequest>;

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
