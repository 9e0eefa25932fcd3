import Type, { type Static } from "#typebox";
import { Closed, Count, Duration, Seed, string } from "../schema.js";
import type { FORECAST_OPTIONS } from "./forecast.js";
import { Probability, ThresholdGoal } from "./threshold.js";

const { Optional } = Type;

/** The options of every task. The engine's table of tasks says which kinds and scores there are. */
export const SHARED_TASK_OPTIONS = {
  kind: Type.String({
    description: "What to predict. By default the target decides. Graph tasks are for molecules",
  }),
  nodeType: Type.String({ description: "The node type or table to predict for; by default the one with a label" }),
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
        "What each class counts in the loss, also as weights by class. It is `balanced` by default if one class has 90% of the labels",
    },
  ),
  threshold: Type.Union([Probability, Type.Enum(["validation"], string), ThresholdGoal], {
    description:
      'The probability from which the rarer of two classes is predicted. `validation` finds the best F1, and `{"precision": 0.9}` or `{"recall": 0.8}` sets a goal',
  }),
  calibrate: Type.Boolean({
    description:
      "Correct the probabilities on the validation part. This is on by default, except under a preset without class weights",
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
      "In a regression, `squared` predicts means, `absolute` medians, and `tweedie` the means of amounts that are never negative and often zero",
  }),
};

const Transform = Type.Enum(["none", "log"], string);

/** The option of a regression of molecules. */
export const TRANSFORM_OPTIONS = {
  transform: Type.Union([Transform, Type.Record(Type.String(), Transform)], {
    description:
      "Whether to learn the logarithm of a molecule's target, for all targets or by name. Answers keep the target's unit",
  }),
};

/** The option of a task whose examples are the nodes of one graph. */
export const SPREADING_OPTIONS = {
  spreadResiduals: Type.Boolean({
    description:
      "Correct answers by the errors of nearby training nodes, if validation shows a gain. The model's file then holds their ids and errors",
  }),
};

/** The options of a task whose examples may have times. */
export const TIME_OPTIONS = {
  asOf: Type.Enum(["own", "end"], {
    ...string,
    description:
      "Whether an example reads the graph as of its `own` time, or at the `end`, which suits only labels that are not about the future",
  }),
  after: Duration("Added to each example's time, such as `30d` for a label that is judged 30 days after opening"),
  labelDelay: Duration("How long after its time a target is known. From then on it is an input of later examples"),
};

/** The options of a task that lists items for each node. */
export const ITEM_OPTIONS = {
  itemType: Type.String({ description: "The type of a list's items, which nodewise fills in" }),
  repeats: Type.Boolean({
    description:
      "Whether items that a node has had before count. By default they do for lists, and for links split by time if a tenth recur",
  }),
};

/** The option of a task whose examples are pairs of nodes. */
export const RELATION_OPTIONS = {
  relation: Type.Array(Type.String(), {
    minItems: 3,
    maxItems: 3,
    description: "The edges to predict, as [source type, name, destination type]; by default the largest relation",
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
    fraction: Optional(Type.Number({ minimum: 0, maximum: 1, description: "The part's share of the examples" })),
    count: Optional(Count(0, 2 ** 31 - 1, "The part's number of examples")),
    from: Optional(
      Type.Union([Type.Number(), Type.String()], {
        description: "The part's earliest time in a time split, as a number or an ISO 8601 date",
      }),
    ),
  },
  { minProperties: 1, maxProperties: 1, description: "The size of a part. Parts without a size share what is left" },
);
export type SplitSize = Static<typeof SplitSize>;

export const SplitRequest = Closed({
  kind: Optional(
    Type.Enum(["given", "random", "time", "group", "scaffold"], {
      ...string,
      description:
        "How to split. The default is `given` if the data has a split, then `time` if it has times, `scaffold` for molecules without 3D, or else `random`",
    }),
  ),
  column: Optional(Type.String({ description: "The column of times or groups; for links, also of a given split" })),
  train: Optional(SplitSize),
  val: Optional(SplitSize),
  test: Optional(SplitSize),
  seed: Optional(Seed("The seed of the split; by default the job's")),
});

const TypeFeatures = {
  columns: Optional(
    Type.Array(Type.String(), {
      uniqueItems: true,
      description: "The input columns; by default all but the label, targets, times, groups and useless ones",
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
        "Whether to read linked tables and columns that seem to have been written afterwards. They are omitted unless `columns` is given",
    }),
  ),
};

export const FeaturesRequest = Closed({
  ...TypeFeatures,
  types: Optional(
    Type.Record(Type.String(), Closed(TypeFeatures), {
      description: "The `columns`, `embedding` and `giveaways` of each other node type, by its name",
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
        "Use other examples' known targets as inputs. The model's file then holds them. For edges this is on unless `model.kind` is named",
    }),
  ),
  degree: Optional(
    Type.Boolean({
      description:
        "Add each node's edge counts and summed weights, of its past if there are times. This is on if edges have weights or a feature is no number",
    }),
  ),
  summaries: Optional(
    Type.Boolean({
      description:
        "Give each row of a linked table the count, recency, sums and means of the rows that belong to it; true by default",
    }),
  ),
  bins: Optional(
    Count(0, 64, "Also encode each number over up to this many quantile bins, which helps a model to find thresholds"),
  ),
  categories: Optional(
    Count(
      0,
      100_000,
      "How many of a category's values get their own input, beyond the commonest 100. Above 0, their frequency is an input too",
    ),
  ),
  clip: Optional(
    Type.Number({
      minimum: 1,
      maximum: 10,
      description:
        "With times, edge tasks or linked tables, keep inputs within this many standard deviations; by default 10",
    }),
  ),
  scaling: Optional(
    Type.Enum(["auto", "standard", "row", "none"], {
      ...string,
      description:
        "`auto` standardises the columns that need it, and `standard` all. `row` scales each row to a sum of 1, and `none` takes only numbers, unchanged",
    }),
  ),
});

/** With a `relation`, `nodeType` is its source type. */
export type TaskSpec = TaskRequest & { kind: string; nodeType: string; metric: string };

/** Of a task that predicts columns. */
export type ColumnTask = TaskSpec & Required<Pick<TaskRequest, "target">>;
