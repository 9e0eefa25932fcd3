import type { AddressInfo } from "node:net";
import { type InstanceSettings, openInstance } from "../jobs/instance.js";
import type { PredictorOptions } from "../jobs/predictor/options.js";
import type { Entries } from "../jobs/processes/child.js";
import { isLoopback } from "../outbound/loopback.js";
import type { AccessSettings } from "./access.js";
import type { App } from "./services.js";

export interface ServerSettings extends InstanceSettings, AccessSettings {
  port: number;
  host: string;
  predictorBytes: number;
  predictor?: Partial<PredictorOptions>;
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

/** Runs the API, a worker and the predictor. */
export async function startServer(settings: ServerSettings, entries?: Entries): Promise<RunningServer> {
  const { host, adminKey } = settings;
  if (adminKey === undefined && !isLoopback(host)) {
    const wayOut = "Set NODEWISE_ADMIN_KEY too, for example to the output of `openssl rand -hex 32`.";
    throw new Error(`HOST is ${host}, which would open the server to anyone who can reach it. ${wayOut}`);
  }
  // Before listening, since the worker begins by sweeping away uploads that have no row.
  // The routes load while the database starts, in its own process.
  const [instance, { buildApp }, { Predictor }] = await Promise.all([
    openInstance(settings, entries),
    import("./app.js"),
    import("../jobs/predictor/predictor.js"),
  ]);
  const predictor = new Predictor(instance, settings.predictorBytes, settings.predictor);
  const app = await buildApp({ ...instance, predictor }, { ...settings, log: instance.log });
  const close = (): Promise<void> => instance.close(() => stopListening(app).then(() => predictor.close()));

  try {
    return { url: await listen(app, settings), close };
  } catch (error) {
    await close();
    throw error;
  }
}
