// What a model that reads a subgraph for each example knows of its data, besides its encoders. It is kept in its file.

import type { TSchema } from "#typebox";
import Type from "#typebox";
import Value from "#typebox/value";
import type { Derivation, Standard } from "../../features/derivations.js";
import type { RelationName } from "../../graph/block.js";
import type { Clock } from "../../native/sheet-binding.js";
import { hash } from "../../random.js";
import type { HostTensors, TensorFile } from "../../storage/safetensors.js";
import { mergeFiles } from "../../storage/safetensors.js";
import { need } from "../description-check.js";
import { packModel, unpackModel } from "../model-file.js";
import type { ModelDescription } from "../network.js";
export const HISTORY_KEY = "nodewise.history";
const TRAINED_EDGES_KEY = "nodewise.trainedEdges";
/** A float32 holds this many bits of a whole number. */
const HALF = 2 ** 24;

export interface DateInput {
  column: string;
  /** The lengths of the day and the week, where the column goes round them. */
  cycles: number[];
}

/** What the rows of `type` are told of the rows of `table` that belong to them. */
export interface Summary {
  type: string;
  table: string;
  /** The keys of the references from `table` up to `type`. */
  path: string[];
  /** Places among the table's encoded inputs. */
  averaged: number[];
  /** Each with its typical size. */
  summed: { column: string; unit: number }[];
  /** Whether the forecast's own count and sum are summed too. */
  forecast: boolean;
  /** Whether the ages of the first and the last row are inputs. */
  aged: boolean;
  /** Rows are counted and summed over each of these spans of time, and averaged over each of these numbers of last rows. */
  windows: number[];
  lasts: number[];
}

/** A table is named by its node type or its relation's key. */
export interface History {
  /** Whether examples have times. Without them every row may be read. */
  timed: boolean;
  /** Whether they were the rows of a table of labels. */
  fromLabels: boolean;
  /** The dataset's, as it was trained on. */
  relations: (RelationName & { reverse?: string; reference?: boolean })[];
  /** Tables that would give the target away, and are not read. */
  omitted?: string[];
  /** Of linked tables, with `features.summaries`. They take the place of the references' counts and sums. */
  summaries?: Summary[];
  /** By table: the column of its rows' times. */
  times: Record<string, string>;
  clock: Clock;
  /** By table: the columns that are read as ages. */
  dates: Record<string, DateInput[]>;
  /** By relation: the columns that are summed over a node's past, each with its typical size. */
  summed: Record<string, { column: string; unit: number }[]>;
  /** How other examples' targets are read, if they are. */
  targets: Derivation[];
  /** For the inputs that are made anew for each example: by node type, by relation, and under "" an edge example's own. */
  scales: Record<string, Standard[]>;
}

export interface SubgraphDescription extends ModelDescription {
  history: History;
  /** Without times: the rising keys of the edges whose targets are inputs. */
  trainedEdges?: Float64Array;
}

export const readsSubgraphs = ({ metadata }: TensorFile): boolean => HISTORY_KEY in metadata;

/** 48 bits that name an edge in any dataset, from its ends' keys and its place among the edges between them. */
export function edgeKey(source: number, destination: number, copy: number): number {
  const half = (first: number, second: number): number => hash(hash(first, second), copy) >>> 8;
  return half(source, destination) * HALF + half(~destination, source);
}

export function packSubgraphModel(description: SubgraphDescription, weights: HostTensors): TensorFile {
  const { history, trainedEdges } = description;
  const tensors: HostTensors = {};
  if (trainedEdges) {
    const halfAt = (i: number): number =>
      i % 2 ? trainedEdges[i >> 1] % HALF : Math.floor(trainedEdges[i >> 1] / HALF);
    const values = new Float32Array(2 * trainedEdges.length).map((_, i) => halfAt(i));
    tensors[TRAINED_EDGES_KEY] = { shape: [trainedEdges.length, 2], values };
  }
  return mergeFiles(packModel(description, weights), { metadata: { [HISTORY_KEY]: JSON.stringify(history) }, tensors });
}

const Positive = Type.Number({ exclusiveMinimum: 0 });
const byTable = (value: TSchema): TSchema => Type.Record(Type.String(), value);
const standard = { mean: Type.Number(), deviation: Type.Number({ minimum: 0 }) };
const column = Type.String();
const HistorySchema = Type.Object({
  timed: Type.Boolean(),
  relations: Type.Array(Type.Object({ src: Type.String(), name: Type.String(), dst: Type.String() })),
  times: byTable(column),
  clock: Type.Object({ tick: Positive, span: Positive, windows: Type.Array(Positive) }),
  dates: byTable(Type.Array(Type.Object({ column, cycles: Type.Array(Positive) }))),
  summed: byTable(Type.Array(Type.Object({ column, unit: Positive }))),
  targets: Type.Array(
    Type.Union([
      Type.Object({ kind: Type.Literal("category"), column, values: Type.Array(Type.String()) }),
      Type.Object({ kind: Type.Literal("number"), column, ...standard }),
    ]),
  ),
  scales: byTable(Type.Array(Type.Object(standard))),
  omitted: Type.Optional(Type.Array(Type.String())),
  summaries: Type.Optional(
    Type.Array(
      Type.Object({
        type: Type.String(),
        table: Type.String(),
        path: Type.Array(Type.String(), { minItems: 1 }),
        averaged: Type.Array(Type.Integer({ minimum: 0 })),
        summed: Type.Array(Type.Object({ column, unit: Positive })),
        forecast: Type.Boolean(),
        aged: Type.Boolean(),
        windows: Type.Array(Positive),
        lasts: Type.Array(Type.Integer({ minimum: 1 })),
      }),
    ),
  ),
});

export function unpackSubgraphModel(file: TensorFile): SubgraphDescription {
  const history: History = JSON.parse(file.metadata[HISTORY_KEY]);
  need(Value.Check(HistorySchema, history), "What it says of times and of nodes' pasts is incomplete.");
  const halves: Float32Array | undefined = file.tensors[TRAINED_EDGES_KEY]?.values;
  const trainedEdges =
    halves && new Float64Array(halves.length >> 1).map((_, i) => halves[2 * i] * HALF + halves[2 * i + 1]);
  return { ...unpackModel(file), history, trainedEdges };
}
