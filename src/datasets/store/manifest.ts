// manifest.json describes a dataset folder. It has the shape of the engine's graph, with every array named by file.
import fs from "node:fs";
import path from "node:path";
import type { CategoryColumn, NumberBlock, Structures } from "../../engine/graph/data.js";
import type { ArrayFile } from "../../engine/storage/arrays.js";
import { Problem } from "../../spec/problem.js";

export const FORMAT = 1;
export const MANIFEST_FILE = "manifest.json";

export type StoredMatrix =
  | { layout: "dense"; values: ArrayFile }
  | { layout: "sparse"; offsets: ArrayFile; indices: ArrayFile; values: ArrayFile };

export interface StoredBlock extends NumberBlock {
  matrix: StoredMatrix;
}

/** String i is bytes offsets[i] to offsets[i + 1], in UTF-8. */
export interface StoredStrings {
  bytes: ArrayFile;
  offsets: ArrayFile;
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
  ids?: StoredStrings & { slots: ArrayFile };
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
}

export type StoredStructures = { [Name in keyof Structures]: ArrayFile };

export interface StoredGraph {
  structures?: StoredStructures;
  nodeTypes: StoredNodes[];
  relations: StoredRelation[];
}

export interface Manifest extends StoredGraph {
  format: number;
  checksums: Record<string, { bytes: number; sha256: string }>;
  /** Of the rest of the manifest. */
  sha256?: string;
}

/** A copy of a graph in which each array's `file` has been passed through `rename`. */
export function withFiles<T extends StoredGraph>(graph: T, rename: (file: string) => string): T {
  return JSON.parse(JSON.stringify(graph), (key, value) => (key === "file" ? rename(value) : value));
}

/** The manifest of a folder, with absolute paths. */
export function readManifest(folder: string): Manifest {
  const file = path.join(folder, MANIFEST_FILE);
  let manifest: Manifest;
  try {
    manifest = JSON.parse(fs.readFileSync(file, "utf8"));
  } catch (error) {
    const detail = `${file} cannot be read (${(error as Error).message}). Restore the folder, or upload the data again.`;
    throw new Problem(500, "dataset-unreadable", detail);
  }
  if (manifest.format !== FORMAT) {
    const formats = `has format ${manifest.format}, and this release reads format ${FORMAT}`;
    throw new Problem(422, "dataset-format", `${folder} ${formats}. Upgrade nodewise, or upload the data again.`);
  }
  return withFiles(manifest, (name) => path.resolve(folder, name));
}
