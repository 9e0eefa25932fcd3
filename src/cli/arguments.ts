// From the words of a command line to a command, its operands and its flags. commander parses, and writes the help.
import { CommanderError, Command as Parser } from "commander";
import { VERSION } from "../spec/version.js";
import type { Command, FlagSpec, FlagValues } from "./command.js";
import { COMMANDS } from "./commands.js";
import { SETTINGS, UsageError } from "./settings.js";

const SETTING_FLAGS = Object.entries(SETTINGS).map(([flag, { variable, fallback, help }]): [string, FlagSpec] => [
  flag,
  { value: variable, help: `${help}${fallback && ` (${fallback})`}` },
]);
const EVERY_FLAG = new Map(
  [...SETTING_FLAGS, ...[...COMMANDS.values()].flatMap(({ flags = {} }) => Object.entries(flags))].map(
    ([flag, spec]) => [`--${flag}`, spec],
  ),
);

/** Flags may come before the command's name, so this skips them and their values. */
export function commandNameIn(args: string[]): { name?: string; at: number } {
  const at = args.findIndex((word, i) => !word.startsWith("-") && !EVERY_FLAG.get(args[i - 1])?.value);
  return { name: args[at], at };
}

/** commander would take the next flag as the value, or skip it and take the word after it. */
function refuseMissingValues(args: string[]): void {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  for (let i = 1; i < end; i++) {
    if (EVERY_FLAG.get(args[i - 1])?.value && /^(--|-[hv]$)/.test(args[i]))
      throw new UsageError(`${args[i - 1]} needs a value before ${args[i]}.`);
  }
}

/** Declares a flag, whose value goes into `given` under the flag's own spelling. */
function addFlag(parser: Parser, flag: string, { value, help }: FlagSpec, given: FlagValues): void {
  parser.option(value ? `--${flag} <${value}>` : `--${flag}`, help).on(`option:${flag}`, (text?: string) => {
    if (flag in given && !(flag in SETTINGS)) throw new UsageError(`--${flag} is given twice. Give it once.`);
    given[flag] = text ?? true;
  });
}

async function addCommand(program: Parser, name: string, given: FlagValues, withChoices: boolean): Promise<Parser> {
  const { summary, operands = [], flags = {}, examples = [] } = COMMANDS.get(name) as Command;
  const parser = program.command(name).description(summary).optionsGroup("Flags:");
  for (const operand of operands) parser.argument(operand.startsWith("[") ? operand : `<${operand}>`);
  for (const [flag, spec] of Object.entries(flags)) {
    const choices = withChoices ? await spec.choices?.() : undefined;
    addFlag(parser, flag, choices ? { ...spec, help: `${spec.help}: ${choices.join(", ")}` } : spec, given);
  }
  if (examples.length > 0) parser.addHelpText("after", ["\nExamples:", ...examples].join("\n  nodewise "));
  // A command that speaks to a server needs the settings only when it starts one.
  if (flags.url) parser.addHelpText("after", '\nIt also takes the settings in "nodewise --help", such as --data-dir.');
  else parser.configureHelp({ showGlobalOptions: true });
  return parser;
}

function usageError({ code, message }: CommanderError): UsageError {
  const commands = `The commands are ${[...COMMANDS.keys()].join(", ")}.`;
  if (code === "commander.help") return new UsageError(`Name a command. ${commands}`);
  const [mistake, suggestion] = message.replace(/^error: /, "").split("\n");
  const isOperand = /^unknown option '-[^-]/.test(mistake);
  const advice = [
    suggestion?.slice(1, -1),
    code === "commander.unknownCommand" && commands,
    isOperand && 'Put "--" before operands that start with "-".',
  ];
  return new UsageError([mistake.replace(/\.?$/, "."), ...advice].filter(Boolean).join(" "));
}

/** Resolves to nothing if it has printed the help or the version. */
export async function readArguments(
  args: string[],
): Promise<{ command: Command; operands: string[]; flags: FlagValues } | undefined> {
  refuseMissingValues(args);
  const { name, at } = commandNameIn(args);
  const flags: FlagValues = {};
  const program = new Parser("nodewise")
    .description("Trains and serves graph neural networks.")
    .version(VERSION, "-v, --version")
    .helpCommand(false)
    .exitOverride()
    // console.log, unlike a plain write, lets a reader such as `head` close the pipe.
    .configureOutput({ writeOut: (text) => console.log(text.trimEnd()), writeErr() {} })
    .optionsGroup("Settings of a server, and the variables that they override:");
  for (const [flag, spec] of SETTING_FLAGS) addFlag(program, flag, spec, flags);
  const asksForHelp = args.includes("--help") || args.includes("-h");
  let operands: string[] = [];
  for (const each of COMMANDS.keys()) {
    const parser = await addCommand(program, each, flags, asksForHelp && each === name);
    parser.action(() => {
      operands = parser.args;
    });
  }
  try {
    program.parse(name === undefined ? args : [name, ...args.toSpliced(at, 1)], { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return undefined;
    throw usageError(error);
  }
  if (operands.includes("")) throw new UsageError("An operand is empty. Give it a value, or leave it out.");
  return { command: COMMANDS.get(name as string) as Command, operands, flags };
}
