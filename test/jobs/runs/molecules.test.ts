// A molecule job gives the same losses on every backend.
import { beforeAll, expect, it } from "vitest";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import { type Imported, imported } from "../../datasets/uploads.js";
import { BACKENDS } from "../../engine/backends.js";
import { expectWithin } from "../../engine/closeness.js";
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
