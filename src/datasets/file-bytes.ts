import fs from "node:fs";
import zlib from "node:zlib";
import { withOpenFile } from "../engine/storage/files.js";
import { LIMITS } from "../spec/limits.js";
import { bunzip, isBzip2 } from "./archives/bzip2.js";
import type { InputFile } from "./context.js";
import { overLimit, refusal } from "./refusals.js";

const CHUNK_BYTES = 1 << 20;
const SUSPECT_BYTES = 1 << 24;

/** The first `length` bytes of a file, or all of a shorter one. */
export function readHead(path: string, length: number): Buffer {
  const head = Buffer.alloc(length);
  const read = withOpenFile(path, (descriptor) => fs.readSync(descriptor, head, 0, length, 0));
  return head.subarray(0, read);
}

export const isZip = (head: Buffer): boolean => ["504b0304", "504b0506"].includes(head.toString("hex", 0, 4));

/** Refuses a file of which `packed` bytes become `unpacked`, if that is too much or is the mark of a bomb. */
export function checkUnpacked(file: string, packed: number, unpacked: number): void {
  if (unpacked > LIMITS.unpackedBytes) {
    const detail = `It unpacks to more than ${LIMITS.unpackedBytes / 2 ** 30} GiB. Upload a part of the data.`;
    throw overLimit({ file, detail });
  }
  if (unpacked <= Math.max(LIMITS.unpackRatioFromBytes, LIMITS.unpackRatio * packed)) return;
  const detail = `It unpacks to over ${LIMITS.unpackRatioFromBytes / 2 ** 30} GiB, and over ${LIMITS.unpackRatio} times its size. Send it uncompressed, or store sparse data as sparse.`;
  throw overLimit({ file, detail });
}

/** Unpacking alone is many times faster than any reader, so a bomb is found without being parsed or stored. */
async function lookAhead(file: InputFile): Promise<void> {
  let total = 0;
  for await (const chunk of fileBytes(file, true)) {
    total += chunk.length;
    if (total > LIMITS.unpackRatioFromBytes) return;
  }
}

/** A file's content in chunks, unpacked if it is gzip or bzip2, whatever its name. */
export async function* fileBytes(file: InputFile, lookedAhead = false): AsyncGenerator<Buffer> {
  const head = readHead(file.path, 10);
  const packed = head.toString("hex", 0, 2) === "1f8b";
  const source = fs.createReadStream(file.path, { highWaterMark: CHUNK_BYTES });
  const gunzip = packed ? zlib.createGunzip({ chunkSize: CHUNK_BYTES }) : undefined;
  const stream = gunzip ? source.pipe(gunzip) : source;
  source.on("error", (error) => stream.destroy(error));
  let total = 0;
  try {
    for await (const chunk of isBzip2(head) ? bunzip(stream, file.name) : (stream as AsyncIterable<Buffer>)) {
      total += chunk.length;
      // The source runs ahead of what has been unpacked.
      const packedBytes = Math.min(gunzip?.bytesWritten ?? source.bytesRead, file.packedBytes ?? Infinity);
      checkUnpacked(file.name, packedBytes, total);
      if (!lookedAhead && total > Math.max(SUSPECT_BYTES, LIMITS.unpackRatio * packedBytes)) {
        lookedAhead = true;
        await lookAhead(file);
      }
      yield chunk;
    }
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!code?.startsWith("Z_")) throw error;
    const detail = `The gzip data is damaged or cut short (${message}). Compress and upload the file again.`;
    throw refusal("damaged-file", { file: file.name, detail });
  } finally {
    source.destroy();
  }
}

/** The first `length` bytes of `fileBytes`. */
export async function firstBytes(file: InputFile, length: number): Promise<Buffer> {
  let head = Buffer.alloc(0);
  for await (const chunk of fileBytes(file)) {
    head = Buffer.concat([head, chunk.subarray(0, length - head.length)]);
    if (head.length === length) break;
  }
  return head;
}
