// Finds the server that a command speaks to, or starts one for as long as the command takes.
import type { RunningServer, ServerSettings } from "../api/server.js";
import { ApiError, Client, type Job } from "../client/index.js";
import type { IntegrationName } from "../spec/delivery.js";
import type { FlagSpec, FlagValues, Invocation } from "./command.js";
import { awaitDeliveries } from "./deliveries.js";
import { problemLines } from "./reports/problem.js";
import { UsageError } from "./settings.js";
import { interruptibly } from "./signals.js";
import { jsonLines, note, print } from "./terminal.js";

export const CLIENT_FLAGS: Record<string, FlagSpec> = {
  url: { value: "URL", help: "a server to use (NODEWISE_URL); by default the one at HOST and PORT" },
  key: { value: "KEY", help: "its bearer key (NODEWISE_KEY); by default NODEWISE_ADMIN_KEY" },
  json: { help: "print the API's own object, and nothing else, on stdout" },
};

const PROBE_MS = 5000;
const LOOPBACK = "127.0.0.1";

export interface Session {
  client: Client;
  /** Aborted by Ctrl-C. */
  signal: AbortSignal;
  /** The server stops with the command. */
  isTemporary: boolean;
  /** Lets a temporary server send what it still owes of a job that has ended. */
  deliver(job: Job, signal?: AbortSignal): Promise<void>;
  /** Prints the object under --json, and otherwise the lines. */
  answer(object: unknown, lines: string[]): void;
}

export function readRemote(flags: FlagValues, env: NodeJS.ProcessEnv): { url?: string; key?: string } {
  if (flags.url === "") throw new UsageError("--url is empty. Give an address, or leave the flag out.");
  const url = (flags.url as string) || env.NODEWISE_URL || undefined;
  const key = (flags.key as string) || env.NODEWISE_KEY || undefined;
  if (url && !(/^https?:\/\/[^\s@?#]+$/.test(url) && URL.canParse(url))) {
    throw new UsageError(`${flags.url ? "--url" : "NODEWISE_URL"} must be like http://host:8080, with no password.`);
  }
  if (key && !/^[!-~]+$/.test(key)) {
    throw new UsageError(`${flags.key ? "--key" : "NODEWISE_KEY"} must be ASCII characters, with no space.`);
  }
  return { url, key };
}

export function localUrl({ host, port }: Pick<ServerSettings, "host" | "port">): string {
  const address = host === "0.0.0.0" ? LOOPBACK : host === "::" ? "::1" : host;
  return `http://${address.includes(":") ? `[${address}]` : address}:${port}`;
}

/** It asks without the key, since any program may have the port. */
async function whoListens(url: string): Promise<"nodewise" | "another" | "nobody"> {
  const signal = AbortSignal.timeout(PROBE_MS);
  try {
    const { items } = await new Client({ url }).request<{ items?: unknown }>("GET", "/v1/presets", { signal });
    return Array.isArray(items) ? "nodewise" : "another";
  } catch (error) {
    if (error instanceof ApiError) {
      return error.problem.code !== "unexpected-reply" && error.problem.status !== 404 ? "nodewise" : "another";
    }
    const { cause } = error as { cause?: { cause?: NodeJS.ErrnoException } };
    return cause?.cause?.code === "ECONNREFUSED" ? "nobody" : "another";
  }
}

async function startTemporary(settings: ServerSettings, changes: Partial<ServerSettings>): Promise<RunningServer> {
  const { startServer } = await import("../api/server.js");
  // The log would go to stdout, which is the answer's.
  return startServer({ ...settings, host: LOOPBACK, logLevel: "silent", ...changes }).catch((cause: Error) => {
    if (!cause.message.includes("in use by another nodewise process")) throw cause;
    const fault = `${settings.dataDir} is in use by another nodewise process, and none answers at ${localUrl(settings)}.`;
    const wayOut = "If it is a server, give its port with --port or its address with --url. Otherwise let it finish.";
    throw new Error(`${fault} ${wayOut}`, { cause });
  });
}

function integrationsOf({ mlflowUri, webhookHosts = [] }: ServerSettings): IntegrationName[] {
  const integrations: IntegrationName[] = ["tensorboard"];
  if (mlflowUri) integrations.push("mlflow");
  if (webhookHosts.length > 0) integrations.push("webhook");
  return integrations;
}

/** A temporary server takes jobs from the queue, takes PORT, and sends to other servers only for a command that `runsJobs`. */
export function withServer(
  { settings, flags }: Invocation,
  { runsJobs }: { runsJobs: boolean },
  work: (session: Session) => Promise<void>,
): Promise<void> {
  // This machine's admin key is not for a server elsewhere.
  const { url: remote, key = remote ? undefined : settings.adminKey } = readRemote(flags, process.env);
  const answer = (object: unknown, lines: string[]): void => print(flags.json ? jsonLines(object) : lines);

  async function find(): Promise<{ url: string; close?: RunningServer["close"] }> {
    if (remote) return { url: remote };
    const url = localUrl(settings);
    const listener = settings.port === 0 ? "nobody" : await whoListens(url);
    if (listener === "nodewise") {
      if (flags["data-dir"]) note(`Using the server at ${url}, which has its own data directory.`);
      return { url };
    }
    if (!runsJobs) return startTemporary(settings, { port: 0, concurrency: 0, mlflowUri: undefined, webhookHosts: [] });
    note(`No server is running at ${url}, so one is started on ${settings.dataDir} for this command.`);
    note(...settings.warnings);
    return startTemporary(settings, { port: listener === "nobody" ? settings.port : 0 });
  }

  return interruptibly("", async (signal) => {
    const { url, close } = await find();
    try {
      signal.throwIfAborted();
      const client = new Client({ url, key });
      const isTemporary = close !== undefined;
      const integrations = isTemporary ? integrationsOf(settings) : [];
      const deliver: Session["deliver"] = (job, signal) => awaitDeliveries(client, job, integrations, signal);
      await work({ client, signal, isTemporary, deliver, answer });
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      answer(error.problem, []);
      note(...problemLines(error.problem));
      process.exitCode = 1;
    } finally {
      await close?.();
    }
  });
}
