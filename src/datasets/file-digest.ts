// A file's SHA-256 in hex, read a piece at a time.
import { createHash } from "node:crypto";
import fs from "node:fs";
import { readPieces } from "./store/array-files.js";

export async function fileDigest(file: string, signal?: AbortSignal): Promise<string> {
  const hash = createHash("sha256");
  // Each read allocates this much, and a wide table has thousands of tiny files.
  const highWaterMark = Math.min(2 ** 22, (await fs.promises.stat(file)).size + 1);
  for await (const piece of fs.createReadStream(file, { highWaterMark, signal })) hash.update(piece);
  return hash.digest("hex");
}

export function fileDigestSync(file: string): string {
  const hash = createHash("sha256");
  const length = fs.statSync(file).size;
  for (const piece of readPieces<Uint8Array>({ file, length }, Uint8Array, 16)) hash.update(piece);
  return hash.digest("hex");
}
