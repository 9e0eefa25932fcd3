// Stores a version that shares its base's files.
import fs from "node:fs";
import path from "node:path";
import type { ArrayFile } from "../../engine/storage/arrays.js";
import { checksumOf } from "../store/checksums.js";
import type { Draft } from "../store/draft.js";
import {
  FORMAT,
  type Manifest,
  mapArrays,
  readManifest,
  type SegmentedArray,
  type StoredGraph,
  WHOLE_FORMAT,
} from "../store/manifest.js";
import { type Edits, writeSegment } from "../store/segment-file.js";
import { SplicedArray } from "../store/splice.js";

/** Some file systems have no links. A working file of the draft may have the same name. */
function linkOrCopy(from: string, to: string): void {
  fs.rmSync(to, { force: true });
  try {
    fs.linkSync(from, to);
  } catch {
    fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
  }
}

/**
 * Each array of `graph` is a file of the draft, one of the `base` folder, or one of those with edits. A segment knows an
 * array by its file's name, so each generation names its files apart from all before it.
 */
export function publishAddition(draft: Draft, graph: StoredGraph, base: string, destination: string): void {
  const earlier = readManifest(base);
  const generation = (earlier.generation ?? 0) + 1;
  const checksums: Manifest["checksums"] = {};
  const edits = new Map<string, Edits>();
  const entries = new Map<string, SegmentedArray>();
  const shared = new Set<string>();
  let isSegmented = false;

  function share(name: string): string {
    shared.add(name);
    checksums[name] = earlier.checksums[name];
    return name;
  }

  function entryFor(array: ArrayFile, origin: string): SegmentedArray {
    const { length } = array;
    const name = path.basename(origin);
    const file = name.replace(/^[\d.]+/, `${generation}.${entries.size}`);
    if (array instanceof SplicedArray) {
      isSegmented = true;
      if (array.edits) edits.set(name, array.edits);
      return { file, length, shared: share(name) };
    }
    if (path.dirname(origin) === path.resolve(base)) return { file: share(name), length };
    fs.renameSync(origin, path.join(draft.folder, file));
    checksums[file] = checksumOf(path.join(draft.folder, file));
    return { file, length };
  }

  const relative = mapArrays(graph, (array) => {
    const origin = array instanceof SplicedArray ? array.shared : array.file;
    const entry = entries.get(origin) ?? entryFor(array, origin);
    entries.set(origin, entry);
    return entry;
  });
  const segments = isSegmented ? (earlier.segments ?? []).map(share) : [];
  if (edits.size > 0) {
    const name = `${generation}.segment`;
    writeSegment(path.join(draft.folder, name), edits);
    checksums[name] = checksumOf(path.join(draft.folder, name));
    segments.push(name);
  }
  for (const name of shared) linkOrCopy(path.join(base, name), path.join(draft.folder, name));
  const layout = isSegmented ? { format: FORMAT, segments } : { format: WHOLE_FORMAT };
  draft.publishAs({ ...layout, generation, ...relative, checksums }, destination);
}
