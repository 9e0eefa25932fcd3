import fs from "node:fs/promises";
import path from "node:path";
import { acrossMerge, datasetFiles, MANIFEST_FILE } from "../../../datasets/store/manifest.js";
import { type DataFolder, remove } from "../data-folder.js";
import { type Sums, writeHashed } from "./folder.js";
import { checkPart, type Part } from "./parts.js";
import { digestOnce, identityOf, LinkingWriter } from "./shared-files.js";

const isAbsence = (error: unknown): boolean => (error as NodeJS.ErrnoException).code === "ENOENT";
/** A fault of the place that is written to, which is no damage to what is read. */
const isUnwritable = (error: unknown): boolean =>
  ["ENOSPC", "EDQUOT", "EROFS", "EFBIG"].includes((error as NodeJS.ErrnoException).code ?? "");

function unlessAbsent(error: unknown): void {
  if (!isAbsence(error)) throw error;
}

/** Undefined if the dataset's manifest is damaged, so that any of its files may be needed. */
function filesNamedIn(folder: string): Set<string> | undefined {
  try {
    return new Set(datasetFiles(folder));
  } catch {
    return undefined;
  }
}

/** Copies parts of a data directory that may be in use, and checks the copies. */
export class Copier {
  /** By path from `target`. */
  readonly sums: Sums = new Map();
  /** By the path of each part that has been tried, what is wrong with it, if anything. */
  readonly outcomes = new Map<string, string | undefined>();
  readonly #writer = new LinkingWriter();
  readonly #digest = digestOnce();

  constructor(
    private readonly data: DataFolder,
    private readonly target: string,
    private readonly signal?: AbortSignal,
  ) {}

  /** `held` has files that are open already, by their paths. */
  async copy(parts: Part[], held?: ReadonlyMap<string, fs.FileHandle>): Promise<void> {
    // All at once, since a file that is open can still be read when its job has removed it.
    const fleeting = parts.filter((part) => part.fleeting);
    const handles = await Promise.all(fleeting.map((part) => fs.open(this.#from(part.path)).catch(() => undefined)));
    try {
      for (const part of parts)
        this.outcomes.set(
          part.path,
          await this.#copyPart(part, handles[fleeting.indexOf(part)] ?? held?.get(part.path)),
        );
    } finally {
      await Promise.all(handles.map((handle) => handle?.close()));
    }
  }

  /** Removes the copies that belong to none of `parts`. */
  async keepOnly(parts: Part[]): Promise<void> {
    const kept = new Set(parts.map((part) => part.path));
    const isKept = (name: string): boolean => name !== "." && (kept.has(name) || isKept(path.dirname(name)));
    for (const name of [...this.sums.keys()].filter((name) => !isKept(name))) {
      await remove(path.join(this.target, name));
      this.sums.delete(name);
    }
  }

  #from(name: string): string {
    return path.join(this.data.root, name);
  }

  async #copyPart(part: Part, handle?: fs.FileHandle): Promise<string | undefined> {
    try {
      if (part.kind === "dataset") await acrossMerge(this.#from(part.path), () => this.#copyDataset(part));
      else {
        await (part.kind === "checkpoint" ? this.#copyFile(part.path, handle) : this.#copyFolder(part.path));
        await checkPart(this.target, part, this.#digest);
      }
      return undefined;
    } catch (error) {
      if (this.signal?.aborted || isUnwritable(error)) throw error;
      if (part.optional && isAbsence(error)) return undefined;
      return `${part.owner}: ${(error as Error).message.replaceAll(this.target, this.data.root)}`;
    }
  }

  /** The manifest comes first and says what else to copy, as a merge may be adding and removing files. */
  async #copyDataset(part: Part): Promise<void> {
    for (const name of [...this.sums.keys()].filter((name) => path.dirname(name) === part.path)) {
      await this.#writer.remove(path.join(this.target, name));
      this.sums.delete(name);
    }
    await this.#copyFile(path.join(part.path, MANIFEST_FILE)).catch(unlessAbsent);
    await this.#copyFolder(part.path, filesNamedIn(path.join(this.target, part.path)));
    await checkPart(this.target, part, this.#digest);
  }

  /** With `files`, only those and the folders in it. */
  async #copyFolder(folder: string, files?: Set<string>): Promise<void> {
    const entries = await fs.readdir(this.#from(folder), { withFileTypes: true });
    await fs.mkdir(path.join(this.target, folder), { recursive: true });
    for (const entry of entries) {
      if (files && !entry.isDirectory() && !files.has(entry.name)) continue;
      const name = path.join(folder, entry.name);
      // An output's other formats are made on demand, under names that come and go.
      await (entry.isDirectory() ? this.#copyFolder(name) : this.#copyFile(name)).catch(unlessAbsent);
    }
  }

  async #copyFile(name: string, held?: fs.FileHandle): Promise<void> {
    if (this.sums.has(name)) return;
    const file = path.join(this.target, name);
    const handle = held ?? (await fs.open(this.#from(name)));
    try {
      const stats = await handle.stat();
      const write = (): Promise<string> =>
        writeHashed(file, () => handle.createReadStream({ highWaterMark: 1 << 20 }), this.signal);
      this.sums.set(name, await this.#writer.write(identityOf(stats), file, write));
    } catch (error) {
      await remove(file);
      throw error;
    } finally {
      await handle.close();
    }
  }
}
