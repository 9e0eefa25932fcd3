// The flags that stand for fields of a request.

import fs from "node:fs";
import { DURATION_PATTERN, parseDuration } from "../spec/times.js";
import type { FlagSpec, FlagValues } from "./command.js";
import { parseForecast, parseWhere } from "./forecast-flags.js";
import { UsageError } from "./settings.js";

interface FieldFlag extends FlagSpec {
  /** The field's path, such as "stop.epochs". */
  field: string;
  read(text: string, flag: string): unknown;
}
export type FieldFlags = Record<string, FieldFlag>;
type Fields = Record<string, unknown>;

export function readNumber(text: string, flag: string): number {
  if (text.trim() !== "" && Number.isFinite(Number(text))) return Number(text);
  throw new UsageError(`--${flag} must be a number, not "${text}".`);
}

function readBudget(text: string, flag: string): number {
  if (new RegExp(DURATION_PATTERN).test(text)) return parseDuration(text);
  throw new UsageError(
    `--${flag} is a duration, such as 90s or 5m, not "${text}". For a number of trials, use --trials.`,
  );
}

/** A probability, a goal such as "precision=0.9", or a word. */
function readThreshold(given: string, flag: string): unknown {
  const [goal, rate] = given.split("=");
  if (rate !== undefined) return { [goal]: readNumber(rate, flag) };
  return given === "validation" ? given : readNumber(given, flag);
}

const text = (field: string, value: string, help: string, read: FieldFlag["read"] = String): FieldFlag => ({
  field,
  value,
  help,
  read,
});
const number = (field: string, help: string): FieldFlag => text(field, "N", help, readNumber);
const kind = (field: string, help: string, loadTable: () => Promise<object>): FieldFlag => ({
  ...text(field, "KIND", help),
  choices: async () => Object.keys(await loadTable()),
});
const toggle = (field: string, to: boolean, help: string): FieldFlag => ({
  field,
  help,
  read: () => to,
});

/** For a flag that takes either words or JSON. */
const wordsOrObject =
  (parse: (text: string) => object): FieldFlag["read"] =>
  (given, flag) =>
    /^\s*\{|\.json$/.test(given) ? readObject(given, flag) : parse(given);

export const UPLOAD_FLAGS: FieldFlags = {
  undirected: toggle("undirected", true, "store each edge both ways"),
  "unknown-nodes": text("unknownNodes", "HOW", "an edge or label whose node is unknown: reject, drop or create"),
  "duplicate-edges": text("duplicateEdges", "HOW", "a repeated edge: keep or merge"),
  "invalid-rows": text("invalidRows", "HOW", "a row or molecule that cannot be read: reject or skip"),
  "blank-cells": text("blankCells", "HOW", "a blank in a row that corrects one of the base: keep or clear the cell"),
  conformers: toggle("conformers", true, "make a 3D structure for each molecule that has none"),
  decimal: text("decimal", "MARK", 'the decimal mark, where the data leaves it open: "." or ","'),
  "date-order": text("dateOrder", "ORDER", "likewise for dates: day-first or month-first"),
  encoding: text("encoding", "NAME", "of text files that are not UTF-8, such as windows-1252"),
  id: text("nodes.id", "COLUMN", "the column of node ids, or of molecules' ids"),
  smiles: text("properties.smiles", "COLUMN", "the column of SMILES, in a table of molecules"),
  "node-time": text("nodes.time", "COLUMN", "the column that says when each node came to be"),
  "edge-time": text("edges.time", "COLUMN", "the column that says when each edge was made"),
  "label-time": text("labels.time", "COLUMN", "the column of times in a table of labels"),
  "label-id": text("labels.id", "COLUMN", "the column of node ids in a table of labels"),
  src: text("edges.src", "COLUMN", "the column that edges start from"),
  dst: text("edges.dst", "COLUMN", "the column that edges point to"),
  weight: text("edges.weight", "COLUMN", "the column of edge weights"),
  relation: text("edges.relation", "COLUMN", "the column that names each edge's relation"),
};

const names = (field: string, help: string): FieldFlag => text(field, "NAMES", help, (list) => list.split(","));

/** Their fields are those of a `TableChoice`. */
export const DATABASE_FLAGS: FieldFlags = {
  schema: names("schemas", "of a database: the schemas to read, with commas; by default those on the search path"),
  include: names("include", "of a database: the only tables and views to read, with commas"),
  exclude: names("exclude", "of a database: the tables to leave out, with commas"),
};

export const REMOVAL_FLAGS: FieldFlags = {
  "unknown-removals": text("unknownRemovals", "HOW", "a row to remove that the dataset lacks: reject or skip"),
  unlink: names("unlink", "the tables whose rows stay, with a blank reference to a removed row, with commas"),
};

export const JOB_FLAGS: FieldFlags = {
  name: text("name", "NAME", "of the model, and of an uploaded dataset; by default the dataset's, or the file's"),
  target: text(
    "task.target",
    "COLUMN",
    "what to predict; several with commas, or '*' for all of molecules' numbers",
    (list) => (list.includes(",") ? list.split(",") : list),
  ),
  transform: text("task.transform", "NAME", "of molecules: none, or log to learn the target's logarithm"),
  task: kind("task.kind", "the task", async () => {
    const { TASKS } = await import("../engine/tasks/table.js");
    return Object.assign({}, ...Object.values(TASKS).map(({ kinds }) => kinds));
  }),
  "node-type": text("task.nodeType", "TYPE", "the type of the nodes to predict"),
  table: text("task.nodeType", "TABLE", "of linked tables, the one whose rows to predict"),
  forecast: text(
    "task.forecast",
    "WORDS|JSON",
    'what is to come for each row, such as "count orders 30d", "sum lines.amount 30d" or "list lines.product_id 30d"',
    wordsOrObject(parseForecast),
  ),
  above: number("task.forecast.above", "forecast only whether the result is above this"),
  active: text("task.forecast.active", "DURATION", "forecast only for those with a row in this long before"),
  every: text("task.forecast.every", "DURATION", "the step between a forecast's examples; by default its window"),
  where: text(
    "task.forecast.where",
    "WORDS|JSON",
    'the rows that a forecast counts, such as "channel=web,app and amount>10"',
    wordsOrObject(parseWhere),
  ),
  path: text(
    "task.forecast.path",
    "COLUMNS",
    "the references from a forecast's table to --table, with commas",
    (list) => list.split(","),
  ),
  metric: text("task.metric", "SCORE", "the validation score that picks the best epoch"),
  threshold: text(
    "task.threshold",
    "P|GOAL",
    "of two classes: a probability, precision=0.9, recall=0.8 or validation",
    readThreshold,
  ),
  "as-of": text("task.asOf", "WHEN", "where examples have times, read the graph as of their own, or at its end"),
  after: text("task.after", "DURATION", "judge each example this long after its time, such as 30d"),
  "label-delay": text(
    "task.labelDelay",
    "DURATION",
    "how long until a target is known, and so an input of later examples",
  ),
  direction: text("model.direction", "WAY", "the edges that a node hears on a directed graph: both, undirected or in"),
  "edge-columns": text("features.edgeColumns", "COLUMNS", "the edge columns that messages carry, with commas", (list) =>
    list.split(",").filter(Boolean),
  ),
  order: text("sampler.order", "ORDER", "which earlier edges a timed example reads: recent or uniform"),
  preset: text("preset", "NAME", "a published set-up: labor, graphbolt, gas or se3-qm9"),
  from: text("from", "MODEL", "a stored model to start from"),
  compare: text("compare", "MODEL", "a stored model to score beside this one, on examples that are new to both"),
  model: kind("model.kind", "the model", async () => (await import("../engine/models/kinds.js")).MODELS),
  layers: number("model.layers", "rounds of message passing"),
  hidden: number("model.hidden", "width between layers"),
  sampler: kind("sampler.kind", "the sampler", async () => (await import("../engine/samplers/kinds.js")).SAMPLERS),
  "batch-size": number("sampler.batchSize", "seeds, edges or molecules in a batch"),
  "learning-rate": number("optimizer.learningRate", "the optimizer's step size"),
  epochs: number("stop.epochs", "stop after this many epochs"),
  seconds: number("stop.seconds", "stop after this many seconds"),
  ensemble: number("ensemble", "store the mean of this many models"),
  refit: toggle("refit", true, "after scoring, train again on all parts, and store that"),
  search: text("search.seconds", "DURATION", "search this long for the best settings, such as 90s or 5m", readBudget),
  trials: number("search.trials", "search by trying this many settings"),
  space: text("search.space", "JSON|FILE", 'what a search varies, such as {"model.hidden": [32, 64]}', readObject),
  seed: number("seed", "by default one is drawn and recorded"),
  backend: text("runtime.backend", "NAME", "auto, cpu, cuda, tensorflow or js"),
  "no-baselines": toggle("baselines", false, "do not score the baselines"),
  "no-importance": toggle("importance", false, "do not measure which columns and relations matter"),
};

export const PREDICT_FLAGS: FieldFlags = {
  "top-k": number("topK", "for a link model or a list forecast: each node's best N partners"),
  known: text("known", "WHICH", "include or exclude the partners that each node already has"),
  candidates: text("candidates", "IDS|JSON", "list only these, with commas", readIds),
  exclude: text("exclude", "IDS|JSON", "list none of these, with commas", readIds),
  where: text(
    "where",
    "WORDS|JSON",
    'list only partners with such columns, as in "stock>0"',
    wordsOrObject(parseWhere),
  ),
  unknown: text("unknown", "WHAT", "what an unknown node gets: error, or popular for the most linked partners"),
  add: text("add", "JSON|FILE", 'rows to answer with, {"nodes": […], "edges": […]}; nothing is stored', readObject),
  "as-of": text("asOf", "TIME", "for a model of timed examples: read the graph as of this time"),
  dataset: text("dataset", "DATASET", "another graph than the one that it was trained on"),
  "node-type": text("nodeType", "TYPE", "another type of node than the task's"),
  coverage: number("coverage", "add intervals, or sets of classes, that hold the truth this often, such as 0.9"),
  threshold: text(
    "threshold",
    "P|GOAL",
    "in place of the model's: a probability, precision=0.9 or recall=0.8",
    readThreshold,
  ),
  embeddings: toggle("embeddings", true, "add each item's embedding"),
};

const isObject = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** JSON, written out or in a file. `wanted` says what it should be. */
function readJson(given: string, flag: string, wanted: string): unknown {
  try {
    return JSON.parse(/^\s*[{[]/.test(given) ? given : fs.readFileSync(given, "utf8").replace(/^\uFEFF/, ""));
  } catch (error) {
    throw new UsageError(`--${flag} must be ${wanted}, or a file of one: ${(error as Error).message}.`);
  }
}

export function readObject(given: string, flag: string): Fields {
  const value = readJson(given, flag, "a JSON object");
  if (!isObject(value)) throw new UsageError(`--${flag} must be a JSON object, such as {"field": 1}.`);
  return value;
}

/** Ids with commas, or a JSON list of them. */
function readIds(given: string, flag: string): unknown {
  return /^\s*\[|\.json$/.test(given) ? readJson(given, flag, "a JSON list") : given.split(",").filter(Boolean);
}

/** The fields that the flags set, over those of the JSON object in the flag `rest`. */
export function fieldsFrom(table: FieldFlags, flags: FlagValues, rest?: string): Fields {
  const fields = rest && flags[rest] !== undefined ? readObject(`${flags[rest]}`, rest) : {};
  const setters = new Map<string, string>();
  for (const [flag, { field, read }] of Object.entries(table)) {
    if (flags[flag] === undefined) continue;
    if (setters.has(field)) throw new UsageError(`--${setters.get(field)} and --${flag} mean the same. Give one.`);
    setters.set(field, flag);
    const steps = field.split(".");
    let holder = fields;
    for (const step of steps.slice(0, -1)) {
      holder[step] ??= {};
      const inner = holder[step];
      if (!isObject(inner)) throw new UsageError(`In --${rest}, "${step}" must be an object.`);
      holder = inner;
    }
    holder[steps[steps.length - 1]] = read(`${flags[flag]}`, flag);
  }
  return fields;
}

/** The server's advice names fields. This says which flags set them. */
export function flagHints(advice: string): string[] {
  const named = Object.entries({ ...UPLOAD_FLAGS, ...REMOVAL_FLAGS, ...JOB_FLAGS }).filter(
    ([, { field }]) => /[A-Z.]/.test(field) && new RegExp(`${field}(?!\\.?\\w)`).test(advice),
  );
  const fields = [...new Set(named.map(([, { field }]) => field))];
  const flagsOf = (field: string): string[] =>
    named.flatMap(([flag, spec]) => (spec.field === field ? `--${flag}` : []));
  return fields.map((field) => `${field} is ${flagsOf(field).join(" or ")}`);
}
