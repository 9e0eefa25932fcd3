import type { ServerSettings } from "../api/server.js";

export interface Invocation {
  settings: ServerSettings;
  /** One for each of the command's `operands`. */
  operands: string[];
  /** The command's own flags that were given. */
  flags: Record<string, string | boolean | undefined>;
}

/** A command imports its work inside `run`, so that --help and mistakes are answered at once. */
export interface Command {
  summary: string;
  /** As the help names them, such as DEST. */
  operands?: string[];
  /** Besides the settings, which every command takes. */
  flags?: Record<string, { type: "string" | "boolean"; help: string }>;
  run(invocation: Invocation): Promise<void>;
}
