import { setMaxListeners } from "node:events";
import fs from "node:fs/promises";
import type { AddressInfo } from "node:net";
import { type Logger, pino } from "pino";
import { Database } from "../db/database.js";
import { chooseBackend } from "../engine/backends/availability.js";
import { DataFolder } from "../jobs/data-folder.js";
import { Machine } from "../jobs/hardware/machine.js";
import { Predictor } from "../jobs/predictor.js";
import { ENTRIES, type Entries } from "../jobs/processes/child.js";
import { startWorker } from "../jobs/worker.js";
import { isLoopback } from "./access.js";
import { buildApp } from "./app.js";
import type { App } from "./services.js";

export interface ServerSettings {
  port: number;
  host: string;
  dataDir: string;
  /** Unset: the embedded database. */
  databaseUrl?: string;
  adminKey?: string;
  /** Jobs at once on the CPU. Each GPU runs one more. */
  concurrency: number;
  predictorBytes: number;
  logLevel: string;
}

export interface RunningServer {
  url: string;
  /** Hands running jobs back to the queue, lets requests finish, and stops every child process. */
  close(): Promise<void>;
}

const REQUEST_GRACE_MS = 5000;

async function listen(app: App, { host, port }: ServerSettings): Promise<string> {
  await app.listen({ host, port, listenTextResolver: (address) => `Listening on ${address}` }).catch((cause) => {
    const why = cause.code === "EADDRINUSE" ? "it is in use" : cause.message;
    throw new Error(`Cannot listen on port ${port} of ${host}: ${why}. Set PORT or HOST to another.`, { cause });
  });
  return `http://${host.includes(":") ? `[${host}]` : host}:${(app.server.address() as AddressInfo).port}`;
}

async function stopListening(app: App): Promise<void> {
  // A connection that falls idle after close() would otherwise be kept alive.
  const idle = setInterval(() => app.server.closeIdleConnections(), 50);
  const cutOff = setTimeout(() => {
    app.server.closeAllConnections();
    for (const client of app.websocketServer.clients) client.terminate();
  }, REQUEST_GRACE_MS);
  await app.close();
  clearInterval(idle);
  clearTimeout(cutOff);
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

/** Runs the API, a worker and the predictor. */
export async function startServer(settings: ServerSettings, entries: Entries = ENTRIES): Promise<RunningServer> {
  const { host, adminKey, databaseUrl } = settings;
  if (adminKey === undefined && !isLoopback(host)) {
    const wayOut = "Set NODEWISE_ADMIN_KEY too, for example to the output of `openssl rand -hex 32`.";
    throw new Error(`HOST is ${host}, which would open the server to anyone who can reach it. ${wayOut}`);
  }
  const log = pino({ level: settings.logLevel, base: undefined, timestamp: pino.stdTimeFunctions.isoTime });
  const data = new DataFolder(settings.dataDir);
  await fs.mkdir(data.root, { recursive: true }).catch((cause) => {
    throw new Error(`Cannot create the data directory: ${cause.message}. Set NODEWISE_DATA_DIR to another.`, { cause });
  });
  const machine = new Machine(entries.probe, log);
  await machine.cpu();

  const database = await Database.open(databaseUrl ? { url: databaseUrl } : { folder: data.database() }, log);
  const place = { database, data, entries, log };
  const predictor = new Predictor(place, settings.predictorBytes);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const app = await buildApp({ database, data, predictor, machine, closing: closing.signal }, { adminKey, log });
  // Before listening, since the worker begins by sweeping away uploads that have no row.
  const worker = await startWorker(place, { ...settings, machine });
  // Only requests and jobs that need a GPU wait for this.
  logHardware(machine, log, closing.signal).catch((err) => log.error({ err }, "The GPUs could not be probed"));

  async function close(): Promise<void> {
    closing.abort();
    await Promise.all([worker.drain(), stopListening(app)]);
    machine.close();
    await predictor.close();
    await database.close();
  }

  try {
    return { url: await listen(app, settings), close };
  } catch (error) {
    await close();
    throw error;
  }
}
