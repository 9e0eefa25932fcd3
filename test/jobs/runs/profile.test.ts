import { expect, it } from "vitest";
import { estimateJob } from "../../../src/planning/estimate.js";
import { expandProfilePreset } from "../../../src/planning/presets.js";
import { resolveProfileSpec } from "../../../src/planning/profile.js";
import type { ProfileRequest } from "../../../src/spec/job-request.js";
import { type Imported, imported } from "../../datasets/uploads.js";
import { type RunOptions, start } from "./in-process.js";

interface Dumped {
  seeds: string[];
  positives: string[][];
  negatives: string[][];
  sharedNegatives?: string[];
  blocks: { edges: [string, string, string[], number][] }[];
}

const ROWS = Array.from({ length: 40 }, (_, v) => v);
const HOPS = [1, 2, 3, 5, 8, 13];
/** Each node's edge from its successor has weight zero. */
const edges = ["src,dst,w", ...ROWS.flatMap((v) => HOPS.map((hop) => `n${(v + hop) % 40},n${v},${hop - 1}`))].join(
  "\n",
);

function profiled(dataset: Imported, request: Partial<ProfileRequest>, options?: RunOptions) {
  const facts = { id: "ds_1", name: "d", report: dataset.report };
  const { spec } = resolveProfileSpec(
    expandProfilePreset({ type: "profile", dataset: "d", seed: 1, ...request }, dataset.report),
    facts,
  );
  const run = start(spec, dataset, options);
  return { ...run, spec, dumped: (): Dumped[] => run.linesOf("output.jsonl").map((line) => JSON.parse(line)) };
}

it("counts, reports and dumps batches of a graph that has only edges", async () => {
  const sampler = { kind: "neighbor" as const, fanouts: [-1, 2], batchSize: 16, prob: "w" };
  const run = profiled(await imported({ edges }), { sampler, stop: { epochs: 2 }, check: true, dump: 2, logEvery: 1 });
  const { result } = await run.outcome;
  expect(result).toMatchObject({ steps: 6, rows: 2, stopReason: "epochs", ranks: [{ items: 80, localItems: 80 }] });
  expect(result.sampled?.edges[1]).toBeCloseTo(160 / 6);
  expect(run.events).toHaveLength(6);
  const [first, ...rest] = run.dumped();
  expect([first.seeds.length, rest.length]).toEqual([16, 1]);
  const sizes = { "num_edges/0": first.blocks[0].edges.length, "num_edges/1": 32, sample_time: expect.any(Number) };
  expect(run.events[0]).toMatchObject({ type: "step", step: 1, metrics: sizes });
  for (const [src, dst, relation, weight] of first.blocks[1].edges) {
    expect(first.seeds).toContain(dst);
    expect(HOPS.slice(1)).toContain((Number(src.slice(1)) - Number(dst.slice(1)) + 40) % 40);
    expect([relation, weight]).toEqual([["node", "edge", "node"], 1]);
  }
});

it.each<ProfileRequest["sampler"]>([
  { kind: "labor", fanouts: [2, 2], importanceSampling: 1, prob: { random: { zeroFraction: 0.5 } } },
  { kind: "ladies", budgets: [8, 4], mask: "w" },
  { kind: "poisson-ladies", budgets: [-1, 4] },
  { kind: "full" },
])("checks every batch of %j, for 100 steps by default", async (sampler) => {
  const run = profiled(await imported({ edges }), { sampler: { ...sampler, batchSize: 4 }, check: true });
  expect((await run.outcome).result).toMatchObject({ steps: 100, epochs: 10 });
});

it.each([
  ["id,label,split", (v: number) => `a${v % 2},${v < 3 ? "train" : "test"}`],
  ["id,label", (v: number) => (v < 3 ? `a${v}` : "")],
  ["id,score", (v: number) => (v < 3 ? `${v / 2}` : "")],
])("takes its seeds from %s", async (header, cells) => {
  const dataset = await imported({ edges, nodes: [header, ...ROWS.map((v) => `n${v},${cells(v)}`)].join("\n") });
  const task = header.includes("score") ? { target: "score" } : {};
  const run = profiled(dataset, { task, sampler: { batchSize: 2 }, stop: { epochs: 1 }, dump: 9 });
  await run.outcome;
  expect(
    run
      .dumped()
      .flatMap(({ seeds }) => seeds)
      .sort(),
  ).toEqual(["n0", "n1", "n2"]);
  expect(estimateJob(run.spec, dataset).stepsPerEpoch).toBe(2);
});

it("grows the batch towards a vertex limit", async () => {
  const sampler = { fanouts: [1], batchSize: 2, vertexLimit: 20 };
  const run = profiled(await imported({ edges }), { sampler, stop: { steps: 21 }, dump: 21 });
  await run.outcome;
  expect(run.dumped()[20].seeds.length).toBeGreaterThanOrEqual(10);
});

it("stops when it is cancelled", async () => {
  const run = profiled(await imported({ edges }), { stop: { steps: 1e9 } }, { cancelAfterStep: 3 });
  await expect(run.outcome).rejects.toThrow("cancelled");
  expect(run.progress).toHaveLength(3);
});

const purchases = edges.replaceAll(/^n(\d+),n/gm, "u$1,i");
const pairOf = ([a, b]: unknown[]): string => [a, b].sort().join();

it("hides every copy of a batch's pair, in a supplied mirror relation too", async () => {
  const dataset = await imported({
    "edges.user.buys.item": "src,dst\nu1,i1\nu1,i1\nu1,i2\nu2,i1",
    "edges.item.bought_by.user": "src,dst\ni1,u1\ni2,u1\ni1,u2",
  });
  const [task, sampler] = [{ relation: ["user", "buys", "item"] }, { fanouts: [-1, -1], batchSize: 1 }];
  const run = profiled(dataset, { task, sampler, stop: { epochs: 1 }, check: true, dump: 9 });
  await run.outcome;
  expect(
    run
      .dumped()
      .map(({ positives }) => pairOf(positives[0]))
      .sort(),
  ).toEqual(["i1,u1", "i1,u1", "i1,u2", "i2,u1"]);
  for (const { positives, blocks } of run.dumped())
    for (const block of blocks) {
      expect(block.edges.length).toBeGreaterThan(0);
      expect(block.edges.map(pairOf)).not.toContain(pairOf(positives[0]));
    }
});

it("samples a split's training links, and shows no held-out pair", async () => {
  const dataset = await imported({ "edges.user.buys.item": purchases });
  const task = { kind: "link-prediction", negatives: 2, sharedNegatives: 5 } as const;
  const sampler = { fanouts: [3, 3], batchSize: 48, prob: "w" };
  const run = profiled(dataset, { task, split: {}, sampler, stop: { epochs: 1 }, check: true, dump: 9 });
  expect((await run.outcome).result).toMatchObject({ steps: 4, ranks: [{ items: 192 }] });
  expect(estimateJob(run.spec, dataset).stepsPerEpoch).toBe(4);
  const rows = run.linesOf("split.csv").map((line) => line.split(","));
  const training = rows.filter((row) => row[2] === "train").map(pairOf);
  expect(
    run
      .dumped()
      .flatMap(({ positives }) => positives.map(pairOf))
      .sort(),
  ).toEqual(training.sort());
  for (const { positives, negatives, sharedNegatives, blocks } of run.dumped()) {
    expect(negatives.map(([user]) => user)).toEqual(positives.flatMap(([user]) => [user, user]));
    expect(sharedNegatives).toEqual(Array(5).fill(expect.stringMatching(/^i/)));
    expect(training).toEqual(expect.arrayContaining(blocks.flatMap((block) => block.edges.map(pairOf))));
  }
});

it("runs the link-profile preset, and profiles the nodes of a typed graph", async () => {
  const dataset = await imported({ "edges.user.buys.item": purchases });
  const links = profiled(dataset, { preset: "link-profile", check: true });
  expect(links.spec).toMatchObject({ task: { relation: ["user", "buys", "item"], negatives: 3, exclude: "pair" } });
  expect((await links.outcome).result).toMatchObject({ steps: 15, epochs: 5, ranks: [{ items: 1200 }] });
  const sampler = { kind: "labor" as const, fanouts: [2, -1], mask: "w" };
  const nodes = profiled(dataset, { task: { nodeType: "item" }, sampler, stop: { steps: 2 }, check: true });
  expect((await nodes.outcome).result.sampled?.edges[1]).toBe(200);
});

it.each<[Partial<ProfileRequest>, string]>([
  [{ split: {} }, "split applies only"],
  [{ task: { kind: "node-classification", negatives: 1 } }, "task.negatives applies to links"],
  [{ task: { kind: "link-prediction" }, sampler: { parts: 4 } }, "node tasks only"],
])("refuses %j", async (request, words) => {
  const dataset = await imported({ edges });
  expect(() => profiled(dataset, request)).toThrow(words);
});
