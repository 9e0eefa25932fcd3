// A data frame writes a column of whole numbers as 3.0, 6.0 once it has held a blank. Beside columns that say 3 and 6,
// those are the same nodes. A column that has both spellings is left as it is.
import { meansMissing } from "../../spec/cells.js";
import type { ImportContext } from "../context.js";
import type { RelationKey } from "../graph/relation.js";
import { quoted, refusal } from "../refusals.js";
import type { TablePart } from "./parts.js";
import { edgeLayout } from "./roles.js";
import type { Table } from "./table.js";

const IDS_SEEN = 30;
const FLOAT = /^-?\d+\.0$/;
const INTEGER = /^-?\d+$/;

export interface IdColumn {
  type: string;
  table: Table;
  cell: number;
}

/** The ids that a type has already, from a nodes table or a base. */
export interface KnownIds {
  file: string;
  count: number;
  idOf(row: number): string;
}

/** How a set of ids is spelled. */
class Spelling {
  /** The first word such as "nan", which a data frame may write for the blank. */
  gap?: string;
  private floats = 0;
  private integers = 0;
  private others = 0;

  see(id: string): void {
    if (FLOAT.test(id)) this.floats++;
    else if (INTEGER.test(id)) this.integers++;
    else if (!meansMissing(id)) this.others++;
    else if (id.trim() !== "") this.gap ??= id;
  }

  get isFloats(): boolean {
    return this.floats > 0 && this.integers + this.others === 0;
  }

  get isIntegers(): boolean {
    return this.integers > 0 && this.floats === 0;
  }

  get isMixed(): boolean {
    return this.floats > 0 && !this.isFloats;
  }
}

export function endColumns(part: TablePart, key: RelationKey): IdColumn[] {
  const layout = edgeLayout(part.table, part, []);
  return (["src", "dst"] as const).map((end) => ({ type: key[end], table: part.table, cell: layout[end] }));
}

function knownSpelling(known: KnownIds | undefined, most = Infinity): Spelling {
  const spelling = new Spelling();
  for (let row = 0; known && row < Math.min(known.count, most); row++) spelling.see(known.idOf(row));
  return spelling;
}

async function headSpelling({ table, cell }: IdColumn): Promise<Spelling> {
  const spelling = new Spelling();
  const [ids] = table.sample.length > 0 ? [table.sample.map((cells) => cells[cell] ?? "")] : await table.head([cell]);
  for (const id of ids) spelling.see(id);
  return spelling;
}

async function wholeSpelling({ table, cell }: IdColumn): Promise<Spelling> {
  const spelling = new Spelling();
  await table.rows((row) => spelling.see(row.text(cell)));
  return spelling;
}

const clash = (spellings: Spelling[]): boolean =>
  spellings.some(({ isFloats }) => isFloats) &&
  spellings.some(({ isIntegers }) => isIntegers) &&
  !spellings.some(({ isMixed }) => isMixed);

async function alignType({ warnings }: ImportContext, columns: IdColumn[], known?: KnownIds): Promise<void> {
  // The first rows clear nearly every table, which is then not read again.
  const heads = [knownSpelling(known, IDS_SEEN)];
  for (const column of columns) heads.push(await headSpelling(column));
  if (!clash(heads)) return;
  const stored = knownSpelling(known);
  const spellings: Spelling[] = [];
  for (const column of columns) spellings.push(await wholeSpelling(column));
  if (!clash([stored, ...spellings])) return;

  for (const [i, { table, cell }] of columns.entries()) {
    const column = table.names[cell];
    if (known && stored.isFloats && spellings[i].isIntegers) {
      const detail =
        `The ids of ${known.file} all end in ".0", as ${quoted(known.idOf(0))} does, and those in ${quoted(column)} ` +
        "do not. Write them alike; in pandas, give the columns the type Int64.";
      throw refusal("unknown-nodes", { file: table.file.name, column, detail });
    }
    if (!spellings[i].isFloats) continue;
    const { gap } = spellings[i];
    if (gap) {
      const detail =
        `The ids in ${quoted(column)} end in ".0" and others do not, and ${quoted(gap)} stands for a missing one. ` +
        "Remove the rows that lack an id, or leave those cells blank.";
      throw refusal("invalid-rows", { file: table.file.name, column, value: gap, detail });
    }
    table.floatIds.add(cell);
    warnings.push(`${table.file.name}: the ids in ${quoted(column)} all end in ".0", and were read as whole numbers.`);
  }
}

/** Makes the tables spell each type's ids alike, or refuses them. */
export async function alignIds(
  context: ImportContext,
  columns: IdColumn[],
  knownIds: (type: string) => KnownIds | undefined,
): Promise<void> {
  for (const type of new Set(columns.map((column) => column.type))) {
    await alignType(
      context,
      columns.filter((column) => column.type === type),
      knownIds(type),
    );
  }
}
