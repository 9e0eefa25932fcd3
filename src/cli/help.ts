import type { Command } from "./command.js";
import { COMMANDS } from "./commands.js";
import { SETTINGS } from "./settings.js";
import { table } from "./terminal.js";

export const usageOf = (name: string, { operands = [] }: Command): string => ["nodewise", name, ...operands].join(" ");

const section = (title: string, rows: string[][]): string[] =>
  rows.length > 0 ? ["", title, ...table(rows).map((line) => `  ${line}`)] : [];

const settingsSection = (): string[] =>
  section(
    "Settings of a server, and the variables that they override:",
    Object.entries(SETTINGS).map(([flag, { variable, fallback, help }]) => [
      `--${flag}`,
      variable,
      `${help}${fallback && ` (${fallback})`}`,
    ]),
  );

export const generalHelp = (): string[] => [
  "Trains and serves graph neural networks.",
  ...section("Usage:", [
    ...[...COMMANDS].map(([name, command]) => [usageOf(name, command), command.summary]),
    ["nodewise COMMAND --help", "a command's own flags"],
    ["nodewise --version"],
  ]),
  ...settingsSection(),
];

export function commandHelp(name: string, command: Command): string[] {
  const { summary, flags = {}, examples = [] } = command;
  const flagRows = Object.entries(flags).map(([flag, { value = "", help }]) => [`--${flag} ${value}`, help]);
  return [
    `${usageOf(name, command)} [flags]: ${summary}`,
    ...section(
      "Examples:",
      examples.map((example) => [`nodewise ${example}`]),
    ),
    ...section("Flags:", flagRows),
    ...(flags.url ? ["", 'It also takes the settings in "nodewise --help", such as --data-dir.'] : settingsSection()),
  ];
}
