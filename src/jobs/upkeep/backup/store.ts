import fs from "node:fs";
import { pino } from "pino";
import { readMarker } from "../../../db/backup/inventory.js";
import { inLongTransaction } from "../../../db/backup/tables.js";
import { type Connection, connect } from "../../../db/connection.js";
import { appliedMigrations } from "../../../db/schema.js";
import type { InstanceSettings } from "../../instance.js";
import { DataFolder } from "../data-folder.js";
import { assertMarked, assertUsable } from "../data-marks.js";
import { writePrivately } from "../data-privacy.js";

export type StoreSettings = Pick<InstanceSettings, "dataDir" | "databaseUrl">;

export const noDatabase = (where: string): Error =>
  new Error(`There is no nodewise database ${where}. Set NODEWISE_DATA_DIR and DATABASE_URL as the server has them.`);

export function connectTo({ dataDir, databaseUrl }: StoreSettings): Promise<Connection> {
  writePrivately();
  const location = databaseUrl ? { url: databaseUrl } : { folder: new DataFolder(dataDir).database() };
  return connect(location, pino({ level: "silent" })).catch((cause: Error) => {
    if (!cause.message.includes("in use by another nodewise process")) throw cause;
    const wayOut = "Stop that server, or set NODEWISE_DATA_DIR to another folder.";
    throw new Error(`The embedded database in ${dataDir} is in use by another nodewise process. ${wayOut}`, { cause });
  });
}

/** Opens a store that exists, and neither creates nor migrates anything. */
export async function readStore<T>(
  settings: StoreSettings,
  use: (source: Connection["source"], data: DataFolder) => Promise<T>,
): Promise<T> {
  const data = new DataFolder(settings.dataDir);
  assertUsable(data);
  if (!settings.databaseUrl && !fs.existsSync(data.database())) throw noDatabase(`in ${data.root}`);
  const { source, embedded, close } = await connectTo(settings);
  try {
    if ((await appliedMigrations(source.manager)).length === 0)
      throw noDatabase(embedded ? `in ${data.root}` : "at DATABASE_URL");
    const marker = !embedded && (await inLongTransaction(source, "snapshot", readMarker));
    if (marker) await assertMarked(data, marker);
    return await use(source, data);
  } finally {
    await close();
  }
}
