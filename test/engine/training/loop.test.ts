// The loop on a task of one weight, whose validation scores are scripted.
import * as tf from "@tensorflow/tfjs-core";
import { expect, it } from "vitest";
import { linearSum } from "../../../src/engine/ops/linear-sum.js";
import { Params, variableOf } from "../../../src/engine/ops/params.js";
import type { BatchRequest, Task } from "../../../src/engine/tasks/task.js";
import type { Checkpoint } from "../../../src/engine/training/checkpoint.js";
import { train } from "../../../src/engine/training/loop.js";
import { resolveTrainSpec } from "../../../src/planning/train.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import { factsOf } from "../../planning/defaults/reports.js";
import { onEveryBackend } from "../backends.js";

interface Script {
  /** Each epoch's accuracy and loss. */
  scores?: number[];
  /** What the weight is pulled towards at each step. */
  goals?: number[];
  finalLoss?: number;
}

async function run(request: Partial<TrainRequest>, { scores, goals, finalLoss = 0 }: Script = {}) {
  const { spec } = resolveTrainSpec({ dataset: "d", ...request }, factsOf());
  const weight = variableOf({ shape: [1, 1], values: Float32Array.of(0) });
  const [requests, validated, checkpoints]: [BatchRequest[], number[], Checkpoint[]] = [[], [], []];
  const task: Task = {
    itemCount: 10,
    sample(batch) {
      requests.push(batch);
      return { items: new Int32Array(batch.to - batch.from), blocks: [{ nodes: {}, relations: [] }] };
    },
    targets: () => ({ kind: "squared", values: Float32Array.of(goals?.[requests.length - 1] ?? 1), share: 1 }),
    fetch: () => ({ input: {}, learned: new Map(), metrics: () => ({}), dispose() {} }),
    outputs: () => linearSum([[{}, { rows: weight, count: 1 }]]),
    validate() {
      const epoch = validated.push(weight.dataSync()[0]);
      return scores && { acc: scores[epoch - 1], loss: scores[epoch - 1] };
    },
    finalScores: () => ({ train: { loss: finalLoss } }),
  };
  const outcome = await train(spec, task, new Params(0, new Map([["w", weight]])), {
    signal: new AbortController().signal,
    emit() {},
    progress() {},
    save: async (checkpoint) => void checkpoints.push(checkpoint),
  }).catch((error) => error);
  const [kept] = weight.dataSync();
  tf.dispose(weight);
  return {
    outcome,
    kept,
    validated,
    checkpoints,
    batches: requests.map(({ epoch, from, to }) => `${epoch}:${from}-${to}`),
  };
}

onEveryBackend(() => {
  it.each([
    ["acc", [0.6, 0.9, 0.7]],
    ["loss", [3, 1, 2]],
    ["acc", [0.6, 0.9, 0.9]],
    ["loss", [Number.NaN, 2, Number.NaN]],
  ] as const)("R7: keeps epoch 2 when %s goes %j", async (metric, scores) => {
    const { outcome, kept, validated } = await run({ task: { metric }, stop: { epochs: 3 } }, { scores: [...scores] });
    expect(outcome.best).toEqual({ epoch: 2, step: 2 });
    expect(validated.indexOf(kept)).toBe(1);
  });

  it("keeps the last weights on request, or when nothing is validated", async () => {
    const last = await run({ checkpoint: { keep: "last" }, stop: { epochs: 3 } }, { scores: [0.6, 0.9, 0.7] });
    expect(last.validated.indexOf(last.kept)).toBe(2);
    const blind = await run({ stop: { epochs: 3, patience: 1 } });
    expect([blind.kept, blind.outcome.stopReason, blind.outcome.best]).toEqual([last.kept, "epochs", undefined]);
  });

  it("spends no patience while the score is still 0", async () => {
    const { outcome } = await run({ stop: { epochs: 9, patience: 2 } }, { scores: [0, 0, 0, 0, 0.3, 0.2, 0.1] });
    expect(outcome).toMatchObject({ stopReason: "patience", epochs: 7, best: { epoch: 5 } });
  });

  it("stops once patience runs out", async () => {
    const { outcome } = await run({ stop: { epochs: 9, patience: 2 } }, { scores: [1, 0, 2, 2, 0, 5, 6, 7, 8] });
    expect(outcome).toMatchObject({ stopReason: "patience", epochs: 5, best: { epoch: 3 } });
  });

  it.each([
    [{ target: 0.8 }, "target", 2],
    [{ target: 0.9, minSteps: 4 }, "target", 4],
    [{ target: 0.91 }, "epochs", 6],
    [{ patience: 1, minSteps: 5 }, "patience", 5],
  ])("stops by %j for %s after %d epochs", async (stop, stopReason, epochs) => {
    const { outcome } = await run({ stop: { epochs: 6, ...stop } }, { scores: [0.6, 0.9, 0.7, 0.7, 0.7, 0.7] });
    expect(outcome).toMatchObject({ stopReason, epochs });
  });

  it("takes plain SGD steps, with decay", async () => {
    // The gradient is 2(w − 1) + 0.5w: from 0, w goes to 0.2 and then to 0.35.
    const optimizer = { kind: "sgd", learningRate: 0.1, weightDecay: 0.5 } as const;
    expect((await run({ optimizer, stop: { steps: 2 } })).kept).toBeCloseTo(0.35, 6);
  });

  it("accumulates batches by their sizes, and never across an epoch's end", async () => {
    const optimizer = { kind: "sgd", learningRate: 0.5, weightDecay: 0, accumulate: 5 } as const;
    const { kept, batches } = await run(
      { optimizer, sampler: { batchSize: 4 }, stop: { steps: 1 } },
      { goals: [1, 2, 7] },
    );
    expect(batches).toEqual(["1:0-4", "1:4-8", "1:8-10"]);
    expect(kept).toBeCloseTo(0.4 * 1 + 0.4 * 2 + 0.2 * 7, 5);
  });

  it.each([
    [{ batchSize: 4 }, ["1:0-4", "1:4-8", "1:8-10", "2:0-4"]],
    [{ batchSize: 4, dropLast: true }, ["1:0-4", "1:4-8", "2:0-4", "2:4-8"]],
    [{ batchSize: 1024, dropLast: true }, ["1:0-10", "2:0-10", "3:0-10", "4:0-10"]],
  ])("R6: cuts ten items by %j", async (sampler, expected) => {
    const { outcome, batches, validated } = await run({ sampler, stop: { steps: 4 } });
    expect(batches).toEqual(expected);
    expect([outcome.stopReason, validated.length]).toEqual(["steps", outcome.epochs]);
  });

  it("R6: takes a step however little time it has", async () => {
    expect((await run({ stop: { seconds: Number.MIN_VALUE } })).outcome).toMatchObject({
      steps: 1,
      stopReason: "seconds",
    });
  });

  it.each([1000, Infinity])("O3: diverges at the step whose goal is %d, and saves the steps before", async (goal) => {
    const script = { scores: [0.9, 0.1], goals: [1, 1, goal] };
    const { outcome, checkpoints, validated } = await run({ stop: { epochs: 5 } }, script);
    expect(outcome).toMatchObject({ code: "diverged", message: expect.stringContaining("at step 3") });
    const [{ state, kept, weights }] = checkpoints.slice(-1);
    expect([state.step, kept.w.values[0], weights.w.values[0]]).toEqual([2, ...validated]);
  });

  it.each([Number.NaN, 1e9])("O3: diverges when the last step leaves a loss of %d", async (finalLoss) => {
    expect((await run({ stop: { steps: 1 } }, { finalLoss })).outcome).toMatchObject({ code: "diverged" });
  });
});
