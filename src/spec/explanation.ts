import Type, { type Static } from "#typebox";
import { DEFAULT_TOP } from "./causes.js";
import { Prediction, PredictRequest } from "./prediction.js";
import { Closed, Count } from "./schema.js";

const { Optional } = Type;

export const ExplainOptions = Closed({
  top: Optional(Count(1, 100, `The most columns, edges or atoms in each explanation; by default ${DEFAULT_TOP}`)),
  target: Optional(
    Type.String({
      description:
        "The class, label or target to explain; by default the predicted class, the likeliest label or the first target",
    }),
  ),
  drawing: Optional(Type.Boolean({ description: "Add each molecule's `drawing`: its atoms' places in a picture" })),
});
export type ExplainOptions = Static<typeof ExplainOptions>;

export const ExplainRequest = Closed({ ...PredictRequest.properties, ...ExplainOptions.properties });
export type ExplainRequest = Static<typeof ExplainRequest>;

const effect = Type.Number({
  description:
    "How much the log-odds, the value or the score falls when this alone is taken away. A positive effect supports the answer",
});

const FeatureEffect = Type.Object({
  column: Type.String(),
  index: Optional(Type.Integer({ description: "Of a vector column: the place in it, from 0" })),
  nodeType: Optional(Type.String({ description: "Whose column it is, in a graph of several types" })),
  relation: Optional(Type.String({ description: "Of a column of edges" })),
  value: Optional(
    Type.Union([Type.String(), Type.Number(), Type.Boolean()], {
      description: "The asked item's own cell, unless that is blank",
    }),
  ),
  effect,
});
export type FeatureEffect = Static<typeof FeatureEffect>;

const EdgeEffect = Type.Object({
  src: Type.String(),
  dst: Type.String(),
  relation: Type.String({ description: "Its name" }),
  srcType: Optional(Type.String({ description: "In a graph of several types" })),
  dstType: Optional(Type.String()),
  time: Optional(Type.String()),
  effect,
});
export type EdgeEffect = Static<typeof EdgeEffect>;

const AtomEffect = Type.Object({
  index: Type.Integer({ description: "From 0, in the order in which the molecule's atoms were given" }),
  element: Optional(Type.String()),
  effect,
});
export type AtomEffect = Static<typeof AtomEffect>;

const Drawing = Type.Object(
  {
    atoms: Type.Array(
      Type.Object({
        index: AtomEffect.properties.index,
        element: Type.String(),
        charge: Type.Integer(),
        hydrogens: Type.Integer({ description: "Those that it bears, which are not drawn as atoms" }),
        x: Type.Number({ description: "To the right. A bond is about 1.5 long" }),
        y: Type.Number({ description: "Upwards" }),
      }),
    ),
    bonds: Type.Array(Type.Array(Type.Integer(), { minItems: 3, maxItems: 3 }), {
      description: "Two places in this drawing's `atoms`, and the order in a Kekulé form",
    }),
  },
  {
    description:
      "With `drawing`: the molecule's standard form, laid out flat. One that the chemistry toolkit cannot read has none",
  },
);
export type Drawing = Static<typeof Drawing>;

export const Explanation = Type.Object(
  {
    ...Prediction.properties,
    explained: Optional(Type.String({ description: "The class, label, target or partner that the effects are about" })),
    features: Optional(Type.Array(FeatureEffect)),
    edges: Optional(Type.Array(EdgeEffect)),
    atoms: Optional(Type.Array(AtomEffect)),
    drawing: Optional(Drawing),
  },
  { title: "Explanation", description: "A prediction and its causes, the largest absolute effect first" },
);
export type Explanation = Static<typeof Explanation>;

export const CAUSE_KINDS = ["features", "edges", "atoms"] as const;
export type CauseKind = (typeof CAUSE_KINDS)[number];
export type Causes = Pick<Explanation, CauseKind>;
