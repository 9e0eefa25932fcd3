// Chooses which rows each table summarises, which of their columns, and over which spans, from the training part alone.
import { endsOf } from "../../../spec/defaults/typed.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { parseDuration } from "../../../spec/times.js";
import { derivedName } from "../../features/derive.js";
import type { Encoder } from "../../features/encoder.js";
import { parentsOf } from "../../forecast/rows.js";
import { relationKey } from "../../graph/block.js";
import type { GraphData, Relation } from "../../graph/data.js";
import { nodeSet } from "../../graph/whole.js";
import { typesByLayer } from "../../models/create.js";
import type { History, Summary } from "./description.js";
import { heardRelations } from "./layout.js";
import { MOST_HOPS, pathsUpTo, type Reference } from "./routes.js";

/** An example's own summaries, and then its parents', are the most telling. Other rows' are read many times for each. */
const OWN = { hops: MOST_HOPS, paths: 12, averaged: 24, lasts: [1, 4, 16] };
const PARENT = { hops: 2, paths: 8, averaged: 12, lasts: [8] };
const OTHER = { hops: 1, paths: 6, averaged: 12, lasts: [8] };
/** Spans of time, in a forecast's windows, or else in the usual time between two of a parent's rows. */
const WINDOWS = [1, 3, 9, 27];
const GAPS = [2, 8, 32];

export function summaryLimits(relations: Reference[], type: string, ends: string[]): typeof OWN {
  if (ends.includes(type)) return OWN;
  return relations.some(({ src, dst, reference }) => reference && dst === type && ends.includes(src)) ? PARENT : OTHER;
}

/** What was fitted of one table. */
export interface FittedTable {
  encoder: Encoder;
  /** Those that existed by the end of training. */
  rows: Int32Array;
  times?: Float64Array;
  summed: Summary["summed"];
}

/** Places among the encoded inputs: the numbers and flags, and then each category's commonest values in turn. */
function placesToAverage({ columns, derivations }: Encoder, most: number): number[] {
  const categories = new Map(
    derivations.flatMap((input) => (input.kind === "category" ? [[derivedName(input), input.values.length]] : [])),
  );
  const bins = new Set(derivations.filter(({ kind }) => kind === "bins").map(derivedName));
  const ranked: [rank: number, place: number][] = [];
  let start = 0;
  for (const { name, width } of columns) {
    const values = categories.get(name);
    if (values !== undefined) for (let v = 0; v < values; v++) ranked.push([1 + v, start + v]);
    else if (width <= 2 && !bins.has(name)) for (let v = 0; v < width; v++) ranked.push([0, start + v]);
    start += width;
  }
  return ranked
    .sort(([a], [b]) => a - b)
    .slice(0, most)
    .map(([, place]) => place)
    .sort((a, b) => a - b);
}

/** The median over parents of the mean time between their rows. Nothing where most parents' rows come all at once. */
function usualGap(count: number, rootOf: (row: number) => number, { rows, times }: FittedTable): number | undefined {
  if (!times) return undefined;
  const firsts = new Float64Array(count).fill(Infinity);
  const lasts = new Float64Array(count).fill(-Infinity);
  const sizes = new Int32Array(count);
  for (const row of rows) {
    const root = rootOf(row);
    if (root < 0) continue;
    firsts[root] = Math.min(firsts[root], times[row]);
    lasts[root] = Math.max(lasts[root], times[row]);
    sizes[root]++;
  }
  const gaps = lasts.map((last, v) => (last - firsts[v]) / (sizes[v] - 1)).filter((gap, v) => sizes[v] > 1 && gap > 0);
  const several = sizes.reduce((total, size) => total + Number(size > 1), 0);
  return gaps.length > several / 10 ? gaps.sort()[gaps.length >> 1] : undefined;
}

export function fitSummaries(
  data: GraphData,
  { task, features, model }: TrainSpec,
  linking: Pick<History, "relations" | "omitted">,
  tables: Record<string, FittedTable>,
  span: number,
): Summary[] {
  const ends = endsOf(task);
  const heard = heardRelations({ ...linking, summaries: [] }, model.direction, ends);
  const [types] = typesByLayer(model, heard, [...new Set(ends)]);
  const isRead = (type: string): boolean => !linking.omitted?.includes(type);
  const relations = data.relations.filter(({ src, dst, reference }) => reference && isRead(src) && isRead(dst));
  const parents = new Map(relations.map((relation) => [relation, parentsOf(data, relation)]));
  const { forecast } = task;
  const isForecast = (path: Relation[]): boolean =>
    path[0].src === forecast?.table &&
    path[path.length - 1].dst === task.nodeType &&
    `${path.map(({ name }) => name)}` === `${forecast.path}`;
  return types.flatMap((type) => {
    const limits = summaryLimits(relations, type, ends);
    const paths = pathsUpTo(relations, type, limits.hops).filter((path, p) => p < limits.paths || isForecast(path));
    return paths.map((path): Summary => {
      const table = tables[path[0].src];
      const steps = path.map((relation) => parents.get(relation) as Int32Array);
      const rootOf = (row: number): number => steps.reduce((child, step) => step[child] ?? -1, row);
      const gap = usualGap(nodeSet(data, type).count, rootOf, table);
      const spans = forecast
        ? WINDOWS.map((count) => count * parseDuration(forecast.window))
        : GAPS.map((count) => count * (gap ?? 0));
      const isSpread = gap !== undefined || isForecast(path);
      return {
        type,
        table: path[0].src,
        path: path.map(relationKey),
        averaged: placesToAverage(table.encoder, limits.averaged),
        summed: table.summed,
        forecast: features.labels !== false && forecast?.of !== "list" && isForecast(path),
        aged: isSpread,
        windows: isSpread ? spans.filter((window, w) => w === 0 || window < span) : [],
        lasts: isSpread ? limits.lasts : [],
      };
    });
  });
}
