// model.norm through whole jobs.

import { beforeAll, expect, it } from "vitest";
import { readTensorFile } from "../../../src/engine/storage/safetensors.js";
import { openPredictor } from "../../../src/jobs/runs/predict.js";
import { type Imported, newFolder } from "../../datasets/uploads.js";
import { ONE_OF_EACH } from "../../engine/backends.js";
import { expectWithin } from "../../engine/closeness.js";
import { LAYERED_KINDS } from "../../engine/models/specs.js";
import { COMMUNITY_NODES, communities, specOf, start, trained } from "./in-process.js";

let graph: Imported;
beforeAll(async () => {
  graph = await communities();
});

const SAMPLED = { kind: "neighbor", fanouts: [4, 4], batchSize: 30 } as const;
const NODES = Array.from({ length: COMMUNITY_NODES }, (_, v) => `n${v}`);
const tensorsOf = (file: string) => readTensorFile(file).tensors;

/** Each node's log odds of the second class against the first, less the first node's. */
function logOdds(modelFile: string): number[] {
  const predictor = openPredictor({ modelFile, datasetFolder: graph.folder, scratchFolder: newFolder() });
  const odds = predictor
    .predict({ nodes: NODES })
    .map(({ probabilities = {} }) => Math.log(probabilities.c1 / probabilities.c0));
  predictor.dispose();
  return odds.map((value) => value - odds[0]);
}

it.each(LAYERED_KINDS)(
  "trains %s with a batch norm, resumes it exactly, and calibrates it by a scale and a shift",
  async (kind) => {
    const request = {
      model: { kind, hidden: 8, dropout: 0.1, norm: "batch", direction: "in" },
      sampler: SAMPLED,
      stop: { steps: 24, patience: null },
    };
    const { result, modelFile } = await trained(graph, request);
    expect(result.metrics?.test?.acc).toBeGreaterThan(kind === "mlp" ? 0.5 : 0.8);
    expect(tensorsOf(modelFile)["norms.0.running_var"].values).not.toContain(1);

    const cut = start(specOf(graph, request), graph, { cancelAfterStep: 10 });
    await expect(cut.outcome).rejects.toThrow("cancelled");
    const resumed = await trained(graph, request, { checkpointFile: cut.checkpoints.at(-1)?.file });
    expect(tensorsOf(resumed.modelFile)).toEqual(tensorsOf(modelFile));

    const plain = await trained(graph, { ...request, task: { calibrate: false } });
    const normOf = (file: string) => Object.entries(tensorsOf(file)).filter(([name]) => name.startsWith("norms."));
    expect(normOf(modelFile)).toEqual(normOf(plain.modelFile));
    // APPNP spreads its bias over the graph, so its shift differs from node to node.
    if (kind === "appnp") return;
    const before = logOdds(plain.modelFile);
    const after = logOdds(modelFile);
    const scale = Math.hypot(...after) / Math.hypot(...before);
    expectWithin(
      after,
      before.map((value) => scale * value),
      1e-3 * scale,
    );
  },
);

it("keeps the running moments of the best epoch with its weights", async () => {
  const request = {
    model: { hidden: 8, norm: "batch" },
    sampler: SAMPLED,
    task: { calibrate: false },
    optimizer: { learningRate: 0.3 },
  };
  const long = await trained(graph, { ...request, stop: { epochs: 20, patience: null } });
  const epochs = long.result.best?.epoch ?? 20;
  expect(epochs).toBeLessThan(20);
  const short = await trained(graph, { ...request, stop: { epochs, patience: null }, checkpoint: { keep: "last" } });
  expect(tensorsOf(long.modelFile)).toEqual(tensorsOf(short.modelFile));
});

it.each(["batch", "layer"])("trains with a %s norm alike on every backend, under gas", async (norm) => {
  const losses = [];
  for (const { name } of ONE_OF_EACH.filter(({ missing }) => !missing)) {
    const { events } = await trained(graph, {
      model: { kind: "gcn", layers: 3, hidden: 8, norm, residual: true },
      sampler: { kind: "gas", parts: 6, batchSize: 2 },
      optimizer: { kind: "sgd", learningRate: 0.1 },
      stop: { steps: 6 },
      logEvery: 1,
      runtime: { backend: name },
    });
    losses.push(events.flatMap((event) => (event.type === "step" ? [event.metrics.train_loss] : [])));
  }
  expect(losses[0]).toHaveLength(6);
  for (const series of losses.slice(1)) expectWithin(series, losses[0], 1e-3);
});
