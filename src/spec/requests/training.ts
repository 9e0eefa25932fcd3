import Type, { type Static } from "typebox";
import { Closed, Count, MAX_LAYERS, string } from "../schema.js";

const { Optional } = Type;

export const ModelRequest = Closed({
  kind: Optional(
    Type.Enum(["sage", "gcn", "gat", "appnp", "gcnii", "gin", "pna", "rgcn", "mlp", "se3-transformer"], string),
  ),
  layers: Optional(Count(1, MAX_LAYERS, "Rounds of message passing")),
  hidden: Optional(Count(1, 16_384, "Width between layers; in `gat`, of one head")),
  dropout: Optional(Type.Number({ minimum: 0, exclusiveMaximum: 1 })),
  dropInput: Optional(Type.Boolean({ description: "Apply dropout to the input too" })),
  heads: Optional(Count(1, 256, "gat: heads of a hidden layer, side by side; se3-transformer: attention heads")),
  outputHeads: Optional(Count(1, 256, "gat: heads of the last layer, averaged")),
  alpha: Optional(
    Type.Number({ minimum: 0, maximum: 1, description: "appnp, gcnii: the first state's share in each layer" }),
  ),
  theta: Optional(
    Type.Number({ exclusiveMinimum: 0, description: "gcnii: layer l mixes in its weights by ln(theta / l + 1)" }),
  ),
  sharedWeights: Optional(Type.Boolean({ description: "gcnii: one matrix for the neighbours and the first state" })),
  bases: Optional(Count(1, 1024, "rgcn: matrices that all relations mix theirs from; by default each has its own")),
  skip: Optional(
    Type.Boolean({ description: "sage, gat, rgcn: each layer adds its input, and each relation's mean of it" }),
  ),
  degrees: Optional(Count(1, 4, "se3-transformer: how many degrees its features have, counted from degree 0")),
  channels: Optional(Count(1, 1024, "se3-transformer: channels of each degree")),
  channelsDiv: Optional(Count(1, 1024, "se3-transformer: attention works on channels / channelsDiv channels")),
  norm: Optional(Type.Boolean({ description: "se3-transformer: a norm nonlinearity after each attention block" })),
  layerNorm: Optional(Type.Boolean({ description: "se3-transformer: layer normalisation in the radial networks" })),
  pooling: Optional(
    Type.Enum(["max", "mean", "sum"], { ...string, description: "Molecules: how their atoms' rows are combined" }),
  ),
  cutoff: Optional(
    Type.Number({
      exclusiveMinimum: 0,
      description: "Molecules: join all atoms within this many ångström, in place of the bonds",
    }),
  ),
});
export type ModelRequest = Static<typeof ModelRequest>;
export type ModelKind = NonNullable<ModelRequest["kind"]>;

export const OptimizerRequest = Closed({
  kind: Optional(Type.Enum(["adam", "adamw", "sgd"], string)),
  learningRate: Optional(Type.Number({ exclusiveMinimum: 0 })),
  weightDecay: Optional(Type.Number({ minimum: 0 })),
  otherWeightDecay: Optional(
    Type.Number({
      minimum: 0,
      description:
        "For the model's second group. sage, gcn, gin, pna, rgcn, mlp: the last layer; gat: none; appnp: the second linear map; " +
        "gcnii: both linear maps, while its convolutions take `weightDecay`; with `model.skip`: the output map",
    }),
  ),
  schedule: Optional(
    Type.Enum(["constant", "cosine"], { ...string, description: "`cosine` falls to a tenth over the run" }),
  ),
  accumulate: Optional(Count(1, 65_536, "Batches in one optimizer step")),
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
