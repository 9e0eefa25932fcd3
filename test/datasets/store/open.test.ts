import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { importDataset } from "../../../src/datasets/import.js";
import type { Manifest } from "../../../src/datasets/store/manifest.js";
import { openDataset } from "../../../src/datasets/store/open.js";
import { imported, lines, newFolder, sourceOf } from "../uploads.js";

const parts = { nodes: lines("id,label,file / a,p,1 / b,q,2"), edges: lines("src,dst,weight / a,b,3") };
const manifestOf = (folder: string): Manifest =>
  JSON.parse(fs.readFileSync(path.join(folder, "manifest.json"), "utf8"));

test("the manifest has a checksum for exactly the files in the folder", async () => {
  const { folder } = await imported(parts);
  const names = fs.readdirSync(folder).filter((name) => name !== "manifest.json");
  const actual = names.map((name) => {
    const bytes = fs.readFileSync(path.join(folder, name));
    return [name, { bytes: bytes.length, sha256: createHash("sha256").update(bytes).digest("hex") }];
  });
  expect(manifestOf(folder).checksums).toEqual(Object.fromEntries(actual));
});

test("a folder can be moved, and its graph posted to a thread", async () => {
  const moved = path.join(newFolder(), "moved");
  fs.renameSync((await imported(parts)).folder, moved);
  const { graph, ids } = openDataset(moved);
  expect(structuredClone(graph).nodeTypes[0].categories[0].values).toEqual(["p", "q"]);
  expect(ids("node").rowOf("b")).toBe(1);
  expect(() => ids("user")).toThrow('no node type "user". Use "node"');
});

test("a newer format is refused", async () => {
  const { folder } = await imported(parts);
  fs.writeFileSync(path.join(folder, "manifest.json"), JSON.stringify({ format: 3 }));
  expect(() => openDataset(folder)).toThrow(/format 3.*Upgrade/);
});

test("an import may be repeated, but never replaces other data", async () => {
  const { folder, counts } = await imported(parts);
  const before = manifestOf(folder);
  expect((await importDataset(sourceOf(parts), folder, newFolder())).counts).toEqual(counts);
  await expect(importDataset(sourceOf({ edges: parts.edges }), folder, newFolder())).rejects.toThrow();
  expect(manifestOf(folder)).toEqual(before);
});
