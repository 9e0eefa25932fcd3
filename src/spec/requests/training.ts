import Type, { type Static } from "#typebox";
import { Closed, Count, MAX_LAYERS, string } from "../schema.js";

const { Optional } = Type;

/** The options of every model. Each kind adds its own, in the engine's table of models. */
export const SHARED_MODEL_OPTIONS = {
  kind: Type.String(),
  layers: Count(1, MAX_LAYERS, "The number of rounds of message passing"),
  direction: Type.Enum(["both", "undirected", "in"], {
    ...string,
    description:
      "Whether a node reads its incoming and outgoing edges with separate weights, with the same weights, or only the incoming",
  }),
  pooling: Type.Enum(["max", "mean", "sum"], {
    ...string,
    description: "How a molecule's atoms are combined into one row",
  }),
  cutoff: Type.Number({
    exclusiveMinimum: 0,
    description: "Join a molecule's atoms within this many ångström, in place of its bonds",
  }),
};
export type ModelRequest = Partial<Static<Type.TObject<typeof SHARED_MODEL_OPTIONS>>> & {
  [option: string]: string | number | boolean | undefined;
};
/** A placeholder, which `withKinds` fills in from that table. */
export const ModelRequest = Type.Unsafe<ModelRequest>({ type: "object", $comment: "model" });

export const OptimizerRequest = Closed({
  kind: Optional(
    Type.Enum(["adam", "adamw", "sgd"], {
      ...string,
      description: "The optimizer, as in PyTorch. `sgd` has no momentum",
    }),
  ),
  learningRate: Optional(Type.Number({ exclusiveMinimum: 0, description: "The size of each update" })),
  weightDecay: Optional(Type.Number({ minimum: 0, description: "How strongly weights are pulled towards zero" })),
  otherWeightDecay: Optional(
    Type.Number({
      minimum: 0,
      description: "The decay of the model's second group of weights, which is usually its last layer",
    }),
  ),
  schedule: Optional(
    Type.Enum(["constant", "cosine"], {
      ...string,
      description: "With `cosine`, the learning rate falls to a tenth over the run",
    }),
  ),
  accumulate: Optional(Count(1, 65_536, "The number of batches in one optimizer step")),
  averageSteps: Optional(
    Count(0, 1_000_000, "Validate and keep a running average of the weights over about this many steps; 0 keeps none"),
  ),
  clipGradNorm: Optional(
    Type.Union([Type.Number({ exclusiveMinimum: 0 }), Type.Null()], {
      description: "The largest norm of all gradients together; null sets no limit",
    }),
  ),
});

export const StopRequest = Closed(
  {
    epochs: Optional(Count(1, Number.MAX_SAFE_INTEGER, "Stop after this many passes over the training examples")),
    steps: Optional(Count(1, Number.MAX_SAFE_INTEGER, "Stop after this many optimizer steps")),
    seconds: Optional(Type.Number({ exclusiveMinimum: 0, description: "Stop after this many seconds" })),
    minSteps: Optional(
      Count(0, Number.MAX_SAFE_INTEGER, "Take this many steps before `patience` or `target` can stop the run"),
    ),
    target: Optional(Type.Number({ description: "Stop once the validation score is this good" })),
    patience: Optional(
      Type.Union([Count(1, Number.MAX_SAFE_INTEGER, "Epochs without a better validation score"), Type.Null()], {
        description: "Stop after this many epochs without a better validation score; null never does",
      }),
    ),
  },
  {
    description:
      "Training stops at the first limit that it reaches. Giving one of `epochs`, `steps` and `seconds` drops the default for the others",
  },
);

export const CheckpointRequest = Closed({
  keep: Optional(Type.Enum(["best", "last"], { ...string, description: "Which weights become the model" })),
  everySeconds: Optional(Type.Number({ minimum: 0, description: "The time between checkpoints; by default 30" })),
});

export const RuntimeRequest = Closed({
  backend: Optional(
    Type.Enum(["auto", "cuda", "tensorflow", "cpu", "js"], {
      ...string,
      description: "What computes the job. `auto` takes the first that works of `cuda`, `cpu` and `js`",
    }),
  ),
  precision: Optional(
    Type.Enum(["highest", "high", "medium"], {
      ...string,
      description:
        "Whether training multiplies in float32, TF32 or bfloat16, if the hardware can. Scores always use float32",
    }),
  ),
  device: Optional(Count(0, 1023, "The GPU's number; by default the first that is free")),
  placement: Optional(
    Type.Enum(["device", "pinned", "host"], {
      ...string,
      description: "Where `cuda` keeps the graph and the features; by default chosen by their size",
    }),
  ),
  threads: Optional(Count(1, 1024, "The number of threads; by default one for each core")),
  samplerWorkers: Optional(Count(0, 64, "Threads that sample ahead; by default some start if sampling proves slow")),
  cacheSize: Optional(
    Count(
      1,
      2 ** 31 - 1,
      "The number of feature rows to cache, on the GPU if there is one. Step events report `cache_miss`",
    ),
  ),
  ranks: Optional(
    Count(1, 4096, "The number of MPI processes that share each batch. Each takes one GPU, if there are GPUs"),
  ),
  partitioned: Optional(Type.Boolean({ description: "Each rank holds only its part of the graph and the features" })),
  precomputeBases: Optional(
    Type.Boolean({ description: "Let the SE(3)-Transformer keep each molecule's spherical harmonics between epochs" }),
  ),
});
export type RuntimeRequest = Static<typeof RuntimeRequest>;
