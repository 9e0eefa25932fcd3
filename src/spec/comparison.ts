// How a train job's held-out run scored beside a stored model.

import Type, { type Static } from "#typebox";

const { Optional } = Type;

/** With 100 examples, a share has a standard error of up to 0.05. With under 10 of a class, one of them moves its recall by a tenth. */
export const FEWEST_COMPARED = { examples: 100, rarer: 10 };

export const Comparison = Type.Object(
  {
    model: Type.String({ description: "The id of the model that `compare` named" }),
    verdict: Type.Enum(["no-worse", "worse", "too-few", "unknown"], {
      type: "string",
      description: `Of the job's model. A comparison takes ${FEWEST_COMPARED.examples} examples, ${FEWEST_COMPARED.rarer} of them outside the commonest class`,
    }),
    detail: Type.String({ description: "The same in words" }),
    examples: Type.Integer({ description: "The test examples that neither model was trained or validated on" }),
    after: Optional(Type.String({ description: "Where examples have times: these are all later than this" })),
    metric: Optional(Type.String({ description: "`task.metric`, unless served answers do not give that" })),
    score: Optional(Type.Number({ description: "Of the job's held-out run, before any refit" })),
    comparedScore: Optional(Type.Number({ description: "Of the stored model, on the same examples" })),
  },
  { title: "Comparison" },
);
export type Comparison = Static<typeof Comparison>;
