import Type, { type Static } from "typebox";
import { Closed, Count, Seed, string } from "../schema.js";

const { Optional } = Type;

const LinkOptions = {
  relation: Optional(
    Type.Array(Type.String(), {
      minItems: 3,
      maxItems: 3,
      description: "Links: [source type, name, destination type]; by default the largest that was uploaded",
    }),
  ),
  negatives: Optional(
    Count(0, 1000, "Links: uniform destinations drawn for each positive; 3 unless the batch shares its negatives"),
  ),
  sharedNegatives: Optional(
    Count(0, 65_536, "Links: destinations that all of a batch's positives are set against; 512 under `contrastive`"),
  ),
  sharedFrom: Optional(
    Type.Enum(["catalogue", "batch"], {
      ...string,
      description: "Links: shared negatives are drawn from all destinations, or from those of the batch's positives",
    }),
  ),
  exclude: Optional(
    Type.Enum(["pair", "none", "self", "reverse-id", "reverse-types"], {
      ...string,
      description: "Links: which edges of its positives a batch may not read; `pair` hides all that join their ends",
    }),
  ),
  decoder: Optional(Type.Enum(["dot", "distmult"], { ...string, description: "Links: how two ends are scored" })),
  loss: Optional(
    Type.Enum(["contrastive", "bce"], {
      ...string,
      description: "Links: a softmax over cosines, or binary cross-entropy on each pair",
    }),
  ),
  temperature: Optional(Type.Number({ exclusiveMinimum: 0, description: "contrastive: what cosines are divided by" })),
};
export type LinkOption = keyof typeof LinkOptions;

export const TaskRequest = Closed({
  kind: Optional(
    Type.Enum(
      ["node-classification", "node-regression", "link-prediction", "graph-classification", "graph-regression"],
      {
        ...string,
        description:
          "By default seen from the target, as is whether a node may have several labels. Graph tasks are for molecules",
      },
    ),
  ),
  target: Optional(
    Type.Union([Type.String(), Type.Array(Type.String(), { minItems: 1, uniqueItems: true })], {
      description: "The column or columns to predict; by default the dataset's label",
    }),
  ),
  nodeType: Optional(Type.String()),
  metric: Optional(
    Type.Enum(["acc", "macro_f1", "mae", "rmse", "r2", "ap", "auc", "mrr", "hits_10", "recall_20", "ndcg_20", "loss"], {
      ...string,
      description: "The validation score that picks the best epoch",
    }),
  ),
  classWeight: Optional(
    Type.Union(
      [
        Type.Enum(["none", "balanced"], string),
        Type.Record(Type.String(), Type.Number({ exclusiveMinimum: 0, maximum: 1e6 })),
      ],
      {
        description:
          "What each class counts in the loss; by default `balanced` where one class has nine tenths of the labels",
      },
    ),
  ),
  threshold: Optional(
    Type.Union([Type.Number({ exclusiveMinimum: 0, exclusiveMaximum: 1 }), Type.Enum(["validation"], string)], {
      description:
        "Of two classes: the probability from which the rarer is predicted; `validation` takes the one with the best F1",
    }),
  ),
  calibrate: Optional(
    Type.Boolean({
      description:
        "Classification: correct the probabilities on the validation part. On by default, except under a preset without class weights",
    }),
  ),
  unlabelled: Optional(
    Type.Array(Type.String(), {
      maxItems: 100,
      description:
        'Target values that mean "no label", such as `["-1"]`. A target with a lone negative code needs it; `[]` keeps every value',
    }),
  ),
  ...LinkOptions,
});
export type TaskRequest = Static<typeof TaskRequest>;

const SplitSize = Closed(
  {
    fraction: Optional(Type.Number({ minimum: 0, maximum: 1 })),
    count: Optional(Count(0, 2 ** 31 - 1, "Labelled nodes, or linked pairs")),
    from: Optional(
      Type.Union([Type.Number(), Type.String()], {
        description: "Of a time split: the part's earliest time, as a number or an ISO 8601 date",
      }),
    ),
  },
  { minProperties: 1, maxProperties: 1 },
);
export type SplitSize = Static<typeof SplitSize>;

export const SplitRequest = Closed({
  kind: Optional(
    Type.Enum(["given", "random", "time", "group"], {
      ...string,
      description: "`random` is stratified by class; `group` keeps the nodes of one value of `column` together",
    }),
  ),
  column: Optional(Type.String({ description: "The column of times or groups; for links, also of a given split" })),
  train: Optional(SplitSize),
  val: Optional(SplitSize),
  test: Optional(SplitSize),
  seed: Optional(Seed("By default the job's seed")),
});

const TypeFeatures = {
  columns: Optional(
    Type.Array(Type.String(), {
      uniqueItems: true,
      description: "By default all but the label, the targets, the times, the groups and the useless ones",
    }),
  ),
  embedding: Optional(
    Count(1, 4096, "The width of a vector learned for each node, in place of columns; 64 when there are none"),
  ),
};

export const FeaturesRequest = Closed({
  ...TypeFeatures,
  types: Optional(
    Type.Record(Type.String(), Closed(TypeFeatures), {
      description: "The same for each node type other than the task's, by its name",
    }),
  ),
  degree: Optional(
    Type.Boolean({
      description:
        "Add each node's numbers of edges in and out, and their summed weights. By default where the edges have weights, or a feature is no number",
    }),
  ),
  scaling: Optional(
    Type.Enum(["auto", "standard", "row", "none"], {
      ...string,
      description:
        "`auto` standardises the columns that are too large or too faint to learn from; `none` takes only numbers, as they are",
    }),
  ),
});

/** Of a task that predicts a column. */
export interface TaskSpec
  extends Required<Pick<TaskRequest, "target" | "nodeType" | "metric">>,
    Pick<TaskRequest, "classWeight" | "threshold" | "calibrate" | "unlabelled"> {
  kind: Exclude<NonNullable<TaskRequest["kind"]>, "link-prediction">;
}

/** What decides a link task's batches. `nodeType` is the relation's source type. */
export interface LinkSampling
  extends Required<
    Pick<TaskRequest, "nodeType" | "relation" | "negatives" | "sharedNegatives" | "sharedFrom" | "exclude">
  > {
  kind: "link-prediction";
}

export interface LinkSpec extends LinkSampling, Required<Pick<TaskRequest, "metric" | "decoder" | "loss">> {
  /** Under the contrastive loss. */
  temperature?: number;
}
