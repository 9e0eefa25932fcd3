import type { Command } from "./command.js";
import { COMMANDS } from "./commands.js";
import { SETTINGS } from "./settings.js";

export const usageOf = (name: string, { operands = [] }: Command): string => ["nodewise", name, ...operands].join(" ");

const commandLines = [...COMMANDS].flatMap(([name, command]) => [
  `  ${usageOf(name, command).padEnd(26)}${command.summary}`,
  ...Object.entries(command.flags ?? {}).map(([flag, { help }]) => `    --${flag.padEnd(22)}${help}`),
]);

const settings = Object.entries(SETTINGS);
const flagWidth = Math.max(...settings.map(([flag]) => flag.length)) + 2;
const variableWidth = Math.max(...settings.map(([, { variable }]) => variable.length)) + 2;
const settingLines = settings.map(
  ([flag, { variable, fallback, help }]) =>
    `  --${flag.padEnd(flagWidth)}${variable.padEnd(variableWidth)}${help}${fallback && ` (${fallback})`}`,
);

export const HELP = `Trains and serves graph neural networks.

Usage:
${commandLines.join("\n")}
  nodewise --help
  nodewise --version

Flags, and the variables that they override:
${settingLines.join("\n")}`;
