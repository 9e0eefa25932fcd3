import fc from "fast-check";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import type { Database } from "../../src/db/database.js";
import type { JobRow } from "../../src/db/entities.js";
import { Dispatcher } from "../../src/jobs/worker/dispatcher.js";
import { WorkerRegistration } from "../../src/jobs/worker/registration.js";
import type { JobSpec } from "../../src/spec/job-spec.js";
import { probesOf } from "../jobs/fakes/probes.js";
import { describeOnEachDatabase, freshStorage, type Storage, silent } from "./databases.js";
import { addDataset, countFromOne, RESULT } from "./rows.js";

describeOnEachDatabase("the queue of jobs", (kind) => {
  let storage: Storage;
  let database: Database;
  let dataset: string;
  const clear = (): Promise<unknown> => database.source.query("DELETE FROM jobs");

  beforeAll(async () => {
    storage = await freshStorage(kind);
    database = await storage.open();
    dataset = (await addDataset(database, "base")).id;
  });
  afterEach(clear);
  afterAll(() => database.close().then(() => storage.dispose()));

  function queue(project: string, priority = 0, memoryBytes = 1): Promise<JobRow> {
    const spec = { type: "train", dataset, name: "model", priority, runtime: { backend: "auto" } } as JobSpec;
    return database.jobs.create(project, async () => ({ spec, warnings: [], memoryBytes }));
  }

  function claim(cap?: number): Promise<JobRow | undefined> {
    const worker = new WorkerRegistration(database, silent, { concurrency: 1, machine: probesOf() });
    return new Dispatcher(database, worker, cap).claim([]);
  }

  it("starts jobs by priority and then age, whatever they demand, and passes over a project at its cap", async () => {
    const job = fc.tuple(fc.constantFrom("a", "b"), fc.integer({ min: -1, max: 1 }), fc.constantFrom(1, 2));
    const property = fc.asyncProperty(
      fc.array(job, { minLength: 5, maxLength: 7 }),
      fc.constantFrom(undefined, 1, 2),
      async (jobs, cap) => {
        const queued: JobRow[] = [];
        for (const fields of jobs) queued.push(await queue(...fields));
        const expected = queued
          .sort((a, b) => b.priority - a.priority)
          .filter(
            ({ project }, i) =>
              queued.slice(0, i).filter((other) => other.project === project).length < (cap ?? Infinity),
          );
        for (const { id } of expected) expect((await claim(cap))?.id).toBe(id);
        expect(await claim(cap)).toBeUndefined();
        await clear();
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 8, endOnFailure: true });
  });

  it("holds the cap when workers race, and frees a place when a job ends", async () => {
    await Promise.all(countFromOne(12).map((n) => queue(n % 2 ? "a" : "b")));
    const running = (await Promise.all(countFromOne(9).map(() => claim(2)))).filter((job) => job !== undefined);
    expect(running.map(({ project }) => project).sort()).toEqual(["a", "a", "b", "b"]);
    await database.jobQueue.succeed(running[0], RESULT);
    expect([(await claim(2))?.project, await claim(2)]).toEqual([running[0].project, undefined]);
  });
});
