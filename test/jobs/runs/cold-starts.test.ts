// The default between two types, on users and items that training did not see or had no link of.
import { afterAll, beforeAll, expect, it } from "vitest";
import { growthRules } from "../../../src/datasets/base/growth-rules.js";
import { link } from "../../../src/engine/tasks/link/definition.js";
import type { LoadedModel } from "../../../src/engine/tasks/predictor.js";
import { loadPredictor } from "../../../src/jobs/runs/predict.js";
import { resolveQuestion } from "../../../src/planning/question.js";
import type { Question } from "../../../src/spec/prediction.js";
import { type Imported, imported, newFolder } from "../../datasets/uploads.js";
import { Draws } from "../../engine/draws.js";
import { refusal } from "../../planning/defaults/specs.js";
import { fileBits, specOf, start, trained } from "./in-process.js";

const AISLES = 4;
const USERS = 120;
const ITEMS = 120;
const task = { kind: "link-prediction" } as const;
const upTo = (count: number) => Array.from({ length: count }, (_, i) => i);
const aisleOf = (id: string) => Number(id.slice(1)) % AISLES;

/** User u buys in aisle u mod 4. Nobody has bought the "s" items, and the "w" users have bought nothing. */
function shop(more: Record<string, string[]> = { users: [], items: [], buys: [] }): Promise<Imported> {
  const draws = new Draws(5);
  const buys = upTo(USERS).flatMap((u) =>
    [...new Set([0, ...draws.integers(8, ITEMS / AISLES)])].map((i) => `u${u},i${AISLES * i + (u % AISLES)}`),
  );
  const items = [...more.items, ...upTo(ITEMS).map((i) => `i${i}`), "s1", "s5"];
  return imported({
    "nodes.user": ["id", ...more.users, "w0", "w1", ...upTo(USERS).map((u) => `u${u}`)].join("\n"),
    "nodes.item": ["id,aisle", ...items.map((id) => `${id},a${aisleOf(id)}`)].join("\n"),
    "edges.user.buys.item": ["src,dst", ...buys, ...more.buys].join("\n"),
  });
}

let dataset: Imported;
let run: Awaited<ReturnType<typeof trained>>;
let model: LoadedModel;
const ask = async (question: Question, loaded = model) =>
  loaded.predict({ ...resolveQuestion(run.spec.task, question), rules: growthRules({}, dataset.report) });
const listOf = async (question: Question, loaded = model) =>
  ((await ask({ topK: 10, ...question }, loaded))[0].top ?? []).map(({ id }) => id);

beforeAll(async () => {
  dataset = await shop();
  run = await trained(dataset, { task, stop: { epochs: 8 } });
  const files = { modelFile: run.modelFile, datasetFolder: dataset.folder };
  model = await loadPredictor({ ...files, scratchFolder: newFolder() });
});
afterAll(() => model.dispose());

it("offers a new user the aisle of their first two purchases", async () => {
  const add = { nodes: [{ id: "new", type: "user" }], edges: ["i6", "i10"].map((dst) => ({ src: "new", dst })) };
  expect((await listOf({ nodes: ["new"], add })).map(aisleOf)).toEqual(Array(10).fill(2));
});

it("offers a new item to the users of the aisle that its column names, above other aisles' items", async () => {
  const add = { nodes: [{ id: "n3", type: "item", values: { aisle: "a3" } }] };
  expect((await listOf({ nodes: ["n3"], nodeType: "item", add })).map(aisleOf)).toEqual(Array(10).fill(3));
  expect(await listOf({ nodes: ["u3"], topK: ITEMS / AISLES, add })).toContain("n3");
  expect(await listOf({ nodes: ["u2"], topK: 15, add })).not.toContain("n3");
});

it("treats nodes that had no link in training as new ones, and not by their random starts", async () => {
  const embeddingOf = async (id: string, nodeType: string, add?: Question["add"]) =>
    (await ask({ nodes: [id], nodeType, embeddings: true, add }))[0].embedding ?? [];
  const near = (values: number[]) => values.map((value) => expect.closeTo(value, 4));
  const add = {
    nodes: [
      { id: "n", type: "item", values: { aisle: "a1" } },
      { id: "new", type: "user" },
    ],
  };
  const [item, user] = [await embeddingOf("n", "item", add), await embeddingOf("new", "user", add)];
  for (const id of ["s1", "s5"]) expect(await embeddingOf(id, "item")).toEqual(near(item));
  for (const id of ["w0", "w1"]) expect(await embeddingOf(id, "user")).toEqual(near(user));
});

it("offers the best-sellers to a user with neither links nor columns, until they have a link", async () => {
  // Every user has bought the first item of their aisle.
  const add = { nodes: [{ id: "new", type: "user" }], edges: [{ src: "w1", dst: "i6" }] };
  const answers = await ask({ nodes: ["w0", "new", "w1", "u0"], topK: 3, exclude: ["i1"], add });
  expect(answers.map(({ fallback }) => fallback)).toEqual([true, true, undefined, undefined]);
  const bestSellers = ["i0", "i2", "i3"].map((id) => ({ id, score: USERS / AISLES }));
  for (const { top } of answers.slice(0, 2)) expect(top).toEqual(bestSellers);
});

it("keeps the list of a user whom it learned, where a later dataset has none of their links", async () => {
  const later = await imported({
    "nodes.user": "id\nu2\nu1\nw0",
    "nodes.item": ["id,aisle", ...upTo(ITEMS).map((i) => `i${i},a${i % AISLES}`)].join("\n"),
    "edges.user.buys.item": "src,dst\nu1,i1",
  });
  const files = { modelFile: run.modelFile, datasetFolder: later.folder, trainedFolder: dataset.folder };
  const moved = await loadPredictor({ ...files, scratchFolder: newFolder() });
  expect((await ask({ nodes: ["u2", "w0"] }, moved)).map(({ fallback }) => fallback)).toEqual([undefined, true]);
  moved.dispose();
});

it("does the same for users and items that are new in a later dataset", async () => {
  const later = await shop({ users: ["new"], items: ["n3"], buys: ["new,i6", "new,i10"] });
  const files = { modelFile: run.modelFile, datasetFolder: later.folder, trainedFolder: dataset.folder };
  const moved = await loadPredictor({ ...files, scratchFolder: newFolder() });
  expect((await listOf({ nodes: ["new"] }, moved)).map(aisleOf)).toEqual(Array(10).fill(2));
  expect((await listOf({ nodes: ["n3"], nodeType: "item" }, moved)).map(aisleOf)).toEqual(Array(10).fill(3));
  moved.dispose();
});

it("resumes exactly, with its negatives in groups", async () => {
  const request = { task: { ...task, sharedNegatives: 32 }, stop: { epochs: 2 } };
  const whole = await trained(dataset, request);
  expect(whole.spec.task.negativeGroups).toBe(4);
  const cut = start(whole.spec, dataset, { cancelAfterStep: 11 });
  await expect(cut.outcome).rejects.toThrow("cancelled");
  const resumed = await trained(dataset, request, { checkpointFile: cut.checkpoints.at(-1)?.file });
  expect(fileBits(resumed.modelFile)).toBe(fileBits(whole.modelFile));
});

it("counts the vectors of every group's negatives in a step's memory", () => {
  const spec = specOf(dataset, { task: { ...task, sharedNegatives: 4096, negativeGroups: 100 } });
  const floats = 100 * 4096 * 16;
  expect(link.sizes.overhead?.(spec, dataset.report, 100).step).toBeGreaterThan(4 * floats);
});

it("leaves a job that names another kind as it was, and refuses groups without a softmax", () => {
  const spec = specOf(dataset, { task, model: { kind: "sage" } });
  expect([spec.task.decoder, spec.task.negativeGroups, spec.features.types?.item.embedding]).toEqual([
    "dot",
    undefined,
    undefined,
  ]);
  expect(() => specOf(dataset, { task: { ...task, loss: "bce", negativeGroups: 2 } })).toThrow(
    refusal("inapplicable-option", "/task/negativeGroups", "contrastive"),
  );
});
