// Two API processes that run no jobs, and workers of their own, on one Postgres. TEST_DRAIN_JOBS=60 is the long form.
import path from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { Database } from "../../src/db/database.js";
import type { DryRun, Job } from "../../src/spec/job-reply.js";
import type { Page } from "../../src/spec/list.js";
import type { Model } from "../../src/spec/model-reply.js";
import type { LiveWorker, System } from "../../src/spec/system-reply.js";
import { type Client, communities, expectProblem, form } from "../api/client.js";
import { freshStorage, type Storage } from "../db/databases.js";
import { countFromOne, FOREVER, statusesIn } from "../db/rows.js";
import { simulatedGpu } from "../native/simulated-gpu.js";
import { ServerProcess, WorkerProcess } from "./process.js";

const LONG_FORM = process.env.TEST_DRAIN_JOBS;
const SMALL = { dataset: "small", model: { hidden: 8 }, stop: { epochs: 2 }, runtime: { backend: "cpu", threads: 1 } };
const ENDLESS = { ...SMALL, stop: { seconds: 100, patience: null } };
const simulation = simulatedGpu();

describe.skipIf(!process.env.TEST_DATABASE_URL)("separate workers (needs TEST_DATABASE_URL)", () => {
  let storage: Storage;
  let database: Database;
  let client: Client;
  let other: Client;
  /** The first is too small for any job but `SMALL`; the second has the GPU. */
  let workers: WorkerProcess[];
  let early: Job;
  const started: (ServerProcess | WorkerProcess)[] = [];

  async function kept<Own extends ServerProcess | WorkerProcess>(starting: Promise<Own>): Promise<Own> {
    const own = await starting;
    started.push(own);
    return own;
  }
  const submit = (json: object): Promise<Job> => client.ok("POST", "/v1/jobs", { json });
  const ended = ({ id }: Job): Promise<Job> => other.ok("GET", `/v1/jobs/${id}?wait=100`);
  const listed = async (): Promise<LiveWorker[]> => (await client.ok<System>("GET", "/v1/system")).workers;

  beforeAll(async () => {
    storage = await freshStorage("postgres");
    database = await storage.open();
    const serve = async (): Promise<Client> =>
      (await kept(ServerProcess.start(storage, { NODEWISE_CONCURRENCY: "0" }))).client;
    [client, other] = await Promise.all([serve(), serve()]);
    await client.ok("POST", "/v1/datasets", { body: form({ name: "small", ...communities(150) }) });
    early = await submit(SMALL);
    const settings = [
      { NODEWISE_MEMORY_MB: "120" },
      { NODEWISE_MEMORY_MB: "1000", ...simulation },
      { NODEWISE_MEMORY_MB: "1000" },
    ];
    workers = await Promise.all(settings.map((own) => kept(WorkerProcess.start(storage, own))));
  });
  afterAll(async () => {
    await Promise.all(started.map((own) => own.stop()));
    await database.close();
    await storage.dispose();
  });

  it("queue a job with a warning until one is live", async () => {
    expect(early).toMatchObject({ status: "queued", worker: null });
    expect(early.warnings).toContainEqual(expect.stringContaining("No worker is live"));
    expect((await ended(early)).status).toBe("succeeded");
  });

  it("are refused another data directory", async () => {
    const starting = kept(WorkerProcess.start({ ...storage, dataDir: path.join(storage.dataDir, "elsewhere") }));
    await expect(starting).rejects.toThrow("is not the data directory of the database");
  });

  it("wake another process without its polling, also after its connection was cut", async () => {
    const second = await storage.open();
    await database.source.query(
      `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
       WHERE datname = current_database() AND application_name = 'nodewise listener'`,
    );
    const watching = database.changes.watch("cancel:nothing", FOREVER, 2 ** 30);
    await watching.next();
    const repeating = setInterval(() => second.changes.announce("cancel:nothing"), 20);
    expect((await watching.next()).done).toBe(false);
    clearInterval(repeating);
    await Promise.all([watching.return(undefined), second.close()]);
  });

  it("are listed with their jobs, which stream to and are cancelled from any API process", async () => {
    const { id } = await submit(ENDLESS);
    const streaming = other.stream(id);
    await other.until(id, ({ type }) => type === "step");
    const live = await listed();
    expect(live.map((own) => own.id).sort()).toEqual(workers.map((own) => own.id).sort());
    const runner = live.find(({ jobs }) => jobs.includes(id));
    expect(runner?.backends).toContainEqual({ name: "cpu", available: true });
    const job = await client.ok<Job>("POST", `/v1/jobs/${id}/cancel?wait=100`);
    expect(job).toMatchObject({
      status: "cancelled",
      worker: { id: runner?.id, host: runner?.host, pid: runner?.pid },
    });
    const { events, code } = await streaming;
    expect([code, statusesIn(events)]).toEqual([1000, ["queued", "running", "cancelled"]]);
    expect(events.map(({ seq }) => seq)).toEqual(countFromOne(events.length));
  });

  it.skipIf(!simulation)("get the jobs whose backend they have", async () => {
    const job = await client.run({ ...SMALL, runtime: { backend: "cuda" } });
    expect(job).toMatchObject({ status: "succeeded", worker: { id: workers[1].id }, result: { backend: "cuda" } });
    const reply = await client.request("POST", "/v1/jobs", { json: { ...SMALL, runtime: { device: 5 } } });
    expectProblem(reply, 422, "device-unavailable", "None of the 3 live workers", "GPU 5");
  });

  it("get the jobs whose memory they have", async () => {
    const wide = { ...SMALL, model: { layers: 3, hidden: 600 }, stop: { epochs: 1 } };
    const { estimate } = await client.ok<DryRun>("POST", "/v1/jobs?dryRun=true", { json: wide });
    expect(estimate.peakMemoryBytes).toBeGreaterThan(120 * 2 ** 20);
    // One more than the larger workers run at once.
    for (const { status, worker } of await Promise.all(countFromOne(3).map(() => client.run(wide)))) {
      expect(status).toBe("succeeded");
      expect(worker?.id).not.toBe(workers[0].id);
    }
    const json = { ...SMALL, model: { layers: 8, hidden: 4096 } };
    expectProblem(await client.request("POST", "/v1/jobs", { json }), 422, "not-enough-memory", "has 1000 MB");
    const { warnings } = await client.ok<DryRun>("POST", "/v1/jobs?dryRun=true", { json });
    expect(warnings).toContainEqual(expect.stringContaining("has 1000 MB"));
  });

  it("drain short jobs while one is killed: every job succeeds and stores exactly one model", async () => {
    const seeds = countFromOne(Number(LONG_FORM ?? 9));
    const jobs = await Promise.all(seeds.map((seed) => submit({ ...SMALL, name: "drained", seed })));
    const victim = workers[2];
    const heldByVictim = "status = 'running' AND worker->>'id' = $1";
    // Killed while its job's row is locked, so that the job cannot end just before.
    let interrupted: string | undefined;
    for await (const _ of database.changes.watch("queue:jobs", FOREVER, 20)) {
      interrupted = await database.source.transaction(async (manager) => {
        const sql = `SELECT id FROM jobs WHERE ${heldByVictim} AND progress IS NULL FOR UPDATE`;
        const [held] = await manager.query<{ id: string }[]>(sql, [victim.id]);
        if (held) await victim.stop("SIGKILL");
        return held?.id;
      });
      if (interrupted) break;
    }
    if (!LONG_FORM) {
      // As if the ten seconds had passed.
      await database.source.query(`UPDATE jobs SET lease_until = now() WHERE ${heldByVictim}`, [victim.id]);
      await database.source.query("UPDATE workers SET seen_at = '-infinity' WHERE id = $1", [victim.id]);
    }

    const done = await Promise.all(jobs.map(ended));
    expect(done.map(({ status, error }) => error?.detail ?? status)).toEqual(seeds.map(() => "succeeded"));
    expect(done.filter(({ attempts }) => attempts > 1).map(({ id }) => id)).toEqual([interrupted]);
    const { items } = await client.ok<Page<Model>>("GET", "/v1/models?name=drained&limit=100");
    expect(items.map(({ id }) => id).sort()).toEqual(done.map(({ result }) => result?.model).sort());
    expect(
      await database.source.query("SELECT 1 FROM model_chunks WHERE model_id NOT IN (SELECT id FROM models)"),
    ).toEqual([]);
    await expect.poll(async () => (await listed()).length, { timeout: 30_000 }).toBe(2);
  });

  it("hand their job back on SIGTERM, and leave the list", async () => {
    const { id } = await submit(ENDLESS);
    await client.until(id, ({ type }) => type === "step");
    const { worker } = await client.ok<Job>("GET", `/v1/jobs/${id}`);
    expect(await workers.find((own) => own.id === worker?.id)?.stop()).toBe(0);
    expect((await listed()).map((own) => own.id)).not.toContain(worker?.id);
    expect((await client.until(id, ({ status, seq }) => status === "queued" && seq > 1)).message).toContain(
      "shutting down",
    );
    await client.ok("POST", `/v1/jobs/${id}/cancel?wait=100`);
  });
});
