import { afterAll, beforeAll, expect, it } from "vitest";
import { below } from "../../../src/engine/random.js";
import type { LoadedModel } from "../../../src/engine/tasks/predictor.js";
import { loadPredictor } from "../../../src/jobs/runs/predict.js";
import { estimateJob } from "../../../src/planning/estimate.js";
import { resolveInferenceSpec } from "../../../src/planning/inference.js";
import { resolveQuestion } from "../../../src/planning/question.js";
import type { Question } from "../../../src/spec/prediction.js";
import { type Imported, imported, lines, newFolder } from "../../datasets/uploads.js";
import { start, trained } from "./in-process.js";
import { predictedInSlices } from "./sliced.js";

let dataset: Imported;
let run: Awaited<ReturnType<typeof trained>>;
let model: LoadedModel;
const ask = async (question: Question) => model.predict(resolveQuestion(run.spec.task, question));

beforeAll(async () => {
  // Users and items share ids. User 1 has seen three of the five items.
  dataset = await imported({
    "edges.user.likes.item": lines("src,dst / 1,1 / 1,2 / 1,3 / 2,3 / 2,4 / 3,5 / 3,1 / 4,2"),
  });
  run = await trained(dataset, { task: { decoder: "distmult" }, split: { val: { count: 1 }, test: { count: 1 } } });
  model = await loadPredictor({ modelFile: run.modelFile, datasetFolder: dataset.folder, scratchFolder: newFolder() });
});
afterAll(() => model.dispose());

it("lists only unseen items, best first, with the scores that their pairs get from either end", async () => {
  const [{ top = [] }] = await ask({ nodes: ["1"], topK: 10 });
  expect(top.map(({ id }) => id).sort()).toEqual(["4", "5"]);
  expect(top[0].score).toBeGreaterThan(top[1].score);
  expect(await ask({ pairs: top.map(({ id }) => ["1", id]) })).toEqual(
    top.map(({ id, score }) => ({ src: "1", dst: id, score: expect.closeTo(score, 4) })),
  );
  const [{ top: users = [] }] = await ask({ nodes: [top[0].id], nodeType: "item" });
  expect(users).toHaveLength(3);
  expect(users).toContainEqual({ id: "1", score: expect.closeTo(top[0].score, 4) });
});

it("gives a user and an item of one id their own embeddings", async () => {
  const [[user], [item]] = await Promise.all(
    ["user", "item"].map((nodeType) => ask({ nodes: ["1"], nodeType, embeddings: true })),
  );
  expect(Math.hypot(...(user.embedding ?? []))).toBeCloseTo(1, 5);
  expect(user.embedding).not.toEqual(item.embedding);
});

it("answers the rest when an id is unknown", async () => {
  expect(
    await ask({
      pairs: [
        ["5", "5"],
        ["1", "5"],
      ],
    }),
  ).toMatchObject([
    { id: "5", error: { code: "unknown-node", detail: expect.stringContaining('"user"') } },
    { score: expect.any(Number) },
  ]);
});

it("gives the same bits however a question is sliced", async () => {
  const rows = Array.from({ length: 3000 }, (_, e) => `u${e % 150},i${below(1, e, 400)}`);
  const shop = await imported({ "edges.user.buys.item": lines(["src,dst", ...rows].join(" / ")) });
  const { spec, modelFile } = await trained(shop, { task: { kind: "link-prediction" }, stop: { steps: 2 } });
  const loaded = await loadPredictor({ modelFile, datasetFolder: shop.folder, scratchFolder: newFolder() });
  const nodes = Array.from({ length: 160 }, (_, user) => `u${159 - user}`);
  const pairs = nodes.map((user, item) => [user, `i${item}`]);
  for (const asked of [{ nodes, topK: 30, embeddings: true, unknown: "popular" as const }, { pairs }]) {
    const question = resolveQuestion(spec.task, asked);
    const whole = await loaded.predict(question);
    for (const slicing of [1, 7, 50, "timed"] as const)
      expect(await predictedInSlices(loaded, { question, slicing, from: 9 })).toEqual(whole.slice(9));
  }
  loaded.dispose();
});

it.each<[Question, RegExp]>([
  [{ pairs: [["1", "1"]], topK: 2 }, /goes with "nodes"/],
  [{ pairs: [], nodes: [] }, /Send one of them/],
  [{ nodes: ["1"], nodeType: "tag" }, /"user" and "item"/],
  [{ molecules: [] }, /scores links/],
  [{}, /"nodes" or "pairs"/],
])("refuses %j", (question, message) => expect(ask(question)).rejects.toThrow(message));

it("writes every source's list in an inference job", async () => {
  const request = { type: "inference", model: "m", topK: 2 } as const;
  const { spec } = resolveInferenceSpec(
    request,
    { id: "m", spec: run.spec },
    { id: "ds_1", name: "d", report: dataset.report },
  );
  const job = start(spec, dataset, { modelFile: run.modelFile });
  await job.outcome;
  expect(job.linesOf("output.jsonl").map((line) => JSON.parse(line))).toEqual(
    await ask({ nodes: ["1", "2", "3", "4"], topK: 2 }),
  );
  expect(job.linesOf("output.csv")[0]).toBe("id,top_1,score_1,top_2,score_2,error");
  expect(estimateJob(run.spec, dataset).stepsPerEpoch).toBe(run.result.steps && run.result.steps / 3);
});
