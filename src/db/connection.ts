import pg from "pg";
import type { Logger } from "pino";
import { DataSource } from "typeorm";
import { EmbeddedServer } from "./embedded/server.js";
import { assertOpenable } from "./embedded-version.js";
import { DatasetEntity, JobEntity, ModelEntity } from "./entities.js";
import { appliedMigrations, assertKnownMigrations, MIGRATIONS } from "./schema.js";
import { AuditEntity, KeyEntity } from "./team-entities.js";

/** A Postgres server, or the folder of an embedded one. */
export type DatabaseLocation = { url: string } | { folder: string };

export interface Connection {
  source: DataSource;
  embedded?: EmbeddedServer;
  close(): Promise<void>;
}

/** Refuses a newer release's database. `prepare` is part of opening, and nothing else changes the schema. */
export async function connect(
  location: DatabaseLocation,
  log: Logger,
  prepare?: (source: DataSource) => Promise<unknown>,
): Promise<Connection> {
  if ("folder" in location) assertOpenable(location.folder);
  const embedded = "folder" in location ? await EmbeddedServer.start(location.folder, log) : undefined;
  const source = new DataSource({
    type: "postgres",
    driver: pg,
    ...("url" in location && { url: location.url, poolSize: 10, connectTimeoutMS: 10_000 }),
    // PGlite has one session, and loses writes when connections share it. So a transaction must use its own
    // manager throughout: a query on the pool would wait for ever.
    ...(embedded && { host: embedded.socketFolder, port: 5432, username: "postgres", database: "postgres" }),
    ...(embedded && { poolSize: 1, ssl: false, extra: { idleTimeoutMillis: 0 } }),
    applicationName: "nodewise",
    installExtensions: false,
    entities: [DatasetEntity, JobEntity, ModelEntity, KeyEntity, AuditEntity],
    migrations: MIGRATIONS,
    poolErrorHandler: (error: unknown) => log.warn(`A database connection was lost: ${error}`),
  });
  async function close(): Promise<void> {
    if (source.isInitialized) await source.destroy();
    await embedded?.stop();
  }
  try {
    await source.initialize();
    assertKnownMigrations("It", await appliedMigrations(source.manager));
    await prepare?.(source);
  } catch (cause) {
    await close();
    const { message, code } = cause as NodeJS.ErrnoException;
    const what = embedded ? "The embedded database" : "The database at DATABASE_URL";
    throw new Error(`${what} could not be opened: ${message || code}`, { cause });
  }
  return { source, embedded, close };
}
