import type { Settings } from "./settings.js";

export type FlagValues = Record<string, string | boolean | undefined>;

export interface FlagSpec {
  /** What the help calls its value, such as N. A flag without one is a switch. */
  value?: string;
  help: string;
  /** The values that the help lists. They are loaded only for the help, since their tables are the engine's. */
  choices?(): Promise<string[]>;
}

export interface Invocation {
  settings: Settings;
  /** As many as the command's `operands` allow. */
  operands: string[];
  /** The flags that were given. */
  flags: FlagValues;
}

/** A command imports its heavy work inside `run`, so that --help and mistakes are answered at once. */
export interface Command {
  summary: string;
  /** As the help names them: DEST is required, [JOB] is optional, and FILE... may repeat. */
  operands?: string[];
  /** Besides the settings, which every command takes. */
  flags?: Record<string, FlagSpec>;
  /** What follows "nodewise" in each. */
  examples?: string[];
  run(invocation: Invocation): Promise<void>;
}
