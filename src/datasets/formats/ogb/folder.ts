// The files of an OGB dataset, by their paths under its folder and without ".csv" or ".csv.gz".
import type { Archive } from "../../archives/archive.js";
import type { InputFile } from "../../context.js";
import { quoted, refusal } from "../../refusals.js";
import { scanRows } from "../../tables/delimited.js";

const MARKER = /^(|.*\/)raw\/num-node-(dict|list)\.csv(\.gz)?$/;
const EXTENSION = /\.csv(\.gz)?$/;
const MAX_LISTED_ROWS = 10_000;

export class OgbFolder {
  private readonly unread = new Map<string, InputFile>();

  constructor(
    private readonly archive: Archive,
    private readonly root: string,
  ) {
    for (const name of archive.names().sort()) {
      const file = archive.find(name);
      const inner = name.slice(root.length);
      const isData = name.startsWith(root) && /^(raw|split)\//.test(inner) && !inner.includes("/.");
      if (file && isData) this.unread.set(inner.replace(EXTENSION, ""), file);
    }
  }

  /** Undefined for an archive in another layout. */
  static find(archive: Archive): OgbFolder | undefined {
    const [first, second] = new Set(archive.names().flatMap((name) => MARKER.exec(name)?.[1] ?? []));
    if (second === undefined) return first === undefined ? undefined : new OgbFolder(archive, first);
    const detail = `It holds more than one dataset: ${quoted(first)} and ${quoted(second)}. Upload each on its own.`;
    throw refusal("unknown-format", { file: archive.file.name, detail });
  }

  /** The CSV files not taken yet whose paths start so. */
  under(prefix: string): string[] {
    return [...this.unread].flatMap(([key, { name }]) => (key.startsWith(prefix) && EXTENSION.test(name) ? key : []));
  }

  has(key: string): boolean {
    return this.unread.has(key);
  }

  take(key: string): InputFile {
    const file = this.unread.get(key);
    this.unread.delete(key);
    if (file) return file;
    const detail = `It is incomplete: it has no ${this.root}${key}.csv.gz, or lists it twice. Pack the whole of OGB's folder.`;
    throw refusal("invalid-metadata", { file: this.archive.file.name, detail });
  }

  /** Takes a small file as rows of text. */
  async takeRows(key: string): Promise<{ file: string; rows: string[][] }> {
    const file = this.take(key);
    const rows: string[][] = [];
    await scanRows(file, (row) => {
      if (rows.push(row.texts()) <= MAX_LISTED_ROWS) return;
      throw refusal("invalid-metadata", {
        file: file.name,
        detail: "It has too many rows to describe one graph. Upload a dataset of one graph.",
      });
    });
    return { file: file.name, rows };
  }

  /** The names of the files that nothing took, but for those that `spare` matches. */
  leftOver(spare: RegExp): string[] {
    return [...this.unread].flatMap(([key, { name }]) => (spare.test(key) ? [] : name));
  }
}
