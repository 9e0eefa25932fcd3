import Type, { type Static } from "#typebox";
import { Closed, Duration, string } from "../schema.js";

const { Optional } = Type;

const Cell = Type.Union([Type.String(), Type.Number(), Type.Boolean(), Type.Null()]);
const Cells = Type.Array(Cell, { minItems: 1, maxItems: 10_000 });
const Bound = Type.Union([Type.Number(), Type.String()]);

const Condition = Closed(
  {
    in: Optional(Cells),
    not: Optional(Type.Union([...Cell.anyOf, Cells])),
    above: Optional(Bound),
    below: Optional(Bound),
  },
  { minProperties: 1 },
);
export type Condition = Static<typeof Condition>;

export const Where = Type.Record(Type.String(), Type.Union([...Cell.anyOf, Condition]), {
  description:
    "Keeps the rows that meet every condition. By column: a value, null for a blank, or any of `in`, `not`, `above` and `below`",
});
export type Where = Static<typeof Where>;

export const ForecastRequest = Closed(
  {
    of: Type.Enum(["count", "sum", "mean", "min", "max", "list"], {
      ...string,
      description: "What is made of an entity's rows in the window. `list` ranks the values of a reference",
    }),
    table: Type.String({ description: "The table or relation whose rows are counted. It needs times" }),
    column: Optional(Type.String({ description: "The column that is aggregated or listed. `count` takes none" })),
    path: Optional(
      Type.Array(Type.String(), {
        minItems: 1,
        maxItems: 32,
        description:
          "The reference columns that lead from `table` to the entity; by default the shortest way. From a relation, the first step is `src` or `dst`",
      }),
    ),
    window: Duration("How far ahead to look, such as `30d`. Rows in (t, t + window] count"),
    where: Optional(Where),
    above: Optional(
      Type.Number({ description: 'Makes it a classification: "1" when the aggregate is above this, else "0"' }),
    ),
    active: Optional(Duration("Only entities with a row of `table` in this long before t are examples")),
    every: Optional(Duration("The step between the times t; by default the window")),
  },
  { description: "Makes the examples from a table, by what each entity's rows amount to after a time t" },
);
export type ForecastRequest = Static<typeof ForecastRequest>;

/** With its defaults filled in. */
export type Forecast = ForecastRequest & Required<Pick<ForecastRequest, "path" | "every">>;

/** The option of a task that can make its own examples. */
export const FORECAST_OPTIONS = { forecast: ForecastRequest };
