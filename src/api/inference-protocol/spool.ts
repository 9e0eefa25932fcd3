import fs, { type FileHandle } from "node:fs/promises";
import path from "node:path";
import v8 from "node:v8";
import { remove } from "../../jobs/upkeep/data-folder.js";

/** Holds values that will be read later: the first in memory, and the rest in a file. */
export class Spool {
  #folder?: string;
  #file?: FileHandle;
  #fileBytes = 0;

  constructor(
    private roomBytes: number,
    /** Is called only if a file is needed. */
    private readonly makeFolder: () => Promise<string>,
  ) {}

  /** `bytes` is about the value's size. Gives the function that reads it back. One call at a time. */
  async keep<Value>(value: Value, bytes: number): Promise<() => Promise<Value>> {
    this.roomBytes -= bytes;
    if (this.roomBytes >= 0) return async () => value;
    this.#folder ??= await this.makeFolder();
    this.#file ??= await fs.open(path.join(this.#folder, "spool"), "a+");
    const packed = v8.serialize(value);
    await this.#file.appendFile(packed);
    this.#fileBytes += packed.length;
    return readerOf(this.#file, this.#fileBytes - packed.length, packed.length);
  }

  async close(): Promise<void> {
    await this.#file?.close();
    if (this.#folder) await remove(this.#folder);
  }
}

// Apart from `keep`, whose closures would hold on to the value.
function readerOf<Value>(file: FileHandle, position: number, length: number): () => Promise<Value> {
  return async () => v8.deserialize((await file.read(Buffer.alloc(length), 0, length, position)).buffer);
}
