import pg from "pg";
import type { Logger } from "pino";
import { DataSource } from "typeorm";
import { AuditStore } from "./audit-store.js";
import { Changes } from "./changes.js";
import { DatasetStore } from "./dataset-store.js";
import { DeliveryQueue } from "./delivery-queue.js";
import { EmbeddedServer } from "./embedded/server.js";
import { DatasetEntity, JobEntity, ModelEntity } from "./entities.js";
import { EventStore } from "./event-store.js";
import { ImportQueue } from "./import-queue.js";
import { JobQueue } from "./job-queue.js";
import { JobStore } from "./job-store.js";
import { KeyStore } from "./key-store.js";
import { Checksums } from "./migrations/checksums.js";
import { Deliveries } from "./migrations/deliveries.js";
import { DownloadProgress } from "./migrations/download-progress.js";
import { FirstReplies } from "./migrations/first-replies.js";
import { Initial } from "./migrations/initial.js";
import { JobHardware } from "./migrations/job-hardware.js";
import { Registry } from "./migrations/registry.js";
import { Teams } from "./migrations/teams.js";
import { Workers } from "./migrations/workers.js";
import { ModelStore } from "./model-store.js";
import { Relay } from "./relay.js";
import { ReplyStore } from "./reply-store.js";
import { AuditEntity, KeyEntity } from "./team-entities.js";
import { WorkerStore } from "./worker-store.js";

/** A Postgres server, or the folder of an embedded one. */
export type DatabaseLocation = { url: string } | { folder: string };

const MIGRATION_LOCK = 0x6e6f6465;
const MAINTENANCE_MS = 60_000;

/** Several servers may start at once on a new database; one migrates while the others wait. */
async function migrateInTurn(source: DataSource): Promise<void> {
  const runner = source.createQueryRunner();
  try {
    await runner.startTransaction();
    await runner.query("SELECT pg_advisory_xact_lock($1)", [MIGRATION_LOCK]);
    await source.runMigrations();
    await runner.commitTransaction();
  } finally {
    await runner.release();
  }
}

export class Database {
  readonly changes: Changes;
  readonly datasets: DatasetStore;
  readonly importQueue: ImportQueue;
  readonly jobs: JobStore;
  readonly jobQueue: JobQueue;
  readonly events: EventStore;
  readonly models: ModelStore;
  readonly workers: WorkerStore;
  readonly deliveries: DeliveryQueue;
  readonly keys: KeyStore;
  readonly audit: AuditStore;
  readonly replies: ReplyStore;
  #maintenance?: NodeJS.Timeout;

  private constructor(
    readonly source: DataSource,
    /** When set, no other process is using this database. */
    readonly embedded?: EmbeddedServer,
    private readonly relay?: Relay,
  ) {
    // With no other writer, polling only serves to try again after an error.
    this.changes = new Changes(embedded ? 5000 : 500, (topics) => relay?.send(topics));
    this.datasets = new DatasetStore(source, this.changes);
    this.importQueue = new ImportQueue(source, this.changes);
    this.jobs = new JobStore(source, this.changes);
    this.jobQueue = new JobQueue(source, this.changes);
    this.replies = new ReplyStore(source);
    this.events = new EventStore(source, this.changes);
    this.models = new ModelStore(source, this.changes);
    this.keys = new KeyStore(source, this.changes);
    this.audit = new AuditStore(source);
    this.workers = new WorkerStore(source);
    this.deliveries = new DeliveryQueue(source, this.changes);
  }

  /** Connects and brings the schema up to date. */
  static async open(location: DatabaseLocation, log: Logger): Promise<Database> {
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
      migrations: [
        Initial,
        JobHardware,
        Workers,
        DownloadProgress,
        Teams,
        Registry,
        Deliveries,
        FirstReplies,
        Checksums,
      ],
      poolErrorHandler: (error: unknown) => log.warn(`A database connection was lost: ${error}`),
    });
    try {
      await source.initialize();
      await (embedded ? source.runMigrations() : migrateInTurn(source));
    } catch (cause) {
      if (source.isInitialized) await source.destroy();
      await embedded?.stop();
      const { message, code } = cause as NodeJS.ErrnoException;
      const what = embedded ? "The embedded database" : "The database at DATABASE_URL";
      throw new Error(`${what} could not be opened: ${message || code}`, { cause });
    }
    const relay = "url" in location ? new Relay(source, location.url, log) : undefined;
    const database = new Database(source, embedded, relay);
    await relay?.listen((topic) => database.changes.wake(topic));
    if (embedded) {
      const maintain = (): Promise<void> => database.maintain().catch((err) => log.warn({ err }, "Vacuum failed"));
      database.#maintenance = setInterval(maintain, MAINTENANCE_MS).unref();
    }
    return database;
  }

  /** PGlite has no background processes: left alone, its dead rows and its log grow without end. */
  async maintain(): Promise<void> {
    await this.source.query("VACUUM");
    await this.source.query("ANALYZE datasets, jobs, models");
    await this.source.query("CHECKPOINT");
  }

  async ping(): Promise<void> {
    await this.source.query("SELECT 1");
  }

  async close(): Promise<void> {
    clearInterval(this.#maintenance);
    await this.relay?.close();
    await this.source.destroy();
    await this.embedded?.stop();
  }
}
