// Molecule jobs on every backend, and as ensembles.
import { beforeAll, expect, it } from "vitest";
import { inspectModel } from "../../../src/jobs/runs/predict.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import { type Imported, imported } from "../../datasets/uploads.js";
import { BACKENDS } from "../../engine/backends.js";
import { expectWithin } from "../../engine/closeness.js";
import { answers, explanations } from "./assays.js";
import { trained } from "./in-process.js";

let waters: Imported;
beforeAll(async () => {
  const records = Array.from({ length: 12 }, (_, i) => {
    const length = 0.9 + i / 100;
    return `3\nid=w${i} energy=${Math.sin(i)}\nO 0 0 0.1\nH ${length} 0 0.1\nH -0.24 0.93 0.2\n`;
  });
  waters = await imported({ molecules: records.join("") });
});

const MODELS: TrainRequest["model"][] = [
  { kind: "se3-transformer", layers: 2, degrees: 2, channels: 4, heads: 2 },
  { kind: "gin", hidden: 4 },
  { kind: "dmpnn", hidden: 4, fingerprint: true },
];

for (const { name, missing } of BACKENDS.filter((own) => own.name === "cuda" || own.name === "tensorflow")) {
  it.skipIf(missing).each(MODELS)(`trains $kind on ${name} as on js`, async (model) => {
    const losses = async (backend: typeof name) => {
      const request = { model, task: { target: "energy" }, sampler: { batchSize: 4 }, stop: { steps: 3 }, logEvery: 1 };
      const { events } = await trained(waters, { ...request, runtime: { backend, threads: 2 } });
      return events.flatMap((event) => (event.type === "step" ? [event.metrics.train_loss] : []));
    };
    const wanted = await losses("js");
    expect(wanted).toHaveLength(3);
    expectWithin(await losses(name), wanted, 1e-3);
  });
}

it("averages members whose answers hold per-atom offsets, with all their digits", async () => {
  const chains = Array.from({ length: 40 }, (_, i) => {
    const elements = [...Array(1 + (i % 5)).fill("C"), ...Array(i % 3).fill("O")];
    const energy = -4000 * (1 + (i % 5)) - 7000 * (i % 3) + Math.sin(i) / 10;
    const atoms = elements.map((element, a) => `${element} ${1.4 * a} ${a % 2} ${i / 100}\n`);
    return { id: `m${i}`, energy, record: `${elements.length}\nid=m${i} energy=${energy}\n${atoms.join("")}` };
  });
  const dataset = await imported({ molecules: chains.map(({ record }) => record).join("") });
  const request = { model: MODELS[0], split: { kind: "random", seed: 0 }, stop: { steps: 2 } } as const;
  const both = await trained(dataset, { ...request, ensemble: 2 });
  const tested = chains.filter(({ id }) => both.linesOf("split.csv").includes(`${id},test`));
  const energies = async (run) =>
    (await answers(run.modelFile, dataset, { nodes: tested.map(({ id }) => id) })).map(({ values }) => values.energy);
  const first = await energies(await trained(dataset, { ...request, seed: 1 }));
  const second = await energies(await trained(dataset, { ...request, seed: 2 }));
  const means = await energies(both);
  expect(first).not.toEqual(second);
  for (const [i, answer] of means.entries()) expect(answer).toBeCloseTo((first[i] + second[i]) / 2, 4);
  const errors = tested.map(({ energy }, i) => Math.abs(means[i] - energy));
  expect(both.result.metrics.test.mae).toBeCloseTo(errors.reduce((a, b) => a + b) / errors.length, 2);
  await inspectModel(both.modelFile);
  const [{ atoms }] = await explanations(both.modelFile, dataset, { nodes: ["m1"] });
  expect(atoms.map(({ element, effect }) => [element, Math.round(effect / 10)])).toEqual([
    ["O", -700],
    ["C", -400],
    ["C", -400],
  ]);

  const search = { trials: 2, space: { "optimizer.learningRate": [0.01, 0.02] } };
  const searched = await trained(dataset, { ...request, search, refit: true });
  expect(searched.result.trials.map(({ status }) => status)).toEqual(["succeeded", "succeeded"]);
  expect((await energies(searched))[0]).toBeCloseTo(tested[0].energy, -1);
});
