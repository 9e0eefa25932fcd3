import fs from "node:fs";
import path from "node:path";
import { afterEach, beforeAll, expect, it, vi } from "vitest";
import { commitMerged, isMergeBegun, mergeNeed, writeMerged } from "../../../src/datasets/segments/merge.js";
import { verifyDataset } from "../../../src/datasets/store/checksums.js";
import { datasetFiles, readManifest } from "../../../src/datasets/store/manifest.js";
import { digestNodes, findChangedType } from "../../../src/datasets/store/node-digest.js";
import { openDataset } from "../../../src/datasets/store/open.js";
import type { NumberBlock } from "../../../src/engine/graph/data.js";
import { viewArray } from "../../../src/engine/storage/arrays.js";
import { npy } from "../packing.js";
import { lines, newFolder, sourceOf } from "../uploads.js";
import { added, arraysIn, contentOf, held, merge, unsharedBytes, type Version, versionOf } from "./versions.js";

const COUNT = 3000;
const rows = (row: (v: number) => string): string[] => Array.from({ length: COUNT }, (_, v) => row(v));
const FIRST = {
  nodes: ["id,x", ...rows((v) => `n${v},${v / 2}`)].join("\n"),
  edges: ["src,dst", ...rows((v) => `n${v},n${(v + 1) % COUNT}`)].join("\n"),
};
const DAY = { nodes: lines("id,x / new,7 / n9,0.25"), edges: lines("src,dst / new,n1 / n5,new") };

let base: Version;
beforeAll(async () => {
  base = await versionOf(sourceOf(FIRST));
});
afterEach(() => vi.restoreAllMocks());

it("stores only what is new, and outlives its base", async () => {
  const first = await versionOf(sourceOf(FIRST));
  const wholeBytes = unsharedBytes(first);
  const second = await added(first, DAY);
  expect(unsharedBytes(second)).toBeLessThan(wholeBytes / 20);
  expect(mergeNeed(second.folder)).toBe("none");
  const digests = await digestNodes(first.folder, ["node"]);
  fs.rmSync(first.folder, { recursive: true });
  await verifyDataset(second.folder, { thorough: true });
  const { graph, ids } = openDataset(second.folder);
  expect(ids("node").rowOf("new")).toBe(COUNT);
  const sources = viewArray(graph.relations[0].sources, Int32Array);
  expect([...sources.subarray(0, 4), sources.at(-1)]).toEqual([COUNT - 1, 0, COUNT, 1, 5]);
  expect(await findChangedType(second.folder, digests, true)).toBeUndefined();
});

it("copies where the file system has no links", async () => {
  const unlinked = Object.assign(new Error("no links"), { code: "EPERM" });
  const linked = await added(base, DAY);
  vi.spyOn(fs.promises, "link").mockRejectedValue(unlinked);
  vi.spyOn(fs, "linkSync").mockImplementation(() => {
    throw unlinked;
  });
  const copied = await added(base, DAY);
  expect(unsharedBytes(copied)).toBeGreaterThan(8 * COUNT);
  expect(contentOf(copied)).toEqual(contentOf(linked));
});

it("is whole wherever a merge is cut short, and the next one ends it", async () => {
  const version = await added(base, DAY);
  const expected = arraysIn(version.folder);
  fs.mkdirSync(path.join(version.folder, "partitions"));
  let cuts = 0;
  for (let isCut = true; isCut; cuts++) {
    const folder = newFolder();
    const work = newFolder();
    fs.cpSync(version.folder, folder, { recursive: true });
    await writeMerged(folder, work);
    let left = cuts;
    for (const call of ["rename", "rm"] as const) {
      const real = fs.promises[call] as (...args: unknown[]) => Promise<void>;
      vi.spyOn(fs.promises, call).mockImplementation((...args) =>
        left-- > 0 ? real(...args) : Promise.reject(new Error("cut")),
      );
    }
    isCut = await commitMerged(folder, work).then(
      () => false,
      () => true,
    );
    vi.restoreAllMocks();
    await verifyDataset(folder, { thorough: true });
    expect(isMergeBegun(folder)).toBe(cuts > 0);
    await merge({ ...version, folder });
    expect(fs.readdirSync(folder).sort()).toEqual([...datasetFiles(folder), "partitions"].sort());
    expect(readManifest(folder).format).toBe(1);
    if (!isCut) expect(arraysIn(folder)).toEqual(expected);
  }
  expect(cuts).toBeGreaterThan(10);
});

it("splices a large array into a file on first use, even if a merge has come between", async () => {
  const width = 1500;
  const values = new Float32Array(COUNT * width).fill(2);
  const edges = ["src,dst", ...rows((v) => `${v},${(v + 1) % COUNT}`)].join("\n");
  const numbered = await versionOf(
    sourceOf({ nodes: Buffer.concat([npy("<f4", [COUNT, width], []), Buffer.from(values.buffer)]), edges }),
  );
  const [{ name }] = numbered.result.report.nodeTypes[0].columns;
  const version = await added(numbered, { nodes: `id,${name}\nnew,"[${new Array(width).fill(9)}]"` });
  const scratch = newFolder();
  const [early, late] = [scratch, newFolder()].map(
    (folder) => openDataset(version.folder, {}, folder).graph.nodeTypes[0].numbers[0],
  );
  const lastOf = ({ matrix }: NumberBlock): number[] => [
    ...viewArray(matrix.values, Float32Array).subarray(-width - 1, 1 - width),
  ];
  expect(fs.readdirSync(scratch)).toEqual([]);
  expect(lastOf(structuredClone(early))).toEqual([values.at(-1), 9]);
  expect(fs.readdirSync(scratch)).toHaveLength(1);
  await merge(version);
  expect([early, late].map(lastOf)).toEqual([early, late].map(() => [values.at(-1), 9]));
});

it("is merged by two at once", async () => {
  const version = await added(base, DAY);
  const { folder } = version;
  const expected = arraysIn(folder);
  const works = [newFolder(), newFolder()];
  await Promise.all(works.map((work) => writeMerged(folder, work)));
  await Promise.all(works.map((work) => commitMerged(folder, work)));
  await verifyDataset(folder, { thorough: true });
  await verifyDataset(base.folder, { thorough: true });
  expect(readManifest(folder).segments).toBeUndefined();
  expect(fs.readdirSync(folder).sort()).toEqual(datasetFiles(folder).sort());
  expect(arraysIn(folder)).toEqual(expected);
});

it("holds a base that is merged meanwhile", async () => {
  const version = await added(base, DAY);
  const expected = arraysIn(version.folder);
  const { link } = fs.promises;
  vi.spyOn(fs.promises, "link").mockImplementationOnce(async (from, to) => {
    await link(from, to);
    await merge(version);
  });
  expect(arraysIn((await held(version)).path)).toEqual(expected);
});

it("gives damaged files no new checksums", async () => {
  const version = await added(await versionOf(sourceOf(FIRST)), DAY);
  const shared = datasetFiles(version.folder).find((name) => name.includes("values")) as string;
  fs.writeFileSync(path.join(version.folder, shared), "!", { flag: "r+" });
  for (const use of [
    () => verifyDataset(version.folder),
    () => merge(version),
    () => added(version, { edges: DAY.edges }),
  ]) {
    await expect(use()).rejects.toThrow(`${shared} does not match its checksum`);
  }
  await expect(writeMerged(version.folder, newFolder(), "ds_1")).rejects.toThrow("Dataset ds_1 is damaged");
});
