// QM9 as DGL publishes it, which is the file that NVIDIA's SE(3)-Transformer trains on.
import fs from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { Problem } from "../../spec/problem.js";
import type { ImportContext, ImportedGraph } from "../context.js";
import { importArchive } from "../formats/archive.js";

const OFFICIAL_URL = "https://data.dgl.ai/dataset/qm9_edge.npz";
const NAME = "qm9_edge.npz";
const TIMEOUT_MS = 3_600_000;

export async function importQm9(context: ImportContext): Promise<ImportedGraph> {
  const url = process.env.NODEWISE_QM9_URL || OFFICIAL_URL;
  const file = { name: NAME, path: path.join(context.scratch, NAME) };
  try {
    const reply = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!reply.ok || !reply.body) throw new Error(`status ${reply.status}`);
    await pipeline(reply.body, fs.createWriteStream(file.path));
  } catch (error) {
    const { message, cause, syscall } = error as NodeJS.ErrnoException;
    if (syscall) throw error;
    // A mirror's address may hold a secret, so it is not shown.
    const [source, reason] =
      url === OFFICIAL_URL ? [url, message] : ["NODEWISE_QM9_URL", message.replaceAll(url, "its address")];
    const code = (cause as NodeJS.ErrnoException | undefined)?.code;
    const detail = `${NAME} could not be downloaded from ${source} (${code ?? reason}). Fetch it yourself, and upload it as "archive".`;
    throw new Problem(502, "download-failed", detail);
  }
  return importArchive({ ...context, options: { properties: { label: "homo" } } }, file);
}
