// Profiles the columns that a model reads. It takes every part's rows, since a time or a given split differs from the
// rest by design, and the model's own dataset has not moved.

import { without } from "../../spec/by-name.js";
import { isRelation } from "../../spec/defaults/look-up.js";
import type { Encoder } from "../features/encoder.js";
import { relationKey } from "../graph/block.js";
import { columnNames } from "../graph/columns/cells.js";
import type { GraphData, NodeSet, Relation } from "../graph/data.js";
import { memberFiles } from "../network/ensemble-file.js";
import { unpackModel } from "../network/model-file.js";
import { readsSubgraphs, unpackSubgraphModel } from "../network/subgraph/description.js";
import { timeColumns } from "../network/subgraph/fit.js";
import { asTable } from "../network/subgraph/table.js";
import type { TensorFile } from "../storage/safetensors.js";
import { distributionOf, frequenciesOf, MOST_VALUES } from "./distribution.js";
import { fencesOf } from "./fences.js";
import { RowMeasures } from "./measures.js";
import type { CategoryProfile, NumberProfile, OtherProfile, TableProfile } from "./profile.js";
import type { Sample } from "./sample.js";
import { cellReader, otherSample, sampleRows, timesIn } from "./tables.js";

/** 1985 to 2096, in seconds. */
const TIMESTAMPS = { from: 5e8, to: 4e9 };
/** With fewer rows, too little is known to call a value unusual. */
const FEWEST_ROWS = 50;
/** A vocabulary is closed if each of its values has about this many rows. */
const ROWS_A_VALUE = 20;

const looksLikeTimestamps = (sample: Sample): boolean =>
  [1, 1000].some(
    (unit) => sample.quantile(0.01) > TIMESTAMPS.from * unit && sample.quantile(0.99) < TIMESTAMPS.to * unit,
  );

/** The scalar columns that rise with the rows' times, as a year or a serial number does. */
function risingColumns(measures: RowMeasures, rows: Int32Array, times: Float64Array): Set<number> {
  const ordered = rows.filter((row) => Number.isFinite(times[row])).sort((a, b) => times[a] - times[b]);
  const half = ordered.length >> 1;
  const pairs = Math.min(half, 100);
  const rises = new Int32Array(measures.widths.length);
  const stride = measures.values.length / rises.length;
  for (let i = 0; i < pairs; i++) {
    const place = Math.floor((i * half) / pairs);
    measures.read(ordered[place]);
    const earlier = measures.values.slice();
    measures.read(ordered[place + half]);
    for (let c = 0; c < rises.length; c++) rises[c] += Number(measures.values[stride * c] > earlier[stride * c]);
  }
  return new Set([...rises.keys()].filter((c) => pairs >= 10 && measures.widths[c] === 1 && rises[c] >= 0.97 * pairs));
}

function numberProfile(column: string, samples: Sample[]): NumberProfile {
  const [first] = samples;
  const fences = first.count >= FEWEST_ROWS ? fencesOf(first) : undefined;
  // Only a long vector is far away, and one of twice the usual length is not.
  const ofLength = fences && samples.length > 1 && [0, Math.max(fences[1], 2 * first.quantile(0.5))];
  return { column, measures: samples.map(distributionOf), fences: ofLength || fences };
}

function categoryProfile(
  table: NodeSet,
  { name: column, holds, values }: NodeSet["categories"][number],
  rows: Int32Array,
): CategoryProfile {
  const isBoolean = holds === "boolean" || undefined;
  const frequencies = frequenciesOf(Array.from(rows, cellReader(table, { column, isBoolean }, [])));
  // By Good and Turing, the values that were seen once tell how often a new one comes.
  const isClosed =
    !isBoolean &&
    values.length <= MOST_VALUES &&
    rows.length - frequencies.blanks >= Math.max(FEWEST_ROWS, ROWS_A_VALUE * values.length) &&
    !frequencies.counts.includes(1);
  return { column, isBoolean, frequencies, vocabulary: isClosed ? values : undefined };
}

function otherProfile(table: NodeSet, column: string, kind: OtherProfile["kind"], rows: Int32Array): OtherProfile {
  const distribution = distributionOf(otherSample(table, { column, kind }, rows));
  return {
    column,
    kind,
    distribution: kind === "time" ? { ...distribution, points: [], under: [], upTo: [] } : distribution,
  };
}

/** `inputs` says of each column that is read whether the model takes it for a time. */
export function profileTable(
  table: NodeSet,
  inputs: Map<string, boolean>,
  timeColumn?: string,
): Omit<TableProfile, "table"> {
  const rows = sampleRows(table, table.count);
  const times = timeColumn === undefined ? undefined : timesIn(table, timeColumn);
  const isPlain = (name: string): boolean => inputs.get(name) === false && name !== timeColumn;
  const numeric = table.numbers.flatMap(({ columns }) => columns.map(({ name }) => name)).filter(isPlain);
  const measures = new RowMeasures(table, numeric);
  const rising = times ? risingColumns(measures, rows, times) : new Set();
  const numbers = measures
    .samples(rows)
    .flatMap((samples, c) =>
      rising.has(c) || (samples.length === 1 && looksLikeTimestamps(samples[0]))
        ? []
        : numberProfile(numeric[c], samples),
    );
  const words = table.categories.filter(({ name }) => isPlain(name));
  const texts = new Set(words.filter(({ holds }) => holds === "text").map(({ name }) => name));
  const categories = words.filter(({ name }) => !texts.has(name)).map((column) => categoryProfile(table, column, rows));
  const profiled = new Set([...numbers, ...categories].map(({ column }) => column));
  const others = columnNames(table)
    .filter((name) => inputs.has(name) && !profiled.has(name) && name !== timeColumn)
    .map((name) => otherProfile(table, name, texts.has(name) ? "text" : "time", rows));
  const end = times?.reduce((last, time) => (Number.isNaN(time) ? last : Math.max(last, time)), -Infinity) ?? -Infinity;
  const time = timeColumn !== undefined && Number.isFinite(end) ? { column: timeColumn, end } : undefined;
  return { time, numbers, categories, others };
}

/** By node type or relation key, as `profileTable` takes them. The names of derived inputs match no stored column. */
function inputsOf(model: TensorFile): Map<string, Map<string, boolean>> {
  const tables = new Map<string, Map<string, boolean>>();
  for (const file of memberFiles(model)) {
    const { encoders, edgeEncoders } = unpackModel(file);
    const history = readsSubgraphs(file) ? unpackSubgraphModel(file).history : undefined;
    for (const [table, { columns, derivations }] of Object.entries<Encoder>({ ...encoders, ...edgeEncoders })) {
      if (history?.omitted?.includes(table)) continue;
      const inputs = tables.get(table) ?? new Map<string, boolean>();
      tables.set(table, inputs);
      for (const { name } of columns) inputs.set(name, false);
      for (const { column, kind } of derivations) inputs.set(column, kind === "date");
      for (const { column } of history?.dates[table] ?? []) inputs.set(column, true);
    }
  }
  return tables;
}

/** Of a model or an ensemble that was trained on this graph. */
export function fitProfile(data: GraphData, model: TensorFile): TableProfile[] {
  const { spec } = unpackModel(memberFiles(model)[0]);
  const inputs = inputsOf(model);
  const times = timeColumns(data, spec);
  const isTask = (relation: Relation): boolean =>
    Boolean(spec.task.relation && isRelation(relation, spec.task.relation));
  // A reverse relation repeats the rows of another.
  const isCopy = (relation: Relation, r: number): boolean =>
    !isTask(relation) &&
    data.relations.some(
      (other, o) =>
        (o < r || isTask(other)) &&
        isRelation(other, [relation.dst, relation.reverse ?? "", relation.src]) &&
        without(columnNames(relation), columnNames(other)).length === 0,
    );
  const tables = [
    ...data.nodeTypes.map((table) => ({ table, name: [table.name] })),
    ...data.relations
      .filter((relation, r) => !isCopy(relation, r))
      .map((relation) => ({
        table: asTable(relation, relationKey(relation)),
        name: [relation.src, relation.name, relation.dst],
      })),
  ];
  return tables.flatMap(({ table, name }) => {
    const read = inputs.get(table.name);
    if (!read || table.count === 0 || !columnNames(table).some((column) => read.has(column))) return [];
    return { table: name, ...profileTable(table, read, times[table.name]) };
  });
}
