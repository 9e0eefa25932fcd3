// The worker's end of a job's ranks, which it uses as it does a Child. entries/rank.ts is the other.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { withoutPaths } from "../../../spec/without-paths.js";
import { type ChildLog, childEnvironment, compiled } from "../child.js";
import type { JobCommand, JobMessage, JobStart } from "../messages.js";
import { isExternal, launchCommand } from "./launcher.js";
import { type Note, noteIn, PULSE_MS } from "./notes.js";
import { RankWatch, readPatience } from "./watch.js";

/** For a launcher to end its ranks. */
const GRACE_MS = 5000;

export class RankGroup {
  /** A sentence on why the ranks ended, once they have. */
  readonly ended: Promise<string>;
  #end: (how: string) => void = () => {};
  #launcher?: ChildProcessWithoutNullStreams;
  #killed = false;
  #fault?: string;
  /** The start of what the launcher itself has said. */
  #said = "";

  constructor(
    private readonly entry: URL,
    private readonly log: ChildLog,
    /** Is given rank 0's messages, and one result at most. */
    private readonly onMessage: (message: JobMessage) => void,
  ) {
    this.ended = new Promise((resolve) => {
      this.#end = resolve;
    });
  }

  /** Every rank reads `start` from the shared folder. Later commands are for rank 0, which has the launcher's input. */
  send(command: JobCommand): void {
    if (this.#killed) return;
    if (command.kind === "start") this.#launch(command);
    else this.#launcher?.stdin.write(`${JSON.stringify(command)}\n`);
  }

  kill(): void {
    if (this.#killed) return;
    this.#killed = true;
    const launcher = this.#launcher;
    if (!launcher) {
      this.#end("Its ranks were not started.");
      return;
    }
    // Not SIGKILL at first: only the launcher can reach ranks on other machines.
    launcher.kill("SIGTERM");
    const force = setTimeout(() => {
      launcher.kill("SIGKILL");
      for (const stream of launcher.stdio) stream?.destroy();
    }, GRACE_MS);
    void this.ended.then(() => clearTimeout(force));
  }

  #launch(start: JobStart): void {
    const size = start.spec.runtime.ranks ?? 1;
    const startFile = path.resolve(start.files.scratchFolder, "start.json");
    fs.writeFileSync(
      startFile,
      JSON.stringify({ ...start, assignment: { rank: 0, external: isExternal() } } satisfies JobStart),
    );
    const { file, args, env } = launchCommand(size, [fileURLToPath(compiled("rank")), this.entry.href, startFile]);
    // In a group of its own, as Ctrl-C would have it end the ranks before they had saved.
    const launcher = spawn(file, args, { env: { ...env, ...childEnvironment() }, detached: true });
    this.#launcher = launcher;
    launcher.stdin.on("error", () => {});

    const watch = new RankWatch(size, readPatience());
    createInterface(launcher.stdout).on("line", (line) => this.#read(line, watch, true));
    createInterface(launcher.stderr).on("line", (line) => this.#read(line, watch, false));
    const ticks = setInterval(() => this.#check(watch), PULSE_MS);
    void this.ended.then(() => clearInterval(ticks));

    launcher.on("error", (error) => this.#end(`Its launcher could not be started: ${withoutPaths(error.message)}.`));
    // Its last lines may still be on their way, or something that it left may hold its pipes open.
    launcher.on("exit", () => setTimeout(() => this.kill(), GRACE_MS).unref());
    launcher.on("close", (code, signal) => {
      const how = signal ? `was killed by ${signal}` : `exited with code ${code}`;
      this.#end(this.#fault ?? `Its launcher ${how}${this.#said && ` (${this.#said.trim()})`}.`);
    });
  }

  #read(line: string, watch: RankWatch, isFromFirst: boolean): void {
    let found: [number, Note] | undefined;
    try {
      found = noteIn(line);
    } catch {
      // Rank 0's events would be lost.
      if (isFromFirst) this.#crash("Its launcher garbled the output of rank 0. Have it pass output on unchanged.");
    }
    if (found) this.#hear(...found, watch);
    else if (/\w/.test(line) && !this.#killed) {
      this.log.warn({ launcher: this.#launcher?.pid }, line);
      this.#said = `${this.#said} ${withoutPaths(line).replace(/^[=\s]+/, "")}`.slice(0, 400);
    }
  }

  #hear(rank: number, note: Note, watch: RankWatch): void {
    if (note.kind === "log") this.log.warn({ rank }, note.text);
    else if (note.kind === "pulse" || note.kind === "failure") watch.hear(rank, note);
    else if (note.kind === "abort") this.#crash(watch.explain(rank, note));
    else if (note.kind === "ended") this.#crash(`Its ${watch.nameOf(rank)} ${note.how}.`);
    else if (note.kind === "news" || note.kind === "unsaved" || note.kind === "checkpoint") this.onMessage(note);
    else this.#conclude(note.kind === "done" && watch.problem ? { kind: "failed", error: watch.problem } : note);
  }

  #check(watch: RankWatch): void {
    watch.tick(PULSE_MS / 1000);
    const { problem, waitsInVain, stall } = watch;
    if (problem && (waitsInVain || stall)) this.#conclude({ kind: "failed", error: problem });
    else if (stall) this.#crash(stall);
  }

  #conclude(result: JobMessage): void {
    if (!this.#killed) this.onMessage(result);
    this.kill();
  }

  #crash(fault: string): void {
    if (!this.#killed) this.#fault = fault;
    this.kill();
  }
}
