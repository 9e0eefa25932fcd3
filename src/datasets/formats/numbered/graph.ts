// A graph whose nodes are numbered from 0 in each type, and whose data are arrays: what most layouts describe.
import { TYPE_PATTERN } from "../../../spec/dataset-options.js";
import type { FileReport } from "../../../spec/report.js";
import { type NpyArray, npyRows, readNpy, shapeOf, widthOf } from "../../arrays/npy.js";
import { importNumberColumn } from "../../arrays/number-column.js";
import { type ImportContext, type ImportedColumns, type ImportedGraph, joinColumns } from "../../context.js";
import { assembleGraph, checkNodeCount, type ImportedNodes } from "../../graph/assemble.js";
import type { ImportedRelation, RelationKey } from "../../graph/relation.js";
import { counted, listed, quoted, refusal } from "../../refusals.js";
import type { Draft } from "../../store/draft.js";
import { type EdgeList, readEdgeList } from "./edges.js";
import { importClasses, importLabels, LABEL } from "./labels.js";
import { readSets, type SetArrays } from "./sets.js";

export interface Feature {
  name: string;
  array: NpyArray;
  /** Its whole numbers are kept as a category, which no model reads as an input. */
  isCategory?: boolean;
}

export interface NumberedNodes {
  name: string;
  count: number;
  /** One that is named `label` or `labels` holds labels. */
  features: Feature[];
  sets: SetArrays[];
  /** Columns that the layout has stored itself. One named `label` holds labels. */
  stored?: ImportedColumns[];
  /** In place of `sets`: SPLIT_CODES by node. */
  split?: Uint8Array;
  ids?: ImportedNodes["ids"];
}

export interface NumberedRelation extends RelationKey {
  list: EdgeList;
  /** The rows of `list`, where the layout states them. */
  rows?: number;
  features: Feature[];
}

export interface NumberedGraph {
  /** The file that is blamed for a fault in this description. */
  file: string;
  nodeTypes: NumberedNodes[];
  relations: NumberedRelation[];
  classes?: number;
}

const isLabel = ({ name }: Feature): boolean => name === LABEL || name === "labels";

function twice(names: string[]): string | undefined {
  const seen = new Set<string>();
  return names.find((name) => seen.size === seen.add(name).size);
}

function checkNames({ file, nodeTypes, relations }: NumberedGraph): void {
  const refuse = (detail: string): Error => refusal("invalid-metadata", { file, detail });
  const types = nodeTypes.map(({ name }) => name);
  const odd = [...nodeTypes, ...relations].find(({ name }) => !new RegExp(TYPE_PATTERN, "u").test(name));
  if (odd)
    throw refuse(
      `${quoted(odd.name)} cannot name a type or a relation. Use up to 128 characters, and no ".", "@" or "/".`,
    );
  const repeated = twice(types) ?? twice(relations.map(({ src, name, dst }) => `${src}:${name}:${dst}`));
  if (repeated) throw refuse(`The type ${quoted(repeated)} is listed twice. Give each type a name of its own.`);
  const unknown = relations.flatMap(({ src, dst }) => [src, dst]).find((type) => !types.includes(type));
  if (unknown !== undefined)
    throw refuse(`A relation names the node type ${quoted(unknown)}. Add it, or use ${listed(types)}.`);
  for (const { name, features } of [...nodeTypes, ...relations]) {
    const feature = twice(features.map((item) => item.name));
    if (feature) throw refuse(`Two features of ${quoted(name)} are named ${quoted(feature)}. Rename one.`);
  }
}

function checkRows(features: Feature[], rows: number, noun: "node" | "edge", type: string): void {
  for (const { array } of features) {
    if (array.shape[0] === rows && widthOf(array) > 0) continue;
    const detail = `Its shape is ${shapeOf(array)}, and the graph has ${counted(rows, noun)} of the type ${quoted(type)}. Give each a row of values.`;
    throw refusal("invalid-array", { file: array.file.name, detail });
  }
}

function importFeature(draft: Draft, { name, array, isCategory }: Feature): ImportedColumns {
  if (isCategory) return importClasses(draft, name, readNpy(array));
  const source = { file: array.file.name, rows: array.shape[0], width: widthOf(array), pieces: () => npyRows(array) };
  return importNumberColumn(draft, name, source);
}

function importNodes(draft: Draft, nodes: NumberedNodes, classes?: number): ImportedNodes {
  const { name, count, features, sets, stored = [], ids } = nodes;
  checkRows(features, count, "node", name);
  const given = readSets(sets, count);
  const labels = [...features.filter(isLabel), ...given.labels];
  const columns = joinColumns([
    ...stored,
    ...features.filter((feature) => !isLabel(feature)).map((feature) => importFeature(draft, feature)),
    ...(labels.length > 0 ? [importLabels(draft, labels, count, classes)] : []),
  ]);
  const split = draft.write<Uint8Array>("split", Uint8Array, nodes.split ?? given.split);
  const label = columns.report.find((column) => column.name === LABEL)?.name;
  return { name, count, columns, label, split, ids };
}

export async function importNumbered(context: ImportContext, graph: NumberedGraph): Promise<ImportedGraph> {
  const { draft } = context;
  checkNames(graph);
  checkNodeCount(graph.nodeTypes, graph.file);
  const nodeTypes = graph.nodeTypes.map((nodes) => importNodes(draft, nodes, graph.classes));
  const counts = new Map(nodeTypes.map(({ name, count }) => [name, count]));
  const relations: ImportedRelation[] = [];
  const files: FileReport[] = [];
  for (const { list, rows, features, ...key } of graph.relations) {
    const ends = [key.src, key.dst].map((type) => counts.get(type) ?? 0);
    const { edges, file } = await readEdgeList(context, list, key, ends);
    if (rows !== undefined && rows !== file.read) {
      const detail = `It has ${counted(file.read, "edge")}, and the count beside it is ${rows}. Pack the whole file, or correct the count.`;
      throw refusal("invalid-array", { file: file.file, detail });
    }
    checkRows(features, file.read, "edge", key.name);
    relations.push(edges.finish(ends[1], joinColumns(features.map((feature) => importFeature(draft, feature)))));
    files.push(file);
  }
  return assembleGraph(context, nodeTypes, relations, files);
}
