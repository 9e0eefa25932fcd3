// One running nodewise, without its API: the data directory, the database, a worker and deliveries.
// `nodewise worker` is an instance alone, and `nodewise serve` adds the API and the predictor.

import { setMaxListeners } from "node:events";
import fs from "node:fs/promises";
import path from "node:path";
import { type Logger, pino } from "pino";
import { Database } from "../db/database.js";
import { chooseBackend } from "../engine/tensor/availability.js";
import { enabledIntegrations } from "../integrations/enabled.js";
import type { IntegrationSettings } from "../integrations/settings.js";
import { projectSecret } from "../integrations/webhook.js";
import type { IntegrationName } from "../spec/delivery.js";
import type { ImportSources, WorkerContext } from "./context.js";
import { DeliveryWorker } from "./deliveries/delivery-worker.js";
import { ENTRIES, type Entries } from "./processes/child.js";
import { OutputConverter } from "./processes/output-converter.js";
import { Previewer } from "./processes/previewer.js";
import { DataFolder } from "./upkeep/data-folder.js";
import { assertMarked, assertNotOfPostgres, assertUsable, writeMarker } from "./upkeep/data-marks.js";
import { closeToOthers, writePrivately } from "./upkeep/data-privacy.js";
import { Machine } from "./worker/hardware/machine.js";
import type { WorkerResources } from "./worker/registration.js";
import { startWorker, type Worker } from "./worker/worker.js";

export interface InstanceSettings extends Omit<WorkerResources, "machine" | "mpi">, ImportSources, IntegrationSettings {
  dataDir: string;
  /** Unset: the embedded database. */
  databaseUrl?: string;
  logLevel: string;
}

export interface Instance extends WorkerContext {
  machine: Machine;
  worker: Worker;
  converter: OutputConverter;
  previewer: Previewer;
  webhookHosts?: string[];
  /** The integrations that this process has settings for. */
  integrations: IntegrationName[];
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

export async function openInstance(settings: InstanceSettings, entries: Entries = ENTRIES): Promise<Instance> {
  const { databaseUrl, webhookHosts, webhookSecret } = settings;
  const log = pino({ level: settings.logLevel, base: undefined, timestamp: pino.stdTimeFunctions.isoTime });
  const data = new DataFolder(settings.dataDir);
  assertUsable(data);
  writePrivately();
  await fs.mkdir(data.root, { recursive: true }).catch((cause) => {
    throw new Error(`Cannot create the data directory: ${cause.message}. Set NODEWISE_DATA_DIR to another.`, { cause });
  });
  if (!databaseUrl) await assertNotOfPostgres(data);
  const integrations = enabledIntegrations(settings, path.join(data.root, "tensorboard"), process.env);
  const machine = new Machine(entries.probe, log);
  await machine.cpu();

  const database = await Database.open(databaseUrl ? { url: databaseUrl } : { folder: data.database() }, log);
  const context = { database, data, entries, log, mirror: settings.mirror, importDir: settings.importDir };
  const deliveryWorker = new DeliveryWorker(database, integrations, log);
  let worker: Worker;
  try {
    if (databaseUrl) await assertMarked(data, await database.workers.dataMarker((name) => writeMarker(data, name)));
    // Only now is the directory known to be this database's.
    await closeToOthers(data.root, log);
    await deliveryWorker.start();
    worker = await startWorker(context, { ...settings, machine });
  } catch (error) {
    await deliveryWorker.stop();
    await database.close();
    throw error;
  }
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  // Only requests and jobs that need a GPU wait for this.
  if (worker.registration)
    logHardware(machine, log, closing.signal).catch((err) => log.error({ err }, "The GPUs could not be probed"));

  async function close(stopUsers?: () => Promise<void>): Promise<void> {
    closing.abort();
    await Promise.all([worker.drain(), deliveryWorker.stop(), stopUsers?.()]);
    machine.close();
    await database.close();
  }

  return {
    ...context,
    machine,
    worker,
    converter: new OutputConverter(entries.convert, log),
    previewer: new Previewer(entries.preview, log),
    webhookHosts,
    integrations: integrations.map(({ name }) => name),
    webhookSecretOf: (project) => webhookSecret && projectSecret(webhookSecret, project),
    closing: closing.signal,
    close,
  };
}
