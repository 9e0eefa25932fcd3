// Finds the columns that refer to rows of a table, from their headers and a sample of their cells.
import { nearestName } from "../../spec/nearest.js";
import { listed, quoted } from "../refusals.js";
import { joinKey, plainKey } from "./key-cells.js";
import { isDate, isFigure, type KeyedTable, type TableKey } from "./keys.js";
import { headerFor, isPlural, isSameHeader, MATCH, nameMatch, namesOwnRow, parseHeader } from "./names.js";
import { cellOf, freeCells, headerRefusal, optionOf, referenceColumns } from "./parts.js";

/** The share of a column's distinct cells that must be keys, with a header that suggests the table and without. */
const SHARE = { named: 0.5, unnamed: 0.8 };
/** Whole numbers speak for themselves only if they are this large and many, and few of their size are keys. */
const TELLING = { least: 10_000, distinct: 5, density: 0.05 };

export type Parent = KeyedTable & { key: TableKey };

export interface Reference {
  /** That of its relation. */
  name: string;
  cells: number[];
  parent: Parent;
  /** Only its header speaks for it. */
  isUnproven?: boolean;
}

interface Column {
  child: KeyedTable;
  cells: number[];
  name: string;
  /** The sample's distinct ids. */
  values: string[];
}

export const hasKey = (linked: KeyedTable): linked is Parent => linked.key !== undefined;

export const keyColumns = ({ table, key }: KeyedTable): string[] => key?.cells.map((cell) => table.names[cell]) ?? [];

function columnOf(child: KeyedTable, cells: number[]): Column {
  const keys = child.sample.rows.map((row) => cells.map((cell) => plainKey(row[cell])));
  const values = new Set(keys.filter((key) => !key.includes("")).map(joinKey));
  return { child, cells, name: cells.map((cell) => child.table.names[cell]).join("+"), values: [...values] };
}

const shareIn = ({ values }: Column, { key }: Parent): number =>
  values.filter((id) => key.finder.find(id) >= 0).length / Math.max(values.length, 1);

/** Whether these cells would hardly be the table's keys by chance, as small numbers and single letters would. */
function areTelling({ values }: Column, { key }: Parent): boolean {
  if (!values.every(isFigure)) return values.some((id) => id.length > 1) && !values.every(isDate);
  if (values.length < TELLING.distinct || !values.every((id) => /^\d+$/.test(id))) return false;
  const least = values.reduce((smallest, id) => Math.min(smallest, Number(id)), Infinity);
  return least >= TELLING.least && key.keys.count <= TELLING.density * least;
}

/** As a `username` does that is also the key. */
function copiesKey({ child, cells: [cell] }: Column): boolean {
  const rows = child.sample.rows.filter((row) => row[cell] !== "");
  return 2 * rows.filter((row) => row[cell] === row[child.key?.cells[0] ?? cell]).length > rows.length;
}

const isKey = ({ child, cells }: Column): boolean => child.key?.cells.join() === cells.join();

/** How strongly a column is found to refer to a table: 0 if it does not, 1 by its cells alone, more by its header too. */
function evidence(column: Column, parent: Parent): number {
  const { child, name, values } = column;
  const { mark } = headerFor(name, parent.name);
  const [key] = keyColumns(parent);
  let match = nameMatch(name, parent.name, key);
  if (parent === child) {
    if (isKey(column) || copiesKey(column)) return 0;
    // `order_number` in orders is a second key, and `original_order_id` a reference.
    match = namesOwnRow(name, child.name) ? MATCH.partial : match % MATCH.key;
  } else if (isKey(column) && match < MATCH.table) {
    // Of two tables with the same keys, the one that has only some of them extends the other.
    const isSmaller = (child.key?.keys.count ?? 0) < parent.key.keys.count;
    if (!isSmaller || nameMatch(name, child.name) > MATCH.none) return 0;
  }
  if (match === MATCH.table && mark === "id") return 1 + match;
  const isSuggested = mark
    ? match > MATCH.none
    : match >= MATCH.key
      ? !isPlural(name)
      : parent === child && namesOwnRow(name, child.name);
  if (isSuggested && mark === "id" && values.length === 0) return 1 + match;
  if (!isSuggested && !areTelling(column, parent)) return 0;
  return shareIn(column, parent) >= SHARE[isSuggested ? "named" : "unnamed"] ? 1 + match : 0;
}

/** The tables for which the evidence is strongest. */
function likeliest(column: Column, parents: Parent[]): Parent[] {
  const scores = parents.map((parent) => evidence(column, parent));
  const best = parents.filter((_, i) => scores[i] > 0 && scores[i] === Math.max(...scores));
  if (best.length < 2) return best;
  const holding = best.filter((parent) => shareIn(column, parent) >= SHARE.named);
  const left = holding.length > 0 ? holding : best;
  // A table that only extends another, one to one, gives way to it.
  const roots = left.filter((parent) => {
    const key = columnOf(parent, parent.key.cells);
    return !left.some((other) => other !== parent && evidence(key, other) > 0);
  });
  return roots.length > 0 ? roots : left;
}

function settled(column: Column, candidates: Parent[]): Reference[] {
  const { child, name, cells } = column;
  if (candidates.length > 1) {
    const tables = candidates.map((parent) => parent.name);
    const example = JSON.stringify({ [name]: tables[0] });
    const detail =
      `${quoted(name)} could refer to any of ${listed(tables)}. Say which in ${optionOf(child, "references")}, ` +
      `as in ${example}, or give null if it is no reference.`;
    throw headerRefusal(child, detail, "ambiguous-reference");
  }
  return candidates.map((parent) => ({ name, cells, parent, isUnproven: shareIn(column, parent) === 0 }));
}

function givenReference(child: KeyedTable, name: string, table: string, tables: KeyedTable[]): Reference[] {
  const cells = referenceColumns(name, child.table.names).map((column) => cellOf(child, "references", column));
  const parent = tables.find((linked) => linked.name === table);
  const claim = `${optionOf(child, "references")} has ${quoted(name)} refer to ${quoted(table)}`;
  if (!parent) {
    const nearest = nearestName(
      table,
      tables.map((linked) => linked.name),
    );
    throw headerRefusal(
      child,
      `${claim}, which is not a table. Did you mean ${quoted(nearest ?? "")}?`,
      "invalid-options",
    );
  }
  if (parent.sample.count === 0) return [];
  if (!hasKey(parent)) {
    throw headerRefusal(child, `${claim}, which has no key. Name one in ${optionOf(parent, "id")}.`, "invalid-options");
  }
  if (parent.key.cells.length !== cells.length) {
    const detail = `${claim}, whose key is ${listed(keyColumns(parent))}. Name a column for each, joined by "+".`;
    throw headerRefusal(child, detail, "invalid-options");
  }
  return [{ name: columnOf(child, cells).name, cells, parent }];
}

/** A key of several columns is referred to by a table that has them all, under the same headers. */
function compositeReferences(child: KeyedTable, parents: Parent[], free: number[]): Reference[] {
  const found = new Map<string, { column: Column; candidates: Parent[] }>();
  for (const parent of parents.filter((other) => other !== child)) {
    const cells = keyColumns(parent).map(
      (key) => free.find((cell) => isSameHeader(child.table.names[cell], key)) ?? -1,
    );
    if (cells.includes(-1)) continue;
    const column = columnOf(child, cells);
    if (isKey(column) || shareIn(column, parent) < SHARE.named) continue;
    found.set(column.name, { column, candidates: [...(found.get(column.name)?.candidates ?? []), parent] });
  }
  const open = [...found.values()].filter(({ column }) => !Object.hasOwn(child.roles.references ?? {}, column.name));
  return open.flatMap(({ column, candidates }) => settled(column, candidates));
}

/** A table's references, in the order of their columns. Those that the options name are taken as they are. */
export function findReferences(child: KeyedTable, tables: KeyedTable[]): Reference[] {
  const { names } = child.table;
  const named = Object.entries(child.roles.references ?? {});
  const given = named.flatMap(([name, table]) => (table === null ? [] : givenReference(child, name, table, tables)));
  const decided = named
    .filter(([name, table]) => table !== null || referenceColumns(name, names).length === 1)
    .flatMap(([name]) => referenceColumns(name, names).map((column) => cellOf(child, "references", column)));
  const free = freeCells(child).filter((cell) => !decided.includes(cell));
  const parents = tables.filter(hasKey).filter(({ sample }) => sample.count > 0);
  const simple = parents.filter(({ key }) => key.cells.length === 1);
  const found = free.flatMap((cell) => {
    const column = columnOf(child, [cell]);
    return settled(column, likeliest(column, simple));
  });
  const composite = compositeReferences(
    child,
    parents.filter(({ key }) => key.cells.length > 1),
    free,
  );
  return [...given, ...found, ...composite].sort((a, b) => a.cells[0] - b.cells[0]);
}

/** Among `cells`, the whole numbers under a header such as `statusId`. They name things, and measure nothing. */
export const codeCells = ({ table, sample }: KeyedTable, cells: number[]): number[] =>
  cells.filter((cell) => {
    const values = sample.values(cell);
    const isMarked = parseHeader(table.names[cell]).mark === "id";
    return isMarked && values.length > 0 && values.every((text) => /^-?\d+$/.test(plainKey(text)));
  });
