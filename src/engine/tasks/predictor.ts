// A stored model that answers by the user's ids: what it is loaded from, and what every task's has in common.

import type { CauseKind, Explanation } from "../../spec/explanation.js";
import { LIMITS } from "../../spec/limits.js";
import type { AnswerOptions, Prediction, Question } from "../../spec/prediction.js";
import { Problem, unworkable } from "../../spec/problem.js";
import type { DriftReport } from "../drift/report.js";
import type { Growth } from "../graph/growth.js";
import type { Molecule } from "../graph/molecule.js";
import type { ModelOnGraph } from "../network/stored-network.js";
import type { Head } from "../targets/head.js";
import type { GraphWithIds, IdTable } from "./dataset.js";
import type { Inquiry } from "./explanation.js";

/** What a question's additions mean where they name no type or relation. */
export interface Subject {
  nodeType: string;
  relation?: string[];
}

/** The graph as one question sees it. */
export interface AskedGraph extends Pick<GraphWithIds, "ids"> {
  growth?: Growth;
}

export interface ServedDataset extends GraphWithIds {
  /** With the question's additions, if it has any. */
  asked(question: Question, subject: Subject): AskedGraph;
}

/** A record or a row of an uploaded file. It has one of `molecule`, `smiles` and `fault`. */
export interface FileMolecule {
  id: string;
  line?: number;
  molecule?: Molecule;
  smiles?: string;
  fault?: string;
}

export interface PredictorSource extends Omit<ModelOnGraph, "data"> {
  /** A model of molecules can do without. */
  dataset?: ServedDataset;
  /** It stops reading once it has more than `most`. */
  readMolecules(file: NonNullable<Question["file"]>, most: number): Promise<FileMolecule[]>;
}

export function datasetOf({ dataset }: PredictorSource): ServedDataset {
  if (!dataset) throw new Error("A model of a graph needs a dataset.");
  return dataset;
}

/** The answers that one set of options asks for. */
export interface AnswerLayout {
  /** The dataset's nodes or molecules that have an answer. */
  ids: IdTable;
  count: number;
  /** That one call may ask about. */
  most: number;
  /** Of a model whose items have no ids: the headers that name one, and the answers for some of the dataset's. */
  stored?: {
    headers: string[];
    answer(from: number, to: number): Prediction[];
    explain?(from: number, to: number, inquiry: Inquiry): Promise<Explanation[]>;
  };
  /** The lists that its explanations have; by default features and edges. */
  causes?: CauseKind[];
  /** The dataset's molecules came as SMILES, which their answers repeat. */
  hasSmiles?: boolean;
  /** The model can tell an `unusual` input. */
  marksUnusual?: boolean;
  /** All but the id and the error. */
  headers(): string[];
}

export interface LoadedModel {
  /** The memory that it holds. */
  bytes: number;
  layout(options: AnswerOptions): AnswerLayout;
  /** An ensemble's members are given one `shared` map, for what each would otherwise make of the question anew. */
  predict(question: Question, shared?: Map<string, unknown>): Prediction[] | Promise<Prediction[]>;
  /** Of its dataset, after an inference job has answered this question. Nothing if its file cannot tell. */
  drift?(question: Question): DriftReport | undefined | Promise<DriftReport | undefined>;
  /** The predictions, each with every cause that was measured, in any fixed order. serving/explain.ts ranks and cuts them. */
  explain?(question: Question, inquiry: Inquiry): Promise<Explanation[]>;
  dispose(): void;
}

export const mostAnswers = (valuesEach: number): number =>
  Math.min(LIMITS.predictItems, Math.floor(LIMITS.predictValues / valuesEach));

function headHeaders({ kind, names }: Head): string[] {
  if (kind === "values") return names.map((name) => `value_${name}`);
  return [kind === "labels" ? "labels" : "label", ...names.map((name) => `probability_${name}`)];
}

export const embeddingHeaders = (width: number): string[] => Array.from({ length: width }, (_, i) => `embedding_${i}`);

/** Of a model that predicts columns. `embeddingWidth` is 0 unless embeddings are asked for. */
export const headLayout = (head: Head, embeddingWidth: number): Pick<AnswerLayout, "most" | "headers"> => ({
  most: mostAnswers(head.names.length + embeddingWidth),
  headers: () => [...headHeaders(head), ...embeddingHeaders(embeddingWidth)],
});

export function checkCount(asked: number, most: number, items: string): void {
  if (asked <= most) return;
  const detail = `A reply holds ${most} such answers of this model. Ask about fewer ${items}, or use an inference job.`;
  throw new Problem(413, "too-many-items", detail);
}

/** `kind` is what the id should have named, such as "molecule". */
export const unknownId = (ids: IdTable, kind: string): NonNullable<Prediction["error"]> => ({
  code: "unknown-node",
  detail: `The dataset has no ${kind} with this id. Ids are compared exactly, as typed; one of them is "${ids.idOf(0)}".`,
});

/** `read` answers for the rows of the known ids, and each of the others gets the `fallback` or an error. */
export function answerByIds(
  nodes: string[],
  ids: IdTable,
  kind: string,
  read: (rows: Int32Array) => Prediction[],
  fallback?: () => Prediction,
): Prediction[] {
  const rows = Int32Array.from(nodes, (id) => ids.rowOf(id));
  const answers = read(rows.filter((row) => row >= 0));
  const ofUnknown = rows.includes(-1) ? (fallback?.() ?? { error: unknownId(ids, kind) }) : undefined;
  let next = 0;
  return nodes.map((id, i) => ({ id, ...(rows[i] >= 0 ? answers[next++] : ofUnknown) }));
}

export function checkNodeType(predicted: string, asked: string | undefined): void {
  if (asked === undefined || asked === predicted) return;
  throw unworkable(
    "unknown-node-type",
    "/nodeType",
    `The model predicts nodes of type "${predicted}", not "${asked}".`,
  );
}
