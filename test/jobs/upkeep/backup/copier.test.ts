import fs from "node:fs";
import path from "node:path";
import { expect, it, vi } from "vitest";
import { manifestDigest, verifyDataset } from "../../../../src/datasets/store/checksums.js";
import { Copier } from "../../../../src/jobs/upkeep/backup/copier.js";
import type { Part } from "../../../../src/jobs/upkeep/backup/parts.js";
import { restoreFiles } from "../../../../src/jobs/upkeep/backup/restore.js";
import { DataFolder } from "../../../../src/jobs/upkeep/data-folder.js";
import { added, merge, versionOf } from "../../../datasets/segments/versions.js";
import { newFolder, sourceOf } from "../../../datasets/uploads.js";
import { digestsIn } from "../../../releases/stores.js";
import { communities } from "../../runs/in-process.js";

const ZEROS = { bytes: 2 ** 28, sha256: "a6d72ac7690f53be6ae46ba88506bd97302a093f7108472bd9efc3cefda06484" };

it("leaves a dataset that is too large to verify at each use just as its sums say", async () => {
  const { folder } = await communities();
  const [manifestFile, zeros] = [path.join(folder, "manifest.json"), path.join(folder, "zeros")];
  const manifest = JSON.parse(fs.readFileSync(manifestFile, "utf8"));
  manifest.checksums.zeros = ZEROS;
  fs.writeFileSync(manifestFile, JSON.stringify({ ...manifest, sha256: manifestDigest(manifest) }));
  fs.writeFileSync(zeros, "");
  fs.truncateSync(zeros, ZEROS.bytes);
  await verifyDataset(folder);

  const [target, name] = [newFolder(), path.basename(folder)];
  const copier = new Copier(new DataFolder(path.dirname(folder)), target);
  await copier.copy([{ kind: "dataset", path: name, owner: "It" }]);
  expect([...copier.outcomes]).toEqual([[name, undefined]]);
  expect(digestsIn(target)).toEqual(Object.fromEntries(copier.sums));
});

/** A data directory whose datasets `0` to `count - 1` each add an edge to the one before. */
async function chainOf(count: number): Promise<{ data: DataFolder; parts: Part[]; mergeLast(): Promise<void> }> {
  const data = new DataFolder(newFolder());
  const ring = Array.from({ length: 20_000 }, (_, v) => `n${v},n${(v + 1) % 20_000}`);
  let version = await versionOf(sourceOf({ edges: ["src,dst", ...ring].join("\n") }));
  const parts: Part[] = [];
  fs.mkdirSync(data.dataset(""));
  for (let i = 0; i < count; i++) {
    if (i > 0) version = await added(version, { edges: `src,dst\nn${i},n0` });
    fs.renameSync(version.folder, data.dataset(`${i}`));
    version.folder = data.dataset(`${i}`);
    parts.push({ kind: "dataset", path: `datasets/${i}`, owner: `Version ${i}` });
  }
  return { data, parts, mergeLast: () => merge(version) };
}

/** A file with several names counts once. */
function roomOf(folder: string): number {
  const stats = Object.keys(digestsIn(folder)).map((name) => fs.statSync(path.join(folder, name)));
  return [...new Map(stats.map(({ ino, size }) => [ino, size])).values()].reduce((sum, size) => sum + size);
}

it("stores the files that versions share once, and restores them so from a backup that has lost its links", async () => {
  const { data, parts } = await chainOf(4);
  const backup = newFolder();
  const copier = new Copier(data, path.join(backup, "data"));
  await copier.copy(parts);
  expect(digestsIn(path.join(backup, "data"))).toEqual(digestsIn(data.root));
  expect(roomOf(backup)).toBeLessThan(1.2 * roomOf(data.dataset("0")));

  const unlinked = newFolder();
  const restored = new DataFolder(newFolder());
  fs.cpSync(backup, unlinked, { recursive: true });
  await restoreFiles(unlinked, new Map(Object.entries(digestsIn(unlinked))), restored);
  expect(digestsIn(restored.root)).toEqual(digestsIn(data.root));
  expect(roomOf(restored.root)).toBe(roomOf(data.root));
});

it("copies a version whole although it is merged meanwhile, and its base deleted", async () => {
  const { data, parts, mergeLast } = await chainOf(2);
  const target = newFolder();
  const copier = new Copier(data, target);
  await copier.copy([parts[0]]);
  // Between the copy of its manifest and those of its other files.
  const listing = vi.spyOn(fs.promises, "readdir").mockImplementationOnce(async (folder) => {
    listing.mockRestore();
    await mergeLast();
    fs.rmSync(data.dataset("0"), { recursive: true });
    return fs.promises.readdir(folder, { withFileTypes: true }) as never;
  });
  await copier.copy([parts[1]]);
  await copier.keepOnly([parts[1]]);
  expect(copier.outcomes.get(parts[1].path)).toBeUndefined();
  expect([...copier.sums.keys()].filter((name) => name.endsWith(".segment"))).toEqual([]);
  expect(digestsIn(target)).toEqual(digestsIn(data.root));
  expect(Object.fromEntries(copier.sums)).toEqual(digestsIn(data.root));
});
