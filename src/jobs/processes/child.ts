// The parent's end of a child process. parent.ts is the other.

import { type ChildProcess, fork, type StdioOptions } from "node:child_process";
import os from "node:os";
import { createInterface } from "node:readline";
import { withoutPaths } from "../../spec/without-paths.js";

/** The scripts that children run. */
export interface Entries {
  job: URL;
  import: URL;
  predictor: URL;
  probe: URL;
  convert: URL;
  merge: URL;
  preview: URL;
}

// This file lies as deep under src/ as under dist/, and a child can only run the compiled form.
export const compiled = (name: string): URL =>
  new URL(`../../../dist/jobs/processes/entries/${name}.js`, import.meta.url);
export const ENTRIES: Entries = {
  job: compiled("job"),
  import: compiled("import"),
  predictor: compiled("predictor"),
  probe: compiled("probe"),
  convert: compiled("convert"),
  merge: compiled("merge"),
  preview: compiled("preview"),
};

const SECRET = /^(DATABASE_URL|PG(SSL)?PASSWORD|NODEWISE_(KEY|ADMIN_KEY|WEBHOOK_SECRET)|MLFLOW_.*)$/;
const TELLING_LINE = /^.*(?:error|terminate called|out of memory).*$/im;

/** Children read files from strangers and never use the database, so they are given no secrets. */
export function childEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !SECRET.test(name)));
}

export interface ChildLog {
  warn(source: object, text: string): void;
}

export interface ChildOptions {
  /** Is given each line of its standard output. */
  onLine?: (line: string) => void;
  /** Open file descriptors to hand down, by the environment variable that tells the child each one's number. */
  descriptors?: Record<string, number>;
}

export class Child<Command extends object, Message> {
  /** Says how the process ended, after its last message has been delivered. */
  readonly ended: Promise<string>;
  readonly #process: ChildProcess;

  constructor(entry: URL, log: ChildLog, onMessage: (message: Message) => void, options: ChildOptions = {}) {
    const { onLine, descriptors = {} } = options;
    const env = childEnvironment();
    const stdio: StdioOptions = ["ignore", onLine ? "pipe" : "ignore", "pipe", "ipc"];
    for (const [name, descriptor] of Object.entries(descriptors)) env[name] = String(stdio.push(descriptor) - 1);
    const child = fork(entry, [String(process.pid)], { env, execArgv: [], stdio });
    if (onLine && child.stdout) createInterface(child.stdout).on("line", onLine);
    let stderr = "";
    child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-4000);
      log.warn({ child: child.pid }, text.trimEnd());
    });
    child.on("message", (message) => onMessage(message as Message));
    this.#process = child;
    this.ended = new Promise((resolve) => {
      child.on("error", (error) => resolve(`could not be started: ${withoutPaths(error.message)}`));
      child.on("close", (code, signal) => {
        const hint = signal === "SIGKILL" ? ", which is what a machine does when it runs out of memory" : "";
        const how = signal ? `was killed by ${signal}${hint}` : `exited with code ${code}`;
        const line = TELLING_LINE.exec(withoutPaths(stderr))?.[0].trim().slice(0, 300);
        resolve(line ? `${how} (${line})` : how);
      });
    });
  }

  /** A command to a child that has died is dropped: `ended` tells of that. */
  send(command: Command): void {
    if (this.#process.connected) this.#process.send(command, () => {});
  }

  /** To about a third of another process's share. Threads that it starts later inherit that. */
  lowerPriority(): void {
    const { pid } = this.#process;
    try {
      if (pid) os.setPriority(pid, Math.min(19, os.getPriority() + 5));
    } catch {
      // It has already ended, or the system does not allow it. It works all the same.
    }
  }

  kill(): void {
    this.#process.kill("SIGKILL");
  }
}
