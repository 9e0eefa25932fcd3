// From the words of a command line to a command, its operands and its flags.
import { parseArgs } from "node:util";
import { nearestName } from "../spec/nearest.js";
import type { Command, FlagValues } from "./command.js";
import { COMMANDS } from "./commands.js";
import { usageOf } from "./help.js";
import { SETTINGS, UsageError } from "./settings.js";

const SHARED = {
  ...Object.fromEntries(Object.keys(SETTINGS).map((flag) => [flag, { type: "string" as const }])),
  help: { type: "boolean", short: "h" },
  version: { type: "boolean", short: "v" },
} as const;
/** Flags may come before the command, so a flag has the same type in every command. */
const EVERY_FLAG = Object.assign({}, SHARED, ...[...COMMANDS.values()].map(({ flags }) => flags));

export const commandNameIn = (args: string[]): string | undefined =>
  parseArgs({ args, options: EVERY_FLAG, strict: false }).positionals[0];

export function findCommand(name = ""): Command {
  const command = COMMANDS.get(name);
  if (command) return command;
  const mistake = name ? `There is no command "${name}".` : "Name a command.";
  throw new UsageError(`${mistake} The commands are ${[...COMMANDS.keys()].join(", ")}.`);
}

export function readArguments(args: string[]): { name?: string; operands: string[]; flags: FlagValues } {
  const { tokens, positionals } = parseArgs({ args, options: EVERY_FLAG, strict: false, tokens: true });
  const [name, ...operands] = positionals;
  const options = { ...SHARED, ...(name !== undefined && findCommand(name).flags) };
  const seen = new Set<string>();
  for (const token of tokens) {
    if (token.kind !== "option") continue;
    if (!Object.hasOwn(options, token.name)) {
      const hint = token.rawName.startsWith("--")
        ? `Did you mean --${nearestName(token.name, Object.keys(options))}?`
        : 'Put "--" before operands that start with "-".';
      throw new UsageError(`"nodewise${name ? ` ${name}` : ""}" has no flag ${token.rawName}. ${hint}`);
    }
    const isRequestFlag = !Object.hasOwn(SHARED, token.name);
    if (isRequestFlag && seen.has(token.name)) throw new UsageError(`${token.rawName} is given twice. Give it once.`);
    seen.add(token.name);
  }
  try {
    return { name, operands, flags: parseArgs({ args, options, allowPositionals: true }).values };
  } catch (error) {
    throw new UsageError((error as Error).message.replaceAll("\n", " ").replace(/\.?$/, "."));
  }
}

export function checkOperands(name: string, command: Command, given: string[]): void {
  const { operands = [] } = command;
  const least = operands.filter((operand) => !operand.startsWith("[")).length;
  const most = operands.at(-1)?.includes("...") ? Number.POSITIVE_INFINITY : operands.length;
  if (given.length < least || given.length > most || given.includes("")) {
    throw new UsageError(`The usage is "${usageOf(name, command)} [flags]".`);
  }
}
