// Whole searches, in the test's own process and in the further ones that they start.
import { describe, expect, it } from "vitest";
import { readTensorFile } from "../../../src/engine/storage/safetensors.js";
import type { JobResult } from "../../../src/spec/job-result.js";
import { day, random, upload } from "./events.js";
import { communities, fileBits, specOf, start, trained } from "./in-process.js";

const dataset = await communities();
const cores = (count: number) => ({ share: () => ({ cores: count, memoryBytes: 2 ** 33 }) });
const untimed = ({ trials = [] }: JobResult) => trials.map(({ seconds: _, ...trial }) => trial);
const REQUEST = { search: { trials: 12 }, model: { hidden: 8, layers: 2 }, stop: { epochs: 6 } };
const alone = await trained(dataset, REQUEST, cores(1));

describe("a search", () => {
  it("starts with the default, keeps what the request gave, and scores no part but validation", async () => {
    const { trials = [], chosenTrials = [] } = alone.result;
    const plain = await trained(dataset, { ...REQUEST, search: undefined });
    expect(trials.map(({ number }) => number)).toEqual(Array.from({ length: 12 }, (_, i) => i + 1));
    expect(trials[0]).toMatchObject({ spec: JSON.parse(JSON.stringify(plain.spec)), val: plain.result.metrics?.val });
    for (const { spec } of trials)
      expect(spec).toMatchObject({ model: REQUEST.model, stop: REQUEST.stop, split: plain.spec.split });
    expect(new Set(trials.map(({ spec }) => JSON.stringify(spec))).size).toBe(12);
    expect(alone.events.flatMap((event) => (event.type === "trial" ? event.trial : []))).toEqual(trials);

    const saved = readTensorFile(alone.checkpoints.at(-1)?.file ?? "").metadata;
    const runs = Object.keys(saved).flatMap((key) => (/trials\.\d+\.run$/.test(key) ? JSON.parse(saved[key]) : []));
    expect(new Set(runs.flatMap(({ result }) => Object.keys(result.metrics)))).toEqual(new Set(["val"]));
    expect((await alone.outcome).model?.spec).toMatchObject(trials[chosenTrials[0] - 1].spec);
    expect(alone.epochs().map(({ epoch }) => epoch)).toEqual([1, 2, 3, 4, 5, 6]);
  });

  it("repeats exactly in two processes, and when the second is taken away", async () => {
    let count = 2;
    const run = start(alone.spec, dataset, {
      share() {
        if (run.events.some((event) => event.type === "trial" && event.trial.number === 2)) count = 1;
        return cores(count).share();
      },
    });
    const { result, model } = await run.outcome;
    expect(untimed(result)).toEqual(untimed(alone.result));
    expect(fileBits(model?.file ?? "")).toBe(fileBits(alone.modelFile));
  });

  it("goes on from its checkpoint without running a trial twice", async () => {
    const first = start(alone.spec, dataset, { ...cores(1), cancelAfterTrials: 10 });
    await expect(first.outcome).rejects.toThrow("cancelled");
    const second = await trained(dataset, REQUEST, { ...cores(1), checkpointFile: first.checkpoints.at(-1)?.file });
    expect(second.events.flatMap((event) => (event.type === "trial" ? event.trial.number : []))).toEqual([11, 12]);
    expect(untimed(second.result)).toEqual(untimed(alone.result));
    expect(fileBits(second.modelFile)).toBe(fileBits(alone.modelFile));
  });

  it("outlives a trial that diverges, ends when its space is used up, and fails only if all do", async () => {
    const search = (rates: number[]) => ({ search: { space: { "optimizer.learningRate": rates } }, baselines: true });
    const { result } = await trained(dataset, search([0.01, 1e30]), cores(1));
    expect(result.trials).toMatchObject([
      { status: "succeeded" },
      { status: "failed", error: expect.stringContaining("diverged") },
    ]);
    expect(result.chosenTrials).toEqual([1]);
    expect(Object.keys(result.baselines ?? {})).toEqual(expect.arrayContaining(["majority", "mlp"]));
    await expect(trained(dataset, search([1e30]), cores(1))).rejects.toMatchObject({ code: "diverged" });
  });

  it("makes a model however short its time is, and refits it if asked", async () => {
    const { result } = await trained(
      dataset,
      { search: { seconds: 1e-3 }, stop: { epochs: 99 }, refit: true },
      cores(1),
    );
    expect(result).toMatchObject({ trials: [{ status: "timed-out" }], steps: 1, refit: { examples: 150 } });
  });

  it("gives a trial that shares a timed graph's index the scores of a job of its own", async () => {
    const next = random(3);
    const customers = Array.from({ length: 30 }, (_, c) => ({ customer_id: `c${c}`, age: 20 + next(50) }));
    const orders = Array.from({ length: 300 }, (_, o) => ({
      order_id: `o${o}`,
      customer_id: `c${o % 30}`,
      placed_at: day(next(120)),
      amount: 1 + next(9),
    }));
    const shop = await upload({ "tables.customers": customers, "tables.orders": orders });
    const task = { nodeType: "customers", forecast: { of: "count", table: "orders", window: "10d" } } as const;
    const space = { "sampler.fanouts": [[1], [8], [2, 2]], "features.labels": [true, false] };
    const spec = specOf(shop, { task, stop: { steps: 3 }, search: { trials: 4, space }, ensemble: 1 });
    const { result } = await start(spec, shop, cores(1)).outcome;
    expect(result.trials).toHaveLength(4);
    for (const trial of result.trials ?? []) {
      const { metrics } = (await start(trial.spec as typeof spec, shop).outcome).result;
      expect(trial.val).toEqual(metrics?.val);
      if (trial.number === result.chosenTrials?.[0]) expect(result.metrics?.test).toEqual(metrics?.test);
    }
  });

  it("varies how links are learned, and scores the winner as a job of its own would", async () => {
    const space = { "task.temperature": [0.1, 0.5], "model.layers": [1, 2] };
    const request = { task: { kind: "link-prediction" }, stop: { epochs: 2 }, search: { space }, baselines: true };
    const { result, spec, modelFile } = await trained(dataset, request, cores(1));
    const trials = result.trials ?? [];
    expect(spec.ensemble).toBe(1);
    expect(trials.map(({ spec }) => `${spec.task.temperature} ${spec.model.layers}`).sort()).toEqual([
      "0.1 1",
      "0.1 2",
      "0.5 1",
      "0.5 2",
    ]);
    const winner = trials[(result.chosenTrials?.[0] ?? 0) - 1];
    expect(winner.val[spec.task.metric]).toBe(Math.max(...trials.map(({ val }) => val[spec.task.metric])));
    const own = await start(winner.spec as typeof spec, dataset).outcome;
    expect(result.metrics).toEqual(own.result.metrics);
    expect(result.baselines?.popular).toEqual(own.result.baselines?.popular);
    expect(readTensorFile(modelFile).tensors).toEqual(readTensorFile(own.model?.file ?? "").tensors);
  });
});
