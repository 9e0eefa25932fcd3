import fs from "node:fs";
import { Problem } from "../spec/problem.js";

/** What uploads and archives leave free for the database and for running jobs: the lesser of these. */
const RESERVE = { bytes: 2 ** 30, share: 0.02 };
const CHECK_EVERY_BYTES = 2 ** 24;

/** Refuses to write `bytes` more into `folder` if that would all but fill its disk. `what` begins a sentence. */
export function checkSpace(folder: string, bytes: number, what: string): void {
  const { bavail, blocks, bsize } = fs.statfsSync(folder);
  const spare = bavail * bsize - Math.min(RESERVE.bytes, RESERVE.share * blocks * bsize);
  // Some network file systems give no figures.
  if (blocks === 0 || bytes <= spare) return;
  const needed = Math.ceil(bytes / 2 ** 20);
  const has = Math.max(0, Math.floor(spare / 2 ** 20));
  const detail = `${what} needs ${needed} MB more, and the server's disk has ${has} MB to spare. Delete datasets or jobs, or send less.`;
  throw new Problem(507, "disk-full", detail);
}

/** For a writer that cannot know its size beforehand, or shares the disk: call the result before each write. */
export function spaceMeter(folder: string, what: string): (bytes: number) => void {
  let unchecked = 0;
  return (bytes) => {
    unchecked += bytes;
    if (unchecked < CHECK_EVERY_BYTES) return;
    checkSpace(folder, unchecked, what);
    unchecked = 0;
  };
}
