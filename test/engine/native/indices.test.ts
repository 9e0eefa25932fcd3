// Every call that reaches the cpu addon is repeated with one index out of range, and must then be refused.

import * as tf from "@tensorflow/tfjs-core";
import fc from "fast-check";
import { afterEach, describe, expect, it, vi } from "vitest";
import { findMetis } from "../../../src/engine/graph/partition/metis.js";
import { loadAddon } from "../../../src/engine/native/addon.js";
import type { Addon } from "../../../src/engine/native/binding.js";
import { inEdges } from "../../../src/engine/samplers/in-edges.js";
import { referenceLoops } from "../../../src/engine/samplers/loops.js";
import { drawNeighbors } from "../../../src/engine/samplers/neighbor.js";
import { SAMPLER_CASES } from "../../../src/engine/samplers/self-test-cases.js";
import { backend, kernels } from "../../../src/engine/tensor/active.js";
import { CASES } from "../../../src/engine/tensor/cuda/self-test-cases.js";
import { useBackend } from "../../../src/engine/tensor/use-backend.js";
import { CPU_BACKENDS, CUDA_BACKENDS, onEveryBackend, tidily } from "../backends.js";
import { Draws, range } from "../draws.js";

const addon = loadAddon() as Addon;
const REFUSAL = /A kernel was given/;
/** Past the end of every array here. */
const FAR = 100_000;

const INDEXING = `attend attendGradient attendToEdges attendToEdgesGradient convolve convolveGradient dropEdges largest
  linearSum logSums loss optimizeRows pairDots pairDotsGradient pointwise putRows reverse segmentSoftmax
  segmentSoftmaxGradient sparseLinear sparseWeightGradient spreadSegments sumSegments summarize
  summarizeGradient topK weighEdges`;

const at = (args, path: string) => path.split(".").reduce((own, key) => own[key], args);

function arraysIn(value, path = ""): string[] {
  if (value instanceof Int32Array || value instanceof Float64Array) return value.length > 0 ? [path] : [];
  if (!value || typeof value !== "object" || ArrayBuffer.isView(value)) return [];
  return Object.entries(value).flatMap(([key, own]) => arraysIn(own, path ? `${path}.${key}` : key));
}

function replaced(args, [key, ...rest]: string[], array) {
  const own = rest.length > 0 ? replaced(args[key], rest, array) : array;
  return Array.isArray(args) ? args.with(Number(key), own) : { ...args, [key]: own };
}

/** A block's ids are its sources', and some kernels read only the first, which are its destinations'. */
function lengthRead(args, path: string): number | undefined {
  const term = /^terms\.(\d+)\.ids$/.exec(path);
  if (term) return args.terms[term[1]].edges ? undefined : args.output.rows;
  if (path === "ids" && args.loops === false && !args.norms) return args.edges.offsets.length - 1;
  if (path === "ids" && args.loops === false && !args.norms) return args.edges.offsets.length - 1;
  return path === "ids" ? (args.own?.rows ?? args.count) : undefined;
}

function expectRefusals(call, args, path: string, length = at(args, path).length): void {
  const array = at(args, path);
  const wrong = [fc.integer({ min: FAR, max: 2 ** 31 - 1 }), fc.constant(2 ** 31 - 1)];
  // A negative class is a row without a label.
  if (!path.endsWith("classes")) wrong.push(fc.integer({ min: -(2 ** 31), max: -1 }), fc.constant(-1));
  if (array instanceof Float64Array) wrong.push(fc.constantFrom(Number.NaN, Infinity, 2 ** 63));
  const place = fc.oneof(fc.constantFrom(0, length - 1), fc.nat(length - 1));
  const property = fc.property(place, fc.oneof(...wrong), (i, value) => {
    expect(() => call(replaced(args, path.split("."), array.with(i, value))), path).toThrow(REFUSAL);
  });
  fc.assert(property, { seed: 1, numRuns: 10 });
}

afterEach(() => void vi.restoreAllMocks());

describe.skipIf(!addon)("the cpu addon", () => {
  it("refuses any one index of any kernel that is out of range", async () => {
    await useBackend("cpu", { threads: 2 });
    const tried = new Set<string>();
    for (const [name, call] of Object.entries(addon)) {
      // The samplers' loops have their own test, and `countUp` only writes.
      if (typeof call !== "function" || name in referenceLoops || name === "countUp") continue;
      vi.spyOn(addon, name as "linearSum").mockImplementation((args) => {
        // Dropout's ids are only hashed, and results are only written.
        for (const path of arraysIn(args).filter((own) => !/dropout\.ids$|^result\./.test(own))) {
          expectRefusals(call, args, path, lengthRead(args, path));
          tried.add(name);
        }
        return call(args);
      });
    }
    for (const { run } of Object.values({ ...CASES, ...SAMPLER_CASES })) tf.tidy(() => void run(backend()));
    expect([...tried].sort()).toEqual(INDEXING.split(/\s+/));
  });

  const relation = new Draws().graph({ n: 40 }, [["n", "r", "n"]], { degree: 9 }).relations[0];
  const weights = new Float32Array(relation.sources.length).fill(2);
  const edges = inEdges({ ...relation, weights }, range(40));
  const ones = () => new Float64Array(40).fill(1);
  const kept = { key: 1, offsets: new Int32Array(41), sources: new Int32Array(400), shares: new Float32Array(400) };
  const layer = () => ({ ...edges, ...kept, scales: ones(), targets: ones(), fanout: 2 });
  const picking = () => ({
    ...edges,
    ...drawNeighbors(relation, range(40), 2, 1),
    key: 1,
    peaks: weights.slice(0, 40),
  });
  const numbering = () => ({
    numbers: new Int32Array(40),
    ids: new Int32Array(41),
    into: new Int32Array(40),
    count: 0,
  });
  const ROWS = ["firsts", "degrees", "stored"];

  it.each<[string, () => object, string[]]>([
    ["pickNeighbors", picking, ["firsts", "degrees", "offsets", "destinations"]],
    ["renumber", () => ({ ...numbering(), nodes: range(40) }), ["nodes"]],
    ["keepUniformly", () => ({ ...layer(), words: new Int32Array(40) }), ROWS],
    ["keepByOdds", () => ({ ...layer(), importance: ones() }), ROWS],
    ["solveScales", () => ({ ...layer(), importance: ones() }), ROWS],
    ["spread", () => ({ ...layer(), values: ones(), squares: true }), ROWS],
  ])("refuses any one index of %s that is out of range", (name, make, paths) => {
    const call = (args) => addon[name]({ ...args, ...(name === "renumber" && numbering()) });
    call(make());
    for (const path of paths) expectRefusals(call, make(), path);
  });

  it.skipIf(!findMetis())("refuses a graph for METIS with a stray index, a loop or a one-way edge", () => {
    const neighbours = Int32Array.from(Array.from(range(12), (v) => [(v + 11) % 12, (v + 1) % 12]).flat());
    const ring = { library: findMetis() ?? "", offsets: range(13).map((v) => 2 * v), neighbours, parts: 2 };
    const call = (args) => addon.metisPartition({ ...args, partOf: new Int32Array(12) });
    call(ring);
    for (const path of ["offsets", "neighbours"]) expectRefusals(call, ring, path);
    for (const node of [0, 5]) expect(() => call({ ...ring, neighbours: neighbours.with(0, node) })).toThrow(REFUSAL);
  });
});

onEveryBackend(() => {
  // The longer is scanned once, and the finding must serve any table.
  it.each([5, 40_001])(
    "takes the last row and refuses the next, among %i ids or sources",
    tidily((count) => {
      const sources = range(count).map((i) => (i === count - 1 ? 3 : i % 3));
      const [table, offsets] = [(rows: number) => new Draws().tensor(rows, 2), range(count + 1)];
      for (const term of [
        (rows: number) => ({ table: table(rows), ids: sources }),
        (rows: number) => ({ table: table(rows), edges: { offsets, sources, sourceCount: rows, mean: false } }),
      ]) {
        const sum = (rows: number) => kernels().linearSum([term(rows)], [count, 2], { relu: false }).output;
        expect(sum(4).dataSync().slice(-2)).toEqual(table(4).dataSync().slice(-2));
        expect(() => sum(3)).toThrow(/out of range/);
      }
    }),
  );
}, [...CPU_BACKENDS.slice(0, 1), ...CUDA_BACKENDS]);
