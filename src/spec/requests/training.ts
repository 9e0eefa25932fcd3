import Type, { type Static } from "#typebox";
import { Closed, Count, MAX_LAYERS, string } from "../schema.js";

const { Optional } = Type;

/** The options of every model. Each kind adds its own, in the engine's table of models. */
export const SHARED_MODEL_OPTIONS = {
  kind: Type.String(),
  layers: Count(1, MAX_LAYERS, "Rounds of message passing"),
  direction: Type.Enum(["both", "undirected", "in"], {
    ...string,
    description:
      "Which edges of a directed graph a node hears: incoming and outgoing with separate weights, both with one set, or incoming alone",
  }),
  pooling: Type.Enum(["max", "mean", "sum"], {
    ...string,
    description: "Molecules: how their atoms' rows are combined",
  }),
  cutoff: Type.Number({
    exclusiveMinimum: 0,
    description: "Molecules: join all atoms within this many ångström, in place of the bonds",
  }),
};
export type ModelRequest = Partial<Static<Type.TObject<typeof SHARED_MODEL_OPTIONS>>> & {
  [option: string]: string | number | boolean | undefined;
};
/** A placeholder, which `withKinds` fills in from that table. */
export const ModelRequest = Type.Unsafe<ModelRequest>({ type: "object", $comment: "model" });

export const OptimizerRequest = Closed({
  kind: Optional(Type.Enum(["adam", "adamw", "sgd"], string)),
  learningRate: Optional(Type.Number({ exclusiveMinimum: 0 })),
  weightDecay: Optional(Type.Number({ minimum: 0 })),
  otherWeightDecay: Optional(
    Type.Number({
      minimum: 0,
      description: "For the model's second group of weights, which is usually its last layer",
    }),
  ),
  schedule: Optional(
    Type.Enum(["constant", "cosine"], { ...string, description: "`cosine` falls to a tenth over the run" }),
  ),
  accumulate: Optional(Count(1, 65_536, "Batches in one optimizer step")),
  averageSteps: Optional(
    Count(0, 1_000_000, "Validate and keep a running average of the weights over about this many steps; 0 keeps none"),
  ),
  clipGradNorm: Optional(Type.Union([Type.Number({ exclusiveMinimum: 0 }), Type.Null()])),
});

export const StopRequest = Closed(
  {
    epochs: Optional(Count(1, Number.MAX_SAFE_INTEGER, "Passes over the training nodes")),
    steps: Optional(Count(1, Number.MAX_SAFE_INTEGER, "Optimizer steps")),
    seconds: Optional(Type.Number({ exclusiveMinimum: 0 })),
    minSteps: Optional(Count(0, Number.MAX_SAFE_INTEGER, "Steps before `patience` and `target` can stop the run")),
    target: Optional(Type.Number({ description: "Stop once the validation score is this good" })),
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
  backend: Optional(Type.Enum(["auto", "cuda", "tensorflow", "cpu", "js"], string)),
  precision: Optional(
    Type.Enum(["highest", "high", "medium"], {
      ...string,
      description: "Of products in training, where the hardware has them: float32, TF32 or bfloat16",
    }),
  ),
  device: Optional(Count(0, 1023, "The GPU's number; by default the first that is free")),
  placement: Optional(
    Type.Enum(["device", "pinned", "host"], {
      ...string,
      description: "Where `cuda` keeps the graph and the features; by default chosen by their size",
    }),
  ),
  threads: Optional(Count(1, 1024, "By default the worker's cores; the results do not depend on it")),
  samplerWorkers: Optional(Count(0, 64, "Threads that sample ahead; by default some start if sampling proves slow")),
  cacheSize: Optional(Count(1, 2 ** 31 - 1, "Feature rows kept in front of the store")),
  ranks: Optional(Count(1, 4096, "MPI processes that share each batch; one GPU to a rank where there are GPUs")),
  partitioned: Optional(Type.Boolean({ description: "Each rank holds only its part of the graph and the features" })),
  precomputeBases: Optional(
    Type.Boolean({ description: "se3-transformer: keep each molecule's spherical harmonics between epochs" }),
  ),
});
export type RuntimeRequest = Static<typeof RuntimeRequest>;
