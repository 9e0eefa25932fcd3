import Type, { type Static } from "#typebox";
import { Closed, Count } from "../schema.js";

const { Optional } = Type;

export const MAX_TRIALS = 1000;

const Range = Closed({
  min: Type.Number(),
  max: Type.Number(),
  log: Optional(Type.Boolean({ description: "Draw the logarithm evenly, as suits a learning rate" })),
});
export type Range = Static<typeof Range>;

/** Its field's own schema is what checks it. */
export const FieldValue = Type.Unsafe<string | number | boolean | object | null>({});
export type FieldValue = Static<typeof FieldValue>;

/** The values that one field may take. */
export type Dimension = FieldValue[] | Range;
/** By a field's path, such as "model.hidden". */
export type Space = Record<string, Dimension>;
/** Values by their fields' paths. */
export type Fields = Record<string, FieldValue>;

export const SearchRequest = Closed(
  {
    seconds: Optional(
      Type.Number({ exclusiveMinimum: 0, description: "The time for the whole job, final scoring included" }),
    ),
    trials: Optional(Count(1, MAX_TRIALS, "The most settings to try; by default 20 if `seconds` is not given")),
    space: Optional(
      Type.Record(Type.String(), Type.Union([Type.Array(FieldValue, { minItems: 1, maxItems: 32 }), Range]), {
        minProperties: 1,
        maxProperties: 32,
        description:
          'The only fields to vary, such as `{"model.hidden": [16, 64]}`. A range is `{"min": 0.001, "max": 0.1, "log": true}`',
      }),
    ),
    fixed: Optional(
      Type.Array(Type.String({ maxLength: 100 }), {
        maxItems: 200,
        description: "The paths of the request's settings that every trial keeps; by default all that it gives",
      }),
    ),
  },
  { description: "Tries settings on the validation part alone, and stores the best" },
);
export type SearchRequest = Static<typeof SearchRequest>;
