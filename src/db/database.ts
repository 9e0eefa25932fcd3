import type { Logger } from "pino";
import type { DataSource } from "typeorm";
import { AuditStore } from "./audit-store.js";
import { Changes } from "./changes.js";
import { connect, type DatabaseLocation } from "./connection.js";
import { DatasetStore } from "./dataset-store.js";
import { DeliveryQueue } from "./delivery-queue.js";
import type { EmbeddedServer } from "./embedded/server.js";
import { stampSchema } from "./embedded-version.js";
import { EventStore } from "./event-store.js";
import { ImportQueue } from "./import-queue.js";
import { JobDetailsReader } from "./job-details.js";
import { JobQueue } from "./job-queue.js";
import { JobStore } from "./job-store.js";
import { KeyStore } from "./key-store.js";
import { ModelStore } from "./model-store.js";
import { NotifyChannel } from "./notify-channel.js";
import { ReplyStore } from "./reply-store.js";
import { appliedMigrations, assertKnownMigrations, lockSchema } from "./schema.js";
import { assertUnicode } from "./suitability.js";
import { WorkerStore } from "./worker-store.js";

const MAINTENANCE_MS = 60_000;

/** Several servers may start at once on a new database; one migrates while the others wait. */
async function migrateInTurn(source: DataSource): Promise<void> {
  await assertUnicode(source.manager);
  const runner = source.createQueryRunner();
  try {
    await runner.startTransaction();
    // It holds the lock while another connection migrates.
    await runner.query("SET LOCAL idle_in_transaction_session_timeout = 0");
    await lockSchema(runner);
    // A newer release may have had its turn first.
    assertKnownMigrations("It", await appliedMigrations(runner.manager));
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
  readonly jobDetails: JobDetailsReader;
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
    private readonly channel?: NotifyChannel,
  ) {
    // With no other writer, polling only serves to try again after an error.
    this.changes = new Changes(embedded ? 5000 : 500, (topics) => channel?.send(topics));
    this.datasets = new DatasetStore(source, this.changes);
    this.importQueue = new ImportQueue(source, this.changes);
    this.jobs = new JobStore(source, this.changes);
    this.jobDetails = new JobDetailsReader(source);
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
    const { source, embedded, postgres } = await connect(location, log, async (source) => {
      if ("url" in location) return migrateInTurn(source);
      await source.runMigrations();
      stampSchema(location.folder);
    });
    const channel = postgres && new NotifyChannel(source, postgres, log);
    const database = new Database(source, embedded, channel);
    await channel?.listen((topic) => database.changes.relay(topic));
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

  /** Whether the row stands now, whatever is remembered of it. */
  async has(resource: "dataset" | "model" | "job", id: string): Promise<boolean> {
    return (await this.source.query<unknown[]>(`SELECT 1 FROM ${resource}s WHERE id = $1`, [id])).length > 0;
  }

  async ping(): Promise<void> {
    await this.source.query("SELECT 1");
  }

  async close(): Promise<void> {
    clearInterval(this.#maintenance);
    await this.channel?.close();
    await this.source.destroy();
    await this.embedded?.stop();
  }
}
