// Real job processes under a server in this process, which is what lets a test kill one of them.

import type { ChildProcess } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { afterAll, beforeAll, expect, it } from "vitest";
import { type RunningServer, startServer } from "../../src/api/server.js";
import { readSettings } from "../../src/cli/settings.js";
import { ENTRIES } from "../../src/jobs/processes/child.js";
import type { DryRun, Job, JobEvent } from "../../src/spec/job-reply.js";
import type { Page } from "../../src/spec/list.js";
import { Client, communities, expectProblem, form, type Reply } from "../api/client.js";
import { freshStorage, type Storage } from "../db/databases.js";
import { countFromOne, statusesIn } from "../db/rows.js";

/** Enough that a run outlasts a request. An epoch has three steps. */
const EPOCHS = 200;
const RUN = {
  dataset: "g",
  seed: 1,
  task: { metric: "acc" },
  model: { hidden: 16, direction: "in" },
  sampler: { kind: "labor", fanouts: [2, 2], batchSize: 64 },
  stop: { epochs: EPOCHS, patience: null },
  checkpoint: { keep: "last" },
  runtime: { threads: 1, samplerWorkers: 0 },
};

let storage: Storage;
let server: RunningServer;
let client: Client;
let straight: Job;
let newestChild: ChildProcess | undefined;
/** How many of the next processes are killed as they start. */
let doomed = 0;

function noteChild(message: unknown): void {
  const child = (message as { process: ChildProcess }).process;
  newestChild = child;
  if (doomed-- > 0) child.once("spawn", () => child.kill("SIGKILL"));
}

beforeAll(async () => {
  subscribe("child_process", noteChild);
  storage = await freshStorage("embedded");
  server = await startServer(
    readSettings({ port: "0", "data-dir": storage.dataDir, "log-level": "silent" }, {}),
    ENTRIES,
  );
  client = new Client(server.url);
  await client.ok("POST", "/v1/datasets", { body: form({ name: "g", ...communities(300) }) });
  straight = await client.run(RUN);
});
afterAll(async () => {
  unsubscribe("child_process", noteChild);
  await server.close();
  await storage.dispose();
});

const resume = (id: string, json?: object, key?: string): Promise<Reply> =>
  client.request("POST", `/v1/jobs/${id}/resume`, { json, headers: key ? { "idempotency-key": key } : {} });
const epochsIn = (events: JobEvent[]): unknown[] =>
  events.flatMap(({ type, epoch }) => (type === "epoch" ? [epoch] : []));

/** Less the header, which holds the spec. */
async function weightsOf({ result }: Job): Promise<string> {
  const { bytes, status } = await client.request("GET", `/v1/models/${result?.model}/weights`);
  expect(status).toBe(200);
  return bytes.subarray(8 + Number(bytes.readBigUInt64LE())).toString("base64");
}

async function expectAsStraight(id: string, firstEpoch = 1): Promise<JobEvent[]> {
  const { events, code } = await client.stream(id);
  const job = await client.ok<Job>("GET", `/v1/jobs/${id}`);
  expect([code, job.status, job.error]).toEqual([1000, "succeeded", null]);
  expect(await weightsOf(job)).toBe(await weightsOf(straight));
  expect(events.map(({ seq }) => seq)).toEqual(countFromOne(events.length));
  expect(epochsIn(events)).toEqual(countFromOne(EPOCHS).slice(firstEpoch - 1));
  return events;
}

it("ends as a straight run does after a cancel and a resume", async () => {
  const { id } = await client.ok<Job>("POST", "/v1/jobs", { json: RUN });
  expectProblem(await resume(id), 409, "job-not-ended");
  await client.until(id, ({ type }) => type === "epoch");
  const cancelled = await client.ok<Job>("POST", `/v1/jobs/${id}/cancel?wait=60`);
  expect(cancelled).toMatchObject({ status: "cancelled", checkpoint: { step: expect.any(Number) } });
  const replies = await Promise.all([resume(id, undefined, "again"), resume(id, undefined, "again")]);
  for (const reply of replies)
    expect(reply).toMatchObject({ status: 202, body: { id, endedAt: null, resumedFrom: null } });
  const events = await expectAsStraight(id);
  expect(statusesIn(events)).toEqual(["queued", "running", "cancelled", "queued", "running", "succeeded"]);
  expect(await resume(id, undefined, "again")).toMatchObject({ status: 202, body: replies[0].body });
  expect(await client.ok("GET", `/v1/jobs/${id}`)).toMatchObject({ attempts: 2 });
});

it("ends as a straight run does after its process is killed, even once it has been given up", async () => {
  const { id } = await client.ok<Job>("POST", "/v1/jobs", {
    json: { ...RUN, checkpoint: { keep: "last", everySeconds: 0.05 } },
  });
  await client.until(id, ({ type }) => type === "epoch");
  for (let job: Job | undefined; !job?.checkpoint; ) job = await client.ok<Job>("GET", `/v1/jobs/${id}?wait=0.02`);
  doomed = 2;
  newestChild?.kill("SIGKILL");
  const failed = await client.ok<Job>("GET", `/v1/jobs/${id}?wait=60`);
  expect(failed).toMatchObject({ error: { code: "crashed" }, checkpoint: { step: expect.any(Number) } });
  doomed = 1;
  await resume(id);
  expect(statusesIn(await expectAsStraight(id)).slice(-4)).toEqual(["running", "queued", "running", "succeeded"]);
});

it("takes a job that succeeded further as a new job, which outlives it", async () => {
  const first = await client.run({ ...RUN, stop: { steps: 10, patience: null } });
  expectProblem(await resume(first.id), 422, "stop-required");
  expectProblem(await resume(first.id, { stop: { steps: 10 } }), 422, "stop-not-longer", "10 steps");
  expectProblem(await resume(first.id, { stop: { epochs: 3 } }), 422, "stop-not-longer", "3 epochs");
  expectProblem(await resume(straight.id, { stop: { epochs: 999, patience: 1 } }), 422, "stop-not-longer", "improved");

  const longer = { stop: { epochs: EPOCHS } };
  const { body } = await resume(first.id, longer, "longer");
  await client.ok("DELETE", `/v1/jobs/${first.id}`);
  expect(body).toMatchObject({ resumedFrom: first.id, checkpoint: { step: 10 } });
  expect(body.spec).toEqual(straight.spec);
  await expectAsStraight(String(body.id), 4);
  expect((await resume(first.id, longer, "longer")).body.id).toBe(body.id);
  expectProblem(await resume(straight.id, longer, "longer"), 422, "idempotency-key-reused");
});

it("answers a dry run of each type of job, and of each preset, without starting one", async () => {
  const dry = (json: object): Promise<DryRun> => client.ok("POST", "/v1/jobs?dryRun=true", { json });
  const before = await client.ok("GET", "/v1/jobs");
  expect(await dry(straight.spec)).toMatchObject({ spec: straight.spec, estimate: { stepsPerEpoch: 3 } });
  expect((await dry({ type: "inference", model: "g" })).estimate.peakMemoryBytes).toBeGreaterThan(0);
  const { items } = await client.ok<Page<{ name: string; spec: { sampler: object } }>>("GET", "/v1/presets");
  expect(items.map(({ name }) => name)).toEqual(["labor", "graphbolt", "link-profile", "gas", "se3-qm9"]);
  // The last is for molecules.
  for (const { name: preset, spec } of items.slice(0, -1)) {
    if ("model" in spec) expect((await dry({ dataset: "g", preset })).spec).toMatchObject(spec);
    else
      expectProblem(
        await client.request("POST", "/v1/jobs", { json: { dataset: "g", preset } }),
        422,
        "preset-mismatch",
      );
    expect((await dry({ type: "profile", dataset: "g", preset })).spec).toMatchObject({ sampler: spec.sampler });
  }
  expect(await client.ok("GET", "/v1/jobs")).toEqual(before);
});

it("serves a profile job's dump, and does not make such a job longer", async () => {
  const { id, result } = await client.run({ type: "profile", dataset: "g", stop: { steps: 3 }, check: true, dump: 1 });
  expect(result?.ranks).toMatchObject([{ items: 540 }]);
  expect(JSON.parse((await client.request("GET", `/v1/jobs/${id}/output`)).text).seeds).toHaveLength(180);
  expectProblem(await resume(id, { stop: { steps: 9 } }), 422, "not-extendable");
});

it("resumes a search whose process is killed, with the same trials and model", async () => {
  const space = { "optimizer.learningRate": { min: 0.001, max: 0.1, log: true } };
  const request = {
    ...RUN,
    name: "searched",
    stop: { epochs: 30 },
    search: { trials: 8, space },
    runtime: { threads: 2 },
  };
  const facts = async ({ result }: Job): Promise<unknown> => ({
    trials: result?.trials?.map(({ seconds: _, ...trial }) => trial),
    weights: (await client.request("GET", `/v1/models/${result?.model}/weights`)).bytes.toString("base64"),
  });
  const whole = await client.run(request);
  const { id } = await client.ok<Job>("POST", "/v1/jobs", { json: request });
  await client.until(id, ({ trial }) => trial?.number === 3);
  newestChild?.kill("SIGKILL");
  const resumed = await client.ok<Job>("GET", `/v1/jobs/${id}?wait=100`);
  expect(resumed).toMatchObject({ status: "succeeded", attempts: 2 });
  expect(await facts(resumed)).toEqual(await facts(whole));
  expect((await client.stream(id)).events.filter(({ type }) => type === "trial").length).toBeLessThanOrEqual(8 + 2);

  const { trials = [], chosenTrials = [], model } = resumed.result ?? {};
  expect(await client.ok("GET", `/v1/models/${model}`)).toMatchObject({ spec: trials[chosenTrials[0] - 1].spec });
  const { bytes } = await client.request("GET", `/v1/jobs/${id}/checkpoint`);
  const body = form({ name: "best-so-far", dataset: "g" });
  body.append("file", new Blob([bytes]), "checkpoint.safetensors");
  await client.ok("POST", "/v1/models", { body });
  expectProblem(await resume(id, { stop: { epochs: 60 } }), 422, "not-extendable");
});
