// Stores a linked table's rows as nodes, and notes the parents that they name.
import type { FileReport } from "../../spec/report.js";
import type { ImportContext } from "../context.js";
import type { ImportedNodes } from "../graph/assemble.js";
import { quoted, refusal } from "../refusals.js";
import { StringTable } from "../store/string-table.js";
import { RowLedger } from "../tables/faults.js";
import { eachNodeRow } from "../tables/node-rows.js";
import type { Row } from "../tables/row.js";
import { surveyColumns } from "../tables/survey.js";
import { ValueWriter } from "../tables/values.js";
import { KeyReader } from "./key-cells.js";
import { LinkWriter, type StoredRows } from "./links.js";
import { optionOf } from "./parts.js";
import { keyColumns } from "./references.js";
import type { TableSchema } from "./schema.js";

export interface ReadTable extends StoredRows {
  nodes: ImportedNodes;
  /** Of the rows that were kept, if the table has a key. */
  ids?: StringTable;
  links: LinkWriter[];
  file: FileReport;
}

/** Gives each key to the first good row that has it. */
class KeyRows {
  readonly rowOfKey: Int32Array;
  private readonly lines: Uint32Array;
  private readonly reader: KeyReader;
  private isInOrder = true;

  constructor(
    private readonly schema: TableSchema,
    private readonly keys: StringTable,
    private readonly ledger: RowLedger,
  ) {
    this.rowOfKey = new Int32Array(keys.count).fill(-1);
    this.lines = new Uint32Array(keys.count);
    this.reader = new KeyReader(schema.key?.cells ?? []);
  }

  /** False if the row cannot be kept. */
  claim(row: Row, place: number): boolean {
    const { reader, keys, lines } = this;
    // Unless a row was left out, the keys come in the order in which they were first read.
    const isFilled = reader.read(row);
    const key = !isFilled
      ? -1
      : keys.holdsAt(place, reader.bytes, reader.start, reader.end)
        ? place
        : keys.find(reader.bytes, reader.start, reader.end);
    if (key < 0 || this.rowOfKey[key] >= 0) {
      this.reject(row.line, key);
      return false;
    }
    this.rowOfKey[key] = place;
    lines[key] = row.line;
    this.isInOrder &&= key === place;
    return true;
  }

  /** The keys of the `count` rows that were kept, in their order. */
  ids(count: number): StringTable {
    if (this.isInOrder && count === this.keys.count) return this.keys;
    const keyOfRow = new Int32Array(count);
    for (const [key, row] of this.rowOfKey.entries()) if (row >= 0) keyOfRow[row] = key;
    const { bytes, offsets } = this.keys.arrays();
    const ids = new StringTable();
    for (const key of keyOfRow) ids.intern(bytes, offsets[key], offsets[key + 1]);
    return ids;
  }

  private reject(line: number, key: number): void {
    const column = keyColumns(this.schema).join("+");
    const fix = `name another key in ${optionOf(this.schema, "id")}, or null for none.`;
    if (key < 0) {
      this.ledger.invalid({
        line,
        column,
        value: "",
        detail: `The key ${quoted(column)} is blank. Fill it in, or ${fix}`,
      });
      return;
    }
    const value = this.keys.text(key);
    const twice = (other: number): string =>
      `The key ${quoted(value)} in ${quoted(column)} is also on line ${other}. Keep one row for it, or ${fix}`;
    const first = this.lines[key];
    this.ledger.invalid(
      { line, column, value, detail: twice(first) },
      { line: first, column, value, detail: twice(line) },
    );
  }
}

export async function readRows(context: ImportContext, schema: TableSchema): Promise<ReadTable> {
  const { name, table, layout, key } = schema;
  const survey = await surveyColumns(context, table, layout.values);
  const values = new ValueWriter(context, survey);
  const ledger = new RowLedger(context, table.file.name);
  const splits = context.draft.writer<Uint8Array>("split", Uint8Array);
  const links = schema.references.map((reference) => new LinkWriter(context, schema, reference));
  const keyRows = key && new KeyRows(schema, key.keys, ledger);

  await eachNodeRow({ table, layout, survey, values, ledger, leavesIds: true }, (row, split) => {
    if (keyRows && !keyRows.claim(row, splits.length)) return;
    splits.push(split);
    values.add(row);
    for (let i = 0; i < links.length; i++) links[i].add(row);
    ledger.keep();
  });
  const file = ledger.close(table);
  const count = file.kept;
  if (count === 0) {
    const detail = `No row of ${quoted(name)} can be read. ${context.warnings.findLast((text) => text.startsWith("Skipped"))}`;
    throw refusal("empty-dataset", { file: file.file, detail });
  }
  const ids = keyRows?.ids(count);
  if (ids) table.file.source?.checkIds?.(ids);
  const label = layout.label === undefined ? undefined : table.names[layout.label];
  const nodes = { name, count, columns: values.finish(), label, split: splits.finish() };
  return { nodes, count, ids, rowOfKey: ids === key?.keys ? undefined : keyRows?.rowOfKey, links, file };
}
