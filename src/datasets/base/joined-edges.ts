// One table of a relation's edges: the base's, and then the new ones.
import { viewArray } from "../../engine/storage/arrays.js";
import type { EdgeRoles } from "../../spec/dataset-options.js";
import type { RelationReport } from "../../spec/report.js";
import type { ImportContext } from "../context.js";
import type { OpenDataset } from "../store/open.js";
import type { TablePart } from "../tables/parts.js";
import { edgeLayout } from "../tables/roles.js";
import { rowWriter, type TableSource } from "../tables/sources/source.js";
import { freeName, joinedColumns, roleOf, typesOf } from "./joined-columns.js";
import { storedColumns } from "./stored-cells.js";

export async function joinEdges(
  context: ImportContext,
  { graph, ids }: OpenDataset,
  report: RelationReport | undefined,
  part: TablePart | undefined,
  types: EdgeRoles["types"],
): Promise<{ source: TableSource; roles: EdgeRoles; carried(): number }> {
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
  const write = rowWriter();
  let carried = 0;

  function eachStored(visit: (cells: string[]) => void): void {
    if (!relation) return;
    const [from, to] = [ids(relation.src), ids(relation.dst)];
    const [offsets, sources] = [viewArray(relation.offsets, Float64Array), viewArray(relation.sources, Int32Array)];
    // These will be mirrored again.
    const isHalved = context.options.undirected && relation.src === relation.dst && relation.reverse === relation.name;
    carried = 0;
    for (let v = 0; v + 1 < offsets.length; v++) {
      const cells = ["", to.idOf(v)];
      for (let edge = offsets[v]; edge < offsets[v + 1] && !(isHalved && sources[edge] > v); edge++, carried++) {
        cells[0] = from.idOf(sources[edge]);
        for (let i = 0; i < columns.length; i++) cells[2 + i] = columns[i].stored?.text(edge) ?? "";
        visit(cells);
      }
    }
  }

  const source: TableSource = {
    names: [src, dst, ...columns.map(({ name }) => name)],
    async rows(visit, misfit) {
      eachStored((cells) => visit(write(0, cells)));
      await addition?.table.rows((row) => {
        const values = columns.map(({ added }) => added?.(row) ?? "");
        visit(write(row.line, [row.text(addition.src), row.text(addition.dst), ...values]));
      }, misfit);
    },
  };
  const [time, weight] = (["time", "weight"] as const).map((role) => roleOf(role, addition?.values, report?.[role]));
  const roles = { src, dst, ...(time && { time }), ...(weight && { weight }), types: typesOf(columns, types) };
  return { source, roles, carried: () => carried };
}
