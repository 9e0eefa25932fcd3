// Holds a dataset folder to the checksums in its manifest.
import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import fs from "node:fs/promises";
import path from "node:path";
import { damagedData, type Problem } from "../../spec/problem.js";
import { fileDigest, fileDigestSync } from "../file-digest.js";
import { acrossMerge, MANIFEST_FILE, type Manifest, readManifest } from "./manifest.js";

/** Reading this much takes under a second. A larger dataset is read again only when its files have been touched. */
const ALWAYS_READ_BYTES = 256 * 2 ** 20;
/** Holds the sizes and times that the files had when they were last found whole. It is only a cache. */
export const STAMP_FILE = "verified";

/** Of a manifest as it is written, less its own `sha256`. */
export function manifestDigest({ sha256: _, ...rest }: Manifest): string {
  return createHash("sha256").update(JSON.stringify(rest)).digest("hex");
}

/** A manifest's text, which ends with its digest. */
export function sealedManifest({ sha256: _, ...manifest }: Manifest): string {
  return `${JSON.stringify({ ...manifest, sha256: manifestDigest(manifest) })}\n`;
}

export const checksumOf = (file: string): Manifest["checksums"][string] => ({
  bytes: statSync(file).size,
  sha256: fileDigestSync(file),
});

interface Verification {
  id?: string;
  /** Every byte is read, whatever the size, and nothing is added to the folder. */
  thorough?: boolean;
  /** Only the smallest files are read, up to this many bytes in all. The others are only measured. */
  mostBytes?: number;
  /** For a caller that checks many versions, and reads the files that they share once. */
  digest?: (file: string) => Promise<string>;
}

export const verifyDataset = (folder: string, how: Verification = {}): Promise<void> =>
  acrossMerge(folder, () => verifyFiles(folder, how));

async function verifyFiles(
  folder: string,
  { thorough = false, id = path.basename(folder), mostBytes = Infinity, digest = fileDigest }: Verification,
): Promise<void> {
  const damaged = (name: string, fault = "does not match its checksum"): Problem =>
    damagedData(`Dataset ${id}`, `its file ${name} ${fault}`, "upload the data again");
  let files: [string, Manifest["checksums"][string]][];
  try {
    files = Object.entries(readManifest(folder).checksums);
  } catch (error) {
    throw (error as Problem).code === "dataset-format" ? error : damaged(MANIFEST_FILE, "cannot be read");
  }
  const written = JSON.parse(await fs.readFile(path.join(folder, MANIFEST_FILE), "utf8"));
  if (written.sha256 && written.sha256 !== manifestDigest(written)) throw damaged(MANIFEST_FILE);

  let stamp = "";
  for (const [name, { bytes }] of files) {
    const stats = await fs.stat(path.join(folder, name)).catch(() => undefined);
    if (stats?.size !== bytes) throw damaged(name, stats ? `has ${stats.size} bytes, not ${bytes}` : "is missing");
    stamp += `${name} ${stats.size} ${stats.mtimeMs}\n`;
  }
  const stampFile = path.join(folder, STAMP_FILE);
  const large = files.reduce((sum, [, { bytes }]) => sum + bytes, 0) > ALWAYS_READ_BYTES;
  if (large && !thorough && stamp === (await fs.readFile(stampFile, "utf8").catch(() => ""))) return;
  let read = 0;
  for (const [name, { bytes, sha256 }] of mostBytes === Infinity
    ? files
    : files.toSorted(([, a], [, b]) => a.bytes - b.bytes)) {
    read += bytes;
    if (read > mostBytes) return;
    if ((await digest(path.join(folder, name))) === sha256) continue;
    await fs.rm(stampFile, { force: true }).catch(() => {});
    throw damaged(name);
  }
  if (large && !thorough) await fs.writeFile(stampFile, stamp).catch(() => {});
}
