// Sends a database's tables to the server as one upload. The server gets rows and roles, and never the address.
import type { Dataset, DatasetOptions, StreamedFile, Upload } from "../../client/index.js";
import { listed } from "../../datasets/refusals.js";
import { NAME_PATTERN } from "../../spec/schema.js";
import type { Session } from "../connection.js";
import { counted } from "../findings.js";
import { UsageError } from "../settings.js";
import { note } from "../terminal.js";
import { chooseTables, type DeclaredTable, qualifiedName, type TableChoice } from "./catalog.js";
import { planExport, type TableExport } from "./export-plan.js";
import { Snapshot } from "./snapshot.js";

export interface DatabaseSource extends TableChoice {
  url: string;
  /** The table to predict, which must be among those that are sent. */
  entity?: string;
}

export interface DatabaseUpload extends Pick<Upload, "name" | "base"> {
  database: DatabaseSource;
  /** To send beside the database's, such as labels. */
  files: Upload["files"];
  options: DatasetOptions;
}

async function tablesWithRows(snapshot: Snapshot, choice: TableChoice): Promise<DeclaredTable[]> {
  const tables: DeclaredTable[] = [];
  for (const table of chooseTables(await snapshot.tables(), choice)) {
    if (!table.columns.some(({ isReadable }) => isReadable)) note(`Left out ${qualifiedName(table)}: no permission.`);
    else if (await snapshot.hasRows(table)) tables.push(table);
    else note(`Left out ${qualifiedName(table)}: no rows.`);
  }
  return tables;
}

async function exportsOf(snapshot: Snapshot, { database, options }: DatabaseUpload): Promise<TableExport[]> {
  const planned = planExport(await tablesWithRows(snapshot, database), options);
  note(...planned.flatMap(({ notes }) => notes));
  const exports = planned.filter(({ header }) => header.length > 0);
  const names = exports.map(({ name }) => name);
  if (names.length === 0) throw new UsageError("No chosen table has rows that this user may read.");
  if (database.entity !== undefined && !names.includes(database.entity))
    throw new UsageError(`--table "${database.entity}" is not among the tables: ${listed(names, 20)}.`);
  return exports;
}

export async function uploadDatabase({ client, signal }: Session, upload: DatabaseUpload): Promise<Dataset> {
  const snapshot = await Snapshot.open(upload.database.url);
  const close = (): void => void snapshot.close();
  signal.addEventListener("abort", close);
  try {
    signal.throwIfAborted();
    const exports = await exportsOf(snapshot, upload);
    const database = await snapshot.databaseName();
    // The first file's stem is the dataset's default name.
    const stem = new RegExp(NAME_PATTERN).test(database) ? database : "database";
    const files = exports.map((table): [string, StreamedFile] => [
      `tables.${table.name}`,
      {
        name: `${stem}.${table.name}`,
        async *stream() {
          yield* snapshot.csv(table);
          // The import may take minutes, in which an open snapshot would hold up the database's vacuum.
          if (table === exports.at(-1)) await snapshot.close();
        },
      },
    ]);
    const roles = Object.fromEntries(exports.map(({ name, roles }) => [`tables.${name}`, roles]));
    note(`Uploading ${counted(exports.length, "table")} from the database ${database}`);
    return await client.uploadDataset(
      {
        name: upload.name,
        base: upload.base,
        files: { ...Object.fromEntries(files), ...upload.files },
        options: { ...upload.options, ...roles },
      },
      { signal },
    );
  } finally {
    signal.removeEventListener("abort", close);
    await snapshot.close();
  }
}
