// What ranks tell the worker: lines of JSON, among whatever else a launcher prints. A launcher may cut one rank's long
// line with another's, so rank 0 has standard output to itself, and the others' short notes go to standard error.
import fs from "node:fs";
import type { ProblemBody } from "../../../spec/problem.js";
import type { JobMessage } from "../messages.js";

export const PULSE_MS = 200;

/** `crossings` is as in `joinRanks`. */
export interface Pulse {
  kind: "pulse";
  crossings: number;
  pid: number;
  host: string;
}

/** From a rank other than 0 whose run has thrown. */
export interface Failure {
  kind: "failure";
  crossings: number;
  error: ProblemBody;
}

/** From a rank that has given up the collective call that it was in at `crossings`. */
export interface Abort {
  kind: "abort";
  crossings: number;
  timedOut: boolean;
  message: string;
}

export type Note =
  JobMessage | Pulse | Failure | Abort | { kind: "ended"; how: string } | { kind: "log"; text: string };

const MARK = "nodewise-rank ";

export const lineOf = (rank: number, note: Note): string => `${MARK}${JSON.stringify([rank, note])}\n`;

/** Undefined for a line that holds no note. Throws if it holds a garbled one. */
export function noteIn(line: string): [rank: number, note: Note] | undefined {
  const at = line.indexOf(MARK);
  return at < 0 ? undefined : JSON.parse(line.slice(at + MARK.length));
}

/** A rank's job process holds both, so that a launcher which waits for them to close hears `reportOrphaned` first. */
export const LAUNCHER_PIPES = { NODEWISE_LAUNCHER_STDOUT: 1, NODEWISE_LAUNCHER_STDERR: 2 };

/** The last words of a rank's job process, when the parent that would speak for it has been killed. */
export function reportOrphaned(rank: number): void {
  try {
    const note: Note = { kind: "ended", how: "ended, as its parent process was killed" };
    fs.writeSync(Number(process.env.NODEWISE_LAUNCHER_STDERR), lineOf(rank, note));
  } catch {
    // The launcher is gone too.
  }
}
