#!/usr/bin/env node
import { parseArgs } from "node:util";
import type { ServerSettings } from "../api/server.js";
import { VERSION } from "../spec/version.js";
import { type Flag, readSettings, SETTINGS, UsageError } from "./settings.js";

const settingLines = Object.entries(SETTINGS).map(
  ([flag, { variable, fallback, help }]) =>
    `  --${flag.padEnd(17)}${variable.padEnd(26)}${help}${fallback && ` (${fallback})`}`,
);

const HELP = `Trains and serves graph neural networks.

Usage:
  nodewise serve [flags]    run the API and a worker
  nodewise worker [flags]   run a worker alone; it needs the server's DATABASE_URL and data directory
  nodewise --help
  nodewise --version

Flags, and the variables that they override:
${settingLines.join("\n")}`;

function parse(): { values: Partial<Record<Flag, string>> & { help?: boolean; version?: boolean }; command: string } {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: {
        ...Object.fromEntries(Object.keys(SETTINGS).map((flag) => [flag, { type: "string" as const }])),
        help: { type: "boolean", short: "h" },
        version: { type: "boolean", short: "v" },
      },
    });
    return { values, command: positionals.join(" ") };
  } catch (error) {
    throw new UsageError(`${(error as Error).message.split(". ")[0]}.`);
  }
}

/** A second signal changes nothing, because npm passes on a Ctrl-C that this process has already been sent. */
const nextSignal = (): Promise<unknown> =>
  new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));

async function work(settings: ServerSettings): Promise<void> {
  if (!settings.databaseUrl) {
    throw new UsageError(
      "A worker needs DATABASE_URL, the Postgres that the server uses: the embedded database cannot be shared.",
    );
  }
  if (settings.concurrency === 0)
    throw new UsageError("A worker's concurrency must be at least 1, or it would run no job.");
  const signalled = nextSignal();
  const { openStation } = await import("../jobs/station.js");
  const {
    worker: { presence },
    close,
  } = await openStation(settings);
  const probed = await Promise.race([presence?.publish().then(() => true), signalled.then(() => false)]);
  if (probed) console.error(`nodewise ${VERSION} is ready as worker ${presence?.record.id}`);
  await signalled;
  await close();
}

async function serve(settings: ServerSettings): Promise<void> {
  const signalled = nextSignal();
  // Loaded here, so that --help and mistakes are answered at once.
  const { startServer } = await import("../api/server.js");
  const server = await startServer(settings);
  console.error(`nodewise ${VERSION} is ready at ${server.url} (try ${server.url}/docs)`);
  await signalled;
  await server.close();
}

try {
  const { values, command } = parse();
  if (values.help) console.log(HELP);
  else if (values.version) console.log(VERSION);
  else if (command === "serve") await serve(readSettings(values, process.env));
  else if (command === "worker") await work(readSettings(values, process.env));
  else throw new UsageError(command ? `There is no command "${command}". Try "nodewise serve".` : "Name a command.");
} catch (error) {
  const isUsage = error instanceof UsageError;
  console.error(`nodewise: ${(error as Error).message}${isUsage ? ' See "nodewise --help".' : ""}`);
  process.exit(isUsage ? 2 : 1);
}
