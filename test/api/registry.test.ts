// The registry over HTTP, with real jobs and a real predictor.
import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { cardMarkdown } from "../../src/api/model-card/markdown.js";
import { type RunningServer, startServer } from "../../src/api/server.js";
import { readSettings } from "../../src/cli/settings.js";
import { loadAddon } from "../../src/engine/native/addon.js";
import { readTensorFile, type TensorFile, writeTensorFile } from "../../src/engine/storage/safetensors.js";
import type { Job } from "../../src/spec/job-reply.js";
import type { ModelCard } from "../../src/spec/model-card.js";
import type { Lineage, Model } from "../../src/spec/model-reply.js";
import { saved } from "../datasets/uploads.js";
import { freshStorage, type Storage } from "../db/databases.js";
import { hasMpi } from "../engine/ranks/launch.js";
import { Client, communities, expectProblem, form } from "./client.js";

const QUICK = { seed: 0, baselines: false, stop: { epochs: 2 } };
const ASKED = { nodes: ["n1", "n2"] };
let [storage, server, client] = [] as unknown as [Storage, RunningServer, Client];
let [job, exported] = [] as unknown as [Job, Buffer];

const get = <Body = Model>(route: string) => client.ok<Body>("GET", `/v1/models/${route}`);
const predictions = async (model: string, json: object = ASKED) =>
  (await client.ok("POST", `/v1/models/${model}/predict`, { json })).predictions;
const weightsOf = async (model: string) => (await client.request("GET", `/v1/models/${model}/weights`)).bytes;

function upload(bytes: Buffer, parts: Record<string, string> = {}, headers = {}) {
  const body = form(parts);
  body.append("file", new Blob([new Uint8Array(bytes)]), "model.safetensors");
  return client.request("POST", "/v1/models", { body, headers });
}

function rewritten(change: (file: TensorFile) => unknown, bytes = exported): Buffer {
  const { path: file } = saved("model", bytes);
  const content = readTensorFile(file);
  change(content);
  writeTensorFile(file, content);
  return fs.readFileSync(file);
}

const scratch = (id = "") =>
  fs.readdirSync(path.join(storage.dataDir, "scratch")).filter((name) => name.includes(id.slice(4)));

beforeAll(async () => {
  storage = await freshStorage("embedded");
  server = await startServer(readSettings({ port: "0", "data-dir": storage.dataDir, "log-level": "silent" }, {}));
  client = new Client(server.url);
  await client.ok("POST", "/v1/datasets", { body: form({ name: "net", ...communities(60) }) });
  job = await client.run({ dataset: "net", name: "live", ...QUICK });
  exported = await weightsOf("live");
});
afterAll(async () => {
  await server.close();
  await storage.dispose();
});

it("imports an exported model, which then predicts the same", async () => {
  const { classes, metrics, dataset } = await get("live@1");
  const reply = await upload(exported, { dataset: "net" });
  expect(reply.status, reply.text).toBe(201);
  expect(reply.body).toMatchObject({ name: "live", version: 2, job: null, classes, metrics, dataset });
  expect(await predictions("live@2")).toEqual(await predictions("live@1"));
  expect((await weightsOf("live@2")).equals(exported)).toBe(true);
  expect(await get("live@2/lineage")).toMatchObject({ imported: true, job: null, datasets: [{ id: dataset }] });
});

it("writes a model's card, and says what an imported one's lacks", async () => {
  const { metrics, baselines, curves } = job.result ?? {};
  const card = await get<ModelCard>("live@1/card");
  expect(card).toMatchObject({ data: { name: "net", version: 1 }, split: job.spec.split, scores: metrics, curves });
  expect(card.baselines).toEqual(baselines);
  const page = await client.request("GET", "/v1/models/live@1/card?format=markdown");
  expect(page.text).toContain(`| Model, test | ${Number(Object.values(metrics?.test ?? {})[0]?.toPrecision(4))} |`);
  expect(page.text).toContain("|\n| --- | --- |");
  expect(page.text.match(/^## .*/gm)).toEqual(
    expect.arrayContaining(["## Data", "## Split", "## Calibration", "## Limits"]),
  );
  expect(await get("live@2/card")).toMatchObject({
    data: null,
    scores: metrics,
    limits: expect.arrayContaining([expect.stringContaining("It was imported")]),
  });

  const column = "<img src=x> | [a](http://b)\n# c";
  const importance = [{ column, drop: 0.25 }];
  expect(cardMarkdown({ ...card, importance })).toContain("| \\<img src=x\\> \\| \\[a\\](http\\://b) \\# c | 0.25 |");
});

it("asks for a dataset when an imported model has none", async () => {
  expect((await upload(exported, { name: "bare" })).body).toMatchObject({ dataset: null });
  expectProblem(await client.request("POST", "/v1/models/bare/predict", { json: ASKED }), 422, "dataset-required");
  const json = { type: "inference", model: "bare" };
  expectProblem(await client.request("POST", "/v1/jobs", { json }), 422, "dataset-required");
  expect(await predictions("bare", { ...ASKED, dataset: "net" })).toEqual(await predictions("live@1"));
});

it("imports once for an Idempotency-Key", async () => {
  const send = (name: string) => upload(exported, { name }, { "idempotency-key": "release-7" });
  const [first, second] = await Promise.all([send("once"), send("once")]);
  expect([second.status, second.body.id]).toEqual([201, first.body.id]);
  expectProblem(await send("twice"), 422, "idempotency-key-reused");
});

it("refuses what is no whole model, and keeps nothing of it", async () => {
  const before = scratch();
  const withSpec = (change: object) =>
    rewritten(({ metadata }) =>
      Object.assign(metadata, { "nodewise.spec": JSON.stringify({ ...job.spec, ...change }) }),
    );
  const cases: [Buffer, string][] = [
    [Buffer.alloc(0), "damaged-model"],
    [Buffer.from("PK\x03\x04 a file from torch.save"), "damaged-model"],
    [exported.subarray(0, -4), "damaged-model"],
    [rewritten((file) => Object.assign(file, { metadata: { format: "pt" } })), "foreign-model"],
    [rewritten(({ metadata }) => Object.assign(metadata, { "nodewise.format": "3" })), "unknown-model-format"],
    [rewritten(({ metadata }) => Object.assign(metadata, { "nodewise.head": "{" })), "damaged-model"],
    [rewritten(({ tensors }) => delete tensors["layers.0.fc_self.weight"]), "damaged-model"],
    [withSpec({ task: { kind: "node-regression", nodeType: "node", metric: "mae" } }), "damaged-model"],
    [rewritten(({ tensors }) => tensors["layers.0.fc_self.weight"].values.fill(Number.NaN, 0, 1)), "damaged-model"],
    [withSpec({ task: undefined }), "damaged-model"],
    [withSpec({ model: { kind: "sage", layers: 2, hidden: 3, dropout: 0 } }), "damaged-model"],
  ];
  for (const [bytes, code] of cases) {
    const { detail } = expectProblem(await upload(bytes, { name: "bad" }), 422, code);
    expect(detail).not.toContain(storage.dataDir);
  }
  expectProblem(await upload(exported, { name: "bad", dataset: "none" }), 404, "dataset-not-found");
  expectProblem(await upload(exported, { name: "a.b" }), 400, "invalid-field");
  expectProblem(await upload(exported, { nmae: "bad" }), 400, "unknown-field");
  expectProblem(await client.request("POST", "/v1/models", { body: form({ name: "bad" }) }), 400, "missing-field");
  expect((await client.request("POST", "/v1/models", { json: {} })).status).toBe(415);
  expect(scratch()).toEqual(before);
  expect((await upload(exported, { name: "bad" })).body.version).toBe(1);
});

it("leaves an alias where it was if the new version cannot load, unless told not to load it", async () => {
  const spoiled = await client.ok("POST", "/v1/datasets", { body: form({ name: "spoiled", ...communities(60) }) });
  await upload(exported, { name: "staged" });
  await upload(exported, { name: "staged", dataset: "spoiled" });
  const folder = path.join(storage.dataDir, "datasets", spoiled.id);
  fs.writeFileSync(path.join(folder, "manifest.json"), "");
  const point = (json: object) => client.request("PUT", "/v1/models/staged/aliases/prod", { json });
  expect((await point({ version: 1 })).body).toMatchObject({ dataset: null, aliases: ["prod"] });
  expectProblem(await point({ version: 2 }), 500, "damaged-data", "was not moved");
  expect((await get("staged@prod")).version).toBe(1);
  expect((await point({ version: 2, load: false })).body.aliases).toEqual(["prod"]);
});

it("moves an alias, and keeps the version that it points at", async () => {
  const point = (version: number, alias = "prod") =>
    client.request("PUT", `/v1/models/live/aliases/${alias}`, { json: { version } });
  const answerer = async () => (await client.ok("POST", "/v1/models/live@prod/predict", { json: ASKED })).model;
  for (const version of [1, 2]) {
    const { body } = await point(version);
    expect(body).toMatchObject({ version, aliases: ["prod"] });
    expect(scratch(body.id)).not.toEqual([]);
    expect(await answerer()).toBe(body.id);
  }
  const { items } = await client.ok<{ items: Model[] }>("GET", "/v1/models?name=live");
  expect(items.map(({ aliases }) => aliases)).toEqual([["prod"], []]);
  expectProblem(await point(9), 404, "model-not-found", "live@9");
  expectProblem(await point(1, "7up"), 400, "invalid-field");
  expectProblem(await client.request("DELETE", "/v1/models/live@prod"), 400, "version-required", "live@1");
  expectProblem(await client.request("DELETE", "/v1/models/live@2"), 409, "in-use", "live@prod");

  await client.ok("DELETE", "/v1/models/live/aliases/prod");
  expectProblem(await client.request("DELETE", "/v1/models/live/aliases/prod"), 404, "alias-not-found");
  expectProblem(await client.request("POST", "/v1/models/live@prod/predict", { json: ASKED }), 404, "model-not-found");
  const { id } = await get("live@2");
  expect(scratch(id)).not.toEqual([]);
  await client.ok("DELETE", "/v1/models/live@2");
  expect(scratch(id)).toEqual([]);
});

it("traces a model to its datasets, jobs and parent, deleted or not", async () => {
  const { body: parent } = await upload(exported, { name: "seed" });
  await client.ok("POST", "/v1/datasets", { body: form({ base: "net", edges: ["src,dst", "n1,n5"] }) });
  const tuned = await client.run({ dataset: "net", from: "seed", ...QUICK });
  expect(tuned).toMatchObject({ status: "succeeded", spec: { name: "seed", from: parent.id } });
  expect((await get<Lineage>("seed@1/lineage")).derived).toEqual([
    { id: tuned.result?.model, name: "seed", version: 2 },
  ]);

  await client.ok("DELETE", "/v1/models/seed@1");
  const longer = await client.ok<Job>("POST", `/v1/jobs/${tuned.id}/resume?wait=100`, {
    json: { stop: { epochs: 3 } },
  });
  await client.ok("DELETE", `/v1/jobs/${tuned.id}`);
  expect(await get("seed/lineage")).toMatchObject({
    model: { id: longer.result?.model, version: 3 },
    imported: false,
    datasets: [2, 1].map((version) => ({ name: "net", version, deleted: false })),
    job: { id: longer.id, deleted: false },
    resumedFrom: { id: tuned.id, deleted: true },
    from: { id: parent.id, name: "seed", version: 1, deleted: true },
    derived: [],
  });
  expect(await get("seed@2/lineage")).toMatchObject({ job: { deleted: true }, derived: [{ version: 3 }] });
});

it.runIf(hasMpi)("starts every rank from the stored weights", async () => {
  const still = {
    task: { calibrate: false },
    optimizer: { kind: "sgd", learningRate: 1e-30 },
    sampler: { kind: "neighbor" },
  };
  const json = { dataset: "net@1", from: "live@1", name: "ranked", ...QUICK, ...still };
  const { result, error } = await client.run({ ...json, runtime: { ranks: 2, partitioned: true } });
  expect(error).toBeNull();
  expect(result?.metrics?.train?.loss).toBeCloseTo(job.result?.metrics?.train?.loss ?? Number.NaN, 5);
});

it("imports learned embeddings only for the same nodes", async () => {
  await client.run({ dataset: "net@1", name: "learned", features: { columns: [] }, ...QUICK });
  const [bytes, { nodes, edges }] = [await weightsOf("learned"), communities(60)];
  await client.ok("POST", "/v1/datasets", {
    body: form({ base: "net@1", name: "more", nodes: [nodes[0], "a,x,train,0,0,0"] }),
  });
  expect(await client.run({ dataset: "more", from: "learned", name: "grown", ...QUICK })).toMatchObject({
    error: null,
  });
  await client.ok("POST", "/v1/datasets", { body: form({ name: "twin", nodes, edges }) });
  await client.ok("POST", "/v1/datasets", {
    body: form({ name: "other", nodes: [nodes[0], ...nodes.slice(1).reverse()], edges }),
  });
  expectProblem(await upload(bytes), 422, "embeddings-mismatch");
  expectProblem(await upload(bytes, { dataset: "other" }), 422, "embeddings-mismatch");
  await upload(bytes, { name: "moved", dataset: "twin" });
  expect(await predictions("moved", { ...ASKED, dataset: "twin" })).toEqual(await predictions("learned"));
  expectProblem(await client.request("DELETE", "/v1/datasets/twin@1"), 409, "in-use", "moved@1 was imported for it");
});

it("matches learned embeddings by id on another dataset, in predictions and inference jobs alike", async () => {
  const near = (rows) => JSON.parse(JSON.stringify(rows), (_, x) => (typeof x === "number" ? expect.closeTo(x, 5) : x));
  const expected = near(await predictions("learned"));
  expect(await predictions("learned", { ...ASKED, dataset: "other" })).toEqual(expected);
  const { id } = await client.run({ type: "inference", model: "learned", dataset: "other", ...ASKED });
  const { text } = await client.request("GET", `/v1/jobs/${id}/output`);
  expect(
    text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toEqual(expected);
  const added = await predictions("learned", { nodes: ["a"], add: { nodes: [{ id: "a" }] } });
  expect(added).toMatchObject([{ label: expect.any(String) }]);
  expect(await predictions("learned", { nodes: ["a"], dataset: "more" })).toEqual(near(added));
});

it.runIf(process.platform === "linux")("leaves no file of a deleted dataset, on disk or mapped", async () => {
  const id = (await get("moved")).dataset ?? "";
  const children = fs.readFileSync(`/proc/${process.pid}/task/${process.pid}/children`, "utf8").trim().split(" ");
  const isMapped = () => children.some((pid) => fs.readFileSync(`/proc/${pid}/maps`, "utf8").includes(id));
  expect(isMapped()).toBe(Boolean(loadAddon()));
  await client.ok("DELETE", "/v1/models/moved@1");
  await client.ok("DELETE", `/v1/datasets/${id}`);
  expect(fs.readdirSync(path.join(storage.dataDir, "datasets"))).not.toContain(id);
  await expect.poll(isMapped, { timeout: 10_000 }).toBe(false);
});

it("scores molecules with a model that was imported without a dataset", async () => {
  const water = (i: number) => [
    "3",
    `id=w${i} energy=${i / 7}`,
    "O 0 0 0.1",
    `H ${0.9 + i / 100} 0 0.1`,
    "H -0.2 0.9 0",
  ];
  const molecules = Array.from({ length: 12 }, (_, i) => water(i)).flat();
  await client.ok("POST", "/v1/datasets", { body: form({ name: "waters", molecules }) });
  await client.run({ dataset: "waters", model: { kind: "gin", hidden: 4 }, ...QUICK });
  await upload(await weightsOf("waters"), { name: "portable" });
  const asked = {
    molecules: [
      {
        id: "oh",
        elements: ["O", "H"],
        positions: [
          [0, 0, 0],
          [1, 0, 0],
        ],
      },
    ],
  };
  const answers = await predictions("portable", asked);
  expect(answers).toEqual([{ id: "oh", values: { energy: expect.any(Number) } }]);
  expect(answers).toEqual(await predictions("waters", asked));
});

it("serves, exports and imports an ensemble, and checks every member of its file", async () => {
  const made = await client.run({ dataset: "net", name: "trio", ...QUICK, ensemble: 3, refit: true });
  expect(made.result?.members).toHaveLength(3);
  const bytes = await weightsOf("trio");
  expect((await upload(bytes, { name: "copy", dataset: "net" })).body.spec.ensemble).toBe(3);
  const answers = await predictions("trio");
  expect(await predictions("copy", { ...ASKED, dataset: "net" })).toEqual(answers);
  const inputs = [{ name: "nodes", datatype: "BYTES", shape: [2], data: ASKED.nodes }];
  const { outputs } = await client.ok("POST", "/oip/v2/models/copy/infer", { json: { inputs } });
  expect(outputs[0].data).toEqual(answers.map(({ label }) => label));
  expect((await client.run({ type: "inference", model: "copy" })).result?.rows).toBe(60);

  const post = (route: string, json: object) => client.request("POST", route, { json });
  expectProblem(await post("/v1/jobs", { dataset: "net", from: "copy", ensemble: 1 }), 422, "from-ensemble");
  expectProblem(await post(`/v1/jobs/${made.id}/resume`, { stop: { epochs: 9 } }), 422, "not-extendable");

  const weightOf = (tensors: object, member: number) =>
    Object.keys(tensors).find((name) => name.startsWith(`members.${member}.`) && name.endsWith(".weight")) ?? "";
  const edit = (key: string, change: object) => (file: TensorFile) => {
    file.metadata[key] = JSON.stringify({ ...JSON.parse(file.metadata[key]), ...change });
  };
  const cases: [(file: TensorFile) => unknown, string][] = [
    [({ tensors }) => tensors[weightOf(tensors, 2)].values.fill(Number.NaN), "Member 2"],
    [({ tensors }) => delete tensors[weightOf(tensors, 1)], "Member 1"],
    [edit("nodewise.spec", { ensemble: 4 }), "3 of its 4 members"],
    [edit("members.1.nodewise.head", { names: ["u", "v"] }), "predicts something else"],
    [edit("members.2.nodewise.spec", { model: { kind: "sage", layers: -1 } }), "layers"],
    [edit("nodewise.head", { leaning: [1] }), "class weights"],
    [({ metadata }) => Object.assign(metadata, { "members.0.nodewise.format": "2" }), "no plain model"],
  ];
  for (const [change, fault] of cases) {
    const { detail } = expectProblem(await upload(rewritten(change, bytes), { name: "torn" }), 422, "damaged-model");
    expect(detail).toContain(fault);
  }
});
