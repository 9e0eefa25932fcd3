// Edge classification and regression without times.
import { expect, it } from "vitest";
import { inspectModel } from "../../../src/jobs/runs/predict.js";
import { estimateJob } from "../../../src/planning/estimate.js";
import { resolveInferenceSpec } from "../../../src/planning/inference.js";
import { resolveInheritedSpec } from "../../../src/planning/inherited.js";
import { expectWithin } from "../../engine/closeness.js";
import { refusal } from "../../planning/defaults/specs.js";
import { ask, numbersOf, random, upload } from "./events.js";
import { specOf, start, trained } from "./in-process.js";

const SMALL = { model: { hidden: 16 }, sampler: { fanouts: [2, 4], batchSize: 64 } };
const factsOf = ({ report }) => ({ id: "ds_1", name: "d", report });

/** A third of the payees are bad, and only the targets of other payments to them show it. */
function payments(count = 1200) {
  const next = random(1);
  return Array.from({ length: count }, (_, e) => {
    const payee = next(60);
    return {
      src: `u${next(100)}`,
      dst: `p${payee}`,
      size: next(99),
      bad: Number(payee % 3 === 0),
      split: ["train", "train", "val", "test"][e % 4],
    };
  });
}

it("learns from other edges' targets, which `mlp` and a plain model cannot read", async () => {
  const dataset = await upload({ edges: payments() });
  const request = { ...SMALL, task: { target: "bad" }, stop: { steps: 40 } };
  const { spec, result, modelFile } = await trained(dataset, { ...request, baselines: true });
  expect(spec).toMatchObject({
    task: { kind: "edge-classification" },
    split: { kind: "given" },
    features: { labels: true, edgeColumns: ["size"] },
  });
  expect(result.metrics.test.acc).toBeGreaterThan(0.98);
  expect(Math.max(result.baselines.mlp.acc, result.baselines.majority.acc)).toBeLessThan(0.75);
  expect(result.baselines.neighborMeans.acc).toBeGreaterThan(0.9);
  expect(estimateJob(spec, dataset).peakMemoryBytes).toBeLessThan(2e8);
  await inspectModel(modelFile);
  expect(specOf(dataset, { ...request, model: { kind: "sage" } }).features.labels).toBe(false);
});

it.each([
  ["directed", "edges", {}],
  ["undirected", "edges", { undirected: true }],
  ["typed, with a reverse", "edges.user.pays.payee", {}],
])("shows no edge its own target, nor any a held-out one's: %s", async (_, part, options) => {
  const rows = payments(300);
  const dataset = await upload({ [part]: rows }, options);
  const run = await trained(dataset, { ...SMALL, task: { target: "bad" }, stop: { steps: 5 } });
  const flipped = (isFlipped) =>
    upload({ [part]: rows.map((row, e) => (isFlipped(row, e) ? { ...row, bad: 1 - row.bad } : row)) }, options);
  const edges = rows.slice(0, 60).map(({ src, dst, size }) => ({ src, dst, values: { size } }));
  const answers = (on) => numbersOf(ask(run, on, { edges }, dataset));
  const before = answers(dataset);

  expect(answers(await flipped(({ split }) => split !== "train"))).toEqual(before);
  const after = answers(await flipped((_, e) => e === 0));
  expect(after.subarray(0, 2)).toEqual(before.subarray(0, 2));
  expect(after).not.toEqual(before);
});

it("keeps a pair's rows in one part of a random split", async () => {
  const rows = payments(300).map(({ split: _, ...row }) => row);
  const mirrored = [...rows, ...rows.slice(0, 200).map((row) => ({ ...row, src: row.dst, dst: row.src }))];
  const run = await trained(await upload({ edges: mirrored }), {
    ...SMALL,
    task: { target: "bad" },
    stop: { steps: 1 },
  });
  const parts = new Map();
  for (const [src, dst, part] of run
    .linesOf("split.csv")
    .slice(1)
    .map((line) => line.split(","))) {
    const pair = `${[src, dst].sort()}`;
    expect(parts.get(pair) ?? part).toBe(part);
    parts.set(pair, part);
  }
  expect(new Set(parts.values())).toEqual(new Set(["train", "val", "test"]));
});

it("regresses, scores every stored edge in an inference job as predict does, and trains on from the model", async () => {
  const next = random(2);
  const nodes = Array.from({ length: 40 }, (_, v) => ({ id: `n${v}`, rate: next(10) }));
  const edges = Array.from({ length: 500 }, () => {
    const [src, size] = [nodes[next(40)], next(10)];
    return { src: src.id, dst: `n${next(40)}`, size, fee: 10 * src.rate + 3 * size + 0.5 };
  });
  const dataset = await upload({ nodes, edges });
  const run = await trained(dataset, { ...SMALL, task: { target: "fee" }, stop: { steps: 200 } });
  expect(run.spec.task.kind).toBe("edge-regression");
  expect(run.result.metrics.test.r2).toBeGreaterThan(0.9);

  const { spec } = resolveInferenceSpec(
    { type: "inference", model: "m" },
    { id: "m", spec: run.spec },
    factsOf(dataset),
  );
  const job = start(spec, dataset, { modelFile: run.modelFile });
  expect((await job.outcome).result.rows).toBe(500);
  expect(job.linesOf("output.csv")[0]).toBe("src,dst,value_fee,error,unusual");
  const [first] = job.linesOf("output.jsonl").map((line) => JSON.parse(line));
  const { size } = edges.find(({ src, dst }) => src === first.src && dst === first.dst);
  const asked = [
    { src: first.src, dst: first.dst, values: { size } },
    { src: "stranger", dst: "n1" },
  ];
  const [answer, unknown] = ask(run, dataset, { edges: asked, embeddings: true });
  expectWithin([answer.values.fee], [first.values.fee], 1e-4);
  expect(answer.embedding).toHaveLength(16);
  expect(unknown).toMatchObject({ id: "stranger", error: { code: "unknown-node" } });
  expect(() => ask(run, dataset, { edges: [{ ...asked[0], values: { sise: 1 } }] })).toThrow('"size"');

  const parent = { id: "mdl_1", name: "m", version: 1, spec: run.spec };
  const continued = resolveInheritedSpec(
    { dataset: "d", seed: run.spec.seed, stop: { steps: 1 }, baselines: false },
    parent,
    factsOf(dataset),
  ).spec;
  const { result } = await start(continued, dataset, { modelFile: run.modelFile, trainedFolder: dataset.folder })
    .outcome;
  expect(result.metrics.test.r2).toBeGreaterThan(0.8);
});

it("refuses the target as an input, and a column that the edges lack", async () => {
  const dataset = await upload({ edges: payments(40) });
  expect(() => specOf(dataset, { task: { target: "bad" }, features: { edgeColumns: ["bad"] } })).toThrow(
    refusal("target-as-feature", "/features/edgeColumns", "bad"),
  );
  expect(() => specOf(dataset, { task: { kind: "edge-regression", target: "sise" } })).toThrow(
    refusal("unknown-column", "/task/target", '"size"'),
  );
});
