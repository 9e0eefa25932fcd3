// Merges a version's segments into its arrays. The result depends on the folder alone, so a merge that is cut short can
// be done again, and two at once do no harm. A reader finds a whole dataset there at every instant.
import fs from "node:fs";
import path from "node:path";
import { syncPath } from "../../engine/storage/files.js";
import { sum } from "../../spec/sums.js";
import { checkSpace } from "../disk-space.js";
import { checksumOf, sealedManifest, verifyDataset } from "../store/checksums.js";
import {
  MANIFEST_FILE,
  type Manifest,
  mapArrays,
  readManifest,
  segmentedArrays,
  WHOLE_FORMAT,
} from "../store/manifest.js";
import { checkSound } from "../store/soundness.js";
import { bytesIn, SplicedArray, withSegments } from "../store/splice.js";

/** A merge costs a copy of the arrays. It is due at so many segments, or when they weigh this share of those arrays. */
const DUE = { segments: 32, share: 1 / 4 };
/** Where additions come too fast for any merge to end, an import does its own. */
const OVERDUE_SEGMENTS = 64;
const DATA_FILE = /\.(f32|f64|i32|u8|segment)$/;

const mergedBytes = (manifest: Manifest): number => sum(segmentedArrays(manifest).map(bytesIn));

export function mergeNeed(folder: string): "none" | "due" | "overdue" {
  const manifest = readManifest(folder);
  const { segments, checksums } = manifest;
  if (!segments) return "none";
  if (segments.length >= OVERDUE_SEGMENTS) return "overdue";
  const bytes = sum(segments.map((name) => checksums[name].bytes));
  return segments.length >= DUE.segments || bytes >= DUE.share * mergedBytes(manifest) ? "due" : "none";
}

/** Whether an earlier merge has put files into the folder, or replaced its manifest. */
export function isMergeBegun(folder: string): boolean {
  const manifest = readManifest(folder);
  return !manifest.segments || segmentedArrays(manifest).some(({ file }) => fs.existsSync(file));
}

/**
 * Writes the merged arrays and their manifest into `work`, an empty folder, and changes nothing in the dataset's.
 * Damage is reported as that of dataset `id`, which is the folder's name by default.
 */
export async function writeMerged(folder: string, work: string, id?: string): Promise<void> {
  const manifest = readManifest(folder);
  if (!manifest.segments) return;
  checkSpace(work, mergedBytes(manifest), "Merging a dataset's segments");
  // New checksums would hide the damage.
  await verifyDataset(folder, { thorough: true, id });
  const names = new Map(segmentedArrays(manifest).map(({ file, shared }) => [shared, path.basename(file)]));
  const checksums: Manifest["checksums"] = {};
  const { segments: _, ...merged } = mapArrays(withSegments(manifest, work), (array) => {
    if (!(array instanceof SplicedArray)) {
      checksums[path.basename(array.file)] = manifest.checksums[path.basename(array.file)];
      return array;
    }
    const name = names.get(array.shared) as string;
    const file = path.join(work, name);
    if (!checksums[name]) {
      array.write(file);
      syncPath(file);
      checksums[name] = checksumOf(file);
    }
    return { file, length: array.length };
  });
  checkSound(merged);
  const relative = mapArrays(merged, ({ file, length }) => ({ file: path.basename(file), length }));
  fs.writeFileSync(path.join(work, MANIFEST_FILE), sealedManifest({ ...relative, format: WHOLE_FORMAT, checksums }));
  syncPath(path.join(work, MANIFEST_FILE));
}

/** Moves what `writeMerged` made into the dataset's folder, the manifest last, and removes the files that it replaces. */
export async function commitMerged(folder: string, work: string): Promise<void> {
  const move = (name: string): Promise<void> => fs.promises.rename(path.join(work, name), path.join(folder, name));
  const sync = (): Promise<void> =>
    fs.promises.open(folder).then((handle) => handle.sync().finally(() => handle.close()));
  const { segments, checksums: kept } = readManifest(folder);
  if (segments) {
    const { checksums }: Manifest = JSON.parse(await fs.promises.readFile(path.join(work, MANIFEST_FILE), "utf8"));
    for (const name of Object.keys(checksums)) if (!kept[name]) await move(name);
    await sync();
    await move(MANIFEST_FILE);
  }
  await sync();
  const { checksums } = readManifest(folder);
  for (const name of await fs.promises.readdir(folder)) {
    if (DATA_FILE.test(name) && !checksums[name]) await fs.promises.rm(path.join(folder, name), { force: true });
  }
}
