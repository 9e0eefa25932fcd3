import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { afterAll, beforeAll, expect, it } from "vitest";
import type { Database } from "../../src/db/database.js";
import type { JobRow } from "../../src/db/entities.js";
import { newId } from "../../src/db/ids.js";
import type { TimedEvent } from "../../src/spec/job-reply.js";
import type { JobSpec } from "../../src/spec/job-spec.js";
import { describeOnEachDatabase, freshStorage, type Storage } from "./databases.js";
import { addDataset, addJob, countFromOne, eventsOf, PROJECT, queueDataset, RESULT, statusesIn } from "./rows.js";

const step = (n: number): TimedEvent => ({ time: "t", type: "step", epoch: 1, step: n, metrics: { loss: Number.NaN } });

describeOnEachDatabase("the stores", (kind) => {
  let storage: Storage;
  let database: Database;
  let dataset: string;

  beforeAll(async () => {
    storage = await freshStorage(kind);
    // On Postgres, servers that start together must not trip over each other's migrations.
    const [first, ...others] = await Promise.all(countFromOne(kind === "postgres" ? 3 : 1).map(storage.open));
    await Promise.all(others.map((other) => other.close()));
    database = first;
    dataset = (await addDataset(database, "base")).id;
  });
  afterAll(async () => {
    await database.close();
    await storage.dispose();
  });

  async function claim(): Promise<JobRow> {
    const job = await database.jobQueue.claim();
    assert(job, "no job was queued");
    return job;
  }

  function weightsFile(bytes: Buffer): { file: string; classes: string[] } {
    const file = path.join(storage.dataDir, "weights");
    fs.writeFileSync(file, bytes);
    return { file, classes: ["a", "b\0"] };
  }

  const chunksOf = async (job: string): Promise<number> =>
    (await database.source.query("SELECT 1 FROM model_chunks WHERE job_id = $1", [job])).length;

  it("never reuses a version, and reads a bare name as the newest that is ready", async () => {
    const first = await addDataset(database, "cora");
    await addDataset(database, "cora");
    await database.datasets.delete(PROJECT, "cora@2");
    const importing = await queueDataset(database, "cora");
    expect(importing.version).toBe(3);
    expect((await database.datasets.get(PROJECT, "cora")).id).toBe(first.id);
    expect((await database.datasets.get(PROJECT, "cora@3")).id).toBe(importing.id);
    await expect(database.datasets.delete(PROJECT, "cora")).rejects.toMatchObject({ code: "version-required" });
    await database.datasets.delete(PROJECT, importing.id);
  });

  it.each(["base@2", "base@", "base@x", "base@99999999999", "ba\0se", "@1"])("finds nothing for %j", async (ref) => {
    await expect(database.datasets.get(PROJECT, ref)).rejects.toMatchObject({ status: 404 });
  });

  it("hides one project's rows from another", async () => {
    const job = await addJob(database, dataset);
    await expect(database.datasets.get("other", dataset)).rejects.toMatchObject({ status: 404 });
    await expect(database.jobs.cancel("other", job.id)).rejects.toMatchObject({ status: 404 });
    expect((await database.jobs.list("other", {})).items).toEqual([]);
    await database.jobs.cancel(PROJECT, job.id);
  });

  it("pages newest first, unmoved by rows that are added meanwhile", async () => {
    for (const _ of countFromOne(4)) await addDataset(database, "paged");
    const first = await database.datasets.list(PROJECT, { name: "paged", limit: 2 });
    await addDataset(database, "paged");
    const second = await database.datasets.list(PROJECT, { name: "paged", limit: 2, cursor: first.next ?? "" });
    expect([...first.items, ...second.items].map(({ version }) => version)).toEqual([4, 3, 2, 1]);
    expect(second.next).toBeNull();
  });

  it("creates one row for simultaneous requests with one key, and refuses the key for another request", async () => {
    const create = (fingerprint: string): Promise<{ id: string }> =>
      database.datasets.create(
        { id: newId("ds"), project: PROJECT, name: "once", source: {} },
        { idempotencyKey: "k", fingerprint },
      );
    const rows = await Promise.all(countFromOne(4).map(() => create("same")));
    expect(new Set(rows.map(({ id }) => id)).size).toBe(1);
    await expect(create("different")).rejects.toMatchObject({ status: 422 });
    await database.datasets.delete(PROJECT, "once@1");
    expect((await addDataset(database, "once")).version).toBe(2);
  });

  it("gives each job to one of many claimants", async () => {
    const queued = await Promise.all(countFromOne(6).map(() => addJob(database, dataset)));
    const claims = await Promise.all(countFromOne(9).map(() => database.jobQueue.claim()));
    const claimed = claims.filter((job) => job !== undefined);
    expect(claimed.map(({ id }) => id).sort()).toEqual(queued.map(({ id }) => id).sort());
    for (const job of claimed) await database.jobQueue.succeed(job, RESULT);
  });

  it("ignores every write of an attempt that has been replaced, so a job stores one model", async () => {
    const { jobQueue, models } = database;
    const { id } = await addJob(database, dataset, {}, "fenced");
    const stale = await claim();
    const abandoned = await models.stage(stale, weightsFile(Buffer.from("old")));
    await jobQueue.release(stale, "It froze.");
    const current = await claim();

    expect(await jobQueue.renew(stale)).toBeUndefined();
    expect(await jobQueue.record(stale, { afterSeq: current.lastSeq, events: [step(1)] })).toBe(false);
    await models.stage(stale, weightsFile(Buffer.from("late")));
    expect(await jobQueue.succeed(stale, RESULT, abandoned)).toBe(false);
    expect(await chunksOf(id)).toBe(0);

    const staged = await models.stage(current, weightsFile(Buffer.from("new")));
    expect(await jobQueue.succeed(current, RESULT, staged)).toBe(true);
    expect(await jobQueue.succeed(current, RESULT, staged)).toBe(false);
    expect((await models.list(PROJECT, { name: "fenced" })).items).toMatchObject([{ id: staged.id, version: 1 }]);
    const events = await eventsOf(database, id);
    expect(events.map(({ status }) => status)).toEqual(["queued", "running", "queued", "running", "succeeded"]);
  });

  it("numbers events without gaps, even when a batch is written twice", async () => {
    const { id } = await addJob(database, dataset);
    const job = await claim();
    const following = eventsOf(database, id);
    const batch = { afterSeq: job.lastSeq, events: countFromOne(1200).map(step) };
    await database.jobQueue.record(job, batch);
    await database.jobQueue.record(job, batch);
    await database.jobQueue.succeed(job, RESULT);
    const events = await following;
    expect(events.map(({ seq }) => seq)).toEqual(countFromOne(1203));
    expect(events[1201]).toMatchObject({ step: 1200, metrics: { loss: null } });
    expect(await database.events.list(id, 1200, 2)).toEqual({ items: events.slice(1200, 1202), next: "1202" });
    expect((await database.events.list(id, 1201, 2)).next).toBeNull();
  });

  it("fails a job at its third crash, not counting the times it was handed back", async () => {
    const { id } = await addJob(database, dataset);
    for (const crash of ["one", undefined, "two", undefined, "three"]) {
      await database.jobQueue.release(await claim(), crash);
    }
    const { status, attempt, error } = await database.jobs.get(PROJECT, id);
    expect([status, attempt, error?.code]).toEqual(["failed", 5, "crashed"]);
    expect(error?.detail).toContain("three");
  });

  it("does not requeue a job that crashes after it was cancelled", async () => {
    const { id } = await addJob(database, dataset);
    const job = await claim();
    await database.jobs.cancel(PROJECT, id);
    expect(await database.jobQueue.renew(job)).toEqual({ cancelRequested: true });
    await database.jobQueue.release(job, "It died.");
    expect(statusesIn(await eventsOf(database, id))).toEqual(["queued", "running", "cancelled"]);
  });

  it("stores a model in chunks, shows it only once published, and keeps what is in use", async () => {
    const { datasets, jobs, jobQueue, models } = database;
    const own = await addDataset(database, "needed");
    await addJob(database, own.id, {}, "large");
    const job = await claim();
    const refusal = (id: string): object => ({ status: 409, errors: [{ value: id }] });
    await expect(datasets.delete(PROJECT, own.id)).rejects.toMatchObject(refusal(job.id));
    await expect(jobs.delete(PROJECT, job.id)).rejects.toMatchObject({ status: 409 });

    const bytes = randomBytes(2.5 * 2 ** 20);
    const staged = await models.stage(job, weightsFile(bytes));
    await expect(models.get(PROJECT, staged.id)).rejects.toMatchObject({ status: 404 });
    await jobQueue.succeed(job, RESULT, staged);
    await jobs.delete(PROJECT, job.id);
    await database.maintain();
    const model = await models.get(PROJECT, "large");
    expect(await chunksOf(job.id)).toBe(3);
    expect((await buffer(models.weights(model))).equals(bytes)).toBe(true);
    expect(model.classes).toEqual(["a", "b\0"]);
    await expect(datasets.delete(PROJECT, own.id)).rejects.toMatchObject(refusal(model.id));

    const spec = { type: "inference", runtime: { backend: "auto" }, model: model.id, dataset } as JobSpec;
    const inference = await jobs.create(PROJECT, async () => ({ spec, warnings: [] }));
    await expect(models.delete(PROJECT, "large@1")).rejects.toMatchObject(refusal(inference.id));
    await jobs.cancel(PROJECT, inference.id);
    await models.delete(PROJECT, "large@1");
    await datasets.delete(PROJECT, own.id);
    expect(await chunksOf(job.id)).toBe(0);
    await expect(addJob(database, own.id)).rejects.toMatchObject({ code: "dataset-not-found" });
  });

  if (kind === "embedded")
    it("refuses a second opener, and syncs its commits", async () => {
      await expect(storage.open()).rejects.toThrow(/in use by another nodewise process/);
      const sql = "SELECT current_setting('fsync') AS fsync, current_setting('wal_sync_method') AS method";
      expect(await database.source.query(sql)).toEqual([{ fsync: "on", method: "fsync" }]);
    });

  it("carries on with all that it acknowledged when its connections are killed", async () => {
    const { id } = await addDataset(database, "survivor");
    const pid = database.embedded?.pid;
    if (pid) process.kill(pid, "SIGKILL");
    else {
      const sql = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database()";
      await expect(database.source.query(sql)).rejects.toThrow();
    }
    const find = (): Promise<unknown> => database.datasets.get(PROJECT, "survivor").catch(() => undefined);
    await expect.poll(find, { timeout: 60_000 }).toMatchObject({ id });
  });
});
