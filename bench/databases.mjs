// Three made-up databases, written as CSV files at any size, and the questions to ask of each.
// node bench/databases.mjs shop|forum|subscriptions FOLDER [--rows 100000] [--seed 1]
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { Draws } from "./databases/draws.mjs";
import { forum } from "./databases/forum.mjs";
import { shop } from "./databases/shop.mjs";
import { subscriptions } from "./databases/subscriptions.mjs";

export const DATABASES = { shop, forum, subscriptions };

const BUFFERED_CHARACTERS = 1 << 20;

class CsvFile {
  rows = 0;

  constructor(file, header) {
    this.descriptor = fs.openSync(file, "w");
    this.pending = `${header}\n`;
  }

  /** Returns the row's number, from 1. */
  add(...cells) {
    this.pending += `${cells.join(",")}\n`;
    if (this.pending.length > BUFFERED_CHARACTERS) this.flush();
    return ++this.rows;
  }

  flush() {
    fs.writeFileSync(this.descriptor, this.pending);
    this.pending = "";
  }

  close() {
    this.flush();
    fs.closeSync(this.descriptor);
  }
}

/**
 * Writes about `rows` rows in all. Returns `files`, the paths by part of an upload; `counts`, the rows by table; and
 * `tasks`, each question's `task` field by name.
 */
export function writeDatabase(name, folder, { rows = 100_000, seed = 1 } = {}) {
  const database = DATABASES[name];
  if (!database) throw new Error(`There is no database "${name}". There are ${Object.keys(DATABASES).join(", ")}.`);
  fs.mkdirSync(folder, { recursive: true });
  const files = {};
  const tables = {};
  for (const [table, header] of Object.entries(database.headers)) {
    const file = path.join(folder, `${table}.csv`);
    files[table === "labels" ? `labels.${database.labelled}` : `tables.${table}`] = file;
    tables[table] = new CsvFile(file, header);
  }
  const written = () => Object.values(tables).reduce((sum, table) => sum + table.rows, 0);
  database.fill(tables, { draws: new Draws(seed), rows, isFull: () => written() >= rows });
  for (const table of Object.values(tables)) table.close();
  const counts = Object.fromEntries(Object.entries(tables).map(([table, { rows }]) => [table, rows]));
  return { files, counts, tasks: database.tasks };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { rows: { type: "string", default: "100000" }, seed: { type: "string", default: "1" } },
  });
  const [name, folder = name] = positionals;
  const { counts, tasks } = writeDatabase(name, folder, { rows: Number(values.rows), seed: Number(values.seed) });
  console.log(JSON.stringify({ counts, tasks }, null, 2));
}
