// Fetches one file, and goes on from what an earlier try or an earlier attempt at the import has left.
import { constants } from "node:fs";
import fs from "node:fs/promises";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { proxiedFetch } from "../../outbound/proxied-fetch.js";
import type { DownloadProgress } from "../../spec/dataset-reply.js";
import { Problem } from "../../spec/problem.js";
import type { InputFile } from "../context.js";
import { fileDigest } from "../file-digest.js";

const STALL_MS = 60_000;
const PROGRESS_MS = 500;
const BACK_OFF_MS = [500, 1000, 2000, 4000, 8000, 16_000];

export interface DownloadSite {
  /** Outlives an attempt at the import. */
  folder: string;
  /** Serves each file under its own name, in place of the publishers. */
  mirror?: string;
  onProgress?(progress: DownloadProgress): void;
  /** The wait before each retry. A try that gets further than any before starts the list again. */
  backOffMs?: number[];
}

/** An answer that asking again will not change. */
class Refused extends Error {}

const sizeOf = (file: string): Promise<number> =>
  fs.stat(file).then(
    ({ size }) => size,
    () => 0,
  );

async function fetchRest(
  url: string,
  partial: string,
  report: (bytes: number, total: number | null) => void,
): Promise<void> {
  const versionFile = `${partial}.version`;
  const version = await fs.readFile(versionFile, "utf8").catch(() => "");
  const held = await sizeOf(partial);
  const range: Record<string, string> =
    held > 0 ? { range: `bytes=${held}-`, ...(version && { "if-range": version }) } : {};
  const fetch = proxiedFetch();
  const stop = new AbortController();
  const stall = setTimeout(() => stop.abort(new Error("no data for a minute")), STALL_MS);
  // Writes name their position, so an attempt that has lost its lease can only repeat its successor's bytes.
  const handle = await fs.open(partial, constants.O_WRONLY | constants.O_CREAT);
  try {
    const { status, headers, body } = await fetch(url, {
      headers: { "accept-encoding": "identity", ...range },
      signal: stop.signal,
    });
    const [, start, whole] = /^bytes (\d+)-\d+\/(\d+)$/.exec(headers.get("content-range") ?? "") ?? [];
    if (status === 416 || (status === 206 && Number(start) !== held)) {
      await handle.truncate();
      throw new Error("the range was not served");
    }
    if ((status !== 200 && status !== 206) || !body) {
      throw new (status >= 500 || status === 408 || status === 429 ? Error : Refused)(`status ${status}`);
    }
    if (status === 200) {
      await handle.truncate();
      await fs.writeFile(versionFile, headers.get("etag")?.match(/^".*/)?.[0] ?? headers.get("last-modified") ?? "");
    }
    const total = headers.has("content-encoding") ? null : Number(whole ?? headers.get("content-length")) || null;
    let bytes = status === 206 ? held : 0;
    let reported = 0;
    for await (const chunk of body) {
      stall.refresh();
      for (let at = 0; at < chunk.length; )
        at += (await handle.write(chunk, at, chunk.length - at, bytes + at)).bytesWritten;
      bytes += chunk.length;
      if (Date.now() - reported < PROGRESS_MS) continue;
      reported = Date.now();
      report(bytes, total);
    }
    if (total !== null && bytes !== total) throw new Error("the reply was cut short");
    report(bytes, bytes);
  } finally {
    clearTimeout(stall);
    stop.abort();
    await handle.close();
  }
}

export async function download(site: DownloadSite, official: string, sha256?: string): Promise<InputFile> {
  const { folder, mirror, onProgress, backOffMs = BACK_OFF_MS } = site;
  const name = path.posix.basename(official);
  const file = { name, path: path.join(folder, name) };
  if ((await sizeOf(file.path)) > 0) return file;
  const partial = `${file.path}.partial`;
  const url = mirror ? `${mirror.replace(/\/+$/, "")}/${name}` : official;
  // A mirror's address may hold a secret, so it is not shown.
  const failure = (code: string, fault: string): Problem =>
    new Problem(
      502,
      code,
      `${name} from ${mirror ? "NODEWISE_MIRROR" : url} ${fault}. Fetch it yourself, and send it as "archive".`,
    );

  await fs.mkdir(folder, { recursive: true });
  for (let [failures, furthest] = [0, 0]; ; failures++) {
    try {
      await fetchRest(url, partial, (bytes, totalBytes) => onProgress?.({ file: name, bytes, totalBytes }));
      break;
    } catch (error) {
      const { message, cause, syscall } = error as NodeJS.ErrnoException;
      if (syscall) throw error;
      const size = await sizeOf(partial);
      if (size > furthest) [failures, furthest] = [0, size];
      if (error instanceof Refused || failures === backOffMs.length) {
        const reason = (cause as NodeJS.ErrnoException | undefined)?.code ?? message.replaceAll(url, "its address");
        throw failure("download-failed", `could not be downloaded (${reason})`);
      }
      await pause(backOffMs[failures]);
    }
  }
  const digest = sha256 && (await fileDigest(partial));
  if (digest !== sha256) {
    await fs.rm(partial);
    throw failure("checksum-mismatch", `has the SHA-256 ${digest}, and ${sha256} was expected`);
  }
  await fs.rename(partial, file.path);
  return file;
}
