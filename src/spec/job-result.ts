import Type, { type Static } from "#typebox";
import { Comparison } from "./comparison.js";
import { TrainRequest } from "./job-request.js";
import { FieldValue } from "./requests/search.js";
import { Coverage, Curves, Threshold } from "./uncertainty.js";

const { Optional } = Type;

/** Named figures. NaN and infinities are sent as null. */
export const Scores = Type.Record(Type.String(), Type.Union([Type.Number(), Type.Null()]));
export type Scores = Record<string, number>;

const NeighborWeight = Type.Object(
  {
    statistic: Type.Enum(["adamicAdar", "resourceAllocation", "commonNeighbors", "itemKnn"], { type: "string" }),
    weight: Type.Number(),
  },
  { description: "The `neighbors` decoder, as validation chose it: a pair's score gains weight × √statistic" },
);
export type NeighborWeight = Static<typeof NeighborWeight>;

export const Spreading = Type.Object(
  {
    hops: Type.Integer({ minimum: 0, maximum: 64, description: "How far they reach; 0 where none are spread" }),
    decay: Type.Number({ minimum: -1, maximum: 1, description: "What each hop multiplies them by" }),
    strength: Type.Number({ description: "The multiple of them that is added to the outputs" }),
  },
  { description: "Under task.spreadResiduals: how validation chose to spread the training nodes' errors" },
);
export type Spreading = Static<typeof Spreading>;

export const SplitScores = Type.Object(
  { train: Optional(Scores), val: Optional(Scores), test: Optional(Scores) },
  {
    description:
      "From exact inference with the stored weights; a split without nodes is left out. Links with task.repeats also have `new_recall_20`, `new_ndcg_20`, `repeated_recall_20` and `repeated_ndcg_20`",
  },
);
export type SplitScores = Partial<Record<"train" | "val" | "test", Scores>>;

export const Progress = Type.Object({ epoch: Type.Integer(), step: Type.Integer(), fraction: Type.Number() });
export type Progress = Static<typeof Progress>;

export const CheckpointInfo = Type.Object({
  epoch: Type.Integer(),
  step: Type.Integer(),
  best: Optional(Type.Object({ epoch: Type.Integer(), step: Type.Integer() })),
});
export type CheckpointInfo = Static<typeof CheckpointInfo>;

export const Trial = Type.Object(
  {
    number: Type.Integer({ description: "From 1, in the order in which the trials began" }),
    changes: Type.Record(Type.String(), FieldValue, {
      description: "What it adds to the request, by fields' paths",
    }),
    spec: TrainRequest,
    val: Scores,
    seconds: Type.Number(),
    status: Type.Enum(["succeeded", "pruned", "timed-out", "failed"], {
      type: "string",
      description: "One that was pruned as hopeless, or that ran out of time, has the scores of its best epoch so far",
    }),
    error: Optional(Type.String()),
  },
  { title: "Trial" },
);
export type Trial = Static<typeof Trial>;

export const Importance = Type.Object(
  {
    column: Optional(Type.String()),
    nodeType: Optional(Type.String({ description: "The column's type or table, where there are several" })),
    relation: Optional(Type.String({ description: "Alone, all its edges. With `column`, a column of its edges" })),
    drop: Type.Number({ description: "How much worse `task.metric` is without it" }),
  },
  { title: "Importance" },
);
export type Importance = Static<typeof Importance>;

export const Drift = Type.Object(
  {
    column: Type.String(),
    nodeType: Importance.properties.nodeType,
    relation: Optional(Type.String({ description: "Of a column of edges" })),
    distance: Type.Number({ description: "From 0, where it is distributed as in training, to 1" }),
  },
  { title: "Drift" },
);
export type Drift = Static<typeof Drift>;

export const JobResult = Type.Object(
  {
    model: Optional(Type.String({ description: "The id of the model that a train job made" })),
    backend: Type.String(),
    device: Optional(Type.String({ description: "The GPU's name" })),
    placement: Optional(Type.String({ description: "Where `cuda` kept the graph and the features" })),
    steps: Optional(Type.Integer()),
    epochs: Optional(Type.Integer()),
    stopReason: Optional(Type.Enum(["epochs", "steps", "seconds", "patience", "target"], { type: "string" })),
    best: CheckpointInfo.properties.best,
    metrics: Optional(SplitScores),
    members: Optional(
      Type.Array(
        Type.Object({
          spec: TrainRequest,
          steps: Type.Integer(),
          epochs: Type.Integer(),
          best: CheckpointInfo.properties.best,
          val: Optional(Scores),
        }),
        { description: "Of an ensemble. The job's `steps` and `epochs` are the sums of theirs" },
      ),
    ),
    refit: Optional(
      Type.Object(
        { examples: Type.Integer(), steps: Type.Integer(), seconds: Type.Number() },
        { description: "The training on all parts that made the stored weights" },
      ),
    ),
    comparison: Optional(Comparison),
    trials: Optional(Type.Array(Trial, { description: "Of a search" })),
    chosenTrials: Optional(
      Type.Array(Type.Integer(), {
        description: "The numbers of the trials that the model is made of, the winner first",
      }),
    ),
    baselines: Optional(
      Type.Record(Type.String(), Scores, {
        description:
          "Test scores to beat: `majority` or `mean`, `last`, which repeats the node's last window or label, `mlp`, which reads no edge, `neighborMeans`, which reads fixed means of the neighbours, for molecules `fingerprint`, a kernel ridge regression on Morgan fingerprints and descriptors, and for links `popular` and `neighbors`, which is item-kNN, or Adamic-Adar within one type. With task.repeats, `frequent` puts the earlier partners of a source first. The two perceptrons also have their `steps`, and `sampled` is the number of nodes scored, where that is not all",
      }),
    ),
    classes: Optional(
      Type.Record(Type.String(), Scores, {
        description: "Each class's or label's test precision, recall, f1 and support, where there are at most 1,000",
      }),
    ),
    targets: Optional(
      Type.Record(Type.String(), Scores, {
        description:
          "Of 2 to 2,000 numeric targets, or labels that are ranked: each one's test scores, and the `count` of its test values",
      }),
    ),
    confusion: Optional(
      Type.Object(
        { classes: Type.Array(Type.String()), counts: Type.Array(Type.Array(Type.Integer())) },
        { description: "Of the test items, for at most 100 classes: counts[actual][predicted]" },
      ),
    ),
    scatter: Optional(
      Type.Array(
        Type.Object({
          target: Type.String(),
          measured: Type.Array(Type.Number()),
          predicted: Type.Array(Type.Number()),
        }),
        { description: "Regression: an even sample of at most 256 test items, for each of the first 16 targets" },
      ),
    ),
    threshold: Optional(Threshold),
    coverage: Optional(Coverage),
    curves: Optional(Curves),
    importance: Optional(
      Type.Array(Importance, {
        description: "The validation score lost without each input that was measured, the largest first",
      }),
    ),
    drift: Optional(
      Type.Array(Drift, {
        description: "Of an inference job: how far each input column has moved since training, the largest first",
      }),
    ),
    spreadResiduals: Optional(Spreading),
    readsLabels: Optional(
      Type.Boolean({
        description:
          "Under features.labels, for nodes without times: whether validation chose that answers read the training targets",
      }),
    ),
    neighborWeight: Optional(NeighborWeight),
    evaluationNegatives: Optional(
      Type.Integer({
        description: "Links: the non-links that each positive is ranked among, for auc, mrr and hits_10",
      }),
    ),
    evaluatedSources: Optional(
      Type.Integer({
        description: "Links, on a large graph: the test scores are over a fixed sample of at most this many sources",
      }),
    ),
    sampled: Optional(
      Type.Object(
        { nodes: Type.Array(Type.Number()), edges: Type.Array(Type.Number()) },
        { description: "Means over the steps, input layer first" },
      ),
    ),
    partition: Optional(
      Type.Object(
        {
          partitioner: Type.Enum(["metis", "built-in"], { type: "string" }),
          parts: Type.Integer(),
          cut: Type.Integer({ description: "Stored edges whose ends lie in different parts" }),
          reused: Type.Boolean({ description: "Whether an earlier job or attempt computed it" }),
        },
        { description: "Under the gas sampler, or `runtime.partitioned`" },
      ),
    ),
    bytesPerStep: Optional(
      Type.Integer({ description: "On several ranks: what rank 0 hands to the others in a mean step" }),
    ),
    allReduce: Optional(
      Type.Enum(["nccl", "mpi"], { type: "string", description: "On several ranks: what summed the gradients" }),
    ),
    heldShares: Optional(
      Type.Array(Type.Number(), {
        description:
          "Partitioned: each rank's bytes of graph, features and partition book, over the whole graph's and features'",
      }),
    ),
    ranks: Optional(
      Type.Array(
        Type.Object({
          items: Type.Integer({ description: "Seeds sampled over the whole run" }),
          localItems: Type.Integer({ description: "Those of them that the rank's own part of the graph holds" }),
          sampleSeconds: Type.Number({ description: "Spent sampling, checks and dumps left out" }),
        }),
        { description: "Of a profile job: one entry for each process" },
      ),
    ),
    rows: Optional(Type.Integer({ description: "Rows in the job's output" })),
    timing: Type.Object({
      stepSeconds: Optional(
        Type.Number({ description: "Mean wall time of a step after the first three, validation left out" }),
      ),
      sampleSeconds: Optional(Type.Number({ description: "Of a profile job: all its sampling" })),
      trainSeconds: Optional(Type.Number({ description: "The steps, their validation, and calibration" })),
      searchSeconds: Optional(Type.Number({ description: "Of a search: all that counts against its budget" })),
      baselineSeconds: Optional(Type.Number()),
      importanceSeconds: Optional(Type.Number()),
      inferenceSeconds: Optional(Type.Number({ description: "The final exact pass" })),
    }),
    peakMemoryBytes: Type.Integer({ description: "The job process's peak resident size, less mapped files" }),
    peakTensorBytes: Type.Integer({
      description: "The most that tensors held at once, features and histories left out",
    }),
  },
  { title: "JobResult" },
);
export type JobResult = Static<typeof JobResult>;

/** What a running job reports; the worker adds `seq` and `time`, and the `status` events. */
export type RunEvent =
  | { type: "step" | "epoch"; epoch: number; step: number; metrics: Scores }
  | { type: "trial"; trial: Trial }
  | { type: "log"; level: "info" | "warning"; message: string };
