import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, afterEach, beforeAll, expect, it, vi } from "vitest";
import type { Database } from "../../../src/db/database.js";
import type { JobRow } from "../../../src/db/entities.js";
import { newId } from "../../../src/db/ids.js";
import type { CudaStatus } from "../../../src/engine/tensor/availability.js";
import { DataFolder, namesIn } from "../../../src/jobs/upkeep/data-folder.js";
import { startWorker, type Worker, type WorkerOptions } from "../../../src/jobs/worker/worker.js";
import type { JobEvent } from "../../../src/spec/job-reply.js";
import { describeOnEachDatabase, freshStorage, type Storage, silent } from "../../db/databases.js";
import {
  addDataset,
  addJob,
  countFromOne,
  eventsOf,
  FOREVER,
  PROJECT,
  queueDataset,
  statusesIn,
} from "../../db/rows.js";
import { FAKE_ENTRIES } from "../fakes/entries.js";
import { gpusOf, probesOf } from "../fakes/probes.js";

const stepsOf = (events: JobEvent[], wanted: string): unknown[] =>
  events.filter(({ type }) => type === wanted).map(({ step }) => step);
const logsOf = (events: JobEvent[]): string[] => events.flatMap((e) => (e.type === "log" && e.message) || []);

describeOnEachDatabase("a worker", (kind) => {
  let storage: Storage;
  let database: Database;
  let data: DataFolder;
  let dataset: string;
  const workers: Worker[] = [];

  beforeAll(async () => {
    storage = await freshStorage(kind);
    database = await storage.open();
    data = new DataFolder(storage.dataDir);
    dataset = (await addDataset(database, "base")).id;
  });
  afterEach(async () => {
    await Promise.all(workers.splice(0).map((worker) => worker.drain()));
    expect(await namesIn(data.scratch())).toEqual([]);
  });
  afterAll(async () => {
    await database.close();
    await storage.dispose();
  });

  async function work(options: Partial<WorkerOptions> = {}): Promise<Worker> {
    const place = { database, data, entries: FAKE_ENTRIES, log: silent };
    workers.push(await startWorker(place, { concurrency: 1, machine: probesOf(), ...options }));
    return workers[workers.length - 1];
  }

  const ended = (job: JobRow): Promise<JobRow> => database.jobs.untilEnded(job, FOREVER);

  /** Resolves to the id of the job's process, once the job has reported `step`. */
  async function reached({ id }: JobRow, step: number): Promise<number> {
    const events = await eventsOf(database, id, (event) => event.type === "epoch" && event.step === step);
    return Number(logsOf(events)[0].split(" ")[1]);
  }

  it("runs a job and publishes its model, keeping only the last checkpoint", async () => {
    await work();
    const job = await ended(await addJob(database, dataset, { steps: 5, checkpointEvery: 2 }));
    expect(job).toMatchObject({
      status: "succeeded",
      progress: { step: 5, fraction: 1 },
      checkpoint: { info: { step: 4 } },
    });
    const model = await database.models.get(PROJECT, job.result?.model ?? "");
    expect(await text(database.models.weights(model))).toBe("weights of step 5");
    expect(fs.readdirSync(data.output(job))).toEqual(["checkpoint-4", "split.csv"]);
  });

  it("goes on from the checkpoint of a job that is killed, and reports each step and epoch once", async () => {
    await work();
    const job = await addJob(database, dataset, { steps: 12, checkpointEvery: 5, pauseAt: 8 });
    process.kill(await reached(job, 8), "SIGKILL");
    const events = await eventsOf(database, job.id);
    expect(statusesIn(events)).toEqual(["queued", "running", "queued", "running", "succeeded"]);
    expect(logsOf(events)[1]).toMatch(/from step 5$/);
    expect([stepsOf(events, "step"), stepsOf(events, "epoch")]).toEqual([countFromOne(12), countFromOne(12)]);
    expect(events.map(({ seq }) => seq)).toEqual(countFromOne(events.length));
    expect(fs.readdirSync(data.job(job.id))).toEqual(["2"]);
  });

  it.each([
    [{ crashAt: 1 }, 3, "crashed", "exited with code 7"],
    [{ divergeAt: 2 }, 1, "diverged", "step 2"],
    [{ throwAt: 1 }, 1, "internal", "a bug"],
  ])("fails a job with %j after %i attempts", async (tags, attempt, code, words) => {
    await work();
    const job = await ended(await addJob(database, dataset, tags));
    expect(job).toMatchObject({ status: "failed", attempt, error: { code, detail: expect.stringContaining(words) } });
    expect(job.error?.detail).not.toContain(data.root);
  });

  it("lets a cancelled job save a checkpoint", async () => {
    await work();
    const job = await addJob(database, dataset, { steps: 9, pauseAt: 2 });
    await reached(job, 2);
    await database.jobs.cancel(PROJECT, job.id);
    expect(await ended(job)).toMatchObject({ status: "cancelled", checkpoint: { info: { step: 2 } } });
  });

  it.each([
    ["at once, if it has nothing to save", {}, 600_000],
    ["after a while, if it has", { blocksUnsaved: true }, 50],
  ])("ends a cancelled job that hears nothing %s, and leaves only what it resumes from", async (_, tags, graceMs) => {
    await work({ graceMs });
    const job = await addJob(database, dataset, { blockAt: 1, ...tags });
    const pid = await reached(job, 1);
    await eventsOf(database, job.id, (event) => event.type === "log" && event.message === "blocked");
    const partitions = path.join(data.dataset(dataset), "partitions");
    fs.mkdirSync(partitions, { recursive: true });
    for (const name of ["2.bin", "4.bin.0.tmp"]) fs.writeFileSync(path.join(partitions, name), "");
    await database.jobs.cancel(PROJECT, job.id);
    const cancelled = await ended(job);
    expect(cancelled).toMatchObject({ status: "cancelled", crashes: 0, checkpoint: { info: { step: 1 } } });
    expect(() => process.kill(pid, 0)).toThrow("ESRCH");
    await expect.poll(() => fs.readdirSync(data.output(cancelled))).toEqual(["checkpoint-1", "split.csv"]);
    expect(fs.readdirSync(partitions)).toEqual(["2.bin"]);
    expect((await ended(await database.jobs.requeue(cancelled, { spec: job.spec, warnings: [] }))).status).toBe(
      "succeeded",
    );
    expect(logsOf(await eventsOf(database, job.id)).join()).toContain("from step 1");
  });

  it("stops storing the model of a job that is cancelled meanwhile", async () => {
    await work();
    const { stage } = database.models;
    vi.spyOn(database.models, "stage").mockImplementationOnce(async (job, model, signal) => {
      await Promise.all([once(signal, "abort"), database.jobs.cancel(PROJECT, job.id)]);
      return stage.call(database.models, job, model, signal);
    });
    const job = await ended(await addJob(database, dataset, { checkpointEvery: 3 }));
    expect(job).toMatchObject({ status: "cancelled", crashes: 0, result: null, checkpoint: { info: { step: 3 } } });
  });

  it("stops the import of a dataset that is deleted", async () => {
    await work();
    const { id } = await queueDataset(database, "unwanted", { hangs: true });
    const importer = async (): Promise<number> => (await database.datasets.read(PROJECT, id)).progress?.done;
    await expect.poll(importer, { timeout: 60_000 }).toBeDefined();
    const pid = await importer();
    await database.datasets.delete(PROJECT, id);
    await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow("ESRCH"), 60_000);
  });

  it("hands a running job back when it drains, for the next worker to finish", async () => {
    const worker = await work();
    const job = await addJob(database, dataset, { steps: 4, pauseAt: 2 });
    await reached(job, 2);
    await worker.drain();
    expect(await database.jobs.get(PROJECT, job.id)).toMatchObject({ status: "queued", crashes: 0 });
    await work();
    const events = await eventsOf(database, job.id);
    expect(logsOf(events)[1]).toMatch(/from step 2$/);
    expect(events.at(-1)?.status).toBe("succeeded");
  });

  it("takes over a job whose lease has lapsed", async () => {
    await work();
    const job = await addJob(database, dataset, { blockAt: 1 });
    const pid = await reached(job, 1);
    // As if another worker had taken the job from this one, and then died.
    await database.source.query("UPDATE jobs SET attempt = 2, lease_until = now() WHERE id = $1", [job.id]);
    database.changes.announce(`cancel:${job.id}`);
    expect(await ended(job)).toMatchObject({ status: "succeeded", attempt: 3, crashes: 1 });
    expect(() => process.kill(pid, 0)).toThrow("ESRCH");
  });

  it("runs a cpu job while the GPUs are still being probed, and the job before it afterwards", async () => {
    let answer = (_: CudaStatus): void => {};
    const probing = new Promise<CudaStatus>((resolve) => {
      answer = resolve;
    });
    await work({ machine: { ...probesOf(), cuda: () => probing } });
    const first = await addJob(database, dataset);
    expect((await ended(await addJob(database, dataset, {}, "model", { backend: "cpu" }))).status).toBe("succeeded");
    expect((await database.jobs.get(PROJECT, first.id)).status).toBe("queued");
    answer(gpusOf(1));
    expect(await ended(first)).toMatchObject({ status: "succeeded", lastBackend: "cuda" });
  });

  it("keeps an automatic job on the backend of its earlier attempt", async () => {
    const worker = await work();
    const job = await addJob(database, dataset, { pauseAt: 2 });
    await reached(job, 2);
    await worker.drain();
    await work({ machine: probesOf({ cuda: gpusOf(1) }) });
    expect(await ended(job)).toMatchObject({ status: "succeeded", attempt: 2, lastBackend: "cpu" });
  });

  it("fails a job whose backend it lacks, unless another worker may have it", async () => {
    await work();
    const job = await addJob(database, dataset, {}, "model", { backend: "cuda" });
    await ended(await addJob(database, dataset));
    if (kind === "postgres") await work({ machine: probesOf({ cuda: gpusOf(1) }) });
    const failed = { status: "failed", error: { code: "backend-unavailable" } };
    expect(await ended(job)).toMatchObject(kind === "postgres" ? { status: "succeeded", attempt: 1 } : failed);
  });

  if (kind === "embedded")
    it("does not wait out the lease of the server before it", async () => {
      const job = await addJob(database, dataset);
      await database.jobQueue.claim();
      await database.source.query("UPDATE jobs SET lease_until = 'infinity' WHERE id = $1", [job.id]);
      await work();
      expect(await ended(job)).toMatchObject({ status: "succeeded", attempt: 2, crashes: 1 });
    });

  if (kind === "postgres")
    it("shares a queue with other workers", async () => {
      await Promise.all([work(), work({ concurrency: 2 })]);
      const jobs = await Promise.all(
        countFromOne(6).map(async () => ended(await addJob(database, dataset, {}, "many"))),
      );
      expect(jobs.map(({ status, attempt }) => [status, attempt])).toEqual(Array(6).fill(["succeeded", 1]));
      const { items } = await database.models.list(PROJECT, { name: "many" });
      expect(items.map(({ version }) => version).sort()).toEqual(countFromOne(6));
    });

  it.each([
    [2, "ready", ["manifest"]],
    [9, "failed", []],
  ])("retries an import that would succeed at attempt %i, until it is %s", async (succeedAt, status, files) => {
    await work();
    const queued = await queueDataset(database, "retried", { succeedAt });
    expect((await database.datasets.untilEnded(queued, FOREVER)).status).toBe(status);
    expect(await namesIn(data.dataset(queued.id))).toEqual(files);
  });

  it("sweeps away what a killed server left, and nothing else", async () => {
    const [stray, arriving] = [newId("ds"), newId("ds")];
    const folders = [data.upload(stray), data.scratch(newId("job")), data.upload("not-ours")];
    for (const folder of [...folders, data.upload(arriving)]) fs.mkdirSync(folder, { recursive: true });
    for (const folder of folders) fs.utimesSync(folder, 0, 0);
    await work();
    // Only with the embedded database is it certain that no other server is receiving an upload.
    assert.deepEqual(await namesIn(data.upload()), kind === "embedded" ? ["not-ours"] : [arriving, "not-ours"]);
  });
});
