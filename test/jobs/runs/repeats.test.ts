import { beforeAll, describe, expect, it } from "vitest";
import { scoreLines } from "../../../src/cli/reports/scores.js";
import { below } from "../../../src/engine/random.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import { type Imported, imported } from "../../datasets/uploads.js";
import { specOf, start, trained } from "./in-process.js";
import { answers, csvOf, type Row, roughly, shopOf } from "./timed-link-answers.js";

const task = { kind: "link-prediction" };
const USERS = 40;
const split = { val: { from: 24 }, test: { from: 27 } };
const favouritesOf = (user: number): string[] => [0, 1].map((k) => `i${40 * k + below(1 + k, user, 40)}`);

/** Each day, each user buys one of two favourites, or one time in four anything. */
const purchases = (days: number): Row[] =>
  Array.from({ length: USERS * days }, (_, i) => {
    const user = i % USERS;
    const item = below(3, i, 4) > 0 ? favouritesOf(user)[below(4, i, 2)] : `i${below(5, i, 80)}`;
    return [`u${user}`, item, Math.floor(i / USERS)];
  });

it("counts repeats by default where links recur at later times, and refuses them where they mean nothing", async () => {
  const dataset = await shopOf(purchases(10));
  const repeatsOf = (data: Imported, request: Partial<TrainRequest> = {}): unknown =>
    specOf(data, { task, ...request }).task.repeats;
  expect(repeatsOf(dataset)).toBe(true);
  expect(repeatsOf(dataset, { task: { ...task, repeats: false } })).toBe(false);
  expect(repeatsOf(dataset, { split: { kind: "random" } })).toBe(false);
  expect(repeatsOf(dataset, { task: { ...task, asOf: "end" } })).toBeUndefined();
  // There are more events than pairs.
  expect(repeatsOf(dataset, { split: { train: { count: 320 } } })).toBe(true);

  const once = Array.from({ length: 50 }, (_, i): Row => [`a${i}`, `b${i % 7}`, i]);
  const doubled = await shopOf([...once, ...once]);
  expect(doubled.report.relations[0]).toMatchObject({ repeats: 50, recurring: 0 });
  expect(repeatsOf(doubled)).toBe(false);
  const replies = once.map(([src, dst, time]): Row => [dst, src, time + 1]);
  expect(repeatsOf(await imported({ edges: csvOf([...once, ...replies]) }, { undirected: true }))).toBe(false);
  const again = once.map(([src, dst, time]): Row => [src, dst, time + 1]);
  const calls = await imported({ edges: csvOf([...once, ...again]) }, { undirected: true });
  expect(calls.report.relations[0]).toMatchObject({ count: 200, recurring: 100 });

  const asked = { ...task, repeats: true };
  expect(() => specOf(dataset, { task: asked, split: { kind: "random" } })).toThrow(/needs a split by time/);
  expect(() => specOf(dataset, { task: { ...asked, asOf: "end" } })).toThrow(/task.repeats.*"end"/);
  const untimed = await imported({ edges: "src,dst\na,b\nb,c\nc,d" });
  expect(() => specOf(untimed, { task: asked })).toThrow(/task.repeats.*no times/);
  expect(() => specOf(untimed, { task: { ...task, recency: true } })).toThrow(/task.recency.*no times/);
});

describe("a model of purchases that recur", () => {
  const rows = purchases(30);
  let dataset: Imported;
  let run: Awaited<ReturnType<typeof trained>>;
  beforeAll(async () => {
    // One row is there twice.
    dataset = await shopOf([...rows, rows[0]]);
    run = await trained(dataset, { task, split, stop: { epochs: 2 }, baselines: true });
  });

  it("lists each event once in its split, in the part of its time", () => {
    const partOf = (time: number): string => (time < 24 ? "train" : time < 27 ? "val" : "test");
    const [header, ...lines] = run.linesOf("split.csv");
    expect(header).toBe("src,dst,time,split");
    expect(lines.sort()).toEqual(rows.map((row) => [...row, partOf(row[2])].join()).sort());
  });

  it("scores new and repeated links apart, as its own lists do", async () => {
    const nodes = Array.from({ length: USERS }, (_, user) => `u${user}`);
    const question = { nodes, topK: 20, asOf: 27 };
    const [all, unknown] = await answers(run, dataset, dataset, [question, { ...question, known: "exclude" }]);
    function recallOf(lists: typeof all, counts: (wasBought: boolean) => boolean): number {
      const recalls = lists.flatMap(({ id, top = [] }) => {
        const bought = rows.filter(([user]) => user === id);
        const earlier = new Set(bought.filter(([, , time]) => time < 27).map(([, item]) => item));
        const existed = (item: string): boolean => rows.some((row) => row[1] === item && row[2] < 27);
        const later = bought.filter(([, item, time]) => time >= 27 && existed(item) && counts(earlier.has(item)));
        const wanted = new Set(later.map(([, item]) => item));
        return wanted.size > 0 ? [top.filter((item) => wanted.has(item.id)).length / wanted.size] : [];
      });
      return recalls.reduce((total, recall) => total + recall) / recalls.length;
    }
    const { metrics, baselines } = run.result;
    expect(metrics?.test).toMatchObject(
      roughly({
        recall_20: recallOf(all, () => true),
        new_recall_20: recallOf(unknown, (wasBought) => !wasBought),
        repeated_recall_20: recallOf(all, (wasBought) => wasBought),
      }) as object,
    );
    // No user has had 20 items, and a list without them is the popular one.
    expect(baselines?.frequent.repeated_recall_20).toBe(1);
    expect(baselines?.frequent.new_ndcg_20).toBe(baselines?.popular.new_ndcg_20);
    expect(baselines?.frequent.ndcg_20).toBeGreaterThan(2 * (baselines?.popular.ndcg_20 ?? 1));
    expect(scoreLines(run.result).filter((line) => line.includes("recall_20"))).toEqual([
      expect.not.stringContaining("new_"),
      expect.stringMatching(/new_recall_20.*repeated_ndcg_20/),
    ]);
  });

  it("puts favourites first, a new user's too", async () => {
    const nodes = Array.from({ length: USERS }, (_, user) => `u${user}`);
    const edges = ["i3", "i3", "i3", "i3", "i50"].map((dst, i) => ({ src: "new", dst, values: { time: 25 + i } }));
    const add = { nodes: [{ id: "new", type: "user" }], edges };
    const [lists, [newcomer], again] = await answers(run, dataset, dataset, [
      { nodes, topK: 2 },
      { nodes: ["new"], topK: 1, add },
      { nodes, topK: 2 },
    ]);
    const found = lists.flatMap(({ top = [] }, user) => top.filter(({ id }) => favouritesOf(user).includes(id)));
    expect(found.length).toBeGreaterThan(0.95 * 2 * USERS);
    expect(newcomer.top?.[0].id).toBe("i3");
    expect(again).toEqual(lists);
  });

  it("scores a list, from either end, as it scores pairs", async () => {
    const [item] = favouritesOf(0);
    const add = { edges: [{ src: "u0", dst: "i7" }] };
    for (const moment of [{}, { asOf: 9 }, { add }]) {
      const [[{ top = [] }], [{ top: buyers = [] }]] = await answers(run, dataset, dataset, [
        { nodes: ["u0"], topK: 80, ...moment },
        { nodes: [item], nodeType: "item", topK: USERS, ...moment },
      ]);
      const pairs = [...top.map(({ id }) => ["u0", id]), ...buyers.map(({ id }) => [id, item])];
      const [scored] = await answers(run, dataset, dataset, [{ pairs, ...moment }]);
      expect(buyers).toHaveLength(USERS);
      expect(scored.map(({ score }) => score)).toEqual(roughly([...top, ...buyers].map(({ score }) => score)));
    }
  });

  it("tells a later job which events it was trained on", async () => {
    const longer = await shopOf([
      ...rows,
      ...purchases(33)
        .slice(rows.length)
        .filter(([, item]) => rows.some((row) => row[1] === item)),
    ]);
    async function overlaps(val: number): Promise<string[]> {
      const parts = { kind: "time", column: "time", val: { from: val }, test: { from: 30 } } as const;
      const spec = { ...run.spec, from: "m", split: parts, stop: { steps: 1 }, baselines: false };
      const trainedOn = { modelFile: run.modelFile, trainedFolder: dataset.folder };
      const { warnings = [] } = await start(spec, longer, trainedOn).outcome;
      return warnings.filter((warning) => warning.includes("too good"));
    }
    expect(await overlaps(24)).toEqual([]);
    expect(await overlaps(22)).toEqual([expect.stringContaining(`holds out ${2 * USERS} items`)]);
  });
});

it("learns under bce that what was just bought is not bought next, and refits on every event", async () => {
  // Each user takes three items in turn, so the one that is due is the one that was bought longest ago.
  const itemOf = (user: number, day: number): string => `i${(7 * user + 20 * (day % 3)) % 60}`;
  const rows = Array.from(
    { length: 20 * 30 },
    (_, i): Row => [`u${i % 20}`, itemOf(i % 20, Math.floor(i / 20)), Math.floor(i / 20)],
  );
  const dataset = await shopOf(rows);
  const parts = { val: { from: 28 }, test: { from: 29 } };
  const request = { task: { ...task, loss: "bce", metric: "loss" }, split: parts, sampler: { batchSize: 20 } } as const;
  const run = await trained(dataset, { ...request, refit: true });
  expect(run.result.refit?.examples).toBe(rows.length);
  const [lists] = await answers(run, dataset, dataset, [{ nodes: ["u0", "u1", "u2"], topK: 1 }]);
  expect(lists.map(({ top }) => top?.[0].id)).toEqual([0, 1, 2].map((user) => itemOf(user, 30)));
});
