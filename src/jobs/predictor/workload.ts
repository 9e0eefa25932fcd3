// How much work a model's load and a question are, as far as that can be told beforehand. Answers never depend on it
// except through `slicing`, which is the same for the same question.

import { readsShape } from "../../engine/models/create.js";
import { listOf } from "../../engine/serving/items.js";
import { drawsSubgraphs } from "../../engine/tasks/subgraph/defaults.js";
import { taskOf } from "../../engine/tasks/table.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { LIMITS } from "../../spec/limits.js";
import type { Question } from "../../spec/prediction.js";
import type { DatasetReport } from "../../spec/report.js";
import { sum } from "../../spec/sums.js";
import type { Slicing } from "../processes/messages.js";

export interface Trained {
  spec: TrainSpec;
  classes: unknown[] | null;
  /** Of its file. */
  bytes: number;
}

/** Small models share a process with their like: a toolkit's start or a conformer takes longer than any lookup. */
export type Family = "graphs" | "molecules" | "shapes";

export interface LoadSize {
  family: Family;
  bytes: number;
  /** It loads within some tens of milliseconds. */
  isSmall: boolean;
}

export interface Workload {
  /** Short: one brief engine call. Sliced: many of those. Blocking: calls that may each take seconds. */
  kind: "short" | "sliced" | "blocking";
  slicing: Slicing;
}

const SMALL_BYTES = 8 * 2 ** 20;
/** How much longer a byte takes to load than in a whole pass. A catalogue takes a subgraph for each node. */
const SLOWNESS = { index: 4, catalogue: 30 };
/** Costs are in lookups of one node's answer. */
const SHORT_COST = 1024;
const COST = { embedding: 8, list: 32, subgraph: 32, molecule: 64, shape: 512, addedRow: 2 };
const SLICE_ITEMS = { graphs: 256, molecules: 1024, shapes: 64 };

function familyOf({ task, model }: TrainSpec): Family {
  if (!taskOf(task).serving.inputs.includes("smiles")) return "graphs";
  return readsShape(model) ? "shapes" : "molecules";
}

function passBytes({ model, ensemble = 1 }: TrainSpec, { nodeTypes, relations }: DatasetReport): number {
  const kept = model.layers * Number(model.hidden ?? 64);
  const values = nodeTypes.map(({ count, columns }) => count * (kept + sum(columns.map(({ width }) => width))));
  return 4 * ensemble * (sum(values) + 4 * sum(relations.map(({ count }) => count)));
}

export function loadSize({ spec, bytes: fileBytes }: Trained, report?: DatasetReport | null): LoadSize {
  const family = familyOf(spec);
  const ofGraph = family === "graphs" && report ? passBytes(spec, report) : 0;
  const ofSubgraphs = taskOf(spec.task).serving.topK ? SLOWNESS.catalogue : SLOWNESS.index;
  const slowness = drawsSubgraphs(spec) ? ofSubgraphs : 1;
  return { family, bytes: fileBytes + ofGraph, isSmall: fileBytes + slowness * ofGraph <= SMALL_BYTES };
}

function itemCost({ spec, classes }: Trained, { topK, embeddings, add }: Question): number {
  const computing = {
    graphs: drawsSubgraphs(spec) || add ? COST.subgraph : 1,
    molecules: COST.molecule,
    shapes: COST.shape,
  }[familyOf(spec)];
  const writing = (topK ?? 0) / 4 + (embeddings ? COST.embedding : 0) + Math.floor((classes?.length ?? 0) / 8);
  return Math.max(computing, topK ? COST.list : 0) + writing;
}

export function workloadOf(model: Trained, question: Question): Workload {
  const { spec } = model;
  const { add, asOf, topK, file, explain } = question;
  const family = familyOf(spec);
  const makesCatalogue = drawsSubgraphs(spec) && topK !== undefined && (add !== undefined || asOf !== undefined);
  const addedRows = (add?.nodes?.length ?? 0) + (add?.edges?.length ?? 0);
  const cost = (listOf(question)?.items.length ?? 0) * itemCost(model, question) + addedRows * COST.addedRow;
  const isShort = cost <= SHORT_COST && !file && !explain && !makesCatalogue;
  // Each slice would do the work of the additions, or of the catalogue, again.
  if (add || makesCatalogue || explain) return { kind: isShort ? "short" : "blocking", slicing: LIMITS.predictItems };
  // A computed row's last bits may depend on its batch, so only rows that are looked up are sliced by the clock.
  const slicing = family === "graphs" && !drawsSubgraphs(spec) ? "timed" : SLICE_ITEMS[family];
  if (isShort) return { kind: "short", slicing };
  return { kind: slicing === "timed" ? "sliced" : "blocking", slicing };
}
