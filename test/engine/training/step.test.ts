// What one step does to weights and buffers, on a task whose output is a sum of some of its weights.
import { expect, it } from "vitest";
import { linearSum } from "../../../src/engine/ops/linear-sum.js";
import { assignAll, copyAll, Params } from "../../../src/engine/ops/params.js";
import { ALONE, type Ranks } from "../../../src/engine/ranks/ranks.js";
import type { Task } from "../../../src/engine/tasks/task.js";
import { kernels } from "../../../src/engine/tensor/active.js";
import { Trainer } from "../../../src/engine/training/trainer.js";
import { resolveTrainSpec } from "../../../src/planning/train.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import { factsOf } from "../../planning/defaults/reports.js";
import { onEveryBackend } from "../backends.js";

interface Batch {
  /** The weights that the output adds up. */
  reads: string[];
  goal?: number;
  /** The batch adds this many times 0.1 to the buffer `running`. */
  adds?: number;
  /** The rank has no share of the batch. */
  idle?: boolean;
}

const SGD = { kind: "sgd", learningRate: 0.1, weightDecay: 0.5, otherWeightDecay: 2 } as const;

/** The weights a, b and c start at 1, and c is in the second decay group. */
function setUp(optimizer: TrainRequest["optimizer"], batches: Batch[], ranks = ALONE) {
  const { spec } = resolveTrainSpec({ dataset: "d", optimizer }, factsOf());
  const params = new Params(0);
  params.filled("a", [1, 1], 1);
  const running = params.buffer("running", [1], 5);
  params.filled("b", [1, 1], 1);
  params.scope("", { other: true }).filled("c", [1, 1], 1);
  const constant = params.buffer("constant", [1], 0.1);
  const task: Task = {
    itemCount: 1,
    sample: ({ index }) => ({
      items: batches[index]?.idle ? new Int32Array() : Int32Array.of(index),
      blocks: [{ nodes: {}, relations: [] }],
    }),
    targets: ({ items }) => ({ kind: "squared", values: Float32Array.of(batches[items[0]].goal ?? 0), share: 1 }),
    fetch: () => ({ input: {}, learned: new Map(), metrics: () => ({}), dispose() {} }),
    outputs({ items }) {
      const { reads, adds = 0 } = batches[items[0]];
      kernels().addScaled(running, 1, constant, adds);
      return linearSum(reads.map((name) => [{}, { rows: params.variables.get(name), count: 1 }]));
    },
    validate: () => undefined,
    finalScores: () => ({}),
  };
  const trainer = new Trainer(spec, task, params, ranks);
  return {
    trainer,
    params,
    values: () => Object.fromEntries([...params.variables].map(([name, values]) => [name, values.dataSync()[0]])),
    async dispose() {
      await trainer.dispose();
      params.dispose();
    },
  };
}

const near = (values: Record<string, number>) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expect.closeTo(value, 5)]));

/** Rank 0's values after one step, in which rank r has batches[r]. The others run first, and their sums are kept. */
async function stepOfRanks(batches: Batch[]) {
  const others: Float32Array[] = [];
  let result = {};
  let sums = 0;
  for (const [rank, batch] of [...batches.entries()].reverse()) {
    sums = 0;
    const sum: Ranks["sum"] = (values) => {
      // Losses and sizes are summed in doubles.
      if (values instanceof Float64Array) return;
      sums++;
      if (rank > 0) others.push(values.slice());
      else for (const other of others) values.set(values.map((value, i) => value + other[i]));
    };
    const run = setUp(SGD, [batch], { ...ALONE, rank, size: batches.length, sum });
    await run.trainer.step();
    result = run.values();
    await run.dispose();
  }
  return { result, sums };
}

onEveryBackend(() => {
  it("decays each group by its own rate, and neither a weight without a gradient nor a buffer", async () => {
    const run = setUp(SGD, [{ reads: ["a", "c"] }]);
    await run.trainer.step();
    // Each gradient is 2·(a + c) = 4.
    const expected = { a: 1 - 0.1 * (4 + 0.5), c: 1 - 0.1 * (4 + 2) };
    expect(run.values()).toEqual({ ...near(expected), b: 1, running: 5, constant: Math.fround(0.1) });
    await run.dispose();
  });

  it("leaves the moments of a weight without a gradient as they are", async () => {
    const run = setUp({ kind: "adam", weightDecay: 0 }, [{ reads: ["a", "b"] }, { reads: ["a"] }]);
    await run.trainer.step();
    const before = run.trainer.checkpoint();
    await run.trainer.step();
    const after = run.trainer.checkpoint();
    expect(before.optimizer["first.b"].values[0]).toBeCloseTo(0.1 * 4, 5);
    for (const moment of ["first", "second"]) {
      expect(after.optimizer[`${moment}.b`]).toEqual(before.optimizer[`${moment}.b`]);
      expect(after.optimizer[`${moment}.a`]).not.toEqual(before.optimizer[`${moment}.a`]);
    }
    expect(after.weights.b).toEqual(before.weights.b);
    await run.dispose();
  });

  it("goes on from values that were assigned between steps", async () => {
    const run = setUp(SGD, [{ reads: ["a"] }, { reads: ["a"] }]);
    await run.trainer.step();
    const { variables } = run.params;
    assignAll(variables, { ...copyAll(variables), a: { shape: [1, 1], values: Float32Array.of(3) } });
    await run.trainer.step();
    expect(run.values()).toMatchObject(near({ a: 3 - 0.1 * (6 + 1.5), b: 1 }));
    await run.dispose();
  });

  it("keeps what a step adds to a buffer, unless the step fails", async () => {
    const run = setUp(SGD, [
      { reads: ["a"], adds: 10 },
      { reads: ["a"], adds: 10, goal: Infinity },
    ]);
    await run.trainer.step();
    const before = run.values();
    await expect(run.trainer.step()).rejects.toMatchObject({ code: "diverged" });
    expect(run.values()).toEqual(before);
    expect(run.trainer.checkpoint().weights.running.values[0]).toBeCloseTo(6, 5);
    await run.dispose();
  });

  it("adds the ranks' gradients and averages their buffers, in one sum", async () => {
    const { result, sums } = await stepOfRanks([
      { reads: ["a"], adds: 10 },
      { reads: ["a", "c"], adds: 20 },
      { reads: ["a"], adds: 60 },
      { reads: [], idle: true },
    ]);
    const expected = { a: 1 - 0.1 * (2 + 4 + 2 + 0.5), c: 1 - 0.1 * (4 + 2), running: 5 + (1 + 2 + 6) / 3 };
    expect(result).toEqual({ ...near(expected), b: 1, constant: Math.fround(0.1) });
    expect(sums).toBe(1);
  });
});
