// Moments too brief for test/faults to hit at will.
import fs from "node:fs";
import path from "node:path";
import { QueryFailedError } from "typeorm";
import { afterEach, expect, it, vi } from "vitest";
import { DatasetStore } from "../../src/db/dataset-store.js";
import { JobQueue } from "../../src/db/job-queue.js";
import { ModelStore } from "../../src/db/model-store.js";
import { namesIn } from "../../src/jobs/upkeep/data-folder.js";
import type { Dataset } from "../../src/spec/dataset-reply.js";
import { communities, expectProblem, form, type Reply } from "./client.js";
import { serveForTests } from "./serving.js";

const served = serveForTests();
afterEach(() => void vi.restoreAllMocks());

const lostIn = (query: string): Error => new QueryFailedError(query, [], new Error("Connection terminated"));
const noRoom = (): Error => Object.assign(new Error("no room"), { code: "ENOSPC" });
const upload = (name: string, query = ""): Promise<Reply> =>
  served.client.request("POST", `/v1/datasets${query}`, { body: form({ name, ...communities(30) }) });
const uploads = (): Promise<string[]> => namesIn(path.join(served.storage.dataDir, "uploads"));

it("answers 503 in an outage, and keeps nothing of an upload that was not committed", async () => {
  vi.spyOn(DatasetStore.prototype, "create").mockRejectedValueOnce(lostIn("INSERT"));
  const reply = await upload("refused");
  expectProblem(reply, 503, "database-unavailable");
  expect(reply.headers.get("retry-after")).toBe("2");
  expect(await uploads()).toEqual([]);
});

it("imports an upload whose commit went through unanswered", async () => {
  const { create } = DatasetStore.prototype;
  vi.spyOn(DatasetStore.prototype, "create").mockImplementationOnce(async function (this: DatasetStore, dataset) {
    await create.call(this, dataset);
    throw lostIn("COMMIT");
  });
  expectProblem(await upload("g"), 503, "database-unavailable");
  expect(await served.client.ok("GET", "/v1/datasets/g?wait=60")).toMatchObject({ status: "ready" });
});

it("refuses an upload that waits for an import without room, and holds one that was acknowledged", async () => {
  const { rename } = fs.promises;
  const full = vi.spyOn(fs.promises, "rename");
  full.mockImplementation((from, to) => (`${to}`.includes("/datasets/") ? Promise.reject(noRoom()) : rename(from, to)));
  expectProblem(await upload("held"), 507, "disk-full");
  const { body } = await upload("held", "?wait=0");
  const read = (wait: number): Promise<Dataset> => served.client.ok("GET", `/v1/datasets/${body.id}?wait=${wait}`);
  let dataset = await read(0);
  while (!dataset.error) dataset = await read(0.05);
  expect(dataset).toMatchObject({ version: 1, status: "importing", error: { code: "disk-full" } });
  full.mockRestore();
  expect(await read(60)).toMatchObject({ status: "ready", error: null });
});

it("publishes one model, without another attempt, though its writing meets an outage twice", async () => {
  const { succeed } = JobQueue.prototype;
  vi.spyOn(JobQueue.prototype, "succeed")
    .mockRejectedValueOnce(lostIn("UPDATE"))
    .mockImplementationOnce(async function (this: JobQueue, ...args) {
      await succeed.apply(this, args);
      throw lostIn("COMMIT");
    });
  const { attempts, result } = await served.client.run({ dataset: "g", name: "twice" });
  expect(attempts).toBe(1);
  expect(await served.client.ok("GET", "/v1/models?name=twice")).toMatchObject({ items: [{ id: result?.model }] });
  expect((await served.client.request("GET", "/v1/models/twice/weights")).text).toBe("weights of step 3");
});

it("fails a job whose model finds no room, and says how to go on", async () => {
  const { stage } = ModelStore.prototype;
  // By name, since an earlier job may still be repeating a write whose answer was lost.
  vi.spyOn(ModelStore.prototype, "stage").mockImplementation(function (this: ModelStore, job, model) {
    return job.spec.name === "cramped" && job.attempt === 1 ? Promise.reject(noRoom()) : stage.call(this, job, model);
  });
  const { id, error } = await served.client.run({ dataset: "g", name: "cramped" });
  expect(error).toMatchObject({ status: 507, code: "disk-full", detail: expect.stringContaining(`${id}/resume`) });
  await served.client.ok("POST", `/v1/jobs/${id}/resume`);
  expect(await served.client.ok("GET", `/v1/jobs/${id}?wait=60`)).toMatchObject({ status: "succeeded" });
});
