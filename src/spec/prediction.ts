import Type, { type Static } from "typebox";
import { Closed, Reference } from "./schema.js";

const { Optional } = Type;

export const PredictRequest = Closed(
  {
    nodes: Type.Array(Type.String(), { description: "Node ids, as strings" }),
    dataset: Optional(Reference("dataset")),
    nodeType: Optional(Type.String({ description: "By default the task's" })),
    embeddings: Optional(Type.Boolean({ description: "Add each node's input to the last layer" })),
  },
  { title: "PredictRequest" },
);
export type PredictRequest = Static<typeof PredictRequest>;

export const Prediction = Type.Object(
  {
    id: Type.String(),
    label: Optional(Type.String()),
    labels: Optional(Type.Array(Type.String(), { description: "When multi-label: those more likely than not" })),
    probabilities: Optional(Type.Record(Type.String(), Type.Number())),
    values: Optional(Type.Record(Type.String(), Type.Number(), { description: "For regression: each target's value" })),
    embedding: Optional(Type.Array(Type.Number())),
    error: Optional(
      Type.Object({ code: Type.String(), detail: Type.String() }, { description: "Why this item has no answer" }),
    ),
  },
  { title: "Prediction" },
);
export type Prediction = Static<typeof Prediction>;
