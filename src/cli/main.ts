#!/usr/bin/env node
import { VERSION } from "../spec/version.js";
import { checkOperands, commandNameIn, findCommand, readArguments } from "./arguments.js";
import { COMMANDS } from "./commands.js";
import { commandHelp, generalHelp } from "./help.js";
import { type Flag, readSettings, UsageError } from "./settings.js";
import { Interrupted } from "./signals.js";
import { note, print } from "./terminal.js";

async function main(args: string[]): Promise<void> {
  const { name = "", operands, flags } = readArguments(args);
  if (flags.help) return print(name ? commandHelp(name, findCommand(name)) : generalHelp());
  if (flags.version) return print([VERSION]);
  const command = findCommand(name);
  checkOperands(name, command, operands);
  await command.run({ settings: readSettings(flags as Partial<Record<Flag, string>>, process.env), operands, flags });
}

const args = process.argv.slice(2);
try {
  await main(args);
} catch (error) {
  const isUsage = error instanceof UsageError;
  const name = commandNameIn(args) ?? "";
  const help = isUsage ? ` See "nodewise ${COMMANDS.has(name) ? `${name} ` : ""}--help".` : "";
  note(...`nodewise: ${(error as Error).message}${help}`.split("\n"));
  process.exit(error instanceof Interrupted ? error.exitCode : isUsage ? 2 : 1);
}
