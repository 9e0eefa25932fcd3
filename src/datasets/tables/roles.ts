// Decides what each column of a table is for: from the options, or else from the usual headers.
import type { ColumnType, EdgeRoles, NodeRoles } from "../../spec/dataset-options.js";
import { nearestName } from "../../spec/nearest.js";
import type { Problem } from "../../spec/problem.js";
import { listed, quoted, refusal } from "../refusals.js";
import type { Table } from "./table.js";

const VALUE_ROLES = ["label", "time", "weight"] as const;
type ValueRole = (typeof VALUE_ROLES)[number];

/** A column that is stored as data. Without a `type`, its cells decide. */
export interface ValueColumn {
  cell: number;
  name: string;
  type?: ColumnType;
  role?: ValueRole;
  /** The options gave it its role, so a cell that does not suit the role is refused. */
  named?: boolean;
}

/** A table's column roles, and the key of the options that messages send the user to. */
export interface GivenRoles<Roles> {
  part: string;
  roles: Roles;
}

export interface NodeLayout {
  id: number;
  label?: number;
  split?: number;
  values: ValueColumn[];
}

export interface EdgeLayout {
  src: number;
  dst: number;
  values: ValueColumn[];
}

/** In order of preference, and without case or punctuation. */
const USUAL_HEADERS = {
  id: ["id", "nodeid", "node"],
  label: ["label", "labels", "class", "target"],
  split: ["split"],
  src: ["src", "source", "from", "srcid", "sourceid", "fromid", "startid", "node1", "id1"],
  dst: ["dst", "target", "to", "dest", "destination", "dstid", "targetid", "toid", "endid", "node2", "id2"],
  time: ["time", "timestamp", "datetime", "date", "ts", "createdat", "year"],
  weight: ["weight", "amount"],
};
/** A node's `date` or `year` is more often a feature than the time that it came to be. */
const NODE_TIME_HEADERS = ["time", "timestamp"];
type Role = keyof typeof USUAL_HEADERS;

const fold = (name: string): string => name.toLowerCase().replace(/[\s_:.-]/g, "");

class RoleFinder {
  /** For each column that the options or a role have claimed, the option's name. */
  private readonly claimed = new Map<number, string>();
  private readonly cells: Map<string, number>;

  constructor(
    private readonly table: Table,
    private readonly part: string,
    private readonly given: NodeRoles & EdgeRoles,
  ) {
    this.cells = new Map(table.names.map((name, cell) => [name, cell]));
    for (const name of new Set(given.ignore)) this.claim("ignore", name);
    for (const role of Object.keys(USUAL_HEADERS) as Role[]) {
      const name = given[role];
      if (name !== undefined) this.claim(role, name);
    }
  }

  optional(role: Role, headers = USUAL_HEADERS[role]): number | undefined {
    const name = this.given[role];
    if (name !== undefined) return this.cellOf(role, name);
    const { names } = this.table;
    for (const usual of headers) {
      const matches = names.filter((header, cell) => fold(header) === usual && !this.claimed.has(cell));
      if (matches.length === 1) return this.claim(role, matches[0]);
      if (matches.length > 1) {
        throw this.refuse(`Any of ${listed(matches)} could be the ${role} column. Name one in ${this.option(role)}.`);
      }
    }
    return undefined;
  }

  required(role: Role): number {
    const cell = this.optional(role);
    if (cell !== undefined) return cell;
    throw this.refuse(
      `There is no ${role} column among ${listed(this.table.names)}. The first row must be the header, with commas, ` +
        `tabs or semicolons between names. Call the column "${role}", or name it in ${this.option(role)}.`,
    );
  }

  /** The columns without a role, the label, the time and the weight. */
  values(warnings: string[], roles: Partial<Record<ValueRole, number>>): ValueColumn[] {
    const { label } = roles;
    const { table, claimed } = this;
    const types = new Map<number, ColumnType>();
    for (const [name, type] of Object.entries(this.given.types ?? {})) types.set(this.cellOf("types", name), type);
    if (label !== undefined) {
      if (!["category", "boolean", undefined].includes(types.get(label))) {
        const fix = `Take it out of ${this.option("types")}, or name another column in ${this.option("label")}.`;
        throw this.refuse(`${quoted(table.names[label])} is the label, which is always a category. ${fix}`);
      }
      types.set(label, "category");
    }
    const columns = table.names
      .map((name, cell): ValueColumn => {
        const role = VALUE_ROLES.find((candidate) => roles[candidate] === cell);
        return { cell, name, type: types.get(cell), role, named: role && this.given[role] !== undefined };
      })
      .filter(({ cell, role }) => role || !claimed.has(cell));
    const isWanted = ({ cell, type, role }: ValueColumn): boolean =>
      (role ?? type) !== undefined || !table.isUnnamed(cell);
    const unnamed = columns.filter((column) => !isWanted(column)).map(({ name }) => name);
    if (unnamed.length > 0) {
      warnings.push(`${table.file.name}: left out ${listed(unnamed)}. To keep a column, give it a name in the header.`);
    }
    return columns.filter(isWanted);
  }

  private claim(key: string, name: string): number {
    const cell = this.cellOf(key, name);
    const other = this.claimed.get(cell);
    if (other) throw this.refuse(`${quoted(name)} is in both ${other} and ${this.option(key)}. Keep it in one.`);
    this.claimed.set(cell, this.option(key));
    return cell;
  }

  private cellOf(key: string, name: string): number {
    const cell = this.cells.get(name.trim());
    if (cell !== undefined) return cell;
    const nearest = quoted(nearestName(name, this.table.names) ?? "");
    throw this.refuse(`${this.option(key)} names ${quoted(name)}, which is not a column. Did you mean ${nearest}?`);
  }

  private option(key: string): string {
    return `options.${this.part}.${key}`;
  }

  private refuse(detail: string): Problem {
    return refusal("invalid-header", { file: this.table.file.name, line: this.table.headerLine, detail });
  }
}

export function nodeLayout(table: Table, { part, roles }: GivenRoles<NodeRoles>, warnings: string[]): NodeLayout {
  const finder = new RoleFinder(table, part, roles);
  const [id, label, split] = [finder.required("id"), finder.optional("label"), finder.optional("split")];
  return {
    id,
    label,
    split,
    values: finder.values(warnings, { label, time: finder.optional("time", NODE_TIME_HEADERS) }),
  };
}

export function edgeLayout(table: Table, { part, roles }: GivenRoles<EdgeRoles>, warnings: string[]): EdgeLayout {
  const finder = new RoleFinder(table, part, roles);
  const [src, dst, time] = [finder.required("src"), finder.required("dst"), finder.optional("time")];
  return { src, dst, values: finder.values(warnings, { time, weight: finder.optional("weight") }) };
}
