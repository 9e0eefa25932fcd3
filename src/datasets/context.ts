import type { DatasetOptions } from "../spec/dataset-options.js";
import type { ConformerProgress } from "../spec/dataset-reply.js";
import type { ColumnReport, DatasetReport } from "../spec/report.js";
import type { Draft } from "./store/draft.js";
import type { StoredColumns, StoredGraph } from "./store/manifest.js";
import type { TableSource } from "./tables/sources/source.js";

export const DEFAULT_NODE_TYPE = "node";
export const DEFAULT_RELATION = "edge";

export interface InputFile {
  /** As the user knows it; messages use this. */
  name: string;
  path: string;
  /** Of an archive's entry: the size of the archive, against which its unpacked size is judged. */
  packedBytes?: number;
  /** Of text without a byte order mark, where it is not UTF-8. */
  encoding?: string;
  /** Of a table that is not delimited text. */
  source?: TableSource;
  /** Of a preview: the rows after so many are not read. */
  mostRows?: number;
  /** Of edges that a base held as undirected. The options still have the last word. */
  undirected?: boolean;
}

/** What the reader of any format works with. */
export interface ImportContext {
  options: DatasetOptions;
  draft: Draft;
  /** A folder of this import's own, removed when it ends. */
  scratch: string;
  warnings: string[];
  onConformers?(progress: ConformerProgress): void;
  /** The source describes a set of pairs, so that a pair which it lists again is no further edge. */
  listsPairs?: boolean;
  /** Of molecules that are added to a base: its columns of SMILES and of ids, for a table that has them. */
  inherited?: { smiles?: string; id?: string };
  /** Columns may be typed from their first rows, as tables/shortcut.ts describes. */
  shortcut?: boolean;
}

/** What the reader of any format returns. */
export interface ImportedGraph {
  graph: StoredGraph;
  report: DatasetReport;
  /** The folder of the base, if the graph's arrays are that one's with edits. */
  shares?: string;
}

export interface ImportedColumns {
  stored: StoredColumns;
  report: ColumnReport[];
  /** The columns that have these roles. */
  time?: string;
  weight?: string;
  /** Of edges. */
  label?: string;
}

export const joinColumns = (parts: ImportedColumns[]): ImportedColumns => ({
  stored: {
    numbers: parts.flatMap(({ stored }) => stored.numbers),
    categories: parts.flatMap(({ stored }) => stored.categories),
    ...(parts.some(({ stored }) => stored.times) && { times: parts.flatMap(({ stored }) => stored.times ?? []) }),
    ...(parts.some(({ stored }) => stored.exact) && { exact: parts.flatMap(({ stored }) => stored.exact ?? []) }),
  },
  report: parts.flatMap(({ report }) => report),
  time: parts.find(({ time }) => time)?.time,
});
