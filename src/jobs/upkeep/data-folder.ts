import { randomBytes } from "node:crypto";
import fs from "node:fs/promises";
import path from "node:path";
import type { Fence } from "../../db/leased-queue.js";

/** Where everything lies in NODEWISE_DATA_DIR. Rows name files relative to these, so the directory can be moved. */
export class DataFolder {
  readonly root: string;
  /** The ids of uploads that this process is receiving, and that have no row yet. */
  readonly arriving = new Set<string>();
  /** A model's scratch folder has no row to say whether it is in use, so its name says whose it is. */
  readonly #modelPrefix = `mdl-${randomBytes(6).toString("hex")}-`;

  constructor(root: string) {
    this.root = path.resolve(root);
  }

  database(): string {
    return path.join(this.root, "database");
  }

  dataset(id: string): string {
    return path.join(this.root, "datasets", id);
  }

  /** A dataset's files as they were sent, until its import ends. */
  upload(id = ""): string {
    return path.join(this.root, "uploads", id);
  }

  job(id: string): string {
    return path.join(this.root, "jobs", id);
  }

  /** Each attempt has its own folders, so one that has lost its lease cannot touch its successor's files. */
  output({ id, attempt }: Fence): string {
    return path.join(this.job(id), String(attempt));
  }

  /** `owner` is the id of a job, a dataset or a loaded model. */
  scratch(owner = "", attempt: number | string = ""): string {
    return path.join(this.root, "scratch", owner.replace(/^mdl_/, this.#modelPrefix), String(attempt));
  }

  /** Makes a scratch folder of its own for one use of a model. The caller removes it. */
  async makeModelScratch(id: string): Promise<string> {
    await fs.mkdir(this.scratch(), { recursive: true });
    return fs.mkdtemp(this.scratch(`${id}.`));
  }

  /** Whether this process is using the upload or scratch folder of this name. */
  isInUse(name: string): boolean {
    return this.arriving.has(name) || name.startsWith(this.#modelPrefix);
  }

  /** Tells other processes' sweeps that this one is still alive. */
  async touchInUse(): Promise<void> {
    const now = new Date();
    for (const parent of [this.upload(), this.scratch()]) {
      const inUse = (await namesIn(parent)).filter((name) => this.isInUse(name));
      // One may just have been removed.
      await Promise.allSettled(inUse.map((name) => fs.utimes(path.join(parent, name), now, now)));
    }
  }
}

export const remove = (file: string): Promise<void> => fs.rm(file, { recursive: true, force: true, maxRetries: 3 });

/** A folder's names; none if it does not exist. */
export function namesIn(folder: string): Promise<string[]> {
  return fs.readdir(folder).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT") return [];
    throw error;
  });
}

/** Forces files' contents, or folders' lists of names, to disk. */
export async function sync(...files: string[]): Promise<void> {
  for (const file of files) {
    const handle = await fs.open(file);
    await handle.sync().finally(() => handle.close());
  }
}

/** Makes a folder of files durable before a row refers to it. */
export async function syncFolder(folder: string): Promise<void> {
  const files = (await namesIn(folder)).map((name) => path.join(folder, name));
  await sync(...files, folder, path.dirname(folder));
}
