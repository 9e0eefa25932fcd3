import { once } from "node:events";
import { beforeAll, expect, it } from "vitest";
import { WebSocket } from "ws";
import type { Job, JobEvent } from "../../src/spec/job-reply.js";
import type { Kinds } from "../../src/spec/kinds-reply.js";
import { LIMITS } from "../../src/spec/limits.js";
import type { Page } from "../../src/spec/list.js";
import { countFromOne, statusesIn } from "../db/rows.js";
import { communities, expectProblem, form, type Reply, type RequestOptions } from "./client.js";
import { serveForTests } from "./serving.js";

const served = serveForTests();
const request = (method: string, route: string, options?: RequestOptions): Promise<Reply> =>
  served.client.request(method, route, options);
const submit = (tags: object): Promise<Job> => served.client.ok("POST", "/v1/jobs", { json: { dataset: "g", tags } });

beforeAll(async () => {
  await served.client.ok("POST", "/v1/datasets", { body: form({ name: "g", ...communities(30) }) });
});

it("trains, serves and deletes a model, with NaN as null", async () => {
  const { status, body } = await served.client.request<Job>("POST", "/v1/jobs?wait=60", { json: { dataset: "g" } });
  expect([status, body.status, body.result?.metrics]).toEqual([200, "succeeded", { val: { acc: null } }]);
  const model = await served.client.ok("GET", "/v1/models/g");
  expect(model).toMatchObject({ id: body.result?.model, job: body.id, dataset: body.spec.dataset, spec: body.spec });
  expect((await request("GET", "/v1/models/g@1/weights")).text).toBe("weights of step 3");
  expect((await request("GET", `/v1/jobs/${body.id}/split`)).text).toBe("id,split\na,train\n");
  expectProblem(await request("GET", `/v1/jobs/${body.id}/output`), 404, "output-not-found");

  const predict = (nodes: unknown[]): Promise<Reply> => request("POST", "/v1/models/g/predict", { json: { nodes } });
  expect((await predict(["007"])).body).toMatchObject({ model: model.id, predictions: [{ id: "007" }] });
  expect(expectProblem(await predict(["a", 7]), 400, "invalid-field", "quotes").errors?.[0].pointer).toBe("/nodes/1");
  expectProblem(await predict(Array(LIMITS.predictItems + 1).fill("a")), 413, "too-many-items");

  const inference = await served.client.run({ type: "inference", model: "g" });
  expect((await request("GET", `/v1/jobs/${inference.id}/output`)).text).toBe("weights of step 3");

  expectProblem(await request("DELETE", "/v1/datasets/g@1"), 409, "in-use", String(model.id));
  await served.client.ok("DELETE", "/v1/models/g@1");
  await served.client.ok("DELETE", `/v1/jobs/${body.id}`);
  expectProblem(await predict(["a"]), 404, "model-not-found");
  expectProblem(await request("GET", `/v1/jobs/${body.id}/events`), 404, "job-not-found");
});

it("streams events live until a cancel, and replays them from any point", async () => {
  const { id } = await submit({ steps: "9", pauseAt: "2" });
  const streaming = served.client.stream(id);
  await served.client.until(id, ({ step }) => step === 2);
  const waiting = await submit({});
  expect((await served.client.ok<Job>("GET", `/v1/jobs/${id}?wait=0.05`)).status).toBe("running");
  expectProblem(await request("GET", `/v1/jobs/${id}/split`), 409, "job-not-ended");
  expect((await served.client.ok<Page<Job>>("GET", "/v1/jobs?status=queued")).items).toEqual([waiting]);
  expect((await request("POST", `/v1/jobs/${waiting.id}/cancel`)).body.status).toBe("cancelled");
  expect((await request("POST", `/v1/jobs/${id}/cancel?wait=60`)).body.status).toBe("cancelled");

  const { events, code } = await streaming;
  expect([code, statusesIn(events)]).toEqual([1000, ["queued", "running", "cancelled"]]);
  expect(await served.client.stream(id, 3)).toEqual({ events: events.slice(3), code: 1000 });
  expect(await served.client.stream(id, 99)).toEqual({ events: [], code: 1000 });
  const page = await served.client.ok<Page<JobEvent>>("GET", `/v1/jobs/${id}/events?limit=5`);
  const rest = await served.client.ok<Page<JobEvent>>("GET", `/v1/jobs/${id}/events?cursor=${page.next}`);
  expect([...page.items, ...rest.items]).toEqual(events);
  await expect(served.client.stream("job_none")).rejects.toThrow("404");
});

it("gives every event, in order, to a reader that stalls while the job runs", async () => {
  const { id } = await submit({ steps: "5000" });
  const socket = new WebSocket(`${served.client.url.replace("http", "ws")}/v1/jobs/${id}/stream`);
  const seqs: number[] = [];
  socket.on("message", (message) => seqs.push(JSON.parse(message.toString()).seq));
  await once(socket, "open");
  socket.pause();
  expect((await served.client.ok<Job>("GET", `/v1/jobs/${id}?wait=100`)).status).toBe("succeeded");
  socket.resume();
  await once(socket, "close");
  expect(seqs).toEqual(countFromOne(10_004));
});

it("gives each of many readers every event in order, whenever it joins", async () => {
  const { id } = await submit({ steps: "300" });
  const readers = [];
  for (let after = 0; after < 40; after++) {
    readers.push(served.client.stream(id, after % 2));
    await served.client.ok("GET", `/v1/jobs/${id}`);
  }
  for (const [i, { events, code }] of (await Promise.all(readers)).entries())
    expect([code, events.map(({ seq }) => seq)]).toEqual([1000, countFromOne(604).slice(i % 2)]);
});

it("drops a reader that pings and never reads, whose pongs would pile up", async () => {
  const { id } = await submit({ pauseAt: "2" });
  const socket = new WebSocket(`${served.client.url.replace("http", "ws")}/v1/jobs/${id}/stream`);
  await once(socket, "open");
  socket.pause();
  const ping = () => new Promise((resolve) => socket.ping(Buffer.alloc(125), undefined, resolve));
  let [sent, errors] = [0, []];
  // Far more than the sockets' own buffers hold.
  for (; sent < 500_000 && !errors.some(Boolean); sent += 1000) {
    errors = await Promise.all(Array.from({ length: 1000 }, ping));
    await served.client.ok("GET", "/healthz");
  }
  expect(sent).toBeLessThan(500_000);
  await served.client.ok("POST", `/v1/jobs/${id}/cancel?wait=100`);
});

it("keeps a job's warnings when it is resumed with another stop", async () => {
  const rows = Array.from({ length: 30 }, (_, v) => `n${v},c${v % 2},${v / 30},red`);
  const nodes = ["id,label,x,colour", ...rows];
  const body = form({ name: "coloured", nodes, edges: ["src,dst", "n0,n1"] });
  await served.client.ok("POST", "/v1/datasets", { body });
  const { id, warnings } = await served.client.run({ dataset: "coloured", tags: { divergeAt: "1" } });
  const resumed = await served.client.ok<Job>("POST", `/v1/jobs/${id}/resume?wait=60`, {
    json: { stop: { epochs: 9000 } },
  });
  expect(warnings).toContainEqual(expect.stringContaining('"colour"'));
  expect(resumed.warnings).toEqual(warnings);
});

it("resumes an unfinished job with a shorter stop only when told to shorten it", async () => {
  const stop = { epochs: 400, seconds: 900, patience: 20 };
  const { id } = await served.client.run({ dataset: "g", stop, tags: { divergeAt: "1" } });
  const resume = (json: object): Promise<Reply> => request("POST", `/v1/jobs/${id}/resume?wait=60`, { json });
  for (const [field, value] of Object.entries({ epochs: 200, steps: 399, seconds: 60, patience: 5 })) {
    const { errors } = expectProblem(await resume({ stop: { [field]: value } }), 422, "stop-not-longer", '"shorten"');
    expect(errors?.[0].pointer).toBe(`/stop/${field}`);
  }
  expect((await resume({})).body).toMatchObject({ spec: { stop } });
  expect((await resume({ stop: { steps: 400, patience: null } })).body).toMatchObject({
    spec: { stop: { steps: 400 } },
  });
  expect((await resume({ stop: { epochs: 200 }, shorten: true })).body).toMatchObject({
    spec: { stop: { epochs: 200 } },
  });
});

it("keeps the checkpoint of a job that diverges", async () => {
  const job = await served.client.run({ dataset: "g", tags: { checkpointEvery: "2", divergeAt: "3" } });
  expect(job).toMatchObject({ status: "failed", error: { code: "diverged" }, checkpoint: { step: 2 }, result: null });
  expect((await request("GET", `/v1/jobs/${job.id}/checkpoint`)).text).toBe("2");
});

it("answers a repeated Idempotency-Key with the first reply, if the request is the same", async () => {
  const post = (json: object): Promise<Reply> =>
    request("POST", "/v1/jobs", { json, headers: { "idempotency-key": "k" } });
  const { body } = await post({ dataset: "g", name: "once" });
  expect(await served.client.ok("GET", `/v1/jobs/${body.id}?wait=100`)).toMatchObject({ status: "succeeded" });
  const repeat = await post({ name: "once", dataset: "g" });
  expect([repeat.status, repeat.body]).toEqual([202, body]);
  expectProblem(await post({ dataset: "g" }), 422, "idempotency-key-reused");
});

it.each([
  [{ dataset: "g", sampler: { batch_size: 8 } }, "unknown-field", "/sampler/batch_size", '"batchSize"'],
  [{ datset: "g" }, "unknown-field", "/datset", '"dataset"'],
  [{ type: "inference" }, "missing-field", "/model", "required"],
  [{ type: "infer", model: "g" }, "invalid-field", "/type", '"inference"'],
  [{ type: "inference", model: "g", nodes: [1] }, "invalid-field", "/nodes/0", "quotes"],
  [{ dataset: "g", seed: null }, "invalid-field", "/seed", "not null"],
  [{ dataset: "g", seed: "1" }, "invalid-field", "/seed", "an integer"],
  [{ dataset: "g", model: { layers: 0 } }, "invalid-field", "/model/layers", ">= 1, not 0"],
  [{ dataset: "g", stop: { patience: 0 } }, "invalid-field", "/stop/patience", ">= 1"],
  [[], "invalid-field", "", "not a list"],
])("refuses %j", async (json, code, pointer, words) => {
  const { errors } = expectProblem(await request("POST", "/v1/jobs", { json }), 400, code, words);
  expect(errors?.[0].pointer).toBe(pointer);
});

it("answers every other mistake with a problem", async () => {
  const headers = { "content-type": "application/json" };
  const nested = `{"dataset":"g","tags":{"a":${"[".repeat(100_000)}${"]".repeat(100_000)}}}`;
  expectProblem(await request("POST", "/v1/jobs", { headers, body: nested }), 413, "json-too-deep");
  expectProblem(await request("POST", "/v1/jobs", { headers, body: "{dataset" }), 400, "invalid-json");
  expectProblem(await request("POST", "/v1/jobs"), 400, "invalid-field", "not nothing");
  expectProblem(await request("POST", "/v1/jobs", { body: "{}" }), 415, "unsupported-media-type", "--json");
  expectProblem(await request("POST", "/v1/jobs", { body: form({ dataset: "g" }) }), 415, "unsupported-media-type");
  expectProblem(await request("POST", "/v1/jobs", { json: { dataset: "absent" } }), 404, "dataset-not-found");
  expectProblem(await request("GET", "/v1/jobs?limt=1"), 400, "unknown-field", '"limit"');
  expectProblem(await request("GET", "/v1/datasets/g/report?version=7"), 400, "unknown-field", '"version"');
  expectProblem(await request("DELETE", "/v1/datasets/g@1?dryRun=true"), 400, "unknown-field", '"dryRun"');
  expect((await request("GET", "/v1/catalog?limit=5")).status).toBe(200);
  expectProblem(await request("GET", "/v1/jobs/x?wait=601"), 400, "invalid-field", "600");
  expectProblem(await request("GET", "/v1/jobs/%00"), 404, "job-not-found");
  expectProblem(await request("GET", "/v1/jobs/%zz"), 400, "bad-request");
  expectProblem(await request("GET", "/v2/jobs"), 404, "route-not-found");
});

it("lists the kinds, and takes each listed model and task on data that it suits, and on no other", async () => {
  const { models, samplers, tasks } = await served.client.ok<Kinds>("GET", "/v1/kinds");
  const accepts = async (fields: object): Promise<boolean> =>
    (await request("POST", "/v1/jobs?dryRun=true", { json: { dataset: "g", ...fields } })).status === 200;
  for (const { name, data } of models)
    expect(await accepts({ model: { kind: name } }), name).toBe(data.includes("graph"));
  // These edges have no column to predict, and no times.
  for (const { name, data, metrics } of tasks.filter((task) => !/^edge|regression$|forecast$/.test(task.name)))
    for (const metric of metrics) expect(await accepts({ task: { kind: name, metric } }), name).toBe(data === "graph");

  const named = <Row extends { name: string }>(rows: Row[], name: string) => rows.find((row) => row.name === name);
  expect(named(models, "gat")?.options.heads).toMatchObject({ type: "integer", minimum: 1 });
  expect(named(models, "gcn")?.options).not.toHaveProperty("heads");
  expect(named(samplers, "gas")).toMatchObject({ options: { parts: { type: "integer" } }, supports: { links: false } });
  expect(named(tasks, "link-prediction")).toMatchObject({ inputs: ["nodes", "pairs"], supports: { topK: true } });
  expect(named(tasks, "graph-regression")).toMatchObject({ data: "molecules", supports: { add: false } });
});
