#!/usr/bin/env node
import { parseArgs } from "node:util";
import type { ServerSettings } from "../api/server.js";
import { VERSION } from "../api/version.js";
import { type Flag, readSettings, SETTINGS, UsageError } from "./settings.js";

const settingLines = Object.entries(SETTINGS).map(
  ([flag, { variable, fallback, help }]) =>
    `  --${flag.padEnd(14)}${variable.padEnd(23)}${help}${fallback && ` (${fallback})`}`,
);

const HELP = `Trains and serves graph neural networks.

Usage:
  nodewise serve [flags]   run the API and a worker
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

async function serve(settings: ServerSettings): Promise<void> {
  // A second signal changes nothing, because npm passes on a Ctrl-C that this process has already been sent.
  const signalled = new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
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
  else throw new UsageError(command ? `There is no command "${command}". Try "nodewise serve".` : "Name a command.");
} catch (error) {
  const isUsage = error instanceof UsageError;
  console.error(`nodewise: ${(error as Error).message}${isUsage ? ' See "nodewise --help".' : ""}`);
  process.exit(isUsage ? 2 : 1);
}
