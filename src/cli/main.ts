#!/usr/bin/env node
import { commandNameIn, readArguments } from "./arguments.js";
import { COMMANDS } from "./commands.js";
import { withoutPasswords } from "./postgres/address.js";
import { type Flag, readSettings, UsageError } from "./settings.js";
import { Interrupted } from "./signals.js";
import { note } from "./terminal.js";

async function main(args: string[]): Promise<void> {
  const parsed = await readArguments(args);
  if (!parsed) return;
  const { command, operands, flags } = parsed;
  await command.run({ settings: readSettings(flags as Partial<Record<Flag, string>>, process.env), operands, flags });
}

const args = process.argv.slice(2);
try {
  await main(args);
} catch (error) {
  const isUsage = error instanceof UsageError;
  const { name = "" } = commandNameIn(args);
  const help = isUsage ? ` See "nodewise ${COMMANDS.has(name) ? `${name} ` : ""}--help".` : "";
  note(...`nodewise: ${withoutPasswords((error as Error).message, args)}${help}`.split("\n"));
  process.exit(error instanceof Interrupted ? error.exitCode : isUsage ? 2 : 1);
}
