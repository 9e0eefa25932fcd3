// What a result and a model say of how sure the answers are.
import Type, { type Static } from "#typebox";

const { Optional } = Type;

const reached = Type.Number({ description: "The share of the test values that were covered" });
const count = Type.Integer({ description: "Those values; a large test part is sampled" });
const width = Type.Number({ description: "The intervals' mean width, in the target's unit" });

export const Coverage = Type.Object(
  {
    level: Type.Number(),
    reached,
    count,
    width: Optional(width),
    size: Optional(Type.Number({ description: "The sets' mean size" })),
    targets: Optional(
      Type.Record(Type.String(), Type.Object({ reached, count, width }), { description: "Of 2 to 2,000 targets" }),
    ),
  },
  { description: "How the intervals or sets of `coverage: 0.9` did on the test part" },
);
export type Coverage = Static<typeof Coverage>;

export const Curves = Type.Object(
  {
    class: Optional(Type.String({ description: "Of two classes: the rarer, which both curves are about" })),
    precisionRecall: Type.Array(
      Type.Object({ threshold: Type.Number(), precision: Type.Number(), recall: Type.Number() }),
      { description: "At most 50 points, by rising recall. More than two classes, and labels, are pooled" },
    ),
    reliability: Type.Array(
      Type.Object({ probability: Type.Number(), frequency: Type.Number(), count: Type.Integer() }),
      {
        description: "For each tenth of probability that occurs: the mean that was stated, and how often it came true",
      },
    ),
  },
  { description: "Of a classification, on the test part, or else the validation part" },
);
export type Curves = Static<typeof Curves>;

export const Threshold = Type.Object(
  {
    class: Type.String(),
    probability: Type.Number(),
    validation: Optional(
      Type.Object(
        { precision: Type.Number(), recall: Type.Number() },
        { description: "In the result of a job that asked for a precision or a recall: what it got" },
      ),
    ),
  },
  { description: "That class is predicted from this probability on" },
);
export type Threshold = Static<typeof Threshold>;
