// What `serve` and `worker` have in common: the data directory, the database, the machine and a worker on it.
import { setMaxListeners } from "node:events";
import fs from "node:fs/promises";
import path from "node:path";
import { type Logger, pino } from "pino";
import { Database } from "../db/database.js";
import { chooseBackend } from "../engine/tensor/availability.js";
import { outletsFor } from "../integrations/enabled.js";
import type { IntegrationSettings } from "../integrations/settings.js";
import { projectSecret } from "../integrations/webhook.js";
import type { OutletName } from "../spec/delivery.js";
import type { ImportSources, Workplace } from "./context.js";
import { Courier } from "./deliveries/delivery-worker.js";
import { ENTRIES, type Entries } from "./processes/child.js";
import { DataFolder } from "./upkeep/data-folder.js";
import { assertMarked, assertNotOfPostgres, assertUsable, writeMarker } from "./upkeep/data-marks.js";
import { closeToOthers, writePrivately } from "./upkeep/data-privacy.js";
import { Machine } from "./worker/hardware/machine.js";
import type { Offer } from "./worker/registration.js";
import { startWorker, type Worker } from "./worker/worker.js";

export interface StationSettings extends Omit<Offer, "machine" | "mpi">, ImportSources, IntegrationSettings {
  dataDir: string;
  /** Unset: the embedded database. */
  databaseUrl?: string;
  logLevel: string;
}

export interface Station extends Workplace {
  machine: Machine;
  worker: Worker;
  webhookHosts?: string[];
  /** Those that this process sends to. */
  outlets: OutletName[];
  webhookSecretOf(project: string): string | undefined;
  /** Aborted when `close` is called. */
  closing: AbortSignal;
  /** Hands running jobs back to the queue while `stopUsers` runs, and then closes the database. */
  close(stopUsers?: () => Promise<void>): Promise<void>;
}

async function logHardware(machine: Machine, log: Logger, closing: AbortSignal): Promise<void> {
  const { warning } = await chooseBackend(machine, { backend: "auto" });
  const { gpus } = await machine.cuda();
  if (closing.aborted) return;
  if (warning) return log.warn(warning);
  for (const { number, name, reason } of gpus) {
    if (reason) log.warn(reason);
    else log.info(`GPU ${number} (${name}) passed its self-test`);
  }
}

export async function openStation(settings: StationSettings, entries: Entries = ENTRIES): Promise<Station> {
  const { databaseUrl, webhookHosts, webhookSecret } = settings;
  const log = pino({ level: settings.logLevel, base: undefined, timestamp: pino.stdTimeFunctions.isoTime });
  const data = new DataFolder(settings.dataDir);
  assertUsable(data);
  writePrivately();
  await fs.mkdir(data.root, { recursive: true }).catch((cause) => {
    throw new Error(`Cannot create the data directory: ${cause.message}. Set NODEWISE_DATA_DIR to another.`, { cause });
  });
  if (!databaseUrl) await assertNotOfPostgres(data);
  const outlets = outletsFor(settings, path.join(data.root, "tensorboard"), process.env);
  const machine = new Machine(entries.probe, log);
  await machine.cpu();

  const database = await Database.open(databaseUrl ? { url: databaseUrl } : { folder: data.database() }, log);
  const place = { database, data, entries, log, mirror: settings.mirror, importDir: settings.importDir };
  const courier = new Courier(database, outlets, log);
  let worker: Worker;
  try {
    if (databaseUrl) await assertMarked(data, await database.workers.dataMarker((name) => writeMarker(data, name)));
    // Only now is the directory known to be this database's.
    await closeToOthers(data.root, log);
    await courier.start();
    worker = await startWorker(place, { ...settings, machine });
  } catch (error) {
    await courier.stop();
    await database.close();
    throw error;
  }
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  // Only requests and jobs that need a GPU wait for this.
  if (worker.presence)
    logHardware(machine, log, closing.signal).catch((err) => log.error({ err }, "The GPUs could not be probed"));

  async function close(stopUsers?: () => Promise<void>): Promise<void> {
    closing.abort();
    await Promise.all([worker.drain(), courier.stop(), stopUsers?.()]);
    machine.close();
    await database.close();
  }

  return {
    ...place,
    machine,
    worker,
    webhookHosts,
    outlets: outlets.map(({ name }) => name),
    webhookSecretOf: (project) => webhookSecret && projectSecret(webhookSecret, project),
    closing: closing.signal,
    close,
  };
}
