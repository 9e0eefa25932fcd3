// A list of edges, by their ends and perhaps their relations and times.
import { lowerBound } from "../../../engine/graph/pairs.js";
import { unworkable } from "../../../spec/problem.js";
import type { FileReport, RelationReport } from "../../../spec/report.js";
import { counted, listed, quoted } from "../../refusals.js";
import { openArray } from "../../store/array-files.js";
import { withEdgeRoles } from "../../tables/ends.js";
import { columnsIn, partOf, rolesWhere } from "../../tables/parts.js";
import { edgeLayout } from "../../tables/roles.js";
import type { Row } from "../../tables/row.js";
import { type ListFile, openList, type RemovalContext, walkList } from "./list.js";
import { readListTimes, type TimeTest } from "./list-times.js";
import { nodeFinder } from "./listed-nodes.js";

/** Gives the stored edges from one node to another that have a listed row's time. */
type EdgeFinder = (source: number, destination: number, row: Row) => number[];

function edgeFinder({ dataset, report }: RemovalContext, key: RelationReport, timeTest: TimeTest): EdgeFinder {
  // A folder of 0.1.0 names its edges' time only in the report.
  const relation = { ...dataset.graph.relations[report.relations.indexOf(key)], time: key.time };
  const offsets = openArray<Float64Array>(relation.offsets, Float64Array);
  const sources = openArray<Int32Array>(relation.sources, Int32Array);
  return (source, destination, row) => {
    if (source < 0 || destination < 0) return [];
    const end = offsets[destination + 1];
    const found: number[] = [];
    for (let at = lowerBound(sources, source, offsets[destination], end); at < end && sources[at] === source; at++)
      found.push(at);
    return found.filter(timeTest(row, relation));
  };
}

interface EdgeRemover {
  remove(source: number, destination: number, row: Row): boolean;
  /** Of a relation that was uploaded both ways: where the removed edges are stored turned round. */
  turned: { relation: RelationReport; edges: number[] }[];
}

function edgeRemover(context: RemovalContext, relation: RelationReport, timeTest: TimeTest): EdgeRemover {
  const { options, report } = context;
  const find = edgeFinder(context, relation, timeTest);
  const removed = context.removed.edges(relation);
  const isMirrored = relation.src === relation.dst && (relation.undirected || options.undirected);
  const reverse = report.relations.find(
    ({ src, name, dst, added }) => !added && src === relation.dst && name === relation.reverse && dst === relation.src,
  );
  const findTurned = reverse && !isMirrored ? edgeFinder(context, reverse, timeTest) : undefined;
  const edges: number[] = [];
  return {
    turned: reverse ? [{ relation: reverse, edges }] : [],
    remove(source, destination, row) {
      const found = [...find(source, destination, row), ...(isMirrored ? find(destination, source, row) : [])];
      for (const edge of found) removed.add(edge);
      for (const edge of findTurned?.(destination, source, row) ?? []) edges.push(edge);
      return found.length > 0;
    },
  };
}

/** `relations` are those that the part may mean, and join the same two types. */
export async function removeEdges(
  context: RemovalContext,
  file: ListFile,
  relations: RelationReport[],
): Promise<{ report: FileReport; turned: EdgeRemover["turned"] }> {
  const { options, warnings } = context;
  const [first] = relations;
  const finders = [first.src, first.dst].map((type) => nodeFinder(context, type));
  const { src, dst, relation } = { ...options.edges, ...(relations.length === 1 && options[partOf(first)]) };
  const inherited = { ...(src && { src }), ...(dst && { dst }), ...(relation && { relation }) };
  const isNode = (id: string, end: number): boolean => finders[end](id) >= 0;
  const table = await openList(context, file, { kind: "edges", names: columnsIn(inherited), isNode });
  const roles = rolesWhere(inherited, (column) => table.names.includes(column));
  const stored = relations.flatMap(({ columns }) => columns.map(({ name }) => name));
  const part = await withEdgeRoles({ name: "edges", part: "edges", table, roles }, first, stored);
  const guesses: string[] = [];
  const layout = edgeLayout(table, part, guesses);
  if (table.hasHeader && guesses.some((guess) => guess.includes("by position"))) {
    warnings.push(`${file.name}: took line ${table.headerLine} for a header, and the first two columns for the ends.`);
  }
  if (relations.length > 1 && layout.relation === undefined) {
    const parts = relations.map((one) => `remove.${partOf(one)}`);
    const detail = `The base has several relations. Send the list as one of ${listed(parts)}, or with the header "head,relation,tail".`;
    throw unworkable("invalid-parts", `/${file.part}`, detail);
  }
  const times = relations.flatMap(({ columns, time }) => columns.filter(({ name }) => name === time));
  const taken = [layout.src, layout.dst, layout.relation ?? -1];
  const timeTest = await readListTimes(context, table, taken, times);
  const removers = new Map(relations.map((one) => [one.name, edgeRemover(context, one, timeTest)]));
  const report = await walkList(context, table, {
    noun: "edge",
    remove(row) {
      const remover = removers.get(layout.relation === undefined ? first.name : row.text(layout.relation).trim());
      return remover?.remove(finders[0](row.text(layout.src)), finders[1](row.text(layout.dst)), row) ?? false;
    },
  });
  return { report, turned: [...removers.values()].flatMap(({ turned }) => turned) };
}

/** Call it once every list has been read. */
export function turnedWarnings({ removed }: RemovalContext, turned: EdgeRemover["turned"]): string[] {
  return turned.flatMap(({ relation, edges }) => {
    const gone = removed.edges(relation);
    const left = new Set(edges.filter((edge) => !gone.has(edge))).size;
    if (left === 0) return [];
    return `The relation ${quoted(relation.name)} still has ${counted(left, "removed edge")} turned round. To remove those, list them too.`;
  });
}
