import Type, { type Static } from "typebox";
import { Closed, Reference } from "./schema.js";

const { Optional } = Type;

/** What is wrong with its values is that molecule's error, and not the request's. */
export const MoleculeRequest = Closed({
  id: Optional(Type.String({ description: 'By default its place in the list, from "0"' })),
  elements: Type.Array(Type.String(), { description: "A symbol for each atom" }),
  positions: Type.Array(Type.Array(Type.Number()), { description: "x, y and z for each atom, in ångström" }),
  bonds: Optional(
    Type.Array(Type.Array(Type.Number()), {
      description:
        "Two atoms, from 0, and the order: 1, 2, 3, or 4 for aromatic. Inferred from distances when left out",
    }),
  ),
});
export type MoleculeRequest = Static<typeof MoleculeRequest>;

export const PredictRequest = Closed(
  {
    nodes: Optional(Type.Array(Type.String(), { description: "Ids of the dataset's nodes or molecules, as strings" })),
    molecules: Optional(Type.Array(MoleculeRequest, { description: "For a model of molecules, in place of nodes" })),
    dataset: Optional(Reference("dataset")),
    nodeType: Optional(Type.String({ description: "By default the task's" })),
    embeddings: Optional(
      Type.Boolean({ description: "Add each node's input to the last layer, or each molecule's pooled row" }),
    ),
  },
  { title: "PredictRequest" },
);
export type PredictRequest = Static<typeof PredictRequest>;

/** A request as the predictor gets it. An uploaded file of molecules is still unread. */
export interface Question extends PredictRequest {
  file?: { path: string; name: string };
}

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
