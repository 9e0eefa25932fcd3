// The catalogue entries that are fetched from their publishers, or from a mirror that the operator names.
import fs from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { Problem } from "../../spec/problem.js";
import type { ImportContext, ImportedGraph, InputFile } from "../context.js";
import { importArchive } from "../formats/archive.js";

const TIMEOUT_MS = 3_600_000;

async function download({ scratch }: ImportContext, official: string, variable: string): Promise<InputFile> {
  const url = process.env[variable] || official;
  const name = path.posix.basename(official);
  const file = { name, path: path.join(scratch, name) };
  try {
    const reply = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!reply.ok || !reply.body) throw new Error(`status ${reply.status}`);
    await pipeline(reply.body, fs.createWriteStream(file.path));
  } catch (error) {
    const { message, cause, syscall } = error as NodeJS.ErrnoException;
    if (syscall) throw error;
    // A mirror's address may hold a secret, so it is not shown.
    const [source, reason] = url === official ? [url, message] : [variable, message.replaceAll(url, "its address")];
    const code = (cause as NodeJS.ErrnoException | undefined)?.code;
    const detail = `${name} could not be downloaded from ${source} (${code ?? reason}). Fetch it yourself, and upload it as "archive".`;
    throw new Problem(502, "download-failed", detail);
  }
  return file;
}

/** QM9 as DGL publishes it, which is the file that NVIDIA's SE(3)-Transformer trains on. */
export async function importQm9(context: ImportContext): Promise<ImportedGraph> {
  const file = await download(context, "https://data.dgl.ai/dataset/qm9_edge.npz", "NODEWISE_QM9_URL");
  return importArchive({ ...context, options: { properties: { label: "homo" } } }, file);
}

export async function importMag(context: ImportContext): Promise<ImportedGraph> {
  const file = await download(
    context,
    "https://snap.stanford.edu/ogb/data/nodeproppred/mag.zip",
    "NODEWISE_OGBN_MAG_URL",
  );
  return importArchive(context, file);
}
