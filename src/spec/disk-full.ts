import { Problem } from "./problem.js";

/** Ours, the system's for a disk and for a quota, and Postgres's. */
const CODES = ["disk-full", "ENOSPC", "EDQUOT", "53100"];
/** How native code and libraries pass those on. */
const WORDS = /No space left on device|Disk quota exceeded/i;

export function isDiskFull(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const { code = "", message, cause } = error as NodeJS.ErrnoException;
  return CODES.includes(code) || (!(error instanceof Problem) && (WORDS.test(message) || isDiskFull(cause)));
}

/** `then` says how to go on once there is room. */
export function diskFull(then = "try again"): Problem {
  const detail = `The server's disk is full. Delete datasets, jobs or models, or have its operator make room, and ${then}.`;
  return new Problem(507, "disk-full", detail);
}
