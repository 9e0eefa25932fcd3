import Type, { type Static } from "#typebox";
import { Where } from "./requests/forecast.js";
import { Probability, ThresholdGoal } from "./requests/threshold.js";
import { Closed, Count, Reference } from "./schema.js";

const { Optional } = Type;

/** What is wrong with its values is that molecule's error, and not the request's. */
export const MoleculeRequest = Closed({
  id: Optional(Type.String({ description: 'By default its place in the list, from "0"' })),
  elements: Type.Array(Type.String(), { description: "A symbol for each atom" }),
  positions: Optional(
    Type.Array(Type.Array(Type.Number()), {
      description: "x, y and z for each atom, in ångström. A model of bonds needs none",
    }),
  ),
  charges: Optional(Type.Array(Type.Number(), { description: "A formal charge for each atom; by default 0" })),
  bonds: Optional(
    Type.Array(Type.Array(Type.Number()), {
      description:
        "Two atoms, from 0, and the order: 1, 2, 3, or 4 for aromatic. Inferred from distances when left out",
    }),
  ),
});
export type MoleculeRequest = Static<typeof MoleculeRequest>;

const Values = Type.Record(
  Type.String(),
  Type.Union([
    Type.String(),
    Type.Number(),
    Type.Boolean(),
    Type.Null(),
    Type.Array(Type.Union([Type.Number(), Type.Null()])),
  ]),
  { description: "By column: a number, a word, an ISO 8601 date, a list for a vector, or null for a blank" },
);
export type CellValue = Static<typeof Values>[string];

const Id = Type.String({ minLength: 1 });

const Time = (description: string) => Type.Union([Type.String({ maxLength: 100 }), Type.Number()], { description });

export const EdgeRequest = Closed({
  src: Id,
  dst: Id,
  time: Optional(Time("As an ISO 8601 date, or a number like the column's; by default just after the last row")),
  values: Optional(Values),
});

export const Additions = Closed(
  {
    nodes: Optional(
      Type.Array(
        Closed({
          id: Id,
          type: Optional(Type.String({ description: "By default that of the nodes asked about" })),
          values: Optional(Values),
        }),
        { description: "New nodes. For an id that exists, the cells given replace the stored ones" },
      ),
    ),
    edges: Optional(
      Type.Array(
        Closed({
          src: Id,
          dst: Id,
          relation: Optional(
            Type.Union([Type.Array(Type.String(), { minItems: 3, maxItems: 3 }), Type.String()], {
              description: "[srcType, name, dstType], or the name alone; by default the task's, or the only one",
            }),
          ),
          values: Optional(Values),
        }),
      ),
    ),
  },
  {
    title: "Additions",
    description: "More `nodes` and `edges` to answer with, as if they had been uploaded. Nothing is stored",
  },
);
export type Additions = Static<typeof Additions>;

/** How a dataset's upload read its rows. */
export interface GrowthRules {
  undirected: boolean;
  mergesDuplicates: boolean;
  /** The types whose nodes an edge may bring into being. For the others, whether such an edge is dropped. */
  created: string[];
  dropsUnknown: boolean;
  /** The places of the reverse relations that the import made. */
  addedRelations: number[];
  /** Columns that it did not store. */
  ignored: string[];
  /** Of linked tables: each one's key columns. */
  keys?: Record<string, string[]>;
}

/** What each node's answer holds, in a call or in an inference job. */
export const AnswerOptions = Closed({
  nodeType: Optional(
    Type.String({ description: "The type of the nodes; by default the task's, or its links' source" }),
  ),
  asOf: Optional(
    Time("Read the graph, and start a forecast, at this time; by default the item's own, or just after the last row"),
  ),
  topK: Optional(Count(1, 10_000, "The length of each node's list of best partners; by default 10")),
  known: Optional(
    Type.Enum(["include", "exclude"], {
      type: "string",
      description: "Whether lists hold what the node is already linked to; by default as `task.repeats` says",
    }),
  ),
  candidates: Optional(
    Type.Array(Type.String(), { description: "Lists hold only these ids. Any that the dataset lacks are skipped" }),
  ),
  exclude: Optional(Type.Array(Type.String(), { description: "Lists hold none of these ids" })),
  where: Optional(Where),
  unknown: Optional(
    Type.Enum(["error", "popular"], {
      type: "string",
      description: "What an unknown node gets in place of its list: an error, by default, or the most linked partners",
    }),
  ),
  embeddings: Optional(
    Type.Boolean({
      description:
        "Add each item's embedding: the last layer's input, a link model's output, or a molecule's pooled row",
    }),
  ),
  coverage: Optional(
    Type.Number({
      exclusiveMinimum: 0,
      exclusiveMaximum: 1,
      description: "Add `intervals`, or a `set`, that hold the truth for this share of items, by conformal prediction",
    }),
  ),
  threshold: Optional(
    Type.Union([Probability, ThresholdGoal], {
      description: "A probability, or a precision or recall to reach, in place of the model's threshold",
    }),
  ),
});
export type AnswerOptions = Static<typeof AnswerOptions>;

/** The options that ask for lists, even beside `embeddings`. */
export const LIST_FILTERS = ["candidates", "exclude", "where", "unknown"] as const;

export const PredictRequest = Closed(
  {
    nodes: Optional(Type.Array(Type.String(), { description: "Ids of the dataset's nodes or molecules, as strings" })),
    molecules: Optional(
      Type.Array(MoleculeRequest, {
        description: "Molecules to score, each with `elements` and perhaps `positions`, `charges`, `bonds` and `id`",
      }),
    ),
    smiles: Optional(
      Type.Array(Type.String(), {
        description: "Molecules to score, as SMILES. Each is its answer's `id`",
      }),
    ),
    pairs: Optional(
      Type.Array(Type.Array(Type.String(), { minItems: 2, maxItems: 2 }), {
        description: "Links to score, each as the ids of a source and a destination",
      }),
    ),
    edges: Optional(
      Type.Array(EdgeRequest, {
        description: "Edges to score, each with `src`, `dst` and perhaps `time` and `values`. They need not exist",
      }),
    ),
    add: Optional(Additions),
    dataset: Optional(Reference("dataset")),
    ...AnswerOptions.properties,
  },
  { title: "PredictRequest" },
);
export type PredictRequest = Static<typeof PredictRequest>;

/** A request as the predictor gets it. An uploaded file of molecules is still unread. */
export interface Question extends PredictRequest {
  file?: { path: string; name: string };
  /** With `add`. */
  rules?: GrowthRules;
  /** It asks for explanations. */
  explain?: { top?: number; target?: string; drawing?: boolean };
  /** Its items' places in a longer question, which default ids and errors go by. A list is already cut; a file is not. */
  slice?: { from: number; to: number };
}

export const Prediction = Type.Object(
  {
    id: Optional(Type.String({ description: "A pair has one only when it is unknown: that of the unknown end" })),
    smiles: Optional(Type.String({ description: "Of a molecule of a dataset or a file, if it came as one" })),
    src: Optional(Type.String()),
    dst: Optional(Type.String()),
    time: Optional(Type.String({ description: "Of a stored edge, in an inference job" })),
    score: Optional(Type.Number({ description: "Of a pair. Higher is likelier; it is not a probability" })),
    top: Optional(
      Type.Array(Type.Object({ id: Type.String(), score: Type.Number() }), {
        description: "Best first, among those that `known`, `candidates`, `exclude` and `where` allow",
      }),
    ),
    fallback: Optional(
      Type.Boolean({
        description:
          "True when the node is unknown, or the model knows nothing of it. `top` then holds the most linked partners, scored by their links",
      }),
    ),
    label: Optional(Type.String()),
    labels: Optional(
      Type.Array(Type.String(), {
        description: "When multi-label: those above the probability that gave the best F1 in validation",
      }),
    ),
    probabilities: Optional(Type.Record(Type.String(), Type.Number())),
    values: Optional(Type.Record(Type.String(), Type.Number(), { description: "For regression: each target's value" })),
    intervals: Optional(
      Type.Record(Type.String(), Type.Array(Type.Number(), { minItems: 2, maxItems: 2 }), {
        description: "With `coverage`: [low, high] for each target that has enough validation values",
      }),
    ),
    set: Optional(
      Type.Array(Type.String(), {
        description: "With `coverage`: the classes or labels that cannot be ruled out, the likeliest first",
      }),
    ),
    window: Optional(
      Type.Object(
        { from: Type.String(), to: Type.String() },
        { description: "Of a forecast: the answer is about the rows after `from`, up to and including `to`" },
      ),
    ),
    unusual: Optional(Type.Boolean({ description: "True when its input lies far outside the training data" })),
    embedding: Optional(Type.Array(Type.Number())),
    error: Optional(
      Type.Object({ code: Type.String(), detail: Type.String() }, { description: "Why this item has no answer" }),
    ),
  },
  { title: "Prediction" },
);
export type Prediction = Static<typeof Prediction>;
