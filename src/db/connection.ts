import pg from "pg";
import type { Logger } from "pino";
import { DataSource } from "typeorm";
import { type Durability, EmbeddedServer } from "./embedded/server.js";
import { assertOpenable } from "./embedded-version.js";
import { DatasetEntity, JobEntity, ModelEntity } from "./entities.js";
import { Connections } from "./postgres/connections.js";
import { appliedMigrations, assertKnownMigrations, MIGRATIONS } from "./schema.js";
import { assertOursOrEmpty } from "./suitability.js";
import { AuditEntity, KeyEntity } from "./team-entities.js";

/** A Postgres server, or the folder of an embedded one. */
export type DatabaseLocation = { url: string } | { folder: string; durability?: Durability };

export interface Connection {
  source: DataSource;
  embedded?: EmbeddedServer;
  postgres?: Connections;
  close(): Promise<void>;
}

function dataSourceAt(place: EmbeddedServer | Connections, log: Logger): DataSource {
  // PGlite has one session, and loses writes when connections share it. So a transaction must use its own
  // manager throughout: a query on the pool would wait for ever.
  const extra =
    place instanceof EmbeddedServer
      ? {
          host: place.socketFolder,
          port: 5432,
          user: "postgres",
          database: "postgres",
          ssl: false,
          max: 1,
          idleTimeoutMillis: 0,
        }
      : { ...place.config, max: 10 };
  return new DataSource({
    type: "postgres",
    driver: pg,
    extra,
    applicationName: "nodewise",
    installExtensions: false,
    entities: [DatasetEntity, JobEntity, ModelEntity, KeyEntity, AuditEntity],
    migrations: MIGRATIONS,
    poolErrorHandler: (error: unknown) => log.warn(`A database connection was lost: ${error}`),
  });
}

/**
 * Refuses a newer release's database, and another application's. `prepare` is part of opening, and nothing else changes
 * the schema.
 */
export async function connect(
  location: DatabaseLocation,
  log: Logger,
  prepare?: (source: DataSource) => Promise<unknown>,
): Promise<Connection> {
  function refuse(cause: NodeJS.ErrnoException): never {
    const what = "url" in location ? "The database at DATABASE_URL" : "The embedded database";
    throw new Error(`${what} could not be opened: ${cause.message || cause.code}`, { cause });
  }
  if ("folder" in location) assertOpenable(location.folder);
  const place =
    "url" in location
      ? await Connections.to(location.url, log).catch(refuse)
      : await EmbeddedServer.start(location.folder, log, location.durability);
  const embedded = place instanceof EmbeddedServer ? place : undefined;
  const postgres = place instanceof Connections ? place : undefined;
  const source = dataSourceAt(place, log);
  async function close(): Promise<void> {
    if (source.isInitialized) await source.destroy();
    await embedded?.stop();
  }
  try {
    await source.initialize();
    if (postgres) await assertOursOrEmpty(source.manager);
    assertKnownMigrations("It", await appliedMigrations(source.manager));
    await prepare?.(source);
  } catch (error) {
    await close();
    refuse(error as Error);
  }
  return { source, embedded, postgres, close };
}

export const isPostgres = (source: DataSource): boolean => "connectionString" in source.options.extra;
