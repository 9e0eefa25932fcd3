import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterEach, beforeEach, expect, it } from "vitest";
import { type Assignment, publish } from "../../../../src/engine/graph/partition/cache.js";
import { partitionGraph } from "../../../../src/engine/graph/partition/partition.js";
import { ringOfCliques } from "./graphs.js";

const graph = ringOfCliques(4, 10);
let dataset: string;
let folder: string;

beforeEach(() => {
  dataset = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-partitions-"));
  folder = path.join(dataset, "partitions");
});
afterEach(() => fs.rmSync(dataset, { recursive: true, force: true }));

it("keeps one file for each number of parts, and reuses it", () => {
  for (const parts of [2, 4]) {
    const first = partitionGraph(graph, parts, folder);
    expect(first).toEqual(partitionGraph(graph, parts));
    expect(partitionGraph(graph, parts, folder)).toEqual({ ...first, reused: true });
  }
  expect(fs.readdirSync(folder).sort()).toEqual(["2.bin", "4.bin"]);
});

it("gives the loser of a race the winner's partition, whoever made it", () => {
  const winner: Assignment = { partitioner: "metis", partOf: new Int32Array(40).fill(1, 20) };
  publish(folder, 2, winner);
  expect(publish(folder, 2, { partitioner: "built-in", partOf: new Int32Array(40).fill(1, 0, 20) })).toEqual(winner);
  expect(partitionGraph(graph, 2, folder)).toMatchObject({ ...winner, reused: true });
  expect(fs.readdirSync(folder)).toEqual(["2.bin"]);
});

it.each<[string, (bytes: Buffer) => Uint8Array]>([
  ["empty", () => new Uint8Array()],
  ["cut short", (bytes) => bytes.subarray(0, -1)],
  ["wrong in one bit", (bytes) => bytes.map((byte, at) => (at === 20 ? byte ^ 1 : byte))],
])("replaces a file that is %s", (_, damage) => {
  const first = partitionGraph(graph, 4, folder);
  const file = path.join(folder, "4.bin");
  fs.writeFileSync(file, damage(fs.readFileSync(file)));
  expect(partitionGraph(graph, 4, folder)).toEqual(first);
  expect(partitionGraph(graph, 4, folder).reused).toBe(true);
});

it("does without a folder that cannot be written", () => {
  fs.writeFileSync(folder, "");
  expect(partitionGraph(graph, 4, folder)).toEqual(partitionGraph(graph, 4));
});

it("does not bring back the folder of a deleted dataset", () => {
  fs.rmdirSync(dataset);
  expect(partitionGraph(graph, 4, folder).reused).toBe(false);
  expect(fs.existsSync(dataset)).toBe(false);
});
