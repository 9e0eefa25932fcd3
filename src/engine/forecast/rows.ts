// The rows that a forecast is about: whose they are, when they happened, and what they amount to.

import { unworkable } from "../../spec/problem.js";
import type { Forecast } from "../../spec/requests/forecast.js";
import type { TaskRequest } from "../../spec/requests/task.js";
import { relationKey } from "../graph/block.js";
import { isNumberColumn, readNumbers } from "../graph/columns/cells.js";
import { readTimes } from "../graph/columns/times.js";
import type { GraphData, NodeSet, Relation } from "../graph/data.js";
import { pairsOf } from "../graph/pairs.js";
import { nodeSet } from "../graph/whole.js";
import { viewArray } from "../storage/arrays.js";
import { numberOf, rowFilter } from "./filter.js";

/** Each has an entry for each row of the forecast's table, or for each stored edge of its relation. */
export interface ForecastRows {
  /** −1 for a row that is unlinked, or that `where` leaves out. */
  entities: Int32Array;
  /** As `entities`, whatever `where` says. */
  owners: Int32Array;
  /** A blank is NaN. */
  times: Float64Array;
  /** 1 for `count`, the listed node for `list`, and otherwise the cell of `column`. A blank is NaN. */
  values: Float64Array;
}

type Task = Pick<TaskRequest, "forecast">;

/** Of a task in a spec, which has one. */
export const forecastOf = ({ forecast }: Task): Forecast => forecast as Forecast;

function lacks(what: string): Error {
  const detail = `The forecast reads ${what}, which the dataset lacks. Use a dataset like the one that the model was trained on.`;
  return unworkable("forecast-mismatch", "/dataset", detail);
}

export const isEdges = <Edges extends { src: string }>(table: Edges | { name: string }): table is Edges =>
  "src" in table;

/** The relations that a forecast's `table` may mean: it is a name, or `src.name.dst`. */
export const relationsNamed = <Edges extends Pick<Relation, "src" | "name" | "dst">>(
  relations: Edges[],
  table: string,
): Edges[] => relations.filter((relation) => relation.name === table || relationKey(relation) === table);

export function forecastTable(data: GraphData, task: Task): NodeSet | Relation {
  const { table } = forecastOf(task);
  const found =
    data.nodeTypes.find(({ name }) => name === table) ??
    relationsNamed(data.relations, table).find(({ time }) => time !== undefined);
  if (!found) throw lacks(`the table "${table}"`);
  return found;
}

/** The relation that a table's reference column became. */
export function referenceOf(data: GraphData, table: string, column: string): Relation {
  const found = data.relations.find(({ src, name }) => src === table && name === column);
  if (!found) throw lacks(`the reference "${column}" of "${table}"`);
  return found;
}

/** Of a reference: each child's parent, or −1. */
export function parentsOf(data: GraphData, relation: Relation): Int32Array {
  const offsets = viewArray(relation.offsets, Float64Array);
  const children = viewArray(relation.sources, Int32Array);
  const parents = new Int32Array(nodeSet(data, relation.src).count).fill(-1);
  for (let parent = 0; parent + 1 < offsets.length; parent++)
    for (let e = offsets[parent]; e < offsets[parent + 1]; e++) parents[children[e]] = parent;
  return parents;
}

/** The node that each row leads to by one step of a path, or −1, and those nodes' type. */
function follow(data: GraphData, table: NodeSet | Relation, step: string): { type: string; nodes: Int32Array } {
  if (!isEdges<Relation>(table)) {
    const reference = referenceOf(data, table.name, step);
    return { type: reference.dst, nodes: parentsOf(data, reference) };
  }
  const offsets = viewArray(table.offsets, Float64Array);
  const { sources, destinations } = pairsOf({ offsets, sources: viewArray(table.sources, Int32Array) });
  return step === "src" ? { type: table.src, nodes: sources.slice() } : { type: table.dst, nodes: destinations };
}

function ownersOf(data: GraphData, table: NodeSet | Relation, [first, ...further]: string[]): Int32Array {
  let { type, nodes } = follow(data, table, first);
  for (const step of further) {
    const parents = follow(data, nodeSet(data, type), step);
    nodes = nodes.map((node) => (node < 0 ? -1 : parents.nodes[node]));
    type = parents.type;
  }
  return nodes;
}

function valuesOf(data: GraphData, table: NodeSet | Relation, { of, column = "" }: Forecast): Float64Array {
  const values = (valueAt: (row: number) => number): Float64Array =>
    new Float64Array(table.count).map((_, row) => valueAt(row));
  if (of === "count") return new Float64Array(table.count).fill(1);
  if (of === "list") {
    const { nodes } = follow(data, table, column);
    return values((row) => (nodes[row] < 0 ? Number.NaN : nodes[row]));
  }
  const category = table.categories.find(({ name }) => name === column);
  if (!category) return readNumbers(table, column);
  const numbers = category.values.map(numberOf);
  const codes = viewArray(category.codes, Int32Array);
  return values((row) => numbers[codes[row]] ?? Number.NaN);
}

/** Of each row of the forecast's table. */
export function rowTimes(table: NodeSet | Relation): Float64Array {
  const times = table.time === undefined ? undefined : readTimes(table, table.time);
  if (!times) throw lacks(`the times of "${table.name}"`);
  return times;
}

/** Whether its times are dates, and not plain numbers. */
export const hasDates = (table: NodeSet | Relation): boolean => !isNumberColumn(table, table.time ?? "");

export function forecastRows(data: GraphData, task: Task): ForecastRows {
  const forecast = forecastOf(task);
  const table = forecastTable(data, task);
  const owners = ownersOf(data, table, forecast.path);
  const passes = rowFilter(table, forecast.where);
  return {
    entities: forecast.where ? owners.map((owner, row) => (passes(row) ? owner : -1)) : owners,
    owners,
    times: rowTimes(table),
    values: valuesOf(data, table, forecast),
  };
}
