// Shows one table as the importer would read it. Roles and types come from the importer's own steps.
import type { EdgeRoles, NodeRoles, TableRoles } from "../../spec/dataset-options.js";
import type { TablePreview } from "../../spec/preview.js";
import type { ImportContext, InputFile } from "../context.js";
import { keyColumns } from "../linked/references.js";
import type { TableSchema } from "../linked/schema.js";
import { clipped } from "../refusals.js";
import { withEdgeRoles, withEndTypes } from "../tables/ends.js";
import { kindOf, relationOf, type TablePart } from "../tables/parts.js";
import { edgeLayout, labelLayout, nodeLayout, type ValueColumn } from "../tables/roles.js";
import { surveyColumns } from "../tables/survey.js";
import { Table } from "../tables/table.js";
import { positionName } from "../tables/usual-names.js";
import { ValueWriter } from "../tables/values.js";

const ROWS_SHOWN = 5;

/** A table whose first row is taken for its header. */
export async function underFirstRow(file: InputFile): Promise<Table> {
  const bare = await Table.open(file, { names: [positionName(0)] });
  return Table.open(file, { names: (await bare.head([...bare.names.keys()], 1)).flat() });
}

/** All that can be shown before any role is settled. */
export async function firstRows(table: Table, part: string): Promise<TablePreview> {
  const cells = await table.head([...table.names.keys()], ROWS_SHOWN);
  return {
    part,
    types: part.split(".").slice(1),
    roles: {},
    references: {},
    columns: table.names.map((name) => ({ name })),
    rows: (cells[0] ?? []).map((_, row) => cells.map((column) => clipped(column[row]))),
  };
}

/** Those that were named, and those that have been guessed so far. */
export function rolesOf(table: Table, given: NodeRoles | EdgeRoles | TableRoles): Record<string, string> {
  const roles = { ...table.guessed };
  for (const [role, column] of Object.entries(given)) {
    if (role !== "encoding" && typeof column === "string") roles[role] = column;
  }
  return roles;
}

export async function typedColumns(
  context: ImportContext,
  table: Table,
  values: ValueColumn[],
): Promise<TablePreview["columns"]> {
  const writer = new ValueWriter(context, await surveyColumns(context, table, values));
  await table.rows((row) => {
    if (!writer.read(row)) writer.add(row);
  });
  const types = new Map(writer.finish().report.map(({ name, type }) => [name, type]));
  return table.names.map((name) => ({ name, type: types.get(name) }));
}

/** Of nodes, edges or labels. `isAlone` says that these are the only edges, and that no table has their nodes. */
export async function graphLayout(
  part: TablePart,
  { isAlone, idHeader }: { isAlone: boolean; idHeader?: string },
): Promise<{ values: ValueColumn[]; types?: string[] }> {
  if (kindOf(part.name) === "nodes") return nodeLayout(part.table, part, []);
  if (kindOf(part.name) === "labels") return labelLayout(part.table, part, [], idHeader);
  const named = await withEdgeRoles(part, relationOf(part.name));
  const { src, name, dst } = relationOf((isAlone ? withEndTypes(named, []) : named).name);
  return { values: edgeLayout(named.table, named, []).values, types: [src, name, dst] };
}

export function linksOf(schema: TableSchema): Pick<TablePreview, "roles" | "references"> {
  const { table, roles, references } = schema;
  const key = keyColumns(schema);
  return {
    roles: { ...rolesOf(table, roles), ...(key.length > 0 && { id: key.join("+") }) },
    references: Object.fromEntries(references.map(({ name, parent }) => [name, parent.name])),
  };
}
