import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { statfsSync } from "node:fs";
import fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import type { Logger } from "pino";

/** The one message that process.ts sends. */
export type StartReport = { ready: true } | { ready: false; reason: string };

export type Durability = "durable" | "disposable";

// This file lies as deep under src/ as under dist/, and a child can only run the compiled form.
const ENTRY = new URL("../../../dist/db/embedded/process.js", import.meta.url);
const RESTART_MS = 500;
/** The database's log grows by this much at a time. */
const SEGMENT_BYTES = 16 * 2 ** 20;

function fullDiskHint(folder: string): string {
  try {
    const { bavail, bsize } = statfsSync(folder);
    return bavail * bsize < SEGMENT_BYTES ? " Its disk is full: make at least 16 MiB of room." : "";
  } catch {
    return "";
  }
}

/** PGlite in a child process, where its queries cannot stall the API. It is started again if it dies. */
export class EmbeddedServer {
  #child?: ChildProcess;
  #restart?: NodeJS.Timeout;
  #serving = false;

  private constructor(
    private readonly folder: string,
    /** Private to this user. It is not under `folder`, because a socket's path may have only about 100 bytes. */
    readonly socketFolder: string,
    private readonly log: Logger,
    private readonly durability: Durability,
  ) {}

  static async start(folder: string, log: Logger, durability: Durability = "durable"): Promise<EmbeddedServer> {
    const socketFolder = await fs.mkdtemp(path.join(os.tmpdir(), "nodewise-db-"));
    const server = new EmbeddedServer(path.resolve(folder), socketFolder, log, durability);
    const report = await server.#spawn();
    if (!report.ready) {
      await server.stop();
      throw new Error(report.reason);
    }
    server.#serving = true;
    return server;
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  async stop(): Promise<void> {
    this.#serving = false;
    clearTimeout(this.#restart);
    const child = this.#child;
    if (child?.connected) child.disconnect();
    if (child) await once(child, "exit");
    await fs.rm(this.socketFolder, { recursive: true, force: true });
  }

  #spawn(): Promise<StartReport> {
    const child = fork(ENTRY, [this.folder, this.socketFolder, this.durability], {
      execArgv: [],
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    this.#child = child;
    return new Promise((resolve) => {
      const onEnd = (how: string): void => {
        const reason = `The embedded database in ${this.folder} stopped (${how}).${fullDiskHint(this.folder)}`;
        this.#child = undefined;
        resolve({ ready: false, reason });
        if (!this.#serving) return;
        this.log.error(`${reason} Starting it again.`);
        clearTimeout(this.#restart);
        this.#restart = setTimeout(() => this.#spawn(), RESTART_MS);
      };
      child.once("message", (report: StartReport) => {
        if (!report.ready && this.#serving) this.log.error(report.reason);
        resolve(report.ready ? report : { ready: false, reason: report.reason + fullDiskHint(this.folder) });
      });
      child.once("error", (error) => onEnd(error.message));
      child.once("exit", (code, signal) => onEnd(signal ?? `exit code ${code}`));
    });
  }
}
