#!/usr/bin/env node
import { parseArgs } from "node:util";
import { VERSION } from "../spec/version.js";
import type { Invocation } from "./command.js";
import { COMMANDS } from "./commands.js";
import { HELP, usageOf } from "./help.js";
import { type Flag, readSettings, SETTINGS, UsageError } from "./settings.js";

const OWN_FLAGS = Object.fromEntries([...COMMANDS.values()].flatMap(({ flags = {} }) => Object.entries(flags)));

function parse(): { values: Invocation["flags"]; positionals: string[] } {
  try {
    return parseArgs({
      allowPositionals: true,
      options: {
        ...Object.fromEntries(Object.keys(SETTINGS).map((flag) => [flag, { type: "string" as const }])),
        ...OWN_FLAGS,
        help: { type: "boolean", short: "h" },
        version: { type: "boolean", short: "v" },
      },
    });
  } catch (error) {
    throw new UsageError(`${(error as Error).message.split(". ")[0]}.`);
  }
}

async function run([name, ...operands]: string[], flags: Invocation["flags"]): Promise<void> {
  const command = COMMANDS.get(name);
  if (!command) {
    const mistake = name ? `There is no command "${name}".` : "Name a command.";
    throw new UsageError(`${mistake} The commands are ${[...COMMANDS.keys()].join(", ")}.`);
  }
  if (operands.length !== (command.operands?.length ?? 0) || operands.includes("")) {
    throw new UsageError(`The usage is "${usageOf(name, command)} [flags]".`);
  }
  const stray = Object.keys(flags).find((flag) => !(flag in SETTINGS || command.flags?.[flag]));
  if (stray) throw new UsageError(`"nodewise ${name}" has no flag --${stray}.`);
  await command.run({ settings: readSettings(flags as Partial<Record<Flag, string>>, process.env), operands, flags });
}

try {
  const { values, positionals } = parse();
  if (values.help) console.log(HELP);
  else if (values.version) console.log(VERSION);
  else await run(positionals, values);
} catch (error) {
  const isUsage = error instanceof UsageError;
  console.error(`nodewise: ${(error as Error).message}${isUsage ? ' See "nodewise --help".' : ""}`);
  process.exit(isUsage ? 2 : 1);
}
