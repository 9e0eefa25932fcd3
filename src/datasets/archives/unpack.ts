import fs from "node:fs";
import path from "node:path";
import { Readable } from "node:stream";
import tar from "tar-stream";
import yauzl from "yauzl";
import { Problem } from "../../spec/problem.js";
import { withoutPaths } from "../../spec/without-paths.js";
import type { InputFile } from "../context.js";
import { fileBytes, firstBytes, isZip, readHead } from "../file-bytes.js";
import { quoted, refusal } from "../refusals.js";
import { Archive } from "./archive.js";
import { listFolder } from "./folder.js";

/** Smaller ones are only metered as they are written. */
const LARGE_ENTRY_BYTES = 1 << 24;
const TAR_MAGIC = { text: "ustar", start: 257, end: 262 };

/** Judges the whole of a zip by its directory. The reader holds each entry to the size that is stated there. */
async function admitZip(archive: Archive): Promise<void> {
  const zip = await yauzl.openPromise(archive.file.path, { autoClose: false });
  try {
    archive.checkCount(zip.entryCount);
    for await (const { fileName, uncompressedSize } of zip.eachEntry()) archive.admit(fileName, uncompressedSize);
    archive.checkSpace();
  } finally {
    zip.close();
  }
}

async function unpackZip(archive: Archive): Promise<void> {
  await admitZip(archive);
  const zip = await yauzl.openPromise(archive.file.path, { autoClose: false });
  try {
    for await (const entry of zip.eachEntry()) {
      const name = entry.fileName;
      if (name.endsWith("/")) continue;
      if (!entry.canDecodeFileData()) {
        const detail = `The entry ${quoted(name)} is encrypted or oddly compressed. Use deflate, with no password.`;
        throw refusal("unknown-format", { file: archive.file.name, value: name, detail });
      }
      await archive.add(name, await zip.openReadStreamPromise(entry), entry.crc32);
    }
  } finally {
    zip.close();
  }
}

async function unpackTar(archive: Archive): Promise<void> {
  const source = Readable.from(fileBytes(archive.file), { objectMode: false });
  const entries = tar.extract();
  source.on("error", (error) => entries.destroy(error));
  source.pipe(entries as unknown as NodeJS.WritableStream);
  try {
    for await (const entry of entries) {
      const { name, size, type, linkname } = entry.header;
      archive.admit(name, size);
      if (size > LARGE_ENTRY_BYTES) archive.checkSpace(size);
      if (type === "link") archive.link(name, linkname);
      if (type === "file") await archive.add(name, entry as AsyncIterable<Uint8Array>);
      else entry.resume();
    }
  } finally {
    source.destroy();
  }
}

async function isTar(file: InputFile): Promise<boolean> {
  const head = await firstBytes(file, TAR_MAGIC.end);
  return head.toString("latin1", TAR_MAGIC.start) === TAR_MAGIC.text;
}

export const isArchive = async (file: InputFile): Promise<boolean> => isZip(readHead(file.path, 4)) || isTar(file);

async function unpackerFor(file: InputFile): Promise<(archive: Archive) => Promise<void>> {
  if (fs.statSync(file.path).isDirectory()) return listFolder;
  if (isZip(readHead(file.path, 4))) return unpackZip;
  if (await isTar(file)) return unpackTar;
  const detail =
    'This is not a zip, tar or tar.gz archive. Pack it as one, send tables as "nodes" and "edges", or send SDF or XYZ as "molecules".';
  throw refusal("unknown-format", { file: file.name, detail });
}

/** Unpacks a zip, tar, tar.gz or tar.bz2 file, told apart by content, into a new folder under `scratch`. A folder is read in place. */
export async function unpackArchive(file: InputFile, scratch: string): Promise<Archive> {
  const unpack = await unpackerFor(file);
  const archive = new Archive(file, fs.mkdtempSync(path.join(scratch, "archive-")));
  try {
    await unpack(archive);
  } catch (error) {
    // A failed system call, such as a write to a full disk, is not the archive's fault.
    if (error instanceof Problem || (error as NodeJS.ErrnoException).syscall) throw error;
    const detail = `The archive is damaged or cut short (${withoutPaths((error as Error).message)}). Pack and upload it again.`;
    throw refusal("damaged-file", { file: file.name, detail });
  }
  return archive;
}
