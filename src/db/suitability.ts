// Whether nodewise may make its home in the database at DATABASE_URL, a variable that other applications use too.
import type { EntityManager } from "typeorm";
import { appliedMigrations } from "./schema.js";

/** SQL_ASCII stores whatever bytes it is given. */
const ENCODINGS = ["UTF8", "SQL_ASCII"];

export async function assertUnicode(manager: EntityManager): Promise<void> {
  const [{ encoding }] = await manager.query("SELECT current_setting('server_encoding') AS encoding");
  if (ENCODINGS.includes(encoding)) return;
  throw new Error(
    `Its encoding is ${encoding}, which cannot hold every name and label. Use a database that was made with ` +
      `"createdb --encoding=UTF8 --template=template0". "nodewise backup" and "nodewise restore" move what is stored.`,
  );
}

/** Refuses a schema in which nodewise is not yet set up, if it could not be. It writes nothing. */
export async function assertOursOrEmpty(manager: EntityManager): Promise<void> {
  // Read first: if they include those of a server that is starting too, its migrations are seen below.
  // An extension's tables, such as PostGIS's, are no sign of another application.
  const tables = await manager.query<{ name: string; schema: string }[]>(
    `SELECT relname AS name, nspname AS schema FROM pg_class t JOIN pg_namespace n ON n.oid = relnamespace
     WHERE nspname = current_schema() AND relkind IN ('r', 'p', 'f', 'v', 'm')
       AND NOT EXISTS (SELECT 1 FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = t.oid AND deptype = 'e')
     ORDER BY relname`,
  );
  if ((await appliedMigrations(manager)).length > 0) return;
  const hasUnusedLog = tables.length === 1 && tables[0].name === "migrations" && (await isUnusedLog(manager));
  if (tables.length > 0 && !hasUnusedLog) {
    const names = tables.slice(0, 3).map(({ name }) => `"${name}"`);
    throw new Error(
      `Its schema "${tables[0].schema}" holds another application's tables, such as ${names.join(", ")}. ` +
        "Nothing was changed. Unset DATABASE_URL to use the embedded database, or give nodewise a database or a schema " +
        'of its own: after "CREATE SCHEMA nodewise", add options=-csearch_path=nodewise to the URL\'s query.',
    );
  }
  await assertUnicode(manager);
}

/** A first start makes its table of migrations before their transaction, so one that is under way or was killed shows this. */
async function isUnusedLog(manager: EntityManager): Promise<boolean> {
  const [{ unused }] = await manager.query(
    `SELECT array_agg(attname::text ORDER BY attnum) = '{id,timestamp,name}' AS unused
     FROM pg_attribute WHERE attrelid = 'migrations'::regclass AND attnum > 0`,
  );
  // In this order, since a server that is starting too may commit at any moment.
  const rows = await manager.query<unknown[]>("SELECT 1 FROM migrations LIMIT 1");
  return unused && (rows.length === 0 || (await appliedMigrations(manager)).length > 0);
}
