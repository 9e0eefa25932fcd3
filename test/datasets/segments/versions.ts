// Builds versions of a dataset on each other, and reads all that one holds as plain values.
import fs from "node:fs";
import path from "node:path";
import { type Base, heritageOf, holdBase } from "../../../src/datasets/base/base.js";
import { type DatasetSource, type ImportResult, importDataset } from "../../../src/datasets/import.js";
import { commitMerged, writeMerged } from "../../../src/datasets/segments/merge.js";
import { readWhole, typeOfFile } from "../../../src/datasets/store/array-files.js";
import { mapArrays, readManifest } from "../../../src/datasets/store/manifest.js";
import { SplicedArray, withSegments } from "../../../src/datasets/store/splice.js";
import type { DatasetOptions } from "../../../src/spec/dataset-options.js";
import { newFolder, type Parts, sourceOf } from "../uploads.js";

export interface Version {
  folder: string;
  source: DatasetSource;
  result: ImportResult;
}

export async function versionOf(source: DatasetSource): Promise<Version> {
  const home = newFolder();
  const folder = path.join(home, "dataset");
  return { folder, source, result: await importDataset(source, folder, home) };
}

export async function held({ folder, source, result }: Version): Promise<Base> {
  const base = path.join(newFolder(), "base");
  await holdBase(folder, result.report, base);
  return { id: "ds_1", name: "g", version: 1, path: base, ...heritageOf(source as object, result.report) };
}

export async function added(base: Version, parts: Parts, options?: DatasetOptions, rewrite = false): Promise<Version> {
  return versionOf({ ...sourceOf(parts, options), base: await held(base), rewrite });
}

export async function merge({ folder }: Version): Promise<void> {
  const work = newFolder();
  await writeMerged(folder, work);
  await commitMerged(folder, work);
}

export const isShared = ({ folder }: Version): boolean => readManifest(folder).generation !== 0;

/** The manifest's graph, with each array's elements in its place. Running totals are left out: the report shows them. */
export function arraysIn(folder: string): unknown {
  const { nodeTypes, relations, structures } = withSegments(readManifest(folder), newFolder());
  const graph = mapArrays({ nodeTypes, relations, structures }, (array) => {
    const type = typeOfFile(array instanceof SplicedArray ? array.shared : array.file);
    return [readWhole(array, type).join(" ")];
  });
  return JSON.parse(JSON.stringify(graph, (key, value) => (key === "tallies" ? undefined : value)));
}

export const contentOf = ({ folder, result }: Version): unknown => ({
  ...JSON.parse(JSON.stringify(result)),
  graph: arraysIn(folder),
});

/** Of the files that no other folder links to. */
export function unsharedBytes({ folder }: Version): number {
  const stats = fs.readdirSync(folder).map((name) => fs.statSync(path.join(folder, name)));
  return stats.reduce((bytes, { nlink, size }) => bytes + (nlink === 1 ? size : 0), 0);
}
