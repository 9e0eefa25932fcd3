// Fits a description on what existed by the end of the training part, and on nothing later.

import { findNamed, without } from "../../../spec/by-name.js";
import { isRelation } from "../../../spec/defaults/look-up.js";
import { featuresOf } from "../../../spec/defaults/typed.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { sum } from "../../../spec/sums.js";
import type { Derivation } from "../../features/derivations.js";
import { cyclesOf } from "../../features/derivations.js";
import { edgeColumnsOf } from "../../features/edge-columns.js";
import type { Encoder } from "../../features/encoder.js";
import { fitEncoder } from "../../features/encoder.js";
import { mapTypes, relationKey, rowsUpTo } from "../../graph/block.js";
import { columnNames, isNumberColumn, readNumbers } from "../../graph/columns/cells.js";
import { numberWidth } from "../../graph/columns/selection.js";
import { Spread } from "../../graph/columns/spread.js";
import type { GraphData, NodeSet } from "../../graph/data.js";
import type { Pairs } from "../../graph/pairs.js";
import { pairsOf } from "../../graph/pairs.js";
import { nodeSet, wholeGraph } from "../../graph/whole.js";
import { readsEdges } from "../../models/create.js";
import type { Clock } from "../../native/sheet-binding.js";
import { hash } from "../../random.js";
import type { Head } from "../../targets/head.js";
import type { History, SubgraphDescription } from "./description.js";
import type { IndexedGraph } from "./graph.js";
import type { Query } from "./inputs.js";
import { BatchMaker } from "./inputs.js";
import { madeWidths } from "./layout.js";
import { exampleTable } from "./source.js";
import { type FittedTable, fitSummaries } from "./summary-fit.js";
import { asTable, timesOf } from "./table.js";

/** The sums of more columns than this would cost more than the rest of a node's inputs. */
const MOST_SUMMED = 4;
const MOST_WINDOWS = 4;
/** In 1985. Smaller times are years, days or steps, which other numbers resemble. */
const EARLIEST_TIMESTAMP = 5e8;
const WEEK = 604_800;

export interface FitFacts {
  spec: TrainSpec;
  head?: Head;
  /** By table. Without any, the examples have no times. */
  times: History["times"];
  timed: boolean;
  /** The latest time at which a training example reads the graph. */
  trainEnd: number;
  targets: Derivation[];
  /** Of edge examples without times, whose statistics come from these rows. */
  trainRows?: Int32Array;
  /** Tables, and columns by table, that would give the target away. */
  omitted?: { tables: string[]; columns: Record<string, string[]> };
}

/** The columns of times: the tables' roles, and for the examples' own table the one that a time split names. */
export function timeColumns(data: GraphData, { task, split }: TrainSpec): History["times"] {
  const times: History["times"] = {};
  const named = split.kind === "time" ? split.column : undefined;
  const predicted = data.relations.find((relation) => task.relation && isRelation(relation, task.relation));
  for (const nodes of data.nodeTypes) {
    const isExamples = !task.relation && nodes.name === task.nodeType && exampleTable(nodes, task.target) === nodes;
    const column = (isExamples ? named : undefined) ?? nodes.time;
    if (column !== undefined) times[nodes.name] = column;
  }
  for (const relation of data.relations) {
    const isReverse = predicted && isRelation(relation, [predicted.dst, predicted.reverse ?? "", predicted.src]);
    const isExamples = relation === predicted || (isReverse && columnNames(relation).includes(named ?? ""));
    const column = (isExamples ? named : undefined) ?? relation.time;
    if (column !== undefined) times[relationKey(relation)] = column;
  }
  return times;
}

/** `known` rise. A few stray early times must not stretch the span. */
function clockOf(known: Float64Array, trainEnd: number): Clock {
  const span = trainEnd - known[Math.floor(known.length / 100)];
  if (!(span > 0 && span < Infinity)) return { tick: 1, span: 1, windows: [] };
  let resolution = span;
  for (let i = 1; i < known.length; i++)
    if (known[i] > known[i - 1]) resolution = Math.min(resolution, known[i] - known[i - 1]);
  const tick = Math.max(resolution, span / 2 ** 20);
  const windows = Array.from({ length: MOST_WINDOWS }, (_, w) => span / 4 / 8 ** w);
  return { tick, span, windows: windows.filter((window) => window >= tick) };
}

/** As `rows.filter`, which takes seconds for millions of rows. */
function rowsWhere(rows: Int32Array, holds: (row: number) => boolean): Int32Array {
  const kept = new Int32Array(rows.length);
  let count = 0;
  for (let i = 0; i < rows.length; i++) if (holds(rows[i])) kept[count++] = rows[i];
  return kept.subarray(0, count);
}

/** The geometric mean of the sizes that are not zero. */
function typicalSize(values: Float64Array, rows: Int32Array): number {
  let logs = 0;
  let count = 0;
  for (let i = 0; i < rows.length; i++) {
    if (!values[rows[i]]) continue;
    logs += Math.log(Math.abs(values[rows[i]]));
    count++;
  }
  return count > 0 ? Math.fround(Math.exp(logs / count)) || 1 : 1;
}

/** Whether a numeric column holds seconds or milliseconds since 1970, like the data's times. As a number it would show the future. */
function holdsTimestamps(table: NodeSet, column: string, rows: Int32Array, trainEnd: number): boolean {
  if (trainEnd < EARLIEST_TIMESTAMP || !isNumberColumn(table, column) || numberWidth(table, column) > 1) return false;
  const values = readNumbers(table, column);
  // Zero often stands for "never".
  const isNear = (row: number): boolean => !values[row] || (values[row] > trainEnd / 2 && values[row] < 1.5 * trainEnd);
  return rows.some((row) => values[row] > 0) && rows.every(isNear);
}

type Fingerprints = { straight: number; turned: number };

/** Hashes of some timed edges, as they are and turned round. A reverse with other times holds other events, and is no copy. */
function fingerprints({ sources, destinations }: Pairs, times: Float64Array, rows: Int32Array): Fingerprints {
  let straight = 0;
  let turned = 0;
  for (const row of rows) {
    const key = hash(times[row] | 0, (1000 * (times[row] % 1)) | 0);
    straight = (straight + hash(hash(key, sources[row]), destinations[row])) | 0;
    turned = (turned + hash(hash(key, destinations[row]), sources[row])) | 0;
  }
  return { straight, turned };
}

/** It has no scales yet: see `measureScales`. */
export function fitDescription(data: GraphData, facts: FitFacts): SubgraphDescription {
  const { spec, head, times, timed, trainEnd, targets, trainRows, omitted } = facts;
  const dates: History["dates"] = {};
  const summed: History["summed"] = {};
  const known: Float64Array[] = [];
  const timeOf = new Map<string, Float64Array>();

  /** `exists` tells whether a row's nodes do. */
  function fitTable(
    table: NodeSet,
    columns: string[],
    exists: (row: number) => boolean,
    given?: Int32Array,
  ): { encoder: Encoder; rows: Int32Array } {
    const column = times[table.name];
    const made = column === undefined ? undefined : timesOf(table, column);
    const rows = given ?? rowsWhere(rowsUpTo(table.count), (row) => (!made || made[row] <= trainEnd) && exists(row));
    if (made) {
      timeOf.set(table.name, made);
      known.push(new Float64Array(rows.length).map((_, i) => made[rows[i]]));
    }
    const holdsTimes = (name: string): boolean =>
      name === column || Boolean(findNamed(table.times, name)) || holdsTimestamps(table, name, rows, trainEnd);
    const aged = [
      ...new Set([...(column === undefined ? [] : [column]), ...(timed ? columns.filter(holdsTimes) : [])]),
    ];
    dates[table.name] = aged.map((name) => {
      const values = name !== column && isNumberColumn(table, name) ? readNumbers(table, name) : timesOf(table, name);
      const past = rowsWhere(rows, (row) => values[row] <= trainEnd);
      return { column: name, cycles: cyclesOf(values, past).filter((cycle) => cycle <= WEEK) };
    });
    const plain = without(columns, aged);
    const settings = { ...spec.features, columns: plain, adapts: true, ofEdges: !data.nodeTypes.includes(table) };
    return { encoder: fitEncoder(table, settings, rows), rows };
  }

  function summedOf(table: NodeSet, columns: string[], rows: Int32Array): History["summed"][string] {
    const aged = dates[table.name].map(({ column }) => column);
    return without(columns, aged)
      .filter((name) => isNumberColumn(table, name) && numberWidth(table, name) === 1)
      .slice(0, MOST_SUMMED)
      .map((column) => ({ column, unit: typicalSize(readNumbers(table, column), rows) }));
  }

  const summarises = Boolean(spec.features.summaries) && readsEdges(spec.model);
  const fitted: Record<string, FittedTable> = {};
  for (const nodes of data.nodeTypes) {
    const columns = without(featuresOf(spec, nodes.name).columns, omitted?.columns[nodes.name]);
    const { encoder, rows } = fitTable(nodes, columns, () => true);
    const sums = summarises ? summedOf(nodes, columns, rows) : [];
    fitted[nodes.name] = { encoder, rows, times: timeOf.get(nodes.name), summed: sums };
  }
  const encoders = mapTypes(fitted, ({ encoder }) => encoder);
  const existsIn = (type: string): ((node: number) => boolean) => {
    const made = timeOf.get(type);
    return (node) => !made || made[node] <= trainEnd;
  };
  const edgeEncoders: Record<string, Encoder> = {};
  const prints: (Fingerprints | undefined)[] = [];
  for (const [r, relation] of data.relations.entries()) {
    const table = asTable(relation, relationKey(relation));
    const columns = edgeColumnsOf(relation, spec);
    const { sources, destinations } = pairsOf(wholeGraph(data).relations[r]);
    const sourceExists = existsIn(relation.src);
    const destinationExists = existsIn(relation.dst);
    const exists = (row: number): boolean => sourceExists(sources[row]) && destinationExists(destinations[row]);
    const isExamples = spec.task.relation && isRelation(relation, spec.task.relation);
    const { encoder, rows } = fitTable(table, columns, exists, isExamples ? trainRows : undefined);
    edgeEncoders[table.name] = encoder;
    const made = timeOf.get(table.name);
    prints[r] =
      made && relation.reverse !== undefined ? fingerprints({ sources, destinations }, made, rows) : undefined;
    summed[table.name] = summedOf(table, columns, rows);
  }

  // Edges are what is counted by age, so their times set the clock where they have any.
  const ofEdges = known.slice(data.nodeTypes.filter(({ name }) => timeOf.has(name)).length);
  const lists = ofEdges.some(({ length }) => length > 0) ? ofEdges : known;
  const all = new Float64Array(sum(lists.map(({ length }) => length)));
  let at = 0;
  for (const list of lists) {
    all.set(list, at);
    at += list.length;
  }
  const relations = data.relations.map(({ src, name, dst, reverse, reference }, r) => {
    const back =
      reverse === undefined ? -1 : data.relations.findIndex((other) => isRelation(other, [dst, reverse, src]));
    const isCopy = back >= 0 && prints[r]?.straight === prints[back]?.turned;
    return { src, name, dst, reverse: isCopy ? reverse : undefined, reference };
  });
  const clock = clockOf(all.sort(), trainEnd);
  const linking = { relations, omitted: omitted?.tables };
  return {
    spec,
    encoders,
    edgeEncoders,
    head,
    relations: relations.map(({ src, name, dst }) => ({ src, name, dst })),
    history: {
      timed,
      fromLabels:
        !spec.task.relation && exampleTable(nodeSet(data, spec.task.nodeType), spec.task.target).nodes !== undefined,
      ...linking,
      summaries: summarises ? fitSummaries(data, spec, linking, fitted, clock.span) : undefined,
      times,
      clock,
      dates,
      summed,
      targets,
      scales: {},
    },
  };
}

/** The scales of the inputs that some training examples get. */
export function measureScales(graph: IndexedGraph, spec: TrainSpec, queries: Query[]): History["scales"] {
  const spreads = mapTypes(madeWidths(graph.layout, graph.history), (width) =>
    Array.from({ length: width }, () => new Spread()),
  );
  const maker = new BatchMaker(graph, spec, {}, (name, { values, width }) => {
    const columns = spreads[name];
    for (let row = width - columns.length; row < values.length; row += width)
      for (let c = 0; c < columns.length; c++) if (!Number.isNaN(values[row + c])) columns[c].add(values[row + c]);
  });
  for (const query of queries) maker.make(query);
  return mapTypes(spreads, (columns) =>
    columns.map(({ mean, squares, count }) => {
      const deviation = Math.sqrt(squares / count) || 0;
      // A rare flag would otherwise be blown up to the bound.
      return { mean: Math.fround(mean), deviation: deviation > 1e-6 ? Math.fround(Math.max(deviation, 0.1)) : 0 };
    }),
  );
}
