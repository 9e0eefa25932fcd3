// The files and folders of a data directory that rows name. Each is whole before its row names it, and is removed only
// after the row has stopped doing so. Only a merge changes one meanwhile.
import fs from "node:fs/promises";
import path from "node:path";
import type { QueryRunner } from "typeorm";
import { verifyDataset } from "../../../datasets/store/checksums.js";
import { readInventory } from "../../../db/backup/inventory.js";
import { verifyTensorFile } from "../../../engine/storage/safetensors.js";
import { hasEnded } from "../../../spec/job-reply.js";
import type { DataFolder } from "../data-folder.js";
import type { Digest } from "./shared-files.js";

export interface Part {
  kind: "dataset" | "upload" | "output" | "checkpoint";
  /** From the data directory. */
  path: string;
  owner: string;
  /** A download has no upload, and a job may have ended before it had a folder. */
  optional?: boolean;
  /** An unfinished job's checkpoint, which the next one may replace at any moment. */
  fleeting?: boolean;
}

export async function listParts(runner: QueryRunner, data: DataFolder): Promise<Part[]> {
  const { datasets, jobs } = await readInventory(runner);
  const parts: Part[] = [];
  for (const { id, project, name, version, status } of datasets) {
    const owner = `Dataset ${name}@${version} (${id}) of project ${project}`;
    if (status === "ready") parts.push({ kind: "dataset", path: data.dataset(id), owner });
    if (status === "importing") parts.push({ kind: "upload", path: data.upload(id), owner, optional: true });
  }
  for (const job of jobs) {
    const { id, project, status, checkpoint } = job;
    const owner = `Job ${id} of project ${project}`;
    const ended = hasEnded(status);
    if (ended) parts.push({ kind: "output", path: data.output(job), owner, optional: status !== "succeeded" });
    if (checkpoint)
      parts.push({ kind: "checkpoint", path: path.join(data.job(id), checkpoint.file), owner, fleeting: !ended });
  }
  return parts.map((part) => ({ ...part, path: path.relative(data.root, part.path) }));
}

/** Throws if the part, in the data directory or copy at `root`, is missing or does not match its checksums. */
export async function checkPart(root: string, part: Part, digest: Digest): Promise<void> {
  const file = path.join(root, part.path);
  if (part.kind === "dataset") await verifyDataset(file, { thorough: true, digest });
  else if (part.kind === "checkpoint") verifyTensorFile(file);
  else if (!part.optional) await fs.access(file);
}

export const countOf = (parts: Part[], kind: Part["kind"]): number => parts.filter((part) => part.kind === kind).length;
