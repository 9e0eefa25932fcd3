// What such a model looks up in a dataset before it indexes it: its relations, its examples, and its rows' keys.
import { isRelation } from "../../../spec/defaults/look-up.js";
import { unworkable } from "../../../spec/problem.js";
import type { RelationName } from "../../graph/block.js";
import { relationKey } from "../../graph/block.js";
import { columnNames } from "../../graph/columns/cells.js";
import type { GraphData, NodeSet } from "../../graph/data.js";
import { nodeSet, wholeGraph } from "../../graph/whole.js";
import { keyOf } from "../../random.js";
import type { Stored } from "../../storage/arrays.js";
import type { History } from "./description.js";
import { edgeKey } from "./description.js";
import { EdgeRows } from "./edges.js";
import { asTable, timesOf } from "./table.js";

export interface GraphSource {
  data: GraphData;
  /** A node's id. What is drawn or ordered at random goes by ids, so that it does not move when other rows come or go. */
  idOf(type: string, node: number): string;
  scratchFolder: string;
}

/** The dataset's relations in the order that the model knows them. A lone one may have any name. */
export function relationPlaces(data: GraphData, trained: RelationName[]): number[] {
  const keys = data.relations.map(relationKey);
  const isLone =
    keys.length === 1 &&
    trained.length === 1 &&
    data.relations[0].src === trained[0].src &&
    data.relations[0].dst === trained[0].dst;
  const places = new Map(keys.map((key, r) => [key, r]));
  const found = trained.map((relation) => (isLone ? 0 : (places.get(relationKey(relation)) ?? -1)));
  if (keys.length === trained.length && !found.includes(-1)) return found;
  const detail = `The model reads the relations ${trained.map(relationKey).sort().join(", ")}, and the dataset has ${keys.sort().join(", ")}.`;
  throw unworkable("relation-mismatch", "/dataset", `${detail} Use a dataset like the one that it was trained on.`);
}

/** A node type's examples: the rows of its table of labels if that has the target, and otherwise its own. */
export function exampleTable(
  nodes: NodeSet,
  target: string | string[] | undefined,
): NodeSet & { nodes?: Stored<Int32Array> } {
  const { labels } = nodes;
  const [column] = [target].flat();
  if (!labels || !columnNames(labels).includes(column ?? "")) return nodes;
  return { ...labels, name: nodes.name };
}

export function nodeKeys({ data, idOf }: Pick<GraphSource, "data" | "idOf">, type: string): Int32Array {
  return new Int32Array(nodeSet(data, type).count).map((_, node) => keyOf(0, idOf(type, node)));
}

export const keyOfEdge = (edges: EdgeRows, sourceKeys: Int32Array, destinationKeys: Int32Array, row: number): number =>
  edgeKey(sourceKeys[edges.sourceOf(row)], destinationKeys[edges.destinationOf(row)], edges.copyOf(row));

/** The rising keys of some of a relation's rows. */
export function keysOfEdges(source: GraphSource, triple: string[], rows: Int32Array): Float64Array {
  const { data } = source;
  const edges = new EdgeRows(
    wholeGraph(data).relations[data.relations.findIndex((relation) => isRelation(relation, triple))],
  );
  const sourceKeys = nodeKeys(source, triple[0]);
  const destinationKeys = nodeKeys(source, triple[2]);
  return Float64Array.from(rows, (row) => keyOfEdge(edges, sourceKeys, destinationKeys, row)).sort();
}

/** The time of the dataset's last row. `places` are those of the history's relations in the dataset. */
export function lastTimeOf(
  data: GraphData,
  { times, relations }: Pick<History, "times" | "relations">,
  places: number[],
): number {
  const tables = [
    ...data.nodeTypes,
    ...places.map((r, trained) => asTable(data.relations[r], relationKey(relations[trained]))),
  ];
  const columns = [
    ...tables.flatMap((table) => (times[table.name] === undefined ? [] : [timesOf(table, times[table.name])])),
    ...data.nodeTypes.flatMap(({ labels, name }) => (labels ? [timesOf(asTable(labels, name), labels.time)] : [])),
  ];
  let last = -Infinity;
  for (const column of columns)
    for (let row = 0; row < column.length; row++) if (column[row] > last) last = column[row];
  return last;
}
