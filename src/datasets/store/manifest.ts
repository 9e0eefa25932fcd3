// manifest.json describes a dataset folder. It has the shape of the engine's graph, with every array named by file.
import fs from "node:fs";
import path from "node:path";
import type { CategoryColumn, NumberBlock, Structures } from "../../engine/graph/data.js";
import type { ArrayFile } from "../../engine/storage/arrays.js";
import { Problem } from "../../spec/problem.js";
import { withoutPaths } from "../../spec/without-paths.js";

/** Of a folder with segments, which is the latest. */
export const FORMAT = 2;
/** Of a folder in which each array is one file. */
export const WHOLE_FORMAT = 1;
export const MANIFEST_FILE = "manifest.json";

export type StoredMatrix =
  | { layout: "dense"; values: ArrayFile }
  | { layout: "sparse"; offsets: ArrayFile; indices: ArrayFile; values: ArrayFile };

export interface StoredBlock extends NumberBlock {
  matrix: StoredMatrix;
  /** The columns' running totals, from which later rows carry on their reports. */
  tallies?: ArrayFile;
}

/** String i is bytes offsets[i] to offsets[i + 1], in UTF-8. */
export interface StoredStrings {
  bytes: ArrayFile;
  offsets: ArrayFile;
}

export interface StoredIds extends StoredStrings {
  slots: ArrayFile;
  /** No id has a plainer spelling, as "007" has, so an id that the table lacks is like none that it holds. */
  plain?: boolean;
}

export interface StoredCategory extends Pick<CategoryColumn, "holds"> {
  name: string;
  values: StoredStrings;
  codes: ArrayFile;
}

export interface StoredColumns {
  numbers: StoredBlock[];
  categories: StoredCategory[];
  times?: { name: string; values: ArrayFile }[];
  /** Float64 copies of the number columns whose values float32 cannot tell apart. */
  exact?: { name: string; values: ArrayFile }[];
  bounds?: { name: string; sides: ArrayFile }[];
}

export interface StoredLabels extends StoredColumns {
  count: number;
  nodes: ArrayFile;
  time: string;
  split?: ArrayFile;
}

export interface StoredNodes extends StoredColumns {
  name: string;
  count: number;
  split?: ArrayFile;
  time?: string;
  inheritsTime?: boolean;
  /** It has no time, whatever its columns are called. */
  timeless?: boolean;
  labels?: StoredLabels;
  /** Left out when a node's id is its row number. */
  ids?: StoredIds;
  /** Of a table without a key that has lost rows: the number that its next row gets as its id. */
  nextNumber?: number;
}

export interface StoredRelation extends StoredColumns {
  src: string;
  name: string;
  dst: string;
  reverse?: string;
  reference?: boolean;
  /** Of a reference: the rows that name no row, and the key that each names, which a later upload may bring. */
  dangling?: { rows: ArrayFile; keys: StoredStrings };
  weight?: string;
  time?: string;
  count: number;
  offsets: ArrayFile;
  sources: ArrayFile;
  /** Of an undirected relation: the ways in which rows gave each edge, so that a later row can find its mirror image. */
  listed?: ArrayFile;
  /** Of an undirected relation: how many rows gave its edges. */
  rows?: number;
}

export type StoredStructures = { [Name in keyof Structures]: ArrayFile };

export interface StoredGraph {
  structures?: StoredStructures;
  nodeTypes: StoredNodes[];
  relations: StoredRelation[];
}

/** An array that is the file `shared`, changed by the manifest's segments. Its `file` is there once they are merged. */
export interface SegmentedArray extends ArrayFile {
  shared?: string;
}

export interface Manifest extends StoredGraph {
  format: number;
  /** How many additions have been stored as segments since the arrays were last imported. A folder of 0.1.0 has none. */
  generation?: number;
  /** Their files, oldest first. */
  segments?: string[];
  checksums: Record<string, { bytes: number; sha256: string }>;
  /** Of the rest of the manifest. */
  sha256?: string;
}

/** A copy of a graph in which each array has been passed through `change`. */
export function mapArrays<T extends StoredGraph>(graph: T, change: (array: SegmentedArray) => object): T {
  function copy(value: unknown): unknown {
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map(copy);
    if ("file" in value && "length" in value) return change(value as SegmentedArray);
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, copy(member)]));
  }
  return copy(graph) as T;
}

/** Each once, though a relation and its reverse may name the same. */
export function segmentedArrays(manifest: Manifest): Required<SegmentedArray>[] {
  const found = new Map<string, Required<SegmentedArray>>();
  mapArrays(manifest, ({ file, length, shared }) => (shared ? found.set(file, { file, length, shared }) : {}));
  return [...found.values()];
}

/** The manifest of a folder, with absolute paths. */
export function readManifest(folder: string): Manifest {
  const file = path.join(folder, MANIFEST_FILE);
  const id = path.basename(folder);
  let manifest: Manifest;
  try {
    manifest = JSON.parse(fs.readFileSync(file, "utf8"));
  } catch (error) {
    const detail = `The ${MANIFEST_FILE} of ${id} cannot be read (${withoutPaths((error as Error).message)}). Restore the folder, or upload the data again.`;
    throw new Problem(500, "dataset-unreadable", detail);
  }
  if (manifest.format !== FORMAT && manifest.format !== WHOLE_FORMAT) {
    const formats = `has format ${manifest.format}, and this release reads format ${FORMAT}`;
    throw new Problem(422, "dataset-format", `Dataset ${id} ${formats}. Upgrade nodewise, or upload the data again.`);
  }
  return mapArrays(manifest, ({ file, length, shared }) => ({
    file: path.resolve(folder, file),
    length,
    ...(shared && { shared: path.resolve(folder, shared) }),
  }));
}

/** The names of all that a dataset needs, its manifest first. Whatever else lies in its folder is a cache. */
export const datasetFiles = (folder: string): string[] => [
  MANIFEST_FILE,
  ...Object.keys(readManifest(folder).checksums),
];

/** A merge replaces a folder's manifest and then removes files, once. If `read` fails because of that, it runs again. */
export async function acrossMerge<T>(folder: string, read: () => Promise<T>): Promise<T> {
  const manifestText = (): Promise<string> =>
    fs.promises.readFile(path.join(folder, MANIFEST_FILE), "utf8").catch(() => "");
  const before = await manifestText();
  try {
    return await read();
  } catch (error) {
    if ((await manifestText()) === before) throw error;
    return read();
  }
}
