import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, it } from "vitest";
import { Client, communities, form } from "../api/client.js";
import { freshStorage } from "../db/databases.js";
import { ServerProcess } from "../e2e/process.js";

const KEY = "a-key-for-the-test-of-tritonclient-0123";
const nodes = ["2", "é", "0"];
let [storage, server, client, seen] = [];

const predict = async (model, json) => (await client.ok("POST", `/v1/models/${model}/predict`, { json })).predictions;
const f32 = (values) => values.map(Math.fround);

beforeAll(async () => {
  storage = await freshStorage("embedded");
  server = await ServerProcess.start(storage, { NODEWISE_ADMIN_KEY: KEY });
  client = new Client(server.client.url, { authorization: `Bearer ${KEY}` });
  const renamed = (lines) => lines.map((line) => line.replace(/\bn(\d+)/g, (_, v) => (v === "1" ? "é" : v)));
  const graph = communities(60);
  await client.ok("POST", "/v1/datasets", {
    body: form({ name: "graph", nodes: renamed(graph.nodes), edges: renamed(graph.edges) }),
  });
  const tasks = { classes: {}, values: { target: ["b", "a"] }, links: { kind: "link-prediction" } };
  for (const [name, task] of Object.entries(tasks)) {
    const job = await client.run({ dataset: "graph", name, task, seed: 0, stop: { epochs: 5 }, baselines: false });
    expect(job.error).toBeNull();
  }
  const args = ["test/clients/triton_calls.py", `${new URL(client.url).host}/oip`, KEY];
  seen = JSON.parse((await promisify(execFile)(process.env.CLIENTS_PYTHON, args)).stdout);
});

afterAll(async () => {
  await server.stop();
  await storage.dispose();
});

it("reads health without a key, and metadata", () => {
  expect(seen).toMatchObject({
    healthy: [true, true],
    ready: [true, true, false],
    server: { name: "nodewise" },
    metadata: { name: "classes", versions: ["1"], inputs: [{ name: "nodes", datatype: "BYTES", shape: [-1] }] },
  });
});

it.each(["binary", "json", "column", "gzip", "deflate"])("gets predict's classes as %s", async (way) => {
  const rows = await predict("classes", { nodes });
  expect(seen.alike[way]).toEqual({
    label: rows.map(({ label }) => label),
    probabilities: rows.map(({ probabilities: { x, y, z } }) => f32([x, y, z])),
  });
});

it("takes integers for ids, and shows errors", () => {
  const [two, , zero] = seen.alike.binary.label;
  expect(seen.integers).toEqual({ id: "r1", label: [two, zero] });
  expect(seen.partial).toEqual({ label: [zero, ""], error: ["", expect.stringContaining("unknown-node")] });
  expect(seen.unknown).toEqual({ status: "422", message: expect.stringContaining('"ghost"') });
  expect(seen.keyless).toEqual({ status: "401", message: expect.stringContaining("needs a key") });
});

it("gets predict's values, embeddings, partners and scores", async () => {
  const rows = await predict("values", { nodes, embeddings: true });
  expect(seen.values).toEqual({
    classes: ["b", "a"],
    values: rows.map(({ values }) => f32([values.b, values.a])),
    embedding: rows.map(({ embedding }) => f32(embedding)),
  });
  const lists = await predict("links", { nodes, topK: 4 });
  expect(seen.top).toEqual({
    top_ids: lists.map(({ top }) => top.map(({ id }) => id)),
    top_scores: lists.map(({ top }) => f32(top.map(({ score }) => score))),
  });
  const pairs = await predict("links", {
    pairs: [
      ["0", "é"],
      ["2", "5"],
    ],
  });
  expect(seen.pairs).toEqual({ score: f32(pairs.map(({ score }) => score)) });
});
