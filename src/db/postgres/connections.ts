// After a failover, or when a firewall forgets them, connections stay open and never answer. A time limit on queries
// would also end those that are only slow, so when one is overdue, a new connection asks the server how it stands.
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import type { Logger } from "pino";
import { type Transport, transportsFor } from "../../outbound/postgres-transports.js";
import { isOutage } from "../outage.js";

const CONNECT_MS = 10_000;
const KEEP_ALIVE_MS = 10_000;
const LOOK_MS = 1000;
/** After this many looks without a byte, a query is overdue. */
const OVERDUE_LOOKS = 4;
const ASK_MS = 5000;
/** For a reply that was on its way, and for the server to return a goodbye. */
const GRACE_MS = 500;
/** After a try at connecting has timed out, others fail at once for this long, so that a shutdown waits only once. */
const REST_MS = 1000;

/** Whatever the server's, the database's or the role's defaults are. */
const SESSION_SETTINGS = `
  SET DateStyle = ISO;
  SET extra_float_digits = 3;
  SET default_transaction_isolation = 'read committed';
  -- The server frees the locks of a connection that has gone silent in a transaction.
  SET idle_in_transaction_session_timeout = '10s';
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`;

/** What the driver's types leave out. */
interface ClientState {
  processID: number | null;
  /** False from the sending of a query to the end of its reply. */
  readyForQuery?: boolean;
}

/** Makes the connections to one Postgres server, and ends those that have gone silent. */
export class Connections {
  /** For a pool, and for `new config.Client(config)`. */
  readonly config: pg.PoolConfig & { Client: new (config?: pg.ClientConfig) => pg.Client };
  /** For each open connection, how to end it if it has heard nothing since a time. */
  readonly #open = new Set<(since: number) => void>();
  #restUntil = 0;

  private constructor(
    private readonly transport: Transport,
    private readonly log: Logger,
  ) {
    const watch = (client: pg.Client): void => this.#watch(client);
    this.config = {
      ...transport,
      connectionTimeoutMillis: CONNECT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: KEEP_ALIVE_MS,
      onConnect: (client) => client.query(SESSION_SETTINGS),
      Client: class extends pg.Client {
        constructor(config?: pg.ClientConfig) {
          super(config);
          watch(this);
        }
      },
    };
  }

  /** Keeps the first transport that the server accepts, so a later connection never falls back to plain text. */
  static async to(url: string, log: Logger): Promise<Connections> {
    const transports = transportsFor(url);
    if (transports.length === 1) return new Connections(transports[0], log);
    const refusals = new Set<string>();
    for (const transport of transports) {
      const connections = new Connections(transport, log);
      try {
        await connections.#queryOnce("SELECT 1", [], CONNECT_MS);
        return connections;
      } catch (error) {
        const { message } = error as Error;
        // A server may also hang up on a handshake that it cannot make.
        if (isOutage(error) && !/unexpectedly|ECONNRESET/.test(message)) throw error;
        if (message !== "The server does not support SSL connections") refusals.add(message);
      }
    }
    throw new Error([...refusals].join("; "));
  }

  /** On a connection of its own, which is gone within `limitMs`. */
  async #queryOnce(sql: string, values: unknown[], limitMs: number): Promise<unknown[]> {
    const client = new pg.Client({ ...this.transport, application_name: "nodewise probe" }).on("error", () => {});
    const limit = setTimeout(() => {
      this.#restUntil = performance.now() + GRACE_MS + REST_MS;
      client.connection.stream.destroy(new Error("timeout exceeded when trying to connect"));
    }, limitMs);
    try {
      await client.connect();
      return (await client.query(sql, values)).rows;
    } finally {
      await client.end();
      clearTimeout(limit);
    }
  }

  async #isBusy(processID: number | null): Promise<boolean> {
    const sql = `SELECT 1 FROM pg_stat_activity WHERE pid = $1 AND pid <> pg_backend_pid()
      AND state NOT LIKE 'idle%' AND wait_event_type IS DISTINCT FROM 'Client'`;
    const rows = await this.#queryOnce(sql, [processID], ASK_MS).catch(() => []);
    return rows.length > 0;
  }

  #watch(client: pg.Client): void {
    const { connection } = client;
    const state = client as pg.Client & ClientState;
    const createdAt = performance.now();
    const cutOff = (why: string): void => void connection.stream.destroy(new Error(`Connection terminated: ${why}`));
    // The caller connects within this tick.
    if (createdAt < this.#restUntil) process.nextTick(cutOff, "the server has just failed to answer");

    let heardAt = 0;
    let quietLooks = 0;
    let looking: NodeJS.Timeout | undefined;
    const endIfQuiet = (since: number): void => {
      if (heardAt <= since && state.readyForQuery) cutOff("it is as old as one that went silent");
    };
    const look = async (): Promise<void> => {
      if (connection.stream.writableEnded) return void connection.stream.destroy();
      quietLooks = state.readyForQuery ? 0 : quietLooks + 1;
      if (quietLooks !== OVERDUE_LOOKS) return;
      const lastHeardAt = heardAt;
      const askedAt = performance.now();
      if (await this.#isBusy(state.processID)) {
        quietLooks = 0;
        return;
      }
      await sleep(GRACE_MS);
      if (heardAt !== lastHeardAt || connection.stream.destroyed) return;
      this.log.warn("A database connection has gone silent. It is closed, and another will be made.");
      cutOff("the server stopped answering");
      // Otherwise each idle one would cost as long again.
      for (const end of this.#open) end(askedAt - (OVERDUE_LOOKS - 1) * LOOK_MS);
    };

    client.once("connect", () => {
      heardAt = performance.now();
      connection.stream.on("data", () => {
        heardAt = performance.now();
        quietLooks = 0;
      });
      // After our goodbye there is nothing to wait for.
      connection.stream.once("finish", () => connection.stream.destroy());
      looking = setInterval(look, LOOK_MS).unref();
      this.#open.add(endIfQuiet);
    });
    connection.once("end", () => {
      const now = performance.now();
      if (!looking && now - createdAt > CONNECT_MS - LOOK_MS) this.#restUntil = now + REST_MS;
      clearInterval(looking);
      this.#open.delete(endIfQuiet);
    });
  }
}
