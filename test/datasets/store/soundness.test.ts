import fs from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { Draft } from "../../../src/datasets/store/draft.js";
import { readManifest, type StoredGraph } from "../../../src/datasets/store/manifest.js";
import { checkSound } from "../../../src/datasets/store/soundness.js";
import { imported, lines, newFolder, saved } from "../uploads.js";

const TYPES = { f32: Float32Array, f64: Float64Array, i32: Int32Array, u8: Uint8Array };
const sound: Record<string, StoredGraph> = {};

beforeAll(async () => {
  const zeros = " 0".repeat(19);
  const nodes = lines(`id,label,split,x,time / a,p,train,1${zeros},2024-01-01 / b,q,test,2${zeros},2024-01-02`);
  sound.graph = readManifest((await imported({ nodes, edges: lines("src,dst,w / a,b,1 / b,a,2") })).folder);
  sound.molecule = readManifest((await imported({ molecules: lines("2 / m / C 0 0 0 / O 1.2 0 0") })).folder);
});

/** A copy in which the array at a dotted path has `value` at `index`, or ends there. */
function spoiled(kind: string, where: string, index: number, value?: number): StoredGraph {
  const graph = structuredClone(sound[kind]);
  const array = where.split(".").reduce((parent, key) => parent[key], graph);
  const values = new TYPES[path.extname(array.file).slice(1)](new Uint8Array(fs.readFileSync(array.file)).buffer);
  if (value === undefined) array.length = index;
  else values[index] = value;
  array.file = saved("array", Buffer.from(values.buffer)).path;
  return graph;
}

test.each<[string, string, number, number | undefined, string]>([
  ["graph", "relations.0.sources", 1, 2, "hold 2, which is not from 0 to 1"],
  ["graph", "relations.0.sources", 0, -1, "hold -1"],
  ["graph", "relations.0.sources", 1, undefined, "number 1 and not 2"],
  ["graph", "relations.0.offsets", 0, 1, "do not rise"],
  ["graph", "relations.0.offsets", 1, 0.5, "do not rise"],
  ["graph", "relations.0.offsets", 1, Number.NaN, "do not rise"],
  ["graph", "relations.0.offsets", 2, 0, "do not rise"],
  ["graph", "relations.0.offsets", 2, 1, "end at 1 and not at 2"],
  ["graph", "relations.0.numbers.0.matrix.values", 1, -Infinity, "an infinity"],
  ["graph", "relations.0.numbers.0.matrix.values", 1, undefined, "number 1 and not 2"],
  ["graph", "nodeTypes.0.numbers.0.matrix.indices", 1, 20, "not from 0 to 19"],
  ["graph", "nodeTypes.0.numbers.0.matrix.offsets", 2, 3, "do not rise"],
  ["graph", "nodeTypes.0.categories.0.codes", 0, 2, "not from -1 to 1"],
  ["graph", "nodeTypes.0.times.0.values", 0, Infinity, "an infinity"],
  ["graph", "nodeTypes.0.ids.offsets", 2, 9, "do not rise"],
  ["graph", "nodeTypes.0.split", 1, 4, "hold 4"],
  ["molecule", "structures.elements", 0, 0, "the elements hold 0"],
  ["molecule", "structures.positions", 4, Number.NaN, "hold NaN"],
  ["molecule", "structures.bonds", 1, 2, "a bond"],
  ["molecule", "structures.bonds", 1, 0, "a bond"],
  ["molecule", "structures.bonds", 2, 5, "a bond"],
])("a %s with %s[%i] as %s is unsound", (kind, where, index, value, words) => {
  expect(() => checkSound(spoiled(kind, where, index, value))).toThrow(words);
});

test("an unsound dataset is not published", () => {
  const home = newFolder();
  const graph = spoiled("graph", "relations.0.sources", 0, 7);
  expect(() => new Draft(path.join(home, "draft")).publish(graph, path.join(home, "dataset"))).toThrow("hold 7");
  expect(fs.readdirSync(home)).toEqual(["draft"]);
});
