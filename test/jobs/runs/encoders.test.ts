// Signals that are planted where only the better encoders can find them.

import { describe, expect, it } from "vitest";
import { growthRules } from "../../../src/datasets/base/growth-rules.js";
import { checkModelFile } from "../../../src/engine/serving/model-check.js";
import { readTensorFile } from "../../../src/engine/storage/safetensors.js";
import { loadPredictor } from "../../../src/jobs/runs/predict.js";
import { estimateJob, weightBytes } from "../../../src/planning/estimate.js";
import { resolveQuestion } from "../../../src/planning/question.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import { type Imported, imported, importSource, newFolder, sourceOf } from "../../datasets/uploads.js";
import { ONE_OF_EACH } from "../../engine/backends.js";
import { expectWithin } from "../../engine/closeness.js";
import { Draws, range } from "../../engine/draws.js";
import { communities, specOf, trained } from "./in-process.js";

type Request = Partial<TrainRequest>;

const csv = (header: string, count: number, row: (v: number) => unknown[]): string =>
  [header, ...Array.from(range(count), (v) => row(v).join())].join("\n");

const ONE_EDGE = "src,dst\nn0,n1";

async function accuracy(dataset: Imported, request: Request, features: Request["features"]): Promise<number> {
  return (await trained(dataset, { ...request, features })).result.metrics.test.acc;
}

it("finds narrow bands of a number with bins", async () => {
  const x = new Draws(1).integers(3000, 1000);
  const nodes = csv("id,label,x", x.length, (v) => [`n${v}`, Math.floor(x[v] / 50) % 2, x[v] + 0.5]);
  const dataset = await imported({ nodes, edges: ONE_EDGE });
  const request = {
    model: { kind: "mlp", hidden: 32 },
    sampler: { batchSize: 128 },
    stop: { epochs: 25 },
    optimizer: { learningRate: 0.02 },
  };
  expect(await accuracy(dataset, request, {})).toBeLessThan(0.65);
  expect(await accuracy(dataset, request, { bins: 64 })).toBeGreaterThan(0.85);
});

it("finds the effects of 5,000 values of a category", async () => {
  const effects = new Draws(2).integers(5000, 2);
  const x = new Draws(3).floats(40_000);
  const nodes = csv("id,label,x,zip", x.length, (v) => [`n${v}`, effects[v % 5000], 50 + x[v], `z${v % 5000}`]);
  const dataset = await imported({ nodes, edges: ONE_EDGE });
  const request = { model: { kind: "mlp", hidden: 8 }, stop: { epochs: 4 }, optimizer: { learningRate: 0.03 } };
  expect(await accuracy(dataset, request, { categories: 0 })).toBeLessThan(0.55);
  expect(await accuracy(dataset, request, { categories: 5000 })).toBeGreaterThan(0.85);
  expect(specOf(dataset).features.categories).toBe(10_000);
  expect(specOf(dataset, request).features.categories).toBeUndefined();

  // The estimate counts the further weights, and no dense copy of a batch's inputs.
  const bytes = (categories: number): number => {
    const spec = specOf(dataset, { ...request, sampler: { kind: "full" }, features: { categories, embedding: 2 } });
    return estimateJob(spec, { report: dataset.report }).peakMemoryBytes;
  };
  expect(bytes(5000) - bytes(0)).toBeLessThan(x.length * 5000);
  expect(weightBytes(specOf(dataset, { ...request, features: { categories: 5000 } }), dataset.report)).toBeGreaterThan(
    4 * 8 * 5000,
  );
});

it("learns from a column and from a community that only the graph shows, and reads a new node's column", async () => {
  // Each community has 100 nodes. The label is the community's side and the sign of x.
  const draws = new Draws(4);
  const x = draws.floats(800);
  const others = draws.integers(8 * x.length, 100);
  const source = sourceOf(
    {
      nodes: csv("id,label,x", x.length, (v) => [
        `n${v}`,
        `${v % 2 ? "odd" : "even"} ${x[v] > 0 ? "high" : "low"}`,
        x[v],
      ]),
      edges: csv("src,dst", others.length, (e) => [`n${8 * others[e] + ((e >> 3) % 8)}`, `n${e >> 3}`]),
    },
    { undirected: true },
  );
  const dataset = await importSource(source);
  const request = {
    model: { kind: "sage", hidden: 32, dropout: 0 },
    sampler: { batchSize: 128 },
    stop: { epochs: 30 },
  };
  expect(await accuracy(dataset, request, {})).toBeLessThan(0.7);
  expect(await accuracy(dataset, request, { columns: [], embedding: 8 })).toBeLessThan(0.7);
  const { result, modelFile, spec } = await trained(dataset, { ...request, features: { embedding: 8 } });
  expect(result.metrics.test.acc).toBeGreaterThan(0.9);

  const model = await loadPredictor({ modelFile, datasetFolder: dataset.folder, scratchFolder: newFolder() });
  const nodes = Array.from(range(16), (i) => ({ id: `new${i}`, values: { x: i < 8 ? 0.6 : -0.6 } }));
  const edges = nodes.flatMap(({ id }, i) => [1, 2, 3, 4].map((k) => ({ src: `n${8 * k + (i % 8)}`, dst: id })));
  const question = resolveQuestion(spec.task, { nodes: nodes.map(({ id }) => id), add: { nodes, edges } });
  const answers = await model.predict({ ...question, rules: growthRules(source, dataset.report) });
  model.dispose();
  expect(answers).toMatchObject(
    nodes.map((_, i) => ({ label: `${i % 2 ? "odd" : "even"} ${i < 8 ? "high" : "low"}` })),
  );
});

describe("columns, bins, degrees and embeddings together", () => {
  const features = { embedding: 4, bins: 4, degree: true };
  const base = { features, model: { kind: "sage", hidden: 8, dropInput: true }, stop: { epochs: 2 } };
  const losses = async (request: Request): Promise<number[]> =>
    (await trained(await communities(), { ...base, ...request })).epochs().map(({ metrics }) => metrics.train_loss);

  it.each(ONE_OF_EACH.filter(({ name, missing }) => name !== "js" && !missing))(
    "train on $title as on js",
    async ({ name }) =>
      expectWithin(await losses({ runtime: { backend: name } }), await losses({ runtime: { backend: "js" } }), 1e-3),
  );

  it.each([{ kind: "labor" }, { kind: "ladies" }, { kind: "gas", parts: 3 }, { kind: "full" }])(
    "train with $kind",
    async (sampler) => {
      const all = await losses({ sampler, stop: { epochs: 15 }, optimizer: { learningRate: 0.03 } });
      expect(all.at(-1)).toBeLessThan(0.6 * all[0]);
    },
  );

  it("train a link model, whose file is accepted", async () => {
    const request = { task: { kind: "link-prediction" }, features: { embedding: 8, bins: 4 }, stop: { epochs: 10 } };
    const { result, modelFile } = await trained(await communities(), request);
    expect(result.metrics.test.auc).toBeGreaterThan(0.65);
    checkModelFile(() => readTensorFile(modelFile));
  });

  it("are checked in an imported file", async () => {
    const file = readTensorFile((await trained(await communities(), base)).modelFile);
    checkModelFile(() => file);
    const inputs = JSON.parse(file.metadata["nodewise.input"]);
    inputs.node.derivations.find(({ kind }) => kind === "bins").edges.reverse();
    const metadata = { ...file.metadata, "nodewise.input": JSON.stringify(inputs) };
    expect(() => checkModelFile(() => ({ ...file, metadata }))).toThrow("edges that do not rise");
  });

  it('are refused under the scaling "none"', async () => {
    const dataset = await communities();
    expect(() => specOf(dataset, { features: { bins: 8, scaling: "none" } })).toThrow("features.bins");
  });
});

it("reads embeddings beside a wide category, and bins of an edge's own number, in an edge task", async () => {
  const draws = new Draws(6);
  const effects = draws.integers(700, 2);
  const [sources, destinations, fees] = [2100, 2100, 1000].map((bound) => draws.integers(6000, bound));
  const dataset = await imported({
    nodes: csv("id,zip", 2100, (v) => [`n${v}`, `z${v % 700}`]),
    edges: csv("src,dst,fee,outcome", 6000, (e) => [
      `n${sources[e]}`,
      `n${destinations[e]}`,
      fees[e] + 0.5,
      `${"ab"[effects[sources[e] % 700]]}${Math.floor(fees[e] / 125) % 2}`,
    ]),
  });
  const { result, modelFile } = await trained(dataset, {
    task: { kind: "edge-classification", target: "outcome" },
    model: { kind: "mlp", hidden: 32 },
    features: { embedding: 2, bins: 32, categories: 1000 },
    optimizer: { learningRate: 0.02 },
    sampler: { batchSize: 256 },
    stop: { epochs: 12 },
  });
  expect(result.metrics.test.acc).toBeGreaterThan(0.75);
  checkModelFile(() => readTensorFile(modelFile));
});
