import { expect, it } from "vitest";
import { below, keyOf } from "../../../src/engine/random.js";
import { readTensorFile } from "../../../src/engine/storage/safetensors.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import { type Imported, imported } from "../../datasets/uploads.js";
import { fileBits, specOf, start, trained } from "./in-process.js";
import { answers, csvOf, type Row, roughly, shopOf } from "./timed-link-answers.js";

const task = { kind: "link-prediction" };
const split = { val: { from: 300 }, test: { from: 350 } };
const fixed = { task, split, sampler: { batchSize: 64 }, stop: { epochs: 2 } } satisfies Partial<TrainRequest>;

/** Row i has the time `from + i`. New nodes keep coming. */
function randomRows(seed: number, from: number, count: number, destination = "i"): Row[] {
  const key = keyOf(seed, "rows", from);
  return Array.from({ length: count }, (_, i) => {
    const known = 30 + ((from + i) >> 3);
    return [`u${below(key, 2 * i, known)}`, `${destination}${below(key, 2 * i + 1, known)}`, from + i];
  });
}

it("splits by time and reads links as of their times, unless told otherwise", async () => {
  const dataset = await shopOf(randomRows(0, 0, 100));
  expect(specOf(dataset, { task })).toMatchObject({
    split: { kind: "time" },
    task: { asOf: "own" },
    sampler: { order: "recent" },
  });
  expect(specOf(dataset, { task: { ...task, asOf: "end" } }).sampler.order).toBeUndefined();
  expect(() => specOf(dataset, { task, sampler: { kind: "full" } })).toThrow(/asOf/);
  expect(() => specOf(dataset, { task: { ...task, after: "3d" } })).toThrow(/task.after/);
  const atOnce = await shopOf(randomRows(0, 0, 100).map(([src, dst], i) => [src, dst, i < 80 ? 1 : i]));
  await expect(trained(atOnce, { task })).rejects.toThrow(/asOf/);
});

it.each([
  { kind: "time", lag: -1, least: 0.8, most: 1 },
  { kind: "time", lag: 1e6, least: 0.4, most: 0.6 },
  { kind: "random", lag: 1e6, least: 0.4, most: 0.6 },
  { kind: "random", lag: 0, least: 0.4, most: 0.6 },
] as const)(
  "under a $kind split, hears of a sale that is $lag after the purchases only if it is earlier",
  async ({ kind, lag, least, most }) => {
    // The items that are bought are a random few of many, and only they are ever on sale.
    const bought = new Int32Array(600).map((_, i) => below(1, i, 2000));
    const dataset = await imported({
      "nodes.item": ["id,size", ...Array.from({ length: 2000 }, (_, i) => `i${i},${below(2, i, 9)}`)].join("\n"),
      "edges.user.buys.item": csvOf(Array.from(bought, (item, i) => [`u${below(3, i, 200)}`, `i${item}`, i])),
      "edges.shop.discounts.item": csvOf(Array.from(bought, (item, i) => ["s", `i${item}`, lag < 0 ? -1 : i + lag])),
    });
    const request = { task: { ...task, relation: ["user", "buys", "item"] }, split: { kind, test: { fraction: 0.3 } } };
    const { auc } = (await trained(dataset, { ...request, sampler: { batchSize: 64 } })).result.metrics.test ?? {};
    expect(auc).toBeGreaterThan(least);
    expect(auc).toBeLessThan(most);
  },
);

it.each([0, 1, 2, 3])("lets no later row change the weights or an earlier answer (seed %i)", async (seed) => {
  const isTyped = seed % 2 === 0;
  const rowsOf = (draw: number, from: number, count: number): Row[] =>
    randomRows(draw, from, count, isTyped ? "i" : "u");
  const upload = (rows: Row[]): Promise<Imported> => (isTyped ? shopOf(rows) : imported({ edges: csvOf(rows) }));
  const early = rowsOf(seed, 0, 350);
  // The other future is longer, and comes first in its file, so every node has another number.
  const datasets = [
    await upload([...early, ...rowsOf(seed, 350, 40)]),
    await upload([...rowsOf(seed + 9, 350, 90), ...early]),
  ];
  const request = {
    ...fixed,
    task: { ...task, repeats: seed === 1 || seed === 2 },
    model: { hidden: 16, layers: 2 },
    sampler: { batchSize: 64, order: seed < 2 ? "recent" : "uniform" },
  } as const;
  const runs = [await trained(datasets[0], request), await trained(datasets[1], request)];
  const shared = runs.map(({ modelFile }) =>
    Object.entries(readTensorFile(modelFile).tensors).filter(([name]) => !name.startsWith("nodewise.")),
  );
  expect(shared[0].length).toBeGreaterThan(4);
  expect(shared[1]).toEqual(shared[0]);
  expect(runs[1].result.metrics.val).toEqual(runs[0].result.metrics.val);

  const questions = [200, 350].flatMap((asOf) => [
    { nodes: early.slice(0, 5).map(([src]) => src), topK: 5, embeddings: true, asOf },
    { pairs: early.slice(-20).map(([src, dst]) => [src, dst]), asOf },
  ]);
  const first = await answers(runs[0], datasets[0], datasets[0], questions);
  expect(first[0][0].top).toHaveLength(5);
  expect(await answers(runs[1], datasets[1], datasets[1], questions)).toEqual(roughly(first));
  expect(await answers(runs[0], datasets[1], datasets[0], questions)).toEqual(roughly(first));
});

it("offers what existed and was not yet linked, and scores a list as it scores pairs", async () => {
  const rows = randomRows(4, 0, 400);
  const dataset = await shopOf(rows);
  const run = await trained(dataset, { ...fixed, task: { ...task, decoder: "distmult", repeats: false } });
  const [user, item] = rows[0];
  for (const asOf of [0, 100, undefined]) {
    const earlier = rows.filter(([, , time]) => time < (asOf ?? Infinity));
    const [[{ top = [] }], [{ top: buyers = [] }]] = await answers(run, dataset, dataset, [
      { nodes: [user], topK: 500, asOf },
      { nodes: [item], nodeType: "item", topK: 500, asOf },
    ]);
    const owned = new Set(earlier.filter(([src]) => src === user).map(([, dst]) => dst));
    expect(new Set(top.map(({ id }) => id))).toEqual(
      new Set(earlier.map(([, dst]) => dst).filter((dst) => !owned.has(dst))),
    );
    const pairs = [...top.map(({ id }) => [user, id]), ...buyers.map(({ id }) => [id, item])];
    const [scored] = await answers(run, dataset, dataset, [{ pairs, asOf }]);
    expect(scored.map(({ score }) => score)).toEqual(roughly([...top, ...buyers].map(({ score }) => score)));
  }
});

it("trains its baselines, and goes on from a stored model unless the times are others", async () => {
  const rows = randomRows(6, 0, 400).map((row, i) => [...row, 400 - i]);
  const dataset = await imported({ "edges.user.buys.item": ["src,dst,time,sent", ...rows].join("\n") });
  const first = await trained(dataset, { ...fixed, baselines: true });
  expect(Object.keys(first.result.baselines ?? {}).sort()).toEqual(["mlp", "neighbors", "popular"]);
  const { modelFile } = first;
  const idle = { ...first.spec, from: "m", optimizer: { ...first.spec.optimizer, learningRate: 0 }, baselines: false };
  const again = await start(idle, dataset, { modelFile }).outcome;
  expect(again.result.metrics).toEqual(first.result.metrics);
  const other = { ...idle, split: { ...idle.split, kind: "time", column: "sent" } } as const;
  await expect(start(other, dataset, { modelFile }).outcome).rejects.toThrow(/"sent"/);
});

it.each([false, true])("resumes to the same bits, with repeats %s", async (repeats) => {
  const dataset = await shopOf(randomRows(5, 0, 400));
  const request = { ...fixed, task: { ...task, repeats } };
  const whole = await trained(dataset, request);
  const stopped = start(whole.spec, dataset, { cancelAfterStep: 3 });
  await expect(stopped.outcome).rejects.toThrow("cancelled");
  const resumed = await trained(dataset, request, { checkpointFile: stopped.checkpoints.at(-1)?.file });
  expect(resumed.progress[0].step).toBeGreaterThan(2);
  expect(fileBits(resumed.modelFile)).toBe(fileBits(whole.modelFile));
});

it("offers what is popular now, and not what was", async () => {
  // Each fashion lasts 100 rows. The first sold most, and the last is the items from 45 on.
  const fashionAt = (time: number): number => (time < 300 ? 0 : Math.floor(time / 100));
  const rows = Array.from({ length: 1000 }, (_, i): Row => [`u${i % 199}`, `i${5 * fashionAt(i) + below(7, i, 5)}`, i]);
  const dataset = await shopOf(rows);
  const request = { task, split: { val: { from: 930 }, test: { from: 960 } }, sampler: { batchSize: 32 } };
  const run = await trained(dataset, request);
  const [[{ top = [] }]] = await answers(run, dataset, dataset, [{ nodes: ["u0"], topK: 5, known: "include" }]);
  expect(top.filter(({ id }) => Number(id.slice(1)) >= 45).length).toBeGreaterThan(3);
});

it("follows what a source did lately", async () => {
  // Every user keeps to one aisle of eight for twelve purchases, and then picks one anew.
  const aisleOf = (user: number, step: number): number => below(user, Math.floor((step + user) / 12), 8);
  const rows = Array.from({ length: 2400 }, (_, i): Row => {
    const user = i % 60;
    return [`u${user}`, `i${aisleOf(user, Math.floor(i / 60)) + 8 * below(8, i, 20)}`, i];
  });
  const dataset = await shopOf(rows);
  const run = await trained(dataset, { task: { ...task, repeats: false }, model: { hidden: 32 }, stop: { epochs: 4 } });
  // A new visitor has bought ten items of one aisle, and lately six of another.
  const moves = [1, 6, 2, 4].map((old, i, aisles) => ({ old, recent: aisles[i ^ 1] }));
  const basket = (aisle: number, length: number, from: number) =>
    Array.from({ length }, (_, i) => ({ src: "visitor", dst: `i${aisle + 8 * i}`, values: { time: from + i } }));
  const questions = moves.map(({ old, recent }) => ({
    nodes: ["visitor"],
    add: { nodes: [{ id: "visitor", type: "user" }], edges: [...basket(old, 10, 100), ...basket(recent, 6, 2400)] },
  }));
  const lists = await answers(run, dataset, dataset, questions);
  const offered = (aisle: "old" | "recent"): number =>
    lists.flatMap(([{ top = [] }], i) => top.filter(({ id }) => Number(id.slice(1)) % 8 === moves[i][aisle])).length;
  expect(offered("recent")).toBeGreaterThan(offered("old"));
  expect(offered("recent") + offered("old")).toBeGreaterThan(30);
});

it("scores a common neighbour only once both its links exist", async () => {
  const rows: Row[] = [
    ...randomRows(9, 0, 300, "u"),
    ["a", "u1", 10],
    ["b", "u2", 10],
    ["a", "c", 100],
    ["c", "b", 200],
  ];
  const dataset = await imported({ edges: csvOf(rows) });
  const request = { split: { val: { count: 0 } }, stop: { epochs: 1 } };
  const runs = [
    await trained(dataset, { ...request, task: { ...task, decoder: "dot", recency: false } }),
    await trained(dataset, { ...request, task: { ...task, recency: false } }),
  ];
  const questions = [200, 201].map((asOf) => ({ pairs: [["a", "b"]], asOf }));
  const [plain, joined] = [
    await answers(runs[0], dataset, dataset, questions),
    await answers(runs[1], dataset, dataset, questions),
  ];
  const { statistic, weight = 0 } = runs[1].result.neighborWeight ?? {};
  expect([statistic, weight > 0]).toEqual(["adamicAdar", true]);
  const gains = joined.map(([{ score = 0 }], i) => score - (plain[i][0].score ?? 0));
  expect(gains).toEqual(roughly([0, weight * Math.sqrt(1 / Math.log(2))]));
});
