// One read-only view of a Postgres database, whose tables are streamed as CSV.
import pg from "pg";
import { to as copyTo } from "pg-copy-streams";
import { transportsFor } from "../../outbound/postgres-transports.js";
import { type DeclaredTable, declaredTables } from "./catalog.js";
import { sqlName, type TableExport } from "./export-plan.js";

const CONNECT_MS = 10_000;

/** The settings hold whatever the server's, the database's or the role's defaults are. */
const BEGIN = `
  BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
  SET LOCAL TimeZone = 'UTC';
  SET LOCAL DateStyle = ISO;
  SET LOCAL client_encoding = 'UTF8';
  SET LOCAL extra_float_digits = 3;
  -- The upload sets the pace.
  SET LOCAL statement_timeout = 0;
  SET LOCAL idle_in_transaction_session_timeout = 0;
  -- An unchanged table then gives its rows in the same order each time.
  SET LOCAL synchronize_seqscans = off;
  SET LOCAL max_parallel_workers_per_gather = 0;
  SELECT set_config(name, 'off', true) FROM pg_settings WHERE name = 'jit'`;

function reasonOf(error: unknown): string {
  const { message, code } = error as NodeJS.ErrnoException;
  return (message || `${code}`).replace(/\.$/, "");
}

async function connect(url: string): Promise<pg.Client> {
  const reasons = new Set<string>();
  for (const transport of transportsFor(url)) {
    const settings = { fallback_application_name: "nodewise", connectionTimeoutMillis: CONNECT_MS, keepAlive: true };
    // A connection that is lost between queries fails the next one.
    const client = new pg.Client({ ...transport, ...settings }).on("error", () => {});
    try {
      await client.connect();
      return client;
    } catch (error) {
      reasons.add(reasonOf(error));
      await client.end();
    }
  }
  if (reasons.size > 1) reasons.delete("The server does not support SSL connections");
  throw new Error([...reasons].join("; "));
}

export class Snapshot {
  private constructor(private readonly client: pg.Client) {}

  static async open(url: string): Promise<Snapshot> {
    // Without the cause, which may hold the URL.
    const client = await connect(url).catch((error) => {
      throw new Error(`The database cannot be opened: ${reasonOf(error)}. Check its URL, as psql would take it.`);
    });
    await client.query(BEGIN).catch(async (error) => {
      await client.end();
      throw error;
    });
    return new Snapshot(client);
  }

  async databaseName(): Promise<string> {
    return (await this.client.query<{ name: string }>("SELECT current_database() AS name")).rows[0].name;
  }

  tables(): Promise<DeclaredTable[]> {
    return declaredTables(this.client);
  }

  /** It also locks the table against TRUNCATE and ALTER, which a snapshot does not hide. */
  async hasRows(table: DeclaredTable): Promise<boolean> {
    return (await this.client.query(`SELECT FROM ${sqlName(table)} LIMIT 1`)).rowCount === 1;
  }

  /** Postgres sends no faster than this is read. */
  async *csv({ name, header, query }: TableExport): AsyncGenerator<Uint8Array> {
    // With every cell in quotes, none starts a comment. A NULL has no quotes.
    yield Buffer.from(`sep=,\n${header.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(",")}\n`);
    try {
      const copy = copyTo(`COPY (${query}) TO STDOUT (FORMAT csv, FORCE_QUOTE *)`);
      // Closing the snapshot fails a copy that nobody reads any more.
      yield* this.client.query(copy).on("error", () => {});
    } catch (error) {
      throw new Error(`The table ${name} could not be read: ${reasonOf(error)}. No dataset was made.`);
    }
  }

  /** It may be called again. */
  close(): Promise<void> {
    return this.client.end();
  }
}
