import fs from "node:fs";
import path from "node:path";
import zlib from "node:zlib";
import { LIMITS } from "../../spec/limits.js";
import type { InputFile } from "../context.js";
import { checkSpace, spaceMeter } from "../disk-space.js";
import { checkUnpacked } from "../file-bytes.js";
import { counted, overLimit, quoted, refusal } from "../refusals.js";

/** What even the smallest file takes of a disk. */
const BLOCK_BYTES = 4096;

const normalised = (name: string): string => path.posix.normalize(name.replaceAll("\\", "/"));

/** An archive's files, unpacked. On disk they are numbered, so that no entry's name ever becomes a path. */
export class Archive {
  private readonly paths = new Map<string, string>();
  private entries = 0;
  private bytes = 0;
  private stored = 0;
  /** A folder has none. */
  private readonly packedBytes?: number;
  private readonly willWrite: (bytes: number) => void;

  constructor(
    readonly file: InputFile,
    private readonly folder: string,
  ) {
    const stats = fs.statSync(file.path);
    if (stats.isFile()) this.packedBytes = stats.size;
    this.willWrite = spaceMeter(folder, `Unpacking ${file.name}`);
  }

  names(): string[] {
    return [...this.paths.keys()];
  }

  find(name: string): InputFile | undefined {
    const found = this.paths.get(normalised(name));
    if (found === undefined) return undefined;
    return { name: normalised(name), path: found, packedBytes: this.packedBytes, encoding: this.file.encoding };
  }

  /** The files whose base names match, by name. Hidden ones, such as those that macOS adds, never do. */
  matching(pattern: RegExp): InputFile[] {
    const matches = (name: string): boolean => !/(^|\/)\./.test(name) && pattern.test(path.posix.basename(name));
    return this.names()
      .filter(matches)
      .sort()
      .flatMap((name) => this.find(name) ?? []);
  }

  /** The file that marks a layout, in whatever folder. */
  marker(pattern: RegExp): InputFile | undefined {
    const [first, second] = this.matching(pattern);
    if (!second) return first;
    const detail = `It holds more than one dataset: ${quoted(first.name)} and ${quoted(second.name)}. Upload each on its own.`;
    throw refusal("unknown-format", { file: this.file.name, detail });
  }

  /** A file that the layout needs, by its path from the folder of `other`. */
  beside(other: InputFile, name: string): InputFile {
    const found = this.find(path.posix.join(path.posix.dirname(other.name), name));
    if (found) return found;
    const detail = `It has ${quoted(other.name)}, but not ${quoted(name)} beside it. Pack the whole dataset.`;
    throw refusal("invalid-metadata", { file: this.file.name, detail });
  }

  /** Checks the name and stated size of an entry of any kind, before its content is read. */
  admit(name: string, size: number): void {
    const file = this.file.name;
    if (/^(\/|\.\.(\/|$)|[a-z]:\/)/i.test(normalised(name))) {
      const detail = `The entry ${quoted(name)} lies outside the archive's folder. Pack the files with relative paths.`;
      throw refusal("damaged-file", { file, value: name, detail });
    }
    this.checkCount(++this.entries);
    this.bytes += size;
    checkUnpacked(file, this.packedBytes ?? Infinity, this.bytes);
  }

  checkCount(entries: number): void {
    if (entries <= LIMITS.archiveEntries) return;
    const detail = `An archive may hold at most ${counted(LIMITS.archiveEntries, "file")}. Pack only the dataset.`;
    throw overLimit({ file: this.file.name, detail });
  }

  /** Refuses the archive unless the disk has room for `bytes`: by default, all that has been admitted. */
  checkSpace(bytes = this.bytes): void {
    checkSpace(this.folder, bytes, `Unpacking ${this.file.name}`);
  }

  /** Stores an entry that has been admitted, and checks it against `crc` if the format has one. */
  async add(name: string, content: AsyncIterable<Uint8Array>, crc?: number): Promise<void> {
    const target = path.join(this.folder, String(this.stored++));
    this.willWrite(BLOCK_BYTES);
    const descriptor = fs.openSync(target, "wx");
    let actual = 0;
    try {
      for await (const chunk of content) {
        if (crc !== undefined) actual = zlib.crc32(chunk, actual);
        this.willWrite(chunk.length);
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

  /** Takes a file where it lies. It is only ever read. */
  adopt(name: string, file: string): void {
    this.paths.set(normalised(name), file);
  }

  /** A second name for an earlier entry. */
  link(name: string, earlier: string): void {
    const found = this.find(earlier);
    if (found) this.paths.set(normalised(name), found.path);
  }
}
