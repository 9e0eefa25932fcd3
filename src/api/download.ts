import fs from "node:fs/promises";
import type { FastifyReply } from "fastify";
import Type from "#typebox";

const MEDIA_TYPES = {
  csv: "text/csv",
  jsonl: "application/x-ndjson",
  parquet: "application/vnd.apache.parquet",
  npy: "application/octet-stream",
  safetensors: "application/octet-stream",
  tfevents: "application/octet-stream",
} as const;
type Format = keyof typeof MEDIA_TYPES;

/** For the `response` of a route that sends a file. */
export function FileReply(description: string, ...formats: Format[]): object {
  const schema = Type.String({ format: "binary" });
  return { description, content: Object.fromEntries(formats.map((format) => [MEDIA_TYPES[format], { schema }])) };
}

export interface Download {
  /** The suggested file name, less its extension. */
  stem: string;
  format: Format;
  bytes: number;
  content: NodeJS.ReadableStream;
}

/** Undefined if there is no such file. Once open, it can be read to its end even if it is deleted. */
export async function openDownload(file: string, stem: string, format: Format): Promise<Download | undefined> {
  try {
    const handle = await fs.open(file);
    return { stem, format, bytes: (await handle.stat()).size, content: handle.createReadStream() };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

export function sendDownload(reply: FastifyReply, { stem, format, bytes, content }: Download): FastifyReply {
  return reply
    .type(format === "csv" ? `${MEDIA_TYPES.csv}; charset=utf-8` : MEDIA_TYPES[format])
    .header("content-length", bytes)
    .header("content-disposition", `attachment; filename="${stem}.${format}"`)
    .send(content);
}
