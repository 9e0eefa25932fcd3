import { expect, it } from "vitest";
import { readTensorFile } from "../../../src/engine/storage/safetensors.js";
import type { Examples } from "../../../src/engine/tasks/definition.js";
import { useBackend } from "../../../src/engine/tensor/use-backend.js";
import { fit } from "../../../src/engine/training/fit.js";
import type { RunContext } from "../../../src/jobs/runs/context.js";
import { perceptronBaselines } from "../../../src/jobs/runs/perceptron.js";
import { prepare } from "../../../src/jobs/runs/prepare.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import { imported, newFolder } from "../../datasets/uploads.js";
import { communities, specOf, trained } from "../../jobs/runs/in-process.js";

const host = { signal: new AbortController().signal, emit() {}, progress() {} };

/** Chains of carbon, every third of which ends in oxygen. */
function chains() {
  const molecules = Array.from({ length: 30 }, (_, m) => {
    const count = 2 + (m % 5);
    const atoms = Array.from(
      { length: count },
      (_, a) => `${a === 0 && m % 3 === 0 ? "O" : "C"} ${1.4 * a} ${0.3 * (a % 2)} ${0.01 * m * a}`,
    );
    return [count, `y=${Math.sin(m)}`, ...atoms].join("\n");
  });
  return imported({ molecules: `${molecules.join("\n")}\n` });
}

const OTHER = { seed: 7, split: { seed: 1 }, model: { kind: "gcn", hidden: 8 } };

it.each<[string, typeof chains, Partial<TrainRequest>, Partial<TrainRequest>]>([
  [
    "nodes",
    communities,
    { task: { classWeight: "balanced" } },
    { ...OTHER, task: { classWeight: "none" }, features: { columns: ["x"] } },
  ],
  ["links", communities, { task: { kind: "link-prediction" } }, OTHER],
  ["molecules", chains, { model: { kind: "gin", hidden: 8 } }, OTHER],
])("fits one model after another on prepared %s, each as a job of its own would", async (_, upload, first, changes) => {
  const dataset = await upload();
  const requests = [first, first, { ...first, ...changes }, first];
  const folders = { datasetFolder: dataset.folder, outputFolder: newFolder(), scratchFolder: newFolder() };
  const jobs = [];
  for (const request of requests) jobs.push(await trained(dataset, request));

  await useBackend(jobs[0].result.backend as "cpu");
  const { examples } = await prepare(specOf(dataset, first), { ...host, ...folders } as RunContext);
  for (const { spec, result, modelFile } of jobs) {
    const fitted = await fit(examples, spec, host);
    const stored = readTensorFile(modelFile);
    expect(fitted.result.metrics).toEqual(result.metrics);
    expect(stored.metadata).toMatchObject(fitted.model.metadata);
    for (const [name, { values }] of Object.entries(fitted.model.tensors))
      expect([...values], name).toEqual([...stored.tensors[name].values]);
  }
  expect(jobs[2].result.metrics).not.toEqual(jobs[0].result.metrics);
});

it("says why a graph with edges has no baseline of means", async () => {
  const spec = specOf(await communities(), { features: { columns: [] } });
  const examples = { trainCount: 9, meansObstacle: "It is too large." } as Examples;
  const { warning } = await perceptronBaselines(spec, examples, 1, host.signal);
  expect(warning).toBe('There is no "neighborMeans" baseline: It is too large.');
});
