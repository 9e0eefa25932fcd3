import fs from "node:fs";
import path from "node:path";
import zlib from "node:zlib";
import { LIMITS } from "../../spec/limits.js";
import type { InputFile } from "../context.js";
import { unpacksTooLarge } from "../file-bytes.js";
import { counted, overLimit, quoted, refusal } from "../refusals.js";

const normalised = (name: string): string => path.posix.normalize(name.replaceAll("\\", "/"));

/** An archive's files, unpacked. On disk they are numbered, so that no entry's name ever becomes a path. */
export class Archive {
  private readonly paths = new Map<string, string>();
  private entries = 0;
  private bytes = 0;

  constructor(
    readonly file: InputFile,
    private readonly folder: string,
  ) {
    fs.mkdirSync(folder);
  }

  names(): string[] {
    return [...this.paths.keys()];
  }

  find(name: string): InputFile | undefined {
    const found = this.paths.get(normalised(name));
    return found === undefined ? undefined : { name: normalised(name), path: found };
  }

  /** Checks the name and stated size of an entry of any kind, before its content is read. */
  admit(name: string, size: number): void {
    const file = this.file.name;
    if (/^(\/|\.\.(\/|$)|[a-z]:\/)/i.test(normalised(name))) {
      const detail = `The entry ${quoted(name)} lies outside the archive's folder. Pack the files with relative paths.`;
      throw refusal("damaged-file", { file, value: name, detail });
    }
    if (++this.entries > LIMITS.archiveEntries) {
      const detail = `An archive may hold at most ${counted(LIMITS.archiveEntries, "file")}. Pack only the dataset.`;
      throw overLimit({ file, detail });
    }
    this.bytes += size;
    if (this.bytes > LIMITS.unpackedBytes) throw unpacksTooLarge(this.file);
  }

  /** Stores the entry admitted last, and checks it against `crc` if the format has one. */
  async add(name: string, content: AsyncIterable<Uint8Array>, crc?: number): Promise<void> {
    const target = path.join(this.folder, String(this.entries));
    const descriptor = fs.openSync(target, "wx");
    let actual = 0;
    try {
      for await (const chunk of content) {
        if (crc !== undefined) actual = zlib.crc32(chunk, actual);
        fs.writeFileSync(descriptor, chunk);
      }
    } finally {
      fs.closeSync(descriptor);
    }
    if (crc !== undefined && actual !== crc) {
      const detail = `The entry ${quoted(name)} fails its CRC check. Pack and upload the files again.`;
      throw refusal("damaged-file", { file: this.file.name, value: name, detail });
    }
    this.paths.set(normalised(name), target);
  }

  /** A second name for an earlier entry. */
  link(name: string, earlier: string): void {
    const found = this.find(earlier);
    if (found) this.paths.set(normalised(name), found.path);
  }
}
