// A table as lines of JSON: a row is an array of Postgres's own spellings of its values, with bytea in base64.
import type { QueryRunner } from "typeorm";
import { quoted, type Table } from "./tables.js";

export interface SavedTable {
  name: string;
  columns: string[];
  /** By column, the last number that its identity gave out, which may be that of a deleted row. */
  counters: Record<string, string>;
}

const BATCH_CHARACTERS = 1 << 20;

const spell = (cell: unknown): unknown => (Buffer.isBuffer(cell) ? cell.toString("base64") : cell);

export async function describeTable(runner: QueryRunner, { name, columns }: Table): Promise<SavedTable> {
  const counters: SavedTable["counters"] = {};
  for (const column of columns.filter(({ sequence }) => sequence)) {
    const [counter] = await runner.query(`SELECT last_value::text AS last FROM ${column.sequence} WHERE is_called`);
    if (counter) counters[column.name] = counter.last;
  }
  return { name, columns: columns.map((column) => column.name), counters };
}

export async function* readRows(runner: QueryRunner, { name, columns }: Table): AsyncGenerator<string> {
  const cells = columns.map(({ name, type }, i) =>
    type === "bytea" ? `${quoted(name)} AS c${i}` : `${quoted(name)}::text AS c${i}`,
  );
  // A model's chunks are a megabyte each.
  const count = columns.some(({ type }) => type === "bytea") ? 4 : 200;
  await runner.query(`DECLARE saved NO SCROLL CURSOR FOR SELECT ${cells} FROM ${quoted(name)}`);
  for (;;) {
    const rows: object[] = await runner.query(`FETCH ${count} FROM saved`);
    if (rows.length === 0) break;
    yield rows.map((row) => `${JSON.stringify(Object.values(row).map(spell))}\n`).join("");
  }
  await runner.query("CLOSE saved");
}

export async function writeRows(
  runner: QueryRunner,
  table: Table,
  saved: SavedTable,
  lines: AsyncIterable<string>,
): Promise<void> {
  const values = saved.columns.map((name, i) => {
    const type = table.columns.find((column) => column.name === name)?.type;
    if (!type) throw new Error(`The backup has a column ${table.name}.${name}, which no nodewise migration makes.`);
    return type === "bytea" ? `decode(cells ->> ${i}, 'base64')` : `(cells ->> ${i})::${type}`;
  });
  const insert = `INSERT INTO ${quoted(table.name)} (${saved.columns.map(quoted)}) OVERRIDING SYSTEM VALUE
    SELECT ${values} FROM jsonb_array_elements($1::text::jsonb) AS batch (cells)`;
  let batch = "";
  for await (const line of lines) {
    batch += batch ? `,${line}` : line;
    if (batch.length < BATCH_CHARACTERS) continue;
    await runner.query(insert, [`[${batch}]`]);
    batch = "";
  }
  await runner.query(insert, [`[${batch}]`]);
  for (const { name, sequence } of table.columns) {
    if (saved.counters[name]) await runner.query("SELECT setval($1, $2)", [sequence, saved.counters[name]]);
  }
}
