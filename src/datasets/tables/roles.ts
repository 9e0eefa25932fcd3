// Decides what each column of a table is for: from the options, or else from the usual headers.
import type { ColumnType, EdgeRoles, NodeRoles } from "../../spec/dataset-options.js";
import { nearestName } from "../../spec/nearest.js";
import type { Problem } from "../../spec/problem.js";
import { listed, quoted, refusal } from "../refusals.js";
import type { Masks } from "./masks.js";
import { mayBeEnds, mayBeId } from "./positions.js";
import type { Table } from "./table.js";
import { fold, MASK_HEADERS, type Role, USUAL_HEADERS } from "./usual-names.js";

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
  /** In place of a split column. */
  masks: Masks;
  values: ValueColumn[];
}

export interface EdgeLayout {
  src: number;
  dst: number;
  relation?: number;
  /** It is among the values, and is stored as any other is. */
  label?: string;
  values: ValueColumn[];
}

/** A node's `year` or `created_at` is as often a feature as the time at which it is to be judged. */
const NODE_TIME_HEADERS = ["time", "timestamp", "datetime", "date"];
const LABEL_TIME_HEADERS = [...USUAL_HEADERS.time, "asof", "asofdate", "cutoff", "cutofftime", "cutoffdate"];
const CLOCK = /^\s*\d{1,2}:\d\d(:[\d.]+)?\s*([ap]m)?\s*$/i;
const CAPTIONS_SEEN = 20;

class RoleFinder {
  /** For each column that the options or a role have claimed, the option's name. */
  private readonly claimed = new Map<number, string>();
  private readonly cells: Map<string, number>;
  private readonly folded: string[];

  constructor(
    private readonly table: Table,
    private readonly part: string,
    private readonly given: NodeRoles & EdgeRoles,
  ) {
    this.cells = new Map(table.names.map((name, cell) => [name, cell]));
    this.folded = table.names.map(fold);
    for (const name of new Set(given.ignore)) this.claim("ignore", name);
    for (const role of Object.keys(USUAL_HEADERS) as Role[]) {
      const name = given[role];
      if (name !== undefined) this.claim(role, name);
    }
    for (const [cell, name] of table.names.entries()) {
      if (/:IGNORE$/.test(name) && !this.claimed.has(cell)) this.claim("ignore", name);
    }
  }

  optional(role: Role, headers = USUAL_HEADERS[role]): number | undefined {
    const name = this.given[role];
    if (name !== undefined) return this.cellOf(role, name);
    const { names } = this.table;
    for (const usual of headers) {
      const matches = names.filter((_, cell) => this.folded[cell] === usual && !this.claimed.has(cell));
      if (matches.length === 1) return this.guess(role, matches[0]);
      if (matches.length > 1) {
        throw this.refuse(`Any of ${listed(matches)} could be the ${role} column. Name one in ${this.option(role)}.`);
      }
    }
    return undefined;
  }

  /** The id, or the two ends. Where no header suggests any of them, they are the first columns, if those are `likely`. */
  required(roles: Role[], likely: (cells: number[]) => boolean, warnings: string[]): number[] {
    const { names, file } = this.table;
    const found = roles.flatMap((role) => this.optional(role) ?? []);
    if (found.length === roles.length) return found;
    const free = this.free();
    if (found.length > 0 || free.length < roles.length || !likely(free)) {
      const role = roles.find((one) => this.given[one] === undefined && !this.table.guessed[one]) ?? roles[0];
      const fix = `Call the column "${role}" in the header, or name it in ${this.option(role)}.`;
      throw this.refuse(`There is no ${role} column among ${listed(names)}. ${fix}`);
    }
    const taken = roles.map((role, i) => `${quoted(names[free[i]])} as ${role}`).join(" and ");
    warnings.push(`${file.name}: took ${taken}, by position. To choose otherwise, set ${this.option(roles[0])}.`);
    return roles.map((role, i) => this.guess(role, names[free[i]]));
  }

  masks(): Masks {
    return Object.entries(MASK_HEADERS).flatMap(([split, usual]) => {
      const cell = this.folded.findIndex((name, at) => usual.includes(name) && !this.claimed.has(at));
      if (cell < 0) return [];
      this.claimed.set(cell, this.option("split"));
      this.table.guessed[`${split}Mask`] = this.table.names[cell];
      return { cell, split };
    });
  }

  /** Gephi's "Label" is what it draws beside a node: a class only if its values repeat. */
  passOverCaptions(warnings: string[]): void {
    const { names, sample, file } = this.table;
    if (names[0] !== "Id" || names[1] !== "Label" || this.given.label !== undefined || this.claimed.has(1)) return;
    if (sample.length < CAPTIONS_SEEN || new Set(sample.map((cells) => cells[1])).size < sample.length) return;
    this.claim("ignore", "Label");
    const fix = `To predict it, name it in ${this.option("label")}.`;
    warnings.push(`${file.name}: left out "Label", which looks like Gephi's captions. ${fix}`);
  }

  /** Beside a "date", a "time" such as 09:30 is only the time of day. */
  time(headers: string[]): number | undefined {
    const cell = this.folded.indexOf("time");
    const isClock = this.folded.includes("date") && this.table.sample.some((cells) => CLOCK.test(cells[cell] ?? ""));
    return this.optional("time", isClock ? ["date", ...headers] : headers);
  }

  /** An edge's label gets none of the checks of a node's, so its column is left free. */
  edgeLabel(): string | undefined {
    const { names, guessed } = this.table;
    if (this.given.label !== undefined) {
      const cell = this.cellOf("label", this.given.label);
      this.claimed.delete(cell);
      return names[cell];
    }
    const name = names.find((candidate, cell) => candidate.toLowerCase() === "label" && !this.claimed.has(cell));
    if (name) guessed.label = name;
    return name;
  }

  /** The one column that is left, unless the options give it a type that a label cannot have. */
  soleLabel(): number | undefined {
    const free = this.free();
    if (free.length !== 1) return undefined;
    const name = this.table.names[free[0]];
    return ["category", "boolean", undefined].includes(this.given.types?.[name])
      ? this.guess("label", name)
      : undefined;
  }

  /** The columns without a role, the label, the time and the weight. */
  values(warnings: string[], roles: Partial<Record<ValueRole, number>>): ValueColumn[] {
    const { label } = roles;
    const { table, claimed } = this;
    const types = new Map<number, ColumnType>();
    for (const [name, type] of Object.entries(this.given.types ?? {})) types.set(this.cellOf("types", name), type);
    if (label !== undefined && !["category", "boolean", undefined].includes(types.get(label))) {
      const fix = `Take it out of ${this.option("types")}, or name another column in ${this.option("label")}.`;
      throw this.refuse(`${quoted(table.names[label])} is the label, which is always a category. ${fix}`);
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

  private free(): number[] {
    return [...this.table.names.keys()].filter((cell) => !this.claimed.has(cell) && !this.table.isUnnamed(cell));
  }

  private guess(role: Role, name: string): number {
    this.table.guessed[role] = name;
    return this.claim(role, name);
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
  const [id] = finder.required(["id"], ([first]) => mayBeId(table, first), warnings);
  finder.passOverCaptions(warnings);
  const label = finder.optional("label");
  const split = finder.optional("split");
  const masks = split === undefined ? finder.masks() : [];
  const time = finder.time(NODE_TIME_HEADERS);
  return { id, label, split, masks, values: finder.values(warnings, { label, time }) };
}

/** Of a table whose roles are all named, and whose ids are read apart. */
export function valueLayout(
  table: Table,
  { part, roles }: GivenRoles<NodeRoles>,
  warnings: string[],
): Omit<NodeLayout, "id"> {
  const finder = new RoleFinder(table, part, roles);
  const [label, split, time] = (["label", "split", "time"] as const).map((role) => finder.optional(role, []));
  return { label, split, masks: [], values: finder.values(warnings, { label, time }) };
}

/** `idHeader` is what the type's table of nodes calls its ids. */
export function labelLayout(
  table: Table,
  { part, roles }: GivenRoles<NodeRoles>,
  warnings: string[],
  idHeader?: string,
): NodeLayout {
  const finder = new RoleFinder(table, part, roles);
  const time = finder.time(LABEL_TIME_HEADERS);
  const id =
    finder.optional("id", idHeader ? [fold(idHeader)] : []) ??
    finder.required(["id"], ([first]) => mayBeId(table, first), warnings)[0];
  const split = finder.optional("split");
  const masks = split === undefined ? finder.masks() : [];
  const label = finder.optional("label") ?? finder.soleLabel();
  return { id, label, split, masks, values: finder.values(warnings, { label, time }) };
}

export function edgeLayout(table: Table, { part, roles }: GivenRoles<EdgeRoles>, warnings: string[]): EdgeLayout {
  const finder = new RoleFinder(table, part, roles);
  const [src, dst] = finder.required(["src", "dst"], (free) => mayBeEnds(table, free), warnings);
  const time = finder.time(USUAL_HEADERS.time);
  const relation = finder.optional("relation", []);
  const weight = finder.optional("weight");
  const label = finder.edgeLabel();
  return { src, dst, relation, label, values: finder.values(warnings, { time, weight }) };
}
