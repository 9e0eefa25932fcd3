import fs from "node:fs/promises";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isId } from "../../../db/ids.js";
import { type DataFolder, namesIn } from "../data-folder.js";

const LOOK_MS = 2;

/** Keeps running jobs' checkpoints open, since a file that is open can still be read when its job has removed it. */
export class HeldCheckpoints {
  /** By path from the data directory. */
  readonly handles = new Map<string, fs.FileHandle>();

  constructor(private readonly data: DataFolder) {}

  /** Holds those that exist at any time until `work` ends, in place of those before. */
  async holdDuring(work: Promise<void>): Promise<void> {
    const ended = Promise.allSettled([work]);
    await this.release();
    do await this.#holdPresent();
    while (!(await Promise.race([ended, sleep(LOOK_MS)])));
    await this.#holdPresent();
    return work;
  }

  async release(): Promise<void> {
    await Promise.all([...this.handles.values()].map((handle) => handle.close()));
    this.handles.clear();
  }

  async #holdPresent(): Promise<void> {
    const { data, handles } = this;
    // Only a job that is running has a scratch folder.
    for (const id of (await namesIn(data.scratch())).filter((name) => isId(name, "job"))) {
      for (const attempt of await namesIn(data.scratch(id))) {
        const folder = path.join(data.job(id), attempt);
        for (const file of await namesIn(folder)) {
          const name = path.relative(data.root, path.join(folder, file));
          if (!/^checkpoint-.*\.safetensors$/.test(file) || handles.has(name)) continue;
          const handle = await fs.open(path.join(folder, file)).catch(() => undefined);
          if (handle) handles.set(name, handle);
        }
      }
    }
  }
}
