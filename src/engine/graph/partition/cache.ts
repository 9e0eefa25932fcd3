// Partitions on disk, one file for each number of parts: int32 [format, parts, partitioner, ...partOf], then SHA-256.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { syncPath } from "../../storage/files.js";
import { seal, unseal } from "../../storage/sealed.js";

const PARTITIONERS = ["metis", "built-in"] as const;
const FORMAT = 1;
const HEADER_WORDS = 3;

export interface Assignment {
  partOf: Int32Array;
  partitioner: (typeof PARTITIONERS)[number];
}

const fileOf = (folder: string, parts: number) => path.join(folder, `${parts}.bin`);

function encode({ partOf, partitioner }: Assignment, parts: number): Buffer {
  const words = new Int32Array(HEADER_WORDS + partOf.length);
  words.set([FORMAT, parts, PARTITIONERS.indexOf(partitioner)]);
  words.set(partOf, HEADER_WORDS);
  return seal(new Uint8Array(words.buffer));
}

function decode(bytes: Buffer, nodes: number, parts: number): Assignment | undefined {
  const body = unseal(bytes);
  if (body?.length !== 4 * (HEADER_WORDS + nodes)) return undefined;
  const words = new Int32Array(new Uint8Array(body).buffer);
  if (words[0] !== FORMAT || words[1] !== parts) return undefined;
  return { partOf: words.slice(HEADER_WORDS), partitioner: PARTITIONERS[words[2]] };
}

/** The cache only saves time, so whatever the file system refuses is done without. */
function attempt<R>(action: () => R): R | undefined {
  try {
    return action();
  } catch (error) {
    if (error instanceof Error && "syscall" in error) return undefined;
    throw error;
  }
}

/** Undefined where the file is missing or damaged. */
export function readCached(folder: string, nodes: number, parts: number): Assignment | undefined {
  return attempt(() => decode(fs.readFileSync(fileOf(folder, parts)), nodes, parts));
}

/** Returns the partition to use: another job's, if that was published first. */
export function publish(folder: string, parts: number, own: Assignment): Assignment {
  const nodes = own.partOf.length;
  const file = fileOf(folder, parts);
  const aside = `${file}.${randomUUID()}.tmp`;
  // Not recursive, which would bring back the folder of a deleted dataset.
  attempt(() => fs.mkdirSync(folder));
  attempt(() => {
    fs.writeFileSync(aside, encode(own, parts));
    syncPath(aside);
    attempt(() => decode(fs.readFileSync(file), nodes, parts) ?? fs.unlinkSync(file));
    // Unlike a rename, a link fails where the name is taken.
    fs.linkSync(aside, file);
    syncPath(folder);
  });
  attempt(() => fs.unlinkSync(aside));
  return readCached(folder, nodes, parts) ?? own;
}
