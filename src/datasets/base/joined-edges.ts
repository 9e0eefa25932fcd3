// One table of a relation's edges: the base's, and then the new ones.

import type { EdgeRoles } from "../../spec/dataset-options.js";
import type { RelationReport } from "../../spec/report.js";
import type { ImportContext } from "../context.js";
import { LISTED } from "../graph/mirrors.js";
import { openArray } from "../store/array-files.js";
import type { OpenDataset } from "../store/open.js";
import type { TablePart } from "../tables/parts.js";
import { edgeLayout } from "../tables/roles.js";
import { rowWriter, type TableSource } from "../tables/sources/source.js";
import { freeName, type JoinedTable, joinedColumns, roleOf, typesOf } from "./joined-columns.js";
import { Removed } from "./removal/removed.js";
import { storedColumns } from "./stored-cells.js";

export async function joinEdges(
  context: ImportContext,
  { graph, ids }: OpenDataset,
  report: RelationReport | undefined,
  part: TablePart | undefined,
  types: EdgeRoles["types"],
  removed = new Removed(),
): Promise<JoinedTable> {
  const relation = graph.relations.find(
    ({ src, name, dst }) => src === report?.src && name === report.name && dst === report.dst,
  );
  const addition = part && { table: part.table, ...edgeLayout(part.table, part, context.warnings) };
  const columns = await joinedColumns(
    context,
    relation ? storedColumns(relation, report?.columns ?? []) : [],
    addition,
  );
  const [src, dst] = ["src", "dst"].map((name) => freeName(name, columns));
  let carried = 0;

  function eachStored(visit: (cells: string[]) => void): void {
    if (!relation) return;
    const from = ids(relation.src);
    const to = ids(relation.dst);
    const offsets = openArray(relation.offsets, Float64Array);
    const sources = openArray(relation.sources, Int32Array);
    // The edges will be mirrored again, so each is given as its rows gave it. Where that is not known, it is both ways.
    const stored = context.options.undirected === false ? undefined : relation.listed;
    const listed = stored && openArray<Uint8Array>(stored, Uint8Array);
    const goneEdges = removed.edges(relation);
    const goneSources = removed.nodes(relation.src);
    const goneDestinations = removed.nodes(relation.dst);
    carried = 0;
    for (let v = 0; v + 1 < offsets.length; v++) {
      if (offsets[v] === offsets[v + 1] || goneDestinations.has(v)) continue;
      const destination = to.idOf(v);
      for (let edge = offsets[v]; edge < offsets[v + 1] && !(listed && sources[edge] > v); edge++) {
        if (goneEdges.has(edge) || goneSources.has(sources[edge])) continue;
        const source = from.idOf(sources[edge]);
        const cells = columns.map((column) => column.stored?.text(edge) ?? "");
        const ways = listed?.[edge] ?? LISTED.forth;
        if (ways & LISTED.forth) visit([source, destination, ...cells]);
        if (ways & LISTED.back) visit([destination, source, ...cells]);
        carried += ways === LISTED.both ? 2 : 1;
      }
    }
  }

  const source: TableSource = {
    names: [src, dst, ...columns.map(({ name }) => name)],
    async rows(visit, misfit) {
      const write = rowWriter();
      eachStored((cells) => visit(write(0, cells)));
      await addition?.table.rows((row) => {
        const values = columns.map(({ added }) => added?.(row) ?? "");
        visit(write(row.line, [row.text(addition.src), row.text(addition.dst), ...values]));
      }, misfit);
    },
  };
  const [time, weight] = (["time", "weight"] as const).map((role) => roleOf(role, addition?.values, report?.[role]));
  const label = part?.roles.label ?? report?.label;
  const roles = {
    src,
    dst,
    ...(label && { label }),
    ...(time && { time }),
    ...(weight && { weight }),
    types: typesOf(columns, types),
  };
  return { source, roles, carried: () => carried };
}
