import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import type { Database } from "../../../src/db/database.js";
import { type AllocatedJob, Dispatcher } from "../../../src/jobs/worker/dispatcher.js";
import { admit } from "../../../src/jobs/worker/hardware/admission.js";
import { WorkerRegistration, type WorkerResources } from "../../../src/jobs/worker/registration.js";
import type { JobSpec, RuntimeSpec } from "../../../src/spec/job-spec.js";
import { freshStorage, type Storage, silent } from "../../db/databases.js";
import { addDataset, PROJECT } from "../../db/rows.js";
import { gpusOf, probesOf } from "../fakes/probes.js";

let storage: Storage;
let database: Database;
let dataset: string;

beforeAll(async () => {
  storage = await freshStorage("embedded");
  database = await storage.open();
  dataset = (await addDataset(database, "base")).id;
});
afterEach(() => database.source.query("DELETE FROM jobs; DELETE FROM workers"));
afterAll(() => database.close().then(() => storage.dispose()));

const runtimeOf = (own: Partial<RuntimeSpec>): RuntimeSpec => ({ backend: "auto", precision: "highest", ...own });
const withGpus = (count: number): Partial<WorkerResources> => ({ machine: probesOf({ cuda: gpusOf(count) }) });
const EXTERNAL: Partial<WorkerResources> = { mpi: async () => ({ available: true, external: true }) };

function workerWith(offer: Partial<WorkerResources> = {}): WorkerRegistration {
  const mpi: WorkerResources["mpi"] = async () => ({ available: true, external: false });
  return new WorkerRegistration(database, silent, {
    concurrency: 4,
    memoryBytes: 100,
    machine: probesOf(),
    mpi,
    ...offer,
  });
}

async function queue(memoryBytes: number, runtime: Partial<RuntimeSpec> = {}): Promise<string> {
  const spec = { type: "train", dataset, name: "model", runtime: runtimeOf(runtime) } as JobSpec;
  return (await database.jobs.create(PROJECT, async () => ({ spec, warnings: [], memoryBytes }))).id;
}

/** What a worker takes beside `running`, until it has no more room. */
async function fill(worker: WorkerRegistration, running: AllocatedJob[] = []): Promise<AllocatedJob[]> {
  const job = await new Dispatcher(database, worker).claim(running);
  return job ? [job, ...(await fill(worker, [...running, job]))] : [];
}
const idsOf = (jobs: AllocatedJob[]): string[] => jobs.map(({ id }) => id);

it("counts each rank's memory, and lets no small job pass one that waits for memory", async () => {
  const ids = [await queue(30, { ranks: 2 }), await queue(50), await queue(10)];
  expect(idsOf(await fill(workerWith()))).toEqual([ids[0]]);
  expect(idsOf(await fill(workerWith()))).toEqual(ids.slice(1));
});

it("tries a job that is somewhat too large alone, and only on the largest worker", async () => {
  const ids = [await queue(150), await queue(1)];
  const larger = workerWith({ memoryBytes: 120 });
  await larger.publish();
  expect(idsOf(await fill(workerWith()))).toEqual([ids[1]]);
  await queue(1);
  expect(idsOf(await fill(larger))).toEqual([ids[0]]);
});

it("gives each rank a GPU, and keeps free ones for a job that waits for more", async () => {
  for (const runtime of [{}, { ranks: 2 }, { ranks: 2 }, {}, { backend: "cpu" as const }]) await queue(1, runtime);
  expect((await fill(workerWith(withGpus(4)))).map(({ allocation }) => allocation)).toEqual([
    { memoryBytes: 100, name: "cuda", device: 0 },
    { memoryBytes: 100, name: "cuda", devices: [1, 2] },
    { memoryBytes: 100, name: "cpu" },
  ]);
});

it("leaves the ranks' places to the operator's launcher", async () => {
  await queue(90, { ranks: 8 });
  const [job] = await fill(workerWith({ ...withGpus(2), ...EXTERNAL }));
  expect([job.allocation, job.holds]).toEqual([{ name: "cuda" }, { gpus: [0, 1], memoryBytes: 90 }]);
});

it.each<[string, Partial<RuntimeSpec>, Partial<WorkerResources>, string]>([
  [
    "mpi-unavailable",
    { ranks: 2 },
    { mpi: async () => ({ available: false, external: false, reason: "Install it." }) },
    "Install it.",
  ],
  ["too-few-gpus", { ranks: 3 }, withGpus(2), "has 2 here"],
  ["device-with-ranks", { ranks: 2, device: 0 }, withGpus(2), "Leave runtime.device out"],
])("refuses a job as %s", async (code, runtime, offer, words) => {
  const admitting = admit(runtimeOf(runtime), 1, [], workerWith(offer).capacity);
  await expect(admitting).rejects.toMatchObject({ status: 422, code, message: expect.stringContaining(words) });
});

it("admits a job that only another worker suits", async () => {
  await workerWith(withGpus(2)).publish();
  const runtime = runtimeOf({ backend: "cuda", ranks: 2 });
  expect(await admit(runtime, 1, await database.workers.live(), workerWith().capacity)).toEqual({ warnings: [] });
});
