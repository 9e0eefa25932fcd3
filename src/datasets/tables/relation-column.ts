// A column that names each edge's relation, as the middle one of (head, relation, tail) does.

import type { RelationKey } from "../graph/relation.js";
import { counted, overLimit, quoted } from "../refusals.js";
import { StringTable } from "../store/string-table.js";
import { partOf, type TablePart } from "./parts.js";
import { edgeLayout } from "./roles.js";
import type { Fault, Row } from "./row.js";
import { rowWriter } from "./sources/source.js";
import type { Table } from "./table.js";

/** A job maps two files for each relation and for its reverse, and a process may hold some 65,000 mappings. */
const MAX_RELATIONS = 4000;
const MAX_NAME_LENGTH = 512;

/** Deals a table's rows into a group for each relation. Without a `cell`, all are in that of `usualName`. */
export class RowGroups<Group extends object> {
  private readonly groups = new Map<string, Group>();
  /** Cells as they were typed, and the group of each. */
  private readonly cells = new StringTable();
  private readonly groupOfCell: Group[] = [];
  private readonly only?: Group;

  constructor(
    private readonly table: Table,
    private readonly cell: number | undefined,
    private readonly usualName: string,
    private readonly open: (name: string) => Group,
  ) {
    if (cell === undefined) this.only = this.named(usualName);
  }

  of(row: Row): Group | Fault {
    if (this.only) return this.only;
    const { cell = 0, table } = this;
    const number = this.cells.intern(row.bytes, row.starts[cell], row.ends[cell]);
    if (this.groupOfCell[number]) return this.groupOfCell[number];
    const name = row.text(cell).trim();
    const place = { line: row.line, column: table.names[cell] };
    if (name === "" || name.length > MAX_NAME_LENGTH || /\p{Cc}/u.test(name)) {
      const detail = `${quoted(name)} cannot name a relation. Give the edge a name of 1 to ${MAX_NAME_LENGTH} characters, on one line.`;
      return { ...place, value: name, detail };
    }
    if (this.groups.size === MAX_RELATIONS && !this.groups.has(name)) {
      const detail = `A column may name at most ${counted(MAX_RELATIONS, "relation")}. Leave out the rarest, or check that ${quoted(place.column)} holds relations.`;
      throw overLimit({ file: table.file.name, ...place, detail });
    }
    this.groupOfCell[number] = this.named(name);
    return this.groupOfCell[number];
  }

  /** In order of their first rows. A table without rows is one empty relation. */
  all(): Group[] {
    return this.groups.size > 0 ? [...this.groups.values()] : [this.named(this.usualName)];
  }

  private named(name: string): Group {
    const group = this.groups.get(name) ?? this.open(name);
    this.groups.set(name, group);
    return group;
  }
}

/** A part for each relation that a table names. Their rows are held in memory. */
export async function splitByRelation(part: TablePart, key: RelationKey): Promise<TablePart[]> {
  const { table } = part;
  const { src, dst, relation = 0 } = edgeLayout(table, part, []);
  const open = (name: string): { name: string; rows: { line: number; cells: string[] }[] } => ({ name, rows: [] });
  const groups = new RowGroups(table, relation, key.name, open);
  const faults: Fault[] = [];
  await table.rows(
    (row) => {
      const group = groups.of(row);
      if ("detail" in group) faults.push(group);
      else group.rows.push({ line: row.line, cells: table.names.map((_, cell) => row.text(cell)) });
    },
    (fault) => faults.push(fault),
  );
  const { relation: _, ignore = [], ...roles } = part.roles;
  return groups.all().map(({ name, rows }, i) => ({
    ...part,
    name: partOf({ ...key, name }),
    roles: { ...roles, src: table.names[src], dst: table.names[dst], ignore: [...ignore, table.names[relation]] },
    table: table.withRows(async (visit, misfit) => {
      const write = rowWriter();
      if (i === 0) for (const fault of faults) misfit?.(fault);
      for (const { line, cells } of rows) visit(write(line, cells));
    }),
  }));
}
