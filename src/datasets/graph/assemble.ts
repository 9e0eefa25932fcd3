// The last step of every graph format: node types and relations become one graph, with its reverses and its report.

import type { ArrayFile } from "../../engine/storage/arrays.js";
import { LIMITS } from "../../spec/limits.js";
import type { FileReport, NodeTypeReport, RelationReport, TableReport } from "../../spec/report.js";
import { sum, totalCount } from "../../spec/sums.js";
import { sparing, uselessWarnings } from "../columns/useless.js";
import type { ImportContext, ImportedColumns, ImportedGraph } from "../context.js";
import { counted, overLimit, quoted } from "../refusals.js";
import { openArray, readPieces } from "../store/array-files.js";
import type { StoredNodes } from "../store/manifest.js";
import { firstEdgeTimes, withLinked } from "./linked.js";
import { countMutual } from "./mutual.js";
import { isOrdered } from "./orientation.js";
import { reportPeriod, type TimeRange } from "./period.js";
import { countRecurring } from "./recurrence.js";
import { type ImportedRelation, tooManyEdges } from "./relation.js";
import { addReverse, recogniseReverses } from "./reverses.js";
import { countSplit } from "./split.js";

interface ImportedLabels {
  /** Each row's node. */
  nodes: ArrayFile;
  columns: ImportedColumns;
  time: string;
  label?: string;
  split: ArrayFile;
}

export interface ImportedNodes {
  name: string;
  count: number;
  ids?: StoredNodes["ids"];
  columns: ImportedColumns;
  /** A label or a split that is blank throughout counts as none. */
  label?: string;
  split?: ArrayFile;
  labels?: ImportedLabels;
  /** Most were numbered as edges named them, and not by a table. */
  inOrderMet?: boolean;
  /** Figures that were carried on from a base, and need no pass over the rows. */
  carried?: { isolated?: number; range?: TimeRange };
}

export interface ImportedParts {
  nodeTypes: ImportedNodes[];
  relations: ImportedRelation[];
}

export interface AssemblyContext extends ImportContext {
  /** Where the tables hold only an excerpt of a base: puts what was read back into the whole, reverses included. */
  splice?(read: ImportedParts): ImportedParts;
}

export function checkNodeCount(nodeTypes: { count: number }[], file?: string): void {
  const count = totalCount(nodeTypes);
  if (count <= LIMITS.nodes) return;
  const detail = `A dataset may have at most ${counted(LIMITS.nodes, "node")}. Upload a part of the graph.`;
  throw overLimit({ file, value: String(count), detail });
}

/** For each node, 1 if it has an edge. */
export function linkedNodes({ name, count }: ImportedNodes, relations: ImportedRelation[]): Uint8Array {
  const linked = new Uint8Array(count);
  for (const { stored } of relations) {
    if (stored.dst === name) {
      const offsets = openArray<Float64Array>(stored.offsets, Float64Array);
      for (let v = 0; v < count; v++) if (offsets[v] < offsets[v + 1]) linked[v] = 1;
    }
    // The sources of a relation that has a reverse are that one's destinations.
    if (stored.src !== name || stored.reverse !== undefined) continue;
    for (const piece of readPieces<Int32Array>(stored.sources, Int32Array)) {
      for (let i = 0; i < piece.length; i++) linked[piece[i]] = 1;
    }
  }
  return linked;
}

function plainWarnings(isolated: number, { file, stored }: ImportedRelation): string[] {
  if (stored.count === 0) return [`${file} has no edges, so each node is judged by its own features alone.`];
  return isolated > 0 ? [`${file} leaves ${counted(isolated, "node")} with no edge.`] : [];
}

function typedWarnings(nodeTypes: NodeTypeReport[], relations: ImportedRelation[]): string[] {
  const empty = relations.filter(({ stored, report }) => stored.count === 0 && !report.added);
  return [
    ...empty.map(({ file, stored }) => `${file} has no edges, so the relation ${quoted(stored.name)} is empty.`),
    ...nodeTypes.flatMap(({ name, isolated = 0 }) => {
      if (isolated === 0) return [];
      return `The type ${quoted(name)} has ${counted(isolated, "node")} with no edge in any relation.`;
    }),
  ];
}

function missingReverses(
  { draft }: ImportContext,
  nodeTypes: ImportedNodes[],
  given: ImportedRelation[],
): ImportedRelation[] {
  const lacking = given.filter(({ stored }) => stored.reverse === undefined);
  if (totalCount([...given, ...lacking].map(({ stored }) => stored)) > LIMITS.edges) throw tooManyEdges();
  const names = new Set(given.map(({ stored }) => stored.name));
  const countOf = (type: string): number => totalCount(nodeTypes.filter(({ name }) => name === type));
  return lacking.map((relation) => addReverse(draft, relation, countOf(relation.stored.src), names));
}

const filledLabel = ({ columns, label }: ImportedNodes | ImportedLabels): string | undefined =>
  columns.report.find(({ name }) => name === label)?.distinct === 0 ? undefined : label;

function describeNodes(nodes: ImportedNodes, relations: ImportedRelation[], all: ImportedNodes[]): NodeTypeReport {
  const { name, count, columns, label, split, labels, carried } = nodes;
  const first = columns.stored.times || labels ? firstEdgeTimes(name, count, relations, all) : undefined;
  return {
    name,
    count,
    label: filledLabel(nodes),
    time: columns.time,
    period: reportPeriod(columns.stored, columns.time, carried?.range),
    isolated: carried?.isolated ?? count - sum(linkedNodes(nodes, relations)),
    split: split && countSplit(split),
    columns: sparing(withLinked(columns, first), [label, columns.time]),
    labels: labels && {
      count: labels.nodes.length,
      label: filledLabel(labels),
      time: labels.time,
      split: countSplit(labels.split),
      columns: sparing(withLinked(labels.columns, first, labels.nodes), [labels.label, labels.time]),
    },
  };
}

function describeRelation({ stored, report, carried }: ImportedRelation, nodeTypes: ImportedNodes[]): RelationReport {
  const { src, dst, name, reverse } = stored;
  const isDirected = src === dst && reverse !== name && !report.added && !report.reference;
  const nodes = isDirected && nodeTypes.find((type) => type.name === src);
  return {
    ...report,
    reverse,
    period: reportPeriod(stored, report.time, carried?.range),
    recurring: carried && report.time && report.repeats ? carried.recurring : countRecurring(stored, report),
    ...(nodes && { mutual: carried?.mutual ?? countMutual(stored), ordered: isOrdered(stored, nodes) }),
  };
}

export function assembleGraph(
  context: AssemblyContext,
  read: ImportedNodes[],
  given: ImportedRelation[],
  files: FileReport[],
): ImportedGraph {
  const spliced = context.splice?.({ nodeTypes: read, relations: given });
  const nodeTypes = spliced?.nodeTypes ?? read;
  checkNodeCount(nodeTypes);
  if (!spliced) recogniseReverses(given.map(({ stored }) => stored));
  const isPlain = nodeTypes.length === 1 && given.length === 1;
  const relations = spliced?.relations ?? (isPlain ? given : [...given, ...missingReverses(context, nodeTypes, given)]);
  const reports = nodeTypes.map((nodes) => describeNodes(nodes, relations, nodeTypes));
  context.warnings.push(
    ...(isPlain ? plainWarnings(reports[0].isolated ?? 0, relations[0]) : typedWarnings(reports, relations)),
    ...uselessWarnings(
      [...reports, ...relations.flatMap(({ report }) => (report.added ? [] : report))].flatMap(
        ({ columns }) => columns,
      ),
    ),
  );
  return graphOf(nodeTypes, reports, relations, files);
}

/** References are stored one way, so none gets a reverse. */
export function assembleLinked(
  context: ImportContext,
  nodeTypes: ImportedNodes[],
  relations: ImportedRelation[],
  files: FileReport[],
  tables: TableReport[],
): ImportedGraph {
  checkNodeCount(nodeTypes);
  if (totalCount(relations.map(({ stored }) => stored)) > LIMITS.edges) throw tooManyEdges();
  const reports = nodeTypes.map((nodes) => describeNodes(nodes, relations, nodeTypes));
  context.warnings.push(...uselessWarnings(reports.flatMap(({ columns }) => columns)));
  const { graph, report } = graphOf(nodeTypes, reports, relations, files);
  for (const [t, { time, inheritsTime }] of tables.entries()) {
    if (inheritsTime) graph.nodeTypes[t].inheritsTime = true;
    if (time === null) graph.nodeTypes[t].timeless = true;
  }
  return { graph, report: { ...report, tables } };
}

function graphOf(
  nodeTypes: ImportedNodes[],
  reports: NodeTypeReport[],
  relations: ImportedRelation[],
  files: FileReport[],
): ImportedGraph {
  return {
    graph: {
      nodeTypes: nodeTypes.map(({ name, count, columns, split, ids, labels }, i) => ({
        name,
        count,
        ...columns.stored,
        split: reports[i].split && split,
        ids,
        labels: labels && {
          count: labels.nodes.length,
          nodes: labels.nodes,
          time: labels.time,
          ...labels.columns.stored,
          split: reports[i].labels?.split && labels.split,
        },
      })),
      relations: relations.map(({ stored }) => stored),
    },
    report: {
      nodeTypes: reports,
      relations: relations.map((relation) => describeRelation(relation, nodeTypes)),
      files,
    },
  };
}
