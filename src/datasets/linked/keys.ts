// Finds each table's key. A header suggests the candidates, and one pass over the rows tests them and takes a sample.
import { counted, quoted } from "../refusals.js";
import { StringTable } from "../store/string-table.js";
import { isDateHeader, readDate } from "../tables/dates.js";
import type { Row } from "../tables/row.js";
import { KeyFinder, KeyReader, plainKey } from "./key-cells.js";
import { headerFor, headerKey, isGeneric, MATCH, nameMatch, parseHeader, wordsOf } from "./names.js";
import { cellOf, freeCells, type LinkedTable, optionOf } from "./parts.js";
import { RowSample } from "./sample.js";

/** In fewer rows, a column of words may be distinct by chance. */
const FEWEST_WORDS = 20;
/** In fewer rows, a table of events may name each parent once by chance. */
const FEWEST_EVENTS = 100;

export interface TableKey {
  cells: number[];
  /** Those of all the file's rows, in order, even of rows that will be skipped. */
  keys: StringTable;
  finder: KeyFinder;
  /** Only its distinct cells speak for it, so it stays the key only if something refers to it. */
  isTentative?: boolean;
}

export interface KeyedTable extends LinkedTable {
  sample: RowSample;
  key?: TableKey;
}

/**
 * Why a column may be the key: the options say so; it is `id`, or is named after its table, wholly or in part; it is
 * named as some key is; it is the only reference; or it comes first.
 */
type Claim = "given" | "named" | "partial" | "marked" | "reference" | "first";

class Candidate {
  keys = new StringTable();
  filled = 0;
  private isOut = false;
  private readonly reader: KeyReader;

  constructor(
    readonly cells: number[],
    readonly claim: Claim,
  ) {
    this.reader = new KeyReader(cells);
  }

  get isNamed(): boolean {
    return this.claim === "given" || this.claim === "named" || this.claim === "partial";
  }

  get isUnique(): boolean {
    return !this.isOut && this.filled > 0 && this.keys.count === this.filled;
  }

  see(row: Row): void {
    if (this.isOut) return;
    const { reader } = this;
    const isFilled = reader.read(row);
    const isNew = isFilled && this.keys.intern(reader.bytes, reader.start, reader.end) === this.filled++;
    if (isNew || this.isNamed) return;
    this.isOut = true;
    this.keys = new StringTable();
  }
}

export const isDate = (text: string): boolean =>
  (readDate(text, "day-first") ?? readDate(text, "month-first")) !== undefined;

export const isFigure = (text: string): boolean => /^[-+$€£]?[\d.,\s]+(e[-+]?\d+)?\s?[%€]?$/i.test(text);

/** The columns of other tables that seem to refer to this one by its `column`. */
function referrers<T extends LinkedTable>(linked: LinkedTable, column: string, all: T[]): { other: T; cell: number }[] {
  const others = all.filter(({ name }) => name !== linked.name);
  return others.flatMap((other) =>
    freeCells(other).flatMap((cell) =>
      nameMatch(other.table.names[cell], linked.name, column) >= MATCH.key ? { other, cell } : [],
    ),
  );
}

/** What is the same for all of a table's columns, of which there may be very many. */
interface Surroundings {
  others: LinkedTable[];
  /** The `headerKey` of each of their columns. */
  theirHeaders: Set<string>;
  free: number[];
}

function claimOf(linked: LinkedTable, cell: number, { others, theirHeaders, free }: Surroundings): Claim | undefined {
  const { names } = linked.table;
  const column = names[cell];
  const { mark } = headerFor(column, linked.name);
  const isFirst = cell === free[0];
  const isShared = !isGeneric(column) && theirHeaders.has(headerKey(column));
  const match = nameMatch(column, linked.name);
  const otherMatch = Math.max(0, ...others.map(({ name }) => nameMatch(column, name)));
  const isGivenReference = Object.entries(linked.roles.references ?? {}).some(([name, to]) => to && name === column);
  if (isGivenReference || (mark && otherMatch > match)) {
    if (mark && isGeneric(column)) return "named";
    const isSole = (): boolean => free.every((other) => other === cell || parseHeader(names[other]).mark !== "id");
    return isFirst && isSole() ? "reference" : undefined;
  }
  if (wordsOf(column).join("") === "id") return "named";
  if (!isFirst && !isShared && !(mark === "id" && match === MATCH.table)) return undefined;
  if (mark && match > MATCH.none) return match === MATCH.table ? "named" : "partial";
  if (mark || (isFirst && match === MATCH.table)) return "marked";
  return isFirst && otherMatch < MATCH.table ? "first" : undefined;
}

function candidatesOf(linked: LinkedTable, all: LinkedTable[]): Candidate[] {
  const { id } = linked.roles;
  if (id === null) return [];
  if (id !== undefined) {
    const cells = [id].flat().map((column) => cellOf(linked, "id", column));
    return [new Candidate(cells, "given")];
  }
  const others = all.filter(({ name }) => name !== linked.name);
  const theirHeaders = new Set(others.flatMap(({ table }) => table.names.map(headerKey)));
  const free = freeCells(linked);
  const found = free.flatMap((cell) => {
    const claim = claimOf(linked, cell, { others, theirHeaders, free });
    return claim ? new Candidate([cell], claim) : [];
  });
  const named = found.filter(({ isNamed }) => isNamed);
  return named.length > 0 ? named : found;
}

/** Whether a column whose cells all differ is more than a measurement, a date or chance. */
function mayBeKey({ table, sample }: KeyedTable, { cells: [cell], claim }: Candidate): boolean {
  const values = sample.values(cell);
  if (claim === "reference") return sample.count >= FEWEST_EVENTS || !table.names.some(isDateHeader);
  if (claim === "first") return !values.every(isFigure) && !values.some(isDate);
  return claim !== "marked" || !values.some((text) => /^-?\d*\.\d+$/.test(plainKey(text)));
}

function chooseKey(
  linked: KeyedTable,
  candidates: Candidate[],
  all: KeyedTable[],
  warnings: string[],
): Candidate | undefined {
  const { names, file } = linked.table;
  const namedBy = ({ cells }: Candidate): { other: KeyedTable; cell: number }[] =>
    referrers(linked, names[cells[0]], all);
  const uses = (candidate: Candidate): number =>
    namedBy(candidate)
      .flatMap(({ other, cell }) => other.sample.values(cell))
      .filter((text) => candidate.keys.findText(plainKey(text)) >= 0).length;
  // A named key with repeats stays the key, so that they are refused by line.
  const isMeant = (candidate: Candidate): boolean =>
    candidate.claim === "given" ||
    (candidate.isNamed && candidate.filled > 0 && namedBy(candidate).length > 0) ||
    (candidate.claim === "named" && candidate.filled > 0 && 2 * candidate.keys.count >= candidate.filled);
  const possible = candidates.filter((one) => (one.isUnique && mayBeKey(linked, one)) || isMeant(one));
  const [best] = possible
    .map((candidate) => ({ candidate, uses: possible.length > 1 ? uses(candidate) : 0 }))
    .sort((a, b) => b.uses - a.uses || Number(b.candidate.isUnique) - Number(a.candidate.isUnique));
  const repeated = candidates.find(({ claim, filled }) => claim === "named" && filled > 0);
  if (!best && repeated) {
    const finding = `${quoted(names[repeated.cells[0]])} has ${counted(repeated.keys.count, "value")} in ${counted(repeated.filled, "row")}`;
    warnings.push(`${file.name}: ${finding}, so it is not the key. To name one, set ${optionOf(linked, "id")}.`);
  }
  return best?.candidate;
}

/** The tables with their samples and keys. */
export async function findKeys(tables: LinkedTable[], warnings: string[]): Promise<KeyedTable[]> {
  const keyed = tables.map((linked): KeyedTable => ({ ...linked, sample: new RowSample(linked.table.names.length) }));
  const candidates = tables.map((linked) => candidatesOf(linked, tables));
  for (const [t, { table, sample }] of keyed.entries()) {
    const open = candidates[t];
    await table.rows((row) => {
      sample.see(row);
      for (let i = 0; i < open.length; i++) open[i].see(row);
    });
  }
  for (const [t, linked] of keyed.entries()) {
    const chosen = chooseKey(linked, candidates[t], keyed, warnings);
    if (!chosen) continue;
    const { cells, keys, claim } = chosen;
    const mayBeChance = keys.count < FEWEST_WORDS || linked.sample.values(cells[0]).some((text) => text.includes(" "));
    linked.key = {
      cells,
      keys,
      finder: new KeyFinder(keys, cells.length),
      isTentative: claim === "first" && mayBeChance,
    };
  }
  return keyed;
}
