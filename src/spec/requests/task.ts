import Type, { type Static } from "typebox";
import { Closed, Count, Seed, string } from "../schema.js";

const { Optional } = Type;

export const TaskRequest = Closed({
  kind: Optional(
    Type.Enum(["node-classification", "node-regression", "graph-classification", "graph-regression"], {
      ...string,
      description:
        "By default seen from the target, as is whether a node may have several labels. Graph tasks are for molecules",
    }),
  ),
  target: Optional(
    Type.Union([Type.String(), Type.Array(Type.String(), { minItems: 1, uniqueItems: true })], {
      description: "The column or columns to predict; by default the dataset's label",
    }),
  ),
  nodeType: Optional(Type.String()),
  metric: Optional(
    Type.Enum(["acc", "macro_f1", "mae", "rmse", "r2", "loss"], {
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
  embedding: Optional(
    Count(1, 4096, "The width of a vector learned for each node, in place of columns; 64 when there are none"),
  ),
  scaling: Optional(
    Type.Enum(["auto", "standard", "row", "none"], {
      ...string,
      description: "`auto` standardises the scalar columns that reach outside [-1, 1]",
    }),
  ),
});

export type TaskSpec = Required<Static<typeof TaskRequest>>;
