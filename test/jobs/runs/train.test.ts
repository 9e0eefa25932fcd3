import fs from "node:fs";
import * as tf from "@tensorflow/tfjs-core";
import { beforeAll, describe, expect, it } from "vitest";
import { readTensorFile } from "../../../src/engine/storage/safetensors.js";
import type { NodePredictor } from "../../../src/engine/tasks/node/predictor.js";
import { openPredictor } from "../../../src/jobs/runs/predict.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import { type Imported, idsOf, imported, lines, newFolder } from "../../datasets/uploads.js";
import { BACKENDS, CPU_BACKENDS } from "../../engine/backends.js";
import { expectWithin } from "../../engine/closeness.js";
import { COMMUNITY_NODES, communities, fileBits, labelOf, specOf, start, trained } from "./in-process.js";

let graph: Imported;
beforeAll(async () => {
  graph = await communities();
});

/** Three steps an epoch. */
const SAMPLED = { sampler: { batchSize: 32, fanouts: [3, 3, 3] } };
const tensorsOf = (file: string) => readTensorFile(file).tensors;
const liveTensors = () => tf.engine().state.numTensors;

function predictions(modelFile: string, dataset: Imported, nodes = idsOf(dataset)) {
  const predictor = openPredictor({
    modelFile,
    datasetFolder: dataset.folder,
    scratchFolder: newFolder(),
  }) as NodePredictor;
  const answers = predictor.predict({ nodes });
  predictor.dispose();
  return answers;
}

describe.each([...new Set(BACKENDS.filter(({ missing }) => !missing).map(({ name }) => name))])("on %s", (backend) => {
  const runtime = { backend, threads: 2 };

  it("learns from the neighbours, reports as it goes, and frees its tensors", async () => {
    const before = liveTensors();
    const run = await trained(graph, {
      ...SAMPLED,
      model: { hidden: 16, direction: "in" },
      runtime,
      logEvery: 4,
      stop: { epochs: 12 },
    });
    expect(liveTensors()).toBe(before);
    expect(run.result).toMatchObject({ backend, steps: 36, epochs: 12, stopReason: "epochs" });
    expect(run.result.metrics?.test?.acc).toBeGreaterThan(0.85);
    expect(run.result.sampled?.nodes[3]).toBe(30);
    expect(run.result.peakTensorBytes).toBeGreaterThan(0);
    expect(run.classes).toEqual(["c0", "c1", "c2"]);
    expect(run.epochs().map(({ epoch, step }) => step / epoch)).toEqual(Array(12).fill(3));
    const steps = run.events.flatMap((event) => (event.type === "step" ? [event] : []));
    expect(steps.map(({ step }) => step / 4)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9]);
    expect(steps[0]).toMatchObject({ epoch: 2, metrics: { batch_size: 32, "num_nodes/3": 32, "num_edges/2": 96 } });
    expect(run.progress.at(-1)).toEqual({ epoch: 12, step: 36, fraction: 1 });
    expect(new Set(run.linesOf("split.csv").map((line) => line.split(",")[0])).size).toBe(COMMUNITY_NODES + 1);
  });

  it("T4: an unlabelled node passes messages and gets a score, but is in no split", async () => {
    const edges = lines("src,dst / b,a / b,c");
    const [low, high] = await Promise.all(
      [0, 1].map((x) => imported({ nodes: lines(`id,label,x / a,bad,1 / b,,${x} / c,ok,-1`), edges })),
    );
    const run = await trained(low, { runtime });
    expect(run.classes).toEqual(["bad", "ok"]);
    expect(run.linesOf("split.csv")).toEqual(["id,split", "a,train", "c,train"]);
    expect(run.events[0]).toMatchObject({ type: "log", level: "warning" });
    const [a, b, c] = predictions(run.modelFile, low).map(({ probabilities }) => probabilities ?? {});
    expect(b.bad + b.ok).toBeCloseTo(1, 5);
    const train = {
      acc: expect.any(Number),
      macro_f1: expect.any(Number),
      auc: expect.any(Number),
      ap: expect.any(Number),
      ece: expect.any(Number),
      brier: expect.closeTo((a.ok ** 2 + c.bad ** 2) / 2, 5),
      loss: expect.closeTo(-Math.log(a.bad * c.ok) / 2, 5),
    };
    expect(run.result.metrics).toEqual({ train });
    expect(predictions(run.modelFile, high)[0].probabilities).not.toEqual(a);
  });

  it.each(["src,dst", "src,dst / a,b"])("T6: scores every node with the edges %s", async (edges) => {
    const nodes = lines("id,label,x / a,p,1 / b,q,-1 / c,p,1 / d,q,-1 / e,p,0");
    const dataset = await imported({ nodes, edges: lines(edges) });
    const { modelFile } = await trained(dataset, { runtime });
    const totals = predictions(modelFile, dataset).map(({ probabilities: p = {} }) => p.p + p.q);
    expectWithin(totals, [1, 1, 1, 1, 1], 0);
  });

  it("R6: 40 training nodes make one step an epoch", async () => {
    const request = { runtime, split: { train: { count: 40 } }, sampler: { batchSize: 1024, dropLast: true } };
    const { result } = await trained(graph, request);
    expect([result.steps, result.epochs, result.sampled?.nodes[2]]).toEqual([3, 3, 40]);
  });

  it("R7: stores the best epoch, whose score the stored model gives again", async () => {
    const request = { runtime, task: { metric: "loss" as const, calibrate: false }, split: { train: { count: 6 } } };
    const run = await trained(graph, {
      ...request,
      optimizer: { learningRate: 0.05 },
      stop: { epochs: 200, patience: 5 },
    });
    const losses = run.epochs().map(({ metrics }) => metrics.val_loss);
    const best = Math.min(...losses);
    expect(run.result).toMatchObject({ stopReason: "patience", best: { epoch: losses.indexOf(best) + 1 } });
    expect(losses.indexOf(best) + 6).toBe(losses.length);
    const val = run.linesOf("split.csv").flatMap((line) => (line.endsWith(",val") ? line.split(",")[0] : []));
    const answers = predictions(run.modelFile, graph, val);
    const again = answers.reduce((sum, { id, probabilities = {} }) => sum - Math.log(probabilities[labelOf(id)]), 0);
    expectWithin([again / val.length, run.result.metrics?.val?.loss ?? Number.NaN], [best, best], 1e-6);
  });

  it.each([1e6, 1e39])("O3: a learning rate of %d diverges, and its checkpoint stays", async (learningRate) => {
    const before = liveTensors();
    const run = start(specOf(graph, { runtime, optimizer: { learningRate } }), graph);
    await expect(run.outcome).rejects.toMatchObject({ code: "diverged", message: expect.stringContaining("step 2") });
    expect(run.checkpoints).toMatchObject([{ step: 1 }]);
    expect(tensorsOf(run.checkpoints[0].file)).toHaveProperty(["layers.0.fc_self.node.weight"]);
    expect(liveTensors()).toBe(before);
  });

  it("O3: does not publish the model that a ruinous last step leaves", async () => {
    const run = trained(graph, { runtime, optimizer: { learningRate: 1e6 }, stop: { steps: 1 } });
    await expect(run).rejects.toMatchObject({ code: "diverged" });
  });

  it.each(["best", "last"] as const)("ends with the same bits after cancels, keeping the %s weights", async (keep) => {
    const request: Partial<TrainRequest> = {
      ...SAMPLED,
      runtime,
      checkpoint: { keep, everySeconds: 0 },
      optimizer: { learningRate: 0.05 },
      stop: { epochs: 8 },
    };
    const straight = await trained(graph, request);
    expect(straight.result.best?.step).toBeLessThan(22);
    const epochs = [];
    let checkpointFile: string | undefined;
    for (const cancelAfterStep of [1, 6, 22]) {
      const run = start(straight.spec, graph, { cancelAfterStep, checkpointFile });
      await expect(run.outcome).rejects.toThrow("cancelled");
      expect(fs.readdirSync(run.outputFolder)).toEqual([`checkpoint-${cancelAfterStep}.safetensors`, "split.csv"]);
      epochs.push(...run.epochs());
      checkpointFile = run.checkpoints.at(-1)?.file;
    }
    const resumed = await trained(graph, request, { checkpointFile });
    expect(fileBits(resumed.modelFile)).toBe(fileBits(straight.modelFile));
    expect([...epochs, ...resumed.epochs()]).toEqual(straight.epochs());
    const { metrics, sampled, best } = straight.result;
    expect(resumed.result).toMatchObject({ metrics, sampled, best });
  });

  it("goes on from a finished run as if it had never stopped", async () => {
    const until = (steps: number) => ({ ...SAMPLED, runtime, stop: { steps } });
    const [short, long] = [await trained(graph, until(4)), await trained(graph, until(10))];
    const checkpointFile = short.checkpoints.at(-1)?.file;
    expect(fileBits((await trained(graph, until(10), { checkpointFile })).modelFile)).toBe(fileBits(long.modelFile));
    expect(fileBits((await trained(graph, until(4), { checkpointFile })).modelFile)).toBe(fileBits(short.modelFile));
  });
});

describe.skipIf(CPU_BACKENDS.length === 0)("with the native kernels", () => {
  it("gives the same weights on any number of threads, and others for another seed", async () => {
    const weights = async (threads: number, seed: number) => {
      const request = { ...SAMPLED, seed, model: { hidden: 257 }, stop: { steps: 4 } };
      const { modelFile } = await trained(graph, { ...request, runtime: { backend: "cpu", threads } });
      return Buffer.concat(Object.values(tensorsOf(modelFile)).map(({ values }) => Buffer.from(values.buffer)));
    };
    const first = await weights(1, 1);
    expect([await weights(2, 1), await weights(5, 1), await weights(1, 2)].map((own) => own.equals(first))).toEqual([
      true,
      true,
      false,
    ]);
  });

  it("agrees with js", async () => {
    const js = await trained(graph, { ...SAMPLED, runtime: { backend: "js" } });
    const cpu = await trained(graph, { ...SAMPLED, runtime: { backend: "cpu" } });
    const scores = (run: typeof js) => run.epochs().flatMap(({ metrics }) => Object.values(metrics));
    expectWithin(scores(cpu), scores(js), 1e-5);
    const tensors = tensorsOf(cpu.modelFile);
    for (const [name, { values }] of Object.entries(tensorsOf(js.modelFile)))
      expectWithin(tensors[name].values, values, 1e-4, name);
  });
});
