// A graph given as a table for each relation and, optionally, for each node type and its labels. Ids go by type.
import { totalCount } from "../../spec/sums.js";
import { importNumberColumn } from "../arrays/number-column.js";
import { type ImportContext, type ImportedGraph, joinColumns } from "../context.js";
import { checkSpace } from "../disk-space.js";
import { assembleGraph, type ImportedNodes } from "../graph/assemble.js";
import { dateCreatedNodes } from "../graph/linked.js";
import { counted, quoted, refusal } from "../refusals.js";
import { StringTable, storeIds } from "../store/string-table.js";
import { type EdgeEnd, type EdgeTable, readEdges } from "../tables/edges.js";
import { withEdgeRoles, withEndTypes } from "../tables/ends.js";
import { alignIds, endColumns } from "../tables/float-ids.js";
import { questionIds } from "../tables/id-choice.js";
import { type LabelsFile, readLabels } from "../tables/labels.js";
import { type NodeTable, readNodes } from "../tables/nodes.js";
import {
  checkParts,
  kindOf,
  labelledType,
  nodeTypeOf,
  openParts,
  partOf,
  relationOf,
  type TableFile,
  type TablePart,
} from "../tables/parts.js";
import { labelLayout } from "../tables/roles.js";
import { withShortcut } from "../tables/shortcut.js";
import { declaredNodes } from "../tables/sources/detect.js";
import type { ArrayColumn } from "../tables/sources/source.js";
import { checkTwinIds } from "../tables/twin-ids.js";

interface NodeType extends EdgeEnd {
  /** The first file that names the type. */
  origin: string;
  table?: NodeTable;
  labels: LabelsFile[];
  arrays?: ArrayColumn[];
}

function finishNodes(
  { draft, warnings }: ImportContext,
  name: string,
  { ids, table, origin, nodesFile, labels, arrays = [] }: NodeType,
): ImportedNodes {
  if (ids.count === 0) {
    const detail = `There are no nodes of the type ${quoted(name)}. Add rows under the header.`;
    throw refusal("empty-dataset", { file: origin, detail });
  }
  if (table && nodesFile && ids.count > table.file.kept) {
    warnings.push(`Created ${counted(ids.count - table.file.kept, "node")} that ${origin} lacks, with blank columns.`);
  }
  const fileOf = (row: number): string => labels.findLast(({ createdFrom }) => row >= createdFrom)?.file.file ?? origin;
  warnings.push(...checkTwinIds(fileOf, ids, table?.file.kept ?? 0));
  const nodes: ImportedNodes = { name, count: ids.count, ...(table?.finish() ?? { columns: joinColumns([]) }) };
  for (const array of arrays) {
    const { stored, report } = importNumberColumn(draft, array.name, array.values(ids));
    nodes.columns.stored.numbers.push(...stored.numbers);
    if (stored.exact) nodes.columns.stored.exact = [...(nodes.columns.stored.exact ?? []), ...stored.exact];
    nodes.columns.report.push(...report);
    if (array.isLabel) nodes.label = array.name;
  }
  const labelled = labels.reduce((joined, { attach }) => attach(joined), nodes);
  return { ...labelled, ids: storeIds(draft, ids), inOrderMet: !nodesFile || ids.count > 2 * (table?.file.kept ?? 0) };
}

/** A relation column may name a relation that another table holds. */
function checkDistinct(relations: { part: string; file: string }[]): void {
  const files = new Map<string, string>();
  for (const { part, file } of relations) {
    if (files.has(part)) {
      const detail = `${files.get(part)} also holds the relation ${quoted(relationOf(part).name)}. Put its edges in one table.`;
      throw refusal("invalid-parts", { file, detail });
    }
    files.set(part, file);
  }
}

async function readTables(context: ImportContext, sent: TableFile[]): Promise<ImportedGraph> {
  const { options } = context;
  checkParts(
    sent.map(({ part }) => part),
    options,
  );
  const files = [...sent, ...declaredNodes(sent)];
  const types = new Map<string, NodeType>();
  const nodeParts = await openParts(files, "nodes", options);
  const refuse = (error: unknown): Promise<never> => questionIds(error, nodeParts);
  for (const part of nodeParts) {
    const ids = new StringTable();
    const origin = part.table.file.name;
    const { source } = part.table.file;
    types.set(nodeTypeOf(part.name), {
      ids,
      origin,
      labels: [],
      nodesFile: source?.onlyNumbers ? undefined : origin,
      arrays: source?.arrays,
      table: await readNodes(context, part.table, part, ids).catch(refuse),
    });
    source?.checkIds?.(ids);
  }

  const opened = await openParts(files, "edges", options, (part) => {
    const { src, dst } = relationOf(part);
    const from = types.get(src);
    const to = types.get(dst);
    return from && to && ((id, end) => [from, to][end].ids.findText(id) >= 0);
  });
  const edgeParts: TablePart[] = [];
  const isAlone = files.filter(({ part }) => kindOf(part) !== "labels").length === 1;
  for (const part of opened) {
    const named = await withEdgeRoles(part, relationOf(part.name));
    edgeParts.push(isAlone ? withEndTypes(named, context.warnings) : named);
  }
  const ends = edgeParts.flatMap((part) => endColumns(part, relationOf(part.name)));
  const typeNames = [...new Set([...types.keys(), ...ends.map(({ type }) => type)])];
  const labelParts = (await openParts(files, "labels", options)).map((part) => {
    const type = labelledType(part.name, typeNames);
    return { part, type, layout: labelLayout(part.table, part, context.warnings, types.get(type)?.table?.idHeader) };
  });
  await alignIds(
    context,
    [...ends, ...labelParts.map(({ part, type, layout }) => ({ type, table: part.table, cell: layout.id }))],
    (type) => {
      const { ids, origin } = types.get(type) ?? {};
      return ids && origin ? { file: origin, count: ids.count, idOf: (row) => ids.text(row) } : undefined;
    },
  );

  const edgeTables: (EdgeTable & { to: StringTable })[] = [];
  for (const part of edgeParts) {
    const key = relationOf(part.name);
    const joined = [key.src, key.dst].map((name) => {
      const type = types.get(name) ?? { ids: new StringTable(), origin: part.table.file.name, labels: [] };
      types.set(name, type);
      return type;
    });
    edgeTables.push({ ...(await readEdges(context, part.table, part, key, joined).catch(refuse)), to: joined[1].ids });
  }

  const labelFiles: LabelsFile[] = [];
  for (const { part, type, layout } of labelParts) {
    const nodes = types.get(type) as NodeType;
    const labels = await readLabels(context, part, layout, nodes).catch(refuse);
    nodes.labels.push(labels);
    labelFiles.push(labels);
  }

  // Only now is each type's count known, as any table of edges or labels may have added to it.
  const nodeTypes = [...types].map(([name, type]) => finishNodes(context, name, type));
  const read = edgeTables.flatMap(({ relations, to, file }) => relations.map((one) => ({ ...one, to, file })));
  checkDistinct(read.map(({ edges, file }) => ({ part: partOf(edges.key), file: file.file })));
  // Every relation has an offset for each of its destinations, however few its edges.
  checkSpace(
    context.scratch,
    Float64Array.BYTES_PER_ELEMENT * totalCount(read.map(({ to }) => to)),
    "Storing the relations",
  );
  const relations = read.map(({ edges, to, columns }) => edges.finish(to.count, columns));
  for (const nodes of nodeTypes)
    dateCreatedNodes(context.draft, nodes, types.get(nodes.name)?.table?.file.kept ?? 0, relations);
  const tables = [...[...types.values()].flatMap(({ table }) => table ?? []), ...edgeTables, ...labelFiles];
  return assembleGraph(
    context,
    nodeTypes,
    relations,
    tables.map(({ file }) => file),
  );
}

export const importTables = (context: ImportContext, sent: TableFile[]): Promise<ImportedGraph> =>
  withShortcut(context, (attempt) => readTables(attempt, sent));
