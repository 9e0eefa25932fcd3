import Type, { type Static } from "#typebox";
import { Closed, Count, Duration, Seed, string } from "../schema.js";
import type { FORECAST_OPTIONS } from "./forecast.js";
import { Probability, ThresholdGoal } from "./threshold.js";

const { Optional } = Type;

/** The options of every task. The engine's table of tasks says which kinds and scores there are. */
export const SHARED_TASK_OPTIONS = {
  kind: Type.String({
    description:
      "By default seen from the target, as is whether a node may have several labels. Graph tasks are for molecules",
  }),
  nodeType: Type.String(),
  metric: Type.String({ description: "The validation score that picks the best epoch" }),
};

/** The options of a task that predicts columns. */
export const TARGET_OPTIONS = {
  target: Type.Union([Type.String(), Type.Array(Type.String(), { minItems: 1, uniqueItems: true })], {
    description:
      "The column or columns to predict; by default the dataset's label. For molecules, `*` is every numeric property",
  }),
  classWeight: Type.Union(
    [
      Type.Enum(["none", "balanced"], string),
      Type.Record(Type.String(), Type.Number({ exclusiveMinimum: 0, maximum: 1e6 })),
    ],
    {
      description:
        "What each class counts in the loss; by default `balanced` where one class has nine tenths of the labels",
    },
  ),
  threshold: Type.Union([Probability, Type.Enum(["validation"], string), ThresholdGoal], {
    description:
      'Of two classes: the probability from which the rarer is predicted. `validation` takes the one with the best F1, and `{"precision": 0.9}` or `{"recall": 0.8}` one that reaches that on the validation part',
  }),
  calibrate: Type.Boolean({
    description:
      "Classification: correct the probabilities on the validation part. On by default, except under a preset without class weights",
  }),
  unlabelled: Type.Array(Type.String(), {
    maxItems: 100,
    description:
      'Target values that mean "no label", such as `["-1"]`. A target with a lone negative code needs it; `[]` keeps every value',
  }),
};

export const REGRESSION_LOSSES = ["squared", "absolute", "tweedie"] as const;
export type RegressionLoss = (typeof REGRESSION_LOSSES)[number];

/** The option of a regression of nodes or edges. Link tasks have other values for it. */
export const REGRESSION_OPTIONS = {
  loss: Type.Enum([...REGRESSION_LOSSES], {
    ...string,
    description:
      "Regression: `squared` and `tweedie` predict means, and `absolute` medians. By default `absolute` if the metric is `mae`, else `tweedie` for amounts with many zeros or a long tail, else `squared`",
  }),
};

const Transform = Type.Enum(["none", "log"], string);

/** The option of a regression of molecules. */
export const TRANSFORM_OPTIONS = {
  transform: Type.Union([Transform, Type.Record(Type.String(), Transform)], {
    description:
      "Molecules: whether to learn a target's logarithm, for all targets or for each by name. By default `log` for positive values that spread over orders of magnitude. Answers are in the target's own unit",
  }),
};

/** The option of a task whose examples are the nodes of one graph. */
export const SPREADING_OPTIONS = {
  spreadResiduals: Type.Boolean({
    description:
      "Nodes without times: spread the training nodes' errors over the graph and add them to the other nodes' outputs, if validation shows a gain. The model's file then holds those errors and the nodes' ids",
  }),
};

/** The options of a task whose examples may have times. */
export const TIME_OPTIONS = {
  asOf: Type.Enum(["own", "end"], {
    ...string,
    description:
      "Where examples have times: each reads what existed at its `own` time, or, for labels that are not about the future, the graph at its `end`",
  }),
  after: Duration("Added to each example's time, such as `30d` for a label that is judged 30 days after opening"),
  labelDelay: Duration("How long after its time a target is known. From then on it is an input of later examples"),
};

/** The options of a task that lists items for each node. */
export const ITEM_OPTIONS = {
  itemType: Type.String({ description: "Lists: the type that task.forecast.column refers to. It is filled in" }),
  repeats: Type.Boolean({
    description:
      "Lists and links: whether what a node has had before counts in training, scores and answers. For lists it does by default, and for links that are split by time if a tenth of them recur",
  }),
};

/** The option of a task whose examples are pairs of nodes. */
export const RELATION_OPTIONS = {
  relation: Type.Array(Type.String(), {
    minItems: 3,
    maxItems: 3,
    description: "Links and edges: [source type, name, destination type]; by default the largest that was uploaded",
  }),
};

type KnownOptions = typeof SHARED_TASK_OPTIONS &
  typeof TARGET_OPTIONS &
  typeof TRANSFORM_OPTIONS &
  typeof SPREADING_OPTIONS &
  typeof TIME_OPTIONS &
  typeof ITEM_OPTIONS &
  typeof RELATION_OPTIONS &
  typeof FORECAST_OPTIONS;
export type TaskRequest = Partial<Static<Type.TObject<KnownOptions>>> & {
  [option: string]: string | number | boolean | object | undefined;
};
/** A placeholder, which `withKinds` fills in from that table. */
export const TaskRequest = Type.Unsafe<TaskRequest>({ type: "object", $comment: "task" });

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
    Type.Enum(["given", "random", "time", "group", "scaffold"], {
      ...string,
      description:
        "By default `given` if the data has a split, else `time` if the examples have times, or `scaffold` for molecules without 3D. `random` is stratified by class; `group` keeps the nodes of one value of `column` together, and `scaffold` the molecules of one ring system",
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
    Count(
      1,
      4096,
      "The width of a vector learned for each node, beside any columns. By default 64 where there are none",
    ),
  ),
  giveaways: Optional(
    Type.Enum(["omit", "keep"], {
      ...string,
      description:
        "Of a linked table in a timed job: whether to read it, or a column of it, that seems to have been written afterwards. By default `keep` if `columns` is given, else `omit`",
    }),
  ),
};

export const FeaturesRequest = Closed({
  ...TypeFeatures,
  types: Optional(
    Type.Record(Type.String(), Closed(TypeFeatures), {
      description: "The same for each node type other than the task's, by its name",
    }),
  ),
  edgeColumns: Optional(
    Type.Array(Type.String(), {
      uniqueItems: true,
      description:
        "The edge columns that messages carry; by default all but the targets, times, splits and useless ones",
    }),
  ),
  labels: Optional(
    Type.Boolean({
      description:
        "Whether other examples' targets are inputs: training nodes' or edges', or with times those known by task.labelDelay. The model's file then holds them. For edges, on unless model.kind is named",
    }),
  ),
  degree: Optional(
    Type.Boolean({
      description:
        "Add each node's numbers of edges in and out, and their summed weights. By default where the edges have weights, or a feature is no number. Timed examples and edges get counts and sums of each node's past",
    }),
  ),
  summaries: Optional(
    Type.Boolean({
      description:
        "Linked tables: tell each row the number, recency, sums and means of the rows that belong to it. On by default",
    }),
  ),
  bins: Optional(
    Count(
      0,
      64,
      "Also encode each number piecewise-linearly, over at most this many quantile bins. 0 and 1 add nothing",
    ),
  ),
  categories: Optional(
    Count(
      0,
      100_000,
      "The most values of a node's category that get an input each, beyond the commonest 100. Above 0, categories of more than 100 values, of edges too, also give each value's frequency",
    ),
  ),
  clip: Optional(
    Type.Number({
      minimum: 1,
      maximum: 10,
      description:
        "Examples with times, edges and linked tables: keep each node's and edge's inputs within this many deviations; by default 10",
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

/** With a `relation`, `nodeType` is its source type. */
export type TaskSpec = TaskRequest & { kind: string; nodeType: string; metric: string };

/** Of a task that predicts columns. */
export type ColumnTask = TaskSpec & Required<Pick<TaskRequest, "target">>;
