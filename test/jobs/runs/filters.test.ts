// The oracle for a filtered list is the full list, filtered by the test's own copy of the data and then cut.

import path from "node:path";
import fc from "fast-check";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { growthRules } from "../../../src/datasets/base/growth-rules.js";
import { below } from "../../../src/engine/random.js";
import type { LoadedModel } from "../../../src/engine/tasks/predictor.js";
import { ensureOutput } from "../../../src/jobs/runs/output-formats.js";
import { loadPredictor } from "../../../src/jobs/runs/predict.js";
import { resolveInferenceSpec } from "../../../src/planning/inference.js";
import { checkListWhere, resolveQuestion } from "../../../src/planning/question.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import type { Additions, Question } from "../../../src/spec/prediction.js";
import type { Where } from "../../../src/spec/requests/forecast.js";
import { type Imported, imported, newFolder } from "../../datasets/uploads.js";
import { specOf, start, trained } from "./in-process.js";

interface Item {
  id: string;
  stock: number | null;
  brand: string | null;
  time: string;
}

const range = (length: number): number[] => Array.from({ length }, (_, i) => i);
const day = (n: number): string => new Date(Date.UTC(2024, 0, 1 + n)).toISOString().slice(0, 10);
const csv = (rows: object[]): string => [Object.keys(rows[0]), ...rows.map(Object.values)].join("\n");

/** The last five items appear on day 100. */
const ITEMS: Item[] = range(30).map((v) => ({
  id: `i${v}`,
  stock: v % 7 === 0 ? null : below(1, v, 40) * (v % 3),
  brand: v % 11 === 0 ? null : ["acme", "bolt", "cask"][below(2, v, 3)],
  time: day(v < 25 ? -1 : 100),
}));
const USERS = range(20).map((u) => ({ id: `u${u}`, age: 20 + u }));
const BUYS = range(200).map((i) => ({
  src: `u${below(3, i, 20)}`,
  dst: `i${below(4, i, i > 100 ? 30 : 25)}`,
  time: day(i),
}));
const shopOf = (items: Item[]): Promise<Imported> =>
  imported({ "nodes.item": csv(items), "nodes.user": csv(USERS), "edges.user.buys.item": csv(BUYS) });

const NEW_ITEM: Item = { id: "new", stock: 3, brand: "acme", time: day(-1) };
const NEW_BUYS = [
  { src: "u1", dst: "new", time: day(20) },
  { src: "u2", dst: "i29", time: day(150) },
];
const ADD: Additions = {
  nodes: [
    { id: "new", type: "item", values: { stock: 3, brand: "acme", time: NEW_ITEM.time } },
    { id: "i1", type: "item", values: { stock: 0, brand: null } },
  ],
  edges: NEW_BUYS.map(({ src, dst, time }) => ({ src, dst, values: { time } })),
};
const GROWN_ITEMS = [...ITEMS.map((item) => (item.id === "i1" ? { ...item, stock: 0 } : item)), NEW_ITEM];

const CONDITIONS: [Where | undefined, (item: Item) => boolean][] = [
  [undefined, () => true],
  [{ stock: { above: 0 } }, ({ stock }) => stock !== null && stock > 0],
  [{ stock: { not: [0, null] }, brand: "acme" }, ({ stock, brand }) => Boolean(stock) && brand === "acme"],
  [{ stock: { below: 20 }, brand: { not: "bolt" } }, ({ stock, brand }) => (stock ?? 20) < 20 && brand !== "bolt"],
  [{ stock: { in: [null, ...range(25)] } }, ({ stock }) => (stock ?? 0) < 25],
  [{ brand: { in: ["cask", null] } }, ({ brand }) => brand === "cask" || brand === null],
  [{ time: { above: day(50) } }, ({ time }) => time > day(50)],
];

const link = { kind: "link-prediction" };
const MODELS: [string, Partial<TrainRequest>, string | undefined][] = [
  ["links", { task: { ...link, asOf: "end" }, split: { kind: "random" } }, undefined],
  ["timed links", { task: link }, `${day(60)}T12:00:00Z`],
  [
    "a list forecast",
    { task: { nodeType: "user", forecast: { of: "list", table: "buys", window: "20d" } } },
    `${day(60)}T12:00:00Z`,
  ],
];

describe.each(MODELS)("%s", (name, request, earlier) => {
  let dataset: Imported;
  let run: Awaited<ReturnType<typeof trained>>;
  let model: LoadedModel;
  const load = ({ folder }: Imported) =>
    loadPredictor({
      modelFile: run.modelFile,
      datasetFolder: folder,
      trainedFolder: dataset.folder,
      scratchFolder: newFolder(),
    });
  const ask = async (question: Question, asked = model) =>
    asked.predict({ ...resolveQuestion(run.spec.task, question), rules: growthRules({}, dataset.report) });
  const idsOf = async (question: Question, asked = model) => (await ask(question, asked))[0].top?.map(({ id }) => id);

  beforeAll(async () => {
    dataset = await shopOf(ITEMS);
    run = await trained(dataset, { ...request, stop: { epochs: 1 } });
    model = await load(dataset);
  });
  afterAll(() => model.dispose());

  it("filters before the cut, the fallback too", async () => {
    const someIds = fc.option(
      fc.array(fc.constantFrom("ghost", ...GROWN_ITEMS.map(({ id }) => id)), { maxLength: 40, size: "max" }),
      { nil: undefined, freq: 2 },
    );
    const cases = fc.record({
      user: fc.constantFrom("u1", "u2", "u3"),
      topK: fc.integer({ min: 1, max: 12 }),
      candidates: someIds,
      exclude: someIds,
      condition: fc.constantFrom(...CONDITIONS),
      known: fc.constantFrom("include", "exclude"),
      add: fc.constantFrom(undefined, ADD),
      asOf: fc.constantFrom(undefined, earlier),
    });
    const property = fc.asyncProperty(cases, async ({ user, condition: [where, meets], ...asked }) => {
      const { topK, candidates, exclude, known, add, asOf } = asked;
      const isPast = ({ time }: { time: string }) => asOf === undefined || time < asOf;
      const items = (add ? GROWN_ITEMS : ITEMS).filter(isPast);
      const buys = (add ? [...BUYS, ...NEW_BUYS] : BUYS).filter(isPast);
      const offered = items
        .filter(meets)
        .map(({ id }) => id)
        .filter((id) => candidates?.includes(id) !== false && !exclude?.includes(id));
      const had = known === "exclude" ? buys.filter(({ src }) => src === user).map(({ dst }) => dst) : [];
      const [{ top: full = [] }] = await ask({ nodes: [user], topK: 100, known: "include", add, asOf });
      expect(full).toHaveLength(items.length);

      const [listed, stranger] = await ask({ nodes: [user, "visitor"], where, unknown: "popular", ...asked });
      const wanted = full.filter(({ id }) => offered.includes(id) && !had.includes(id)).slice(0, topK);
      expect(listed.top).toEqual(wanted.map(({ id, score }) => ({ id, score: expect.closeTo(score, 3) })));
      expect(listed.fallback).toBeUndefined();
      const counted = offered.map((id) => ({ id, score: buys.filter(({ dst }) => dst === id).length }));
      expect(stranger).toMatchObject({ top: counted.sort((a, b) => b.score - a.score).slice(0, topK), fallback: true });
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it("reads the stock of a later version", async () => {
    const later = await load(
      await shopOf(ITEMS.map((item) => ({ ...item, stock: Number(item.id === "i3") })).reverse()),
    );
    expect(await idsOf({ nodes: ["u1"], known: "include", where: { stock: { above: 0 } } }, later)).toEqual(["i3"]);
    later.dispose();
  });

  if (request.task?.kind)
    it("filters the sources of a destination", async () => {
      const question: Question = { nodes: ["i2"], nodeType: "item", topK: 20, known: "include" };
      const all = (await idsOf(question)) ?? [];
      const where = { age: { below: 25 } };
      const young = USERS.slice(0, 5).map(({ id }) => id);
      expect(await idsOf({ ...question, where, topK: 3 })).toEqual(all.filter((id) => young.includes(id)).slice(0, 3));
      const [{ top }] = await ask({ ...question, nodes: ["ghost"], where, unknown: "popular" });
      const counted = young.map((id) => ({ id, score: BUYS.filter(({ src }) => src === id).length }));
      expect(top).toEqual(counted.sort((a, b) => b.score - a.score));
      expect(() => checkListWhere(run.spec.task, { nodeType: "item", where: { stock: 1 } }, dataset.report)).toThrow(
        '"user" has no column "stock"',
      );
    });

  if (name !== "links") return;

  it("writes filtered lists in an inference job, and marks the fallbacks", async () => {
    const question = {
      nodes: ["u1", "visitor"],
      topK: 1,
      exclude: ["i4"],
      where: { brand: { not: ["acme", "blot"] } },
      unknown: "popular",
    } satisfies Question;
    const facts = { id: "ds_1", name: "d", report: dataset.report };
    const plan = resolveInferenceSpec(
      { type: "inference", model: "m", ...question },
      { id: "m", spec: run.spec },
      facts,
    );
    expect(plan.warnings).toEqual([expect.stringContaining('"blot"')]);
    const job = start(plan.spec, dataset, { modelFile: run.modelFile });
    await job.outcome;
    expect(job.linesOf("output.jsonl").map((line) => JSON.parse(line))).toEqual(await ask(question));
    expect(job.linesOf("output.csv").map((line) => line.split(",")[3])).toEqual(["fallback", "false", "true"]);
    await ensureOutput(job.outputFolder, "parquet");
    const file = await asyncBufferFromFile(path.join(job.outputFolder, "output.parquet"));
    expect(await parquetReadObjects({ file })).toMatchObject([{ fallback: false }, { fallback: true }]);
  });

  it("answers an unknown id with an error unless told otherwise, and lists beside embeddings when filtered", async () => {
    expect(await ask({ nodes: ["visitor"], candidates: ["i1"] })).toMatchObject([{ error: { code: "unknown-node" } }]);
    expect(await idsOf({ nodes: ["u1"], embeddings: true, known: "include", candidates: ["i1"] })).toEqual(["i1"]);
  });

  it("refuses filters where there is no list", () => {
    const pairs = [["u1", "i1"]];
    expect(() => resolveQuestion(run.spec.task, { pairs, exclude: [] })).toThrow('"exclude" goes with "nodes"');
    const { task } = specOf(dataset, { task: { nodeType: "user", target: "age" } });
    expect(() => resolveQuestion(task, { nodes: ["u1"], where: {} })).toThrow('"where" applies to the lists');
  });
});
