// Training targets as inputs, and their residuals spread to neighbours.

import { isDeepStrictEqual } from "node:util";
import * as tf from "@tensorflow/tfjs-core";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { growthRules } from "../../../src/datasets/base/growth-rules.js";
import { openDataset } from "../../../src/datasets/store/open.js";
import { unpackTrainingIds } from "../../../src/engine/network/training-nodes.js";
import { ALONE } from "../../../src/engine/ranks/ranks.js";
import { explain } from "../../../src/engine/serving/explain.js";
import { readTensorFile, writeTensorFile } from "../../../src/engine/storage/safetensors.js";
import { taskOf } from "../../../src/engine/tasks/table.js";
import { useBackend } from "../../../src/engine/tensor/use-backend.js";
import { inspectModel, loadPredictor } from "../../../src/jobs/runs/predict.js";
import { estimateJob } from "../../../src/planning/estimate.js";
import { resolveInheritedSpec } from "../../../src/planning/inherited.js";
import { newFolder } from "../../datasets/uploads.js";
import { ONE_OF_EACH } from "../../engine/backends.js";
import { fileBits, specOf, start, trained } from "./in-process.js";
import { grouped, ring, SIZE, TARGETS, upload, wave } from "./ring.js";
import { predictedInSlices } from "./sliced.js";

async function answers(modelFile: string, dataset, nodes: { id: string }[], add?) {
  const model = await loadPredictor({ modelFile, datasetFolder: dataset.folder, scratchFolder: newFolder() });
  const rules = growthRules(dataset.source, dataset.report);
  const live = tf.memory().numTensors;
  const predictions = await model.predict({ nodes: nodes.map(({ id }) => id), add, rules });
  expect(tf.memory().numTensors).toBe(live);
  const question = { nodes: nodes.map(({ id }) => id) };
  if (!add) expect(await predictedInSlices(model, { question, slicing: "timed", from: 0 })).toEqual(predictions);
  model.dispose();
  return predictions;
}

const near = (expected) =>
  JSON.parse(JSON.stringify(expected), (_, value) => (typeof value === "number" ? expect.closeTo(value, 4) : value));
const mean = (values: number[]): number => values.reduce((total, value) => total + value) / values.length;

const SMALL = { model: { kind: "sage", hidden: 16, dropout: 0 }, sampler: { kind: "full" }, stop: { epochs: 25 } };
const SPREAD = { ...SMALL, task: { spreadResiduals: true } };
const LABELS = { ...SMALL, features: { labels: true } };
const BOTH = { ...SPREAD, ...LABELS };
/** The network has hardly learned to read the labels, so much is left to spread. */
const BRIEF = { ...BOTH, stop: { epochs: 8 } };

describe.each([
  ["spread residuals", SPREAD],
  ["labels as inputs", LABELS],
])("%s", (_, request) => {
  it.each([
    ["values", {}, "r2"],
    ["amounts", { loss: "tweedie" }, "r2"],
    ["classes", {}, "acc"],
    ["labels", {}, "acc"],
  ])("find the planted signal in %s", async (kind, task, metric) => {
    const dataset = await upload(ring(TARGETS[kind]));
    const plain = await trained(dataset, { ...SMALL, task });
    const { result } = await trained(dataset, { ...request, task: { ...request.task, ...task } });
    expect(result.metrics.test[metric]).toBeGreaterThan(plain.result.metrics.test[metric] + 0.15);
    // A training node reads no target, so it is fitted no better than by the features.
    expect(result.metrics.train[metric]).toBeLessThan(plain.result.metrics.train[metric] + 0.1);
  });

  it("pass through nodes of another type", async () => {
    const { result } = await trained(await upload(grouped()), request);
    expect(result.metrics.test.r2).toBeGreaterThan(0.6);
  });
});

it("spreads nothing, and keeps no target in the file, where neighbours' errors are unrelated", async () => {
  const dataset = await upload(ring((_, x, draws) => x + draws.floats(1)[0]));
  const plain = await trained(dataset, SMALL);
  const { result, modelFile } = await trained(dataset, SPREAD);
  expect(result.spreadResiduals).toEqual({ hops: 0, decay: 0, strength: 0 });
  expect(readTensorFile(modelFile).tensors).toEqual(readTensorFile(plain.modelFile).tensors);
});

it("serves without labels, and keeps none, where they mislead validation", async () => {
  const tables = ring();
  for (const [v, node] of tables.nodes.entries()) if (node.split === "val") node.label -= 4 * wave(v);
  const { result, modelFile } = await trained(await upload(tables), { ...LABELS, checkpoint: { keep: "last" } });
  expect(result.readsLabels).toBe(false);
  expect(Object.keys(readTensorFile(modelFile).tensors).join()).not.toMatch(/labels|trainingNodes/);
});

it("spreads by the formula: the mean of the neighbours, with training nodes holding their residuals", async () => {
  const tables = ring();
  const dataset = await upload(tables);
  const plain = await answers((await trained(dataset, SMALL)).modelFile, dataset, tables.nodes);
  const { result, modelFile } = await trained(dataset, SPREAD);
  const { hops, decay, strength } = result.spreadResiduals;
  const held = tables.nodes.map(({ label, split }, v) =>
    split === "train" ? label - plain[v].values.label : undefined,
  );
  let field = held.map((residual) => residual ?? 0);
  for (let hop = 0; hop < hops; hop++)
    field = field.map((_, v, last) => held[v] ?? decay * mean([-2, -1, 1, 2].map((d) => last.at((v + d) % SIZE))));
  const expected = plain.map(({ values }, v) => values.label + (held[v] === undefined ? strength * field[v] : 0));
  expect((await answers(modelFile, dataset, tables.nodes)).map(({ values }) => values.label)).toEqual(near(expected));
});

it.each([{ kind: "full" }, { kind: "neighbor", batchSize: 7 }, { kind: "labor", batchSize: 50 }])(
  "shows no step a target that it predicts, under $kind",
  async (sampler) => {
    await useBackend("js");
    async function outputsOf(tables, seed: number) {
      const dataset = await upload(tables);
      const spec = specOf(dataset, { ...LABELS, model: { hidden: 8, layers: 3 }, sampler, seed });
      const setting = {
        dataset: openDataset(dataset.folder),
        scratchFolder: newFolder(),
        partitionFolder: newFolder(),
      };
      const task = (await taskOf(spec.task).prepare(spec, setting)).build(spec, { ranks: ALONE });
      const steps = Array.from({ length: 12 }, (_, index) => {
        const to = Math.min(spec.sampler.batchSize, task.itemCount);
        const batch = task.sample({ epoch: index + 1, from: 0, to, index });
        const fetched = task.fetch(batch, index + 1);
        const outputs = tf.tidy(() => task.outputs(batch, fetched.input, 0).arraySync());
        fetched.dispose();
        return { predicted: Array.from(batch.items, (row) => dataset.ids.idOf(row)), outputs };
      });
      task.dispose();
      return steps;
    }
    const tables = ring((v) => `c${v % 3}`, 24);
    await fc.assert(
      fc.asyncProperty(fc.nat(1000), async (seed) => {
        const before = await outputsOf(tables, seed);
        const [id] = before[seed % before.length].predicted;
        const nodes = tables.nodes.map((node, v) => (node.id === id ? { ...node, label: `c${(v + 1) % 3}` } : node));
        const after = await outputsOf({ ...tables, nodes }, seed);
        const predicting = (steps) => steps.filter(({ predicted }) => predicted.includes(id));
        expect(predicting(after)).toEqual(predicting(before));
        expect(after).not.toEqual(before);
      }),
      { seed: 1, numRuns: 3 },
    );
  },
);

describe("a model with both", () => {
  const tables = ring(TARGETS.classes);
  const inPart = (part: string) => tables.nodes.filter(({ split }) => split === part);
  let made: Awaited<ReturnType<typeof trained>> & { dataset: Awaited<ReturnType<typeof upload>> };
  async function model() {
    if (made) return made;
    const dataset = await upload(tables);
    made = { dataset, ...(await trained(dataset, BRIEF)) };
    expect(made.result.readsLabels).toBe(true);
    expect(made.result.spreadResiduals.hops).toBeGreaterThan(1);
    return made;
  }
  function rewritten(modelFile: string, change): string {
    const file = readTensorFile(modelFile);
    change(file);
    const path = `${newFolder()}/model.safetensors`;
    writeTensorFile(path, file);
    return path;
  }

  it("serves the calibrated answers that it scored, in every part", async () => {
    const { dataset, modelFile, result } = await model();
    for (const part of ["train", "val", "test"]) {
      const nodes = inPart(part);
      const served = await answers(modelFile, dataset, nodes);
      const loss = mean(served.map(({ probabilities }, i) => -Math.log(probabilities[nodes[i].label])));
      expect(loss).toBeCloseTo(result.metrics[part].loss, 4);
    }
  });

  it("explains an answer by what it would be without each edge", async () => {
    const { dataset, modelFile } = await model();
    const asked = inPart("test").slice(0, 1);
    const loaded = await loadPredictor({ modelFile, datasetFolder: dataset.folder, scratchFolder: newFolder() });
    const [plain, grown] = [undefined, {}].map((add) => ({
      nodes: [asked[0].id],
      add,
      rules: growthRules(dataset.source, dataset.report),
    }));
    const [{ label, probabilities, edges }] = await explain(loaded, plain, { top: 4 });
    expect((await explain(loaded, grown, { top: 4 }))[0].edges).toEqual(edges);
    const logOdds = (p: number): number => Math.log(p / (1 - p));
    expect(edges).toHaveLength(4);
    for (const { src, dst, effect } of edges) {
      const kept = tables.edges.filter(
        (edge) => ![`${src} ${dst}`, `${dst} ${src}`].includes(`${edge.src} ${edge.dst}`),
      );
      const [without] = await answers(modelFile, await upload({ ...tables, edges: kept }), asked);
      expect(logOdds(probabilities[label]) - logOdds(without.probabilities[label])).toBeCloseTo(effect, 3);
    }
  });

  it("holds only training nodes, and answers them without any target", async () => {
    const { dataset, modelFile } = await model();
    expect(unpackTrainingIds(readTensorFile(modelFile))).toEqual(inPart("train").map(({ id }) => id));
    for (const name of ["nodewise.labels", "nodewise.residuals"]) {
      const changed = rewritten(modelFile, ({ tensors }) => tensors[name].values.reverse());
      const [train, test] = [inPart("train"), inPart("test")];
      expect(await answers(changed, dataset, train)).toEqual(await answers(modelFile, dataset, train));
      expect(await answers(changed, dataset, test)).not.toEqual(await answers(modelFile, dataset, test));
    }
  });

  it("is the same whatever the test labels are", async () => {
    const nodes = tables.nodes.map((node) => (node.split === "test" ? { ...node, label: "c0" } : node));
    const other = await trained(await upload({ ...tables, nodes }), BRIEF);
    expect(readTensorFile(other.modelFile).tensors).toEqual(readTensorFile((await model()).modelFile).tensors);
  });

  it("follows ids onto another dataset, whose labels it does not read", async () => {
    const { dataset, modelFile } = await model();
    const other = await upload({ ...tables, nodes: tables.nodes.toReversed().map(({ id, x }) => ({ id, x })) });
    expect(await answers(modelFile, other, tables.nodes)).toEqual(
      near(await answers(modelFile, dataset, tables.nodes)),
    );
  });

  it.each([
    ["other features", false, { nodes: tables.nodes.map((node) => ({ ...node, x: -node.x })) }],
    ["other edges", false, { edges: tables.edges.map((edge, e) => ({ ...edge, src: `n${(37 * e) % SIZE}` })) }],
    ["a few new features", true, { nodes: tables.nodes.map((node, v) => (v % 5 ? node : { ...node, x: 0 })) }],
    ["more edges", true, { edges: tables.edges.flatMap((edge, e) => [edge, { ...edge, src: `n${e % SIZE}` }]) }],
  ])("on a graph with the same ids and %s, takes them for the same nodes: %s", async (_, areSame, change) => {
    const { modelFile } = await model();
    const other = await upload({ ...tables, ...change });
    const without = rewritten(modelFile, ({ metadata, tensors }) => {
      delete metadata["nodewise.spreading"];
      delete tensors["nodewise.labels"];
    });
    const blank = await answers(without, other, tables.nodes);
    expect(isDeepStrictEqual(await answers(modelFile, other, tables.nodes), blank)).toBe(!areSame);
  });

  it("answers with additions as on an upload that has them, a returning training node included", async () => {
    const { modelFile } = await model();
    const gone = inPart("train")[20];
    const touches = ({ src, dst }) => src === gone.id || dst === gone.id;
    const rest = {
      nodes: tables.nodes.filter((node) => node !== gone),
      edges: tables.edges.filter((e) => !touches(e)),
    };
    const served = await upload(rest);
    const anyId = fc.oneof(
      fc.constantFrom("new", gone.id),
      fc.nat(SIZE - 1).map((v) => `n${v}`),
    );
    await fc.assert(
      fc.asyncProperty(fc.array(fc.record({ src: anyId, dst: anyId }), { minLength: 2 }), async (drawn) => {
        const edges = [...drawn, ...tables.edges.filter(touches)];
        const nodes = [{ id: "new", x: 0.5 }, gone];
        const grown = { nodes: [...rest.nodes, ...nodes], edges: [...rest.edges, ...edges] };
        const add = { nodes: nodes.map(({ id, x }) => ({ id, values: { x } })), edges };
        const expected = await answers(modelFile, await upload(grown), grown.nodes);
        expect(await answers(modelFile, served, grown.nodes, add)).toEqual(near(expected));
      }),
      { seed: 1, numRuns: 4 },
    );
  });

  it("gives an inference job the same answers", async () => {
    const { dataset, modelFile } = await model();
    const job = start({ type: "inference", runtime: { backend: "auto" } }, dataset, { modelFile });
    await job.outcome;
    const lines = job.linesOf("output.jsonl").map((line) => JSON.parse(line));
    expect(lines).toEqual(near(await answers(modelFile, dataset, tables.nodes)));
  });

  it("resumes exactly", async () => {
    const { dataset, modelFile, spec } = await model();
    const first = start(spec, dataset, { cancelAfterStep: 3 });
    await expect(first.outcome).rejects.toThrow("cancelled");
    const resumed = await start(spec, dataset, { checkpointFile: first.checkpoints.at(-1).file }).outcome;
    expect(fileBits(resumed.model.file)).toBe(fileBits(modelFile));
  });

  it("can be trained on, with the new job's training nodes", async () => {
    const { modelFile, spec } = await model();
    const larger = ring(TARGETS.classes, SIZE + 60);
    const dataset = await upload(larger);
    const parent = { id: "mdl_1", name: "m", version: 1, spec };
    const request = { dataset: "d", from: "m", baselines: false, stop: { epochs: 2 } };
    const child = resolveInheritedSpec(request, parent, { id: "ds_1", name: "d", report: dataset.report }).spec;
    const { model: next } = await start(child, dataset, { modelFile, trainedFolder: made.dataset.folder }).outcome;
    const training = larger.nodes.filter(({ split }) => split === "train");
    expect(unpackTrainingIds(readTensorFile(next.file))).toEqual(training.map(({ id }) => id));
  });

  it.each([
    ["nodewise.labels", ({ tensors }) => tensors["nodewise.labels"].values.fill(Number.NaN, 0, 1)],
    ["nodewise.residuals", ({ tensors }) => tensors["nodewise.residuals"].shape.reverse()],
    ["nodewise.trainingFingerprint", ({ tensors }) => delete tensors["nodewise.trainingFingerprint"]],
    ["nodewise.trainingNodes", ({ tensors }) => tensors["nodewise.trainingNodes"].values.fill(7)],
    [
      "how far",
      ({ metadata }) => Object.assign(metadata, { "nodewise.spreading": '{"hops":1e9,"decay":1,"strength":1}' }),
    ],
  ])("is refused as an import with a fault in %s", async (fault, change) => {
    const { modelFile } = await model();
    await inspectModel(modelFile);
    await expect(inspectModel(rewritten(modelFile, change))).rejects.toThrow(fault);
  });

  it.each(ONE_OF_EACH.filter(({ missing }) => !missing))("trains to the same scores on $name", async ({ name }) => {
    const { dataset } = await model();
    const request = { ...BRIEF, sampler: { kind: "neighbor", batchSize: 100 }, stop: { epochs: 2 } };
    const expected = await trained(dataset, request);
    const { result } = await trained(dataset, { ...request, runtime: { backend: name } });
    expect(result.spreadResiduals.hops).toBeGreaterThan(0);
    expect(result.metrics.test.loss).toBeCloseTo(expected.result.metrics.test.loss, 2);
  });

  it("is estimated to need more memory", async () => {
    const { dataset } = await model();
    const bytes = (request) => estimateJob(specOf(dataset, request), dataset).peakMemoryBytes;
    for (const request of [SPREAD, LABELS]) expect(bytes(request)).toBeGreaterThan(bytes(SMALL) + 4 * SIZE * 3);
  });
});

it("answers with additions on a typed graph as on an upload that has them", async () => {
  const tables = grouped();
  const dataset = await upload(tables);
  const { modelFile, result } = await trained(dataset, BRIEF);
  expect(result.spreadResiduals.hops).toBeGreaterThan(1);
  const edges = ["new g3", "new gnew", "n100 gnew", "n7 g20"]
    .map((pair) => pair.split(" "))
    .map(([src, dst]) => ({ src, dst }));
  const grown = structuredClone(tables);
  grown["nodes.item"].push({ id: "new", x: 1 });
  grown["nodes.group"].push({ id: "gnew", size: 1 });
  grown["edges.item.in.group"].push(...edges);
  const nodes = [
    { id: "new", values: { x: 1 } },
    { id: "gnew", type: "group", values: { size: 1 } },
  ];
  const expected = await answers(modelFile, await upload(grown), grown["nodes.item"]);
  expect(await answers(modelFile, dataset, grown["nodes.item"], { nodes, edges })).toEqual(near(expected));
});

it("keeps validation's choices in an ensemble and in a refit", async () => {
  const tables = ring();
  const dataset = await upload(tables);
  const test = tables.nodes.filter(({ split }) => split === "test");
  const { result, modelFile } = await trained(dataset, { ...BRIEF, ensemble: 2 });
  const errors = (await answers(modelFile, dataset, test)).map(({ values }, i) =>
    Math.abs(values.label - test[i].label),
  );
  expect(result.metrics.test.r2).toBeGreaterThan(0.7);
  expect(mean(errors)).toBeCloseTo(result.metrics.test.mae, 4);

  const refitted = await trained(dataset, { ...BRIEF, refit: true });
  const file = readTensorFile(refitted.modelFile);
  expect(JSON.parse(file.metadata["nodewise.spreading"])).toEqual(refitted.result.spreadResiduals);
  expect(file.tensors["nodewise.labels"].shape).toEqual([SIZE, 2]);
});

it("spreads residuals under gas, which refuses labels as inputs", async () => {
  const dataset = await upload(ring());
  const sampler = { kind: "gas", parts: 4, batchSize: 2 };
  const { result } = await trained(dataset, { ...SPREAD, sampler, stop: { epochs: 8 } });
  expect(result.metrics.test.r2).toBeGreaterThan(0.7);
  expect(() => specOf(dataset, { ...LABELS, sampler })).toThrow(/"gas" sampler.*Remove features.labels/);
});

it("refuses to spread residuals among nodes with times", async () => {
  const nodes = ring().nodes.map(({ split: _, ...node }, v) => ({ ...node, time: v }));
  const dataset = await upload({ ...ring(), nodes });
  expect(() => specOf(dataset, { task: SPREAD.task })).toThrow("task.spreadResiduals applies to");
});
