import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import type { Database } from "../../../../src/db/database.js";
import type { JobRow } from "../../../../src/db/entities.js";
import { DataFolder, namesIn } from "../../../../src/jobs/upkeep/data-folder.js";
import { startWorker, type Worker } from "../../../../src/jobs/worker/worker.js";
import { freshStorage, type Storage, silent } from "../../../db/databases.js";
import { addDataset, addJob, eventsOf, FOREVER, PROJECT } from "../../../db/rows.js";
import { hasMpi, TCP_ONLY } from "../../../engine/ranks/launch.js";
import { FAKE_ENTRIES } from "../../fakes/entries.js";
import { probesOf } from "../../fakes/probes.js";

/** What the fake's first log event holds for each rank. */
interface Member {
  pid: number;
  step: number;
  threads: number;
  secret?: string;
  outputFolder: string;
  scratchFolder: string;
}

const ENTRY = new URL("../../fakes/ranks.mjs", import.meta.url);

/** Each living process's parent. */
function parents(): Map<number, number> {
  const rows = execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat="], { encoding: "utf8" }).trim().split("\n");
  const living = rows.map((row) => row.trim().split(/\s+/)).filter(([, , state]) => !state.startsWith("Z"));
  return new Map(living.map(([pid, parent]) => [Number(pid), Number(parent)]));
}

/** The ranks, and every process between them and this one. */
function familyOf(members: Member[]): number[] {
  const parentOf = parents();
  const line = (pid?: number): number[] => (!pid || pid === process.pid ? [] : [pid, ...line(parentOf.get(pid))]);
  const family = [...new Set(members.flatMap(({ pid }) => line(pid)))];
  expect(family.length).toBeGreaterThan(2 * members.length);
  return family;
}

const expectGone = (pids: number[]): Promise<void> =>
  vi.waitFor(() => expect([...parents().keys()].filter((pid) => pids.includes(pid))).toEqual([]), 15_000);

describe.skipIf(!hasMpi)("a job on several ranks", { timeout: 60_000 }, () => {
  let storage: Storage;
  let database: Database;
  let data: DataFolder;
  let dataset: string;
  let worker: Worker | undefined;

  beforeAll(async () => {
    storage = await freshStorage("embedded");
    database = await storage.open();
    data = new DataFolder(storage.dataDir);
    dataset = (await addDataset(database, "base")).id;
  });
  afterEach(async () => {
    await worker?.drain();
    vi.unstubAllEnvs();
    expect(await namesIn(data.scratch())).toEqual([]);
  });
  afterAll(async () => {
    await database.close();
    await storage.dispose();
  });

  async function work(): Promise<void> {
    const place = { database, data, entries: { ...FAKE_ENTRIES, job: ENTRY }, log: silent };
    worker = await startWorker(place, { concurrency: 1, machine: probesOf() });
  }

  async function start(tags: object, ranks = 2): Promise<JobRow> {
    await work();
    return addJob(database, dataset, tags, "model", { backend: "auto", ranks });
  }

  const ended = (job: JobRow): Promise<JobRow> => database.jobs.untilEnded(job, FOREVER);

  /** Each attempt's ranks, once the job has reported `step` or has ended. */
  async function attemptsOf({ id }: JobRow, step?: number): Promise<Member[][]> {
    const events = await eventsOf(database, id, (event) => event.type === "epoch" && event.step === step);
    return events.flatMap((event) => (event.type === "log" ? [JSON.parse(event.message ?? "")] : []));
  }

  it("is heard through rank 0 alone, and gives each rank folders, a share of the cores and no secrets", async () => {
    vi.stubEnv("NODEWISE_ADMIN_KEY", "secret");
    const job = await ended(await start({}, 3));
    expect(job).toMatchObject({ status: "succeeded", attempt: 1, result: { device: "é".repeat(200_000) } });
    const model = await database.models.get(PROJECT, job.result?.model ?? "");
    expect(await text(database.models.weights(model))).toBe("weights of rank 0");
    const events = await eventsOf(database, job.id);
    expect(events.flatMap(({ metrics }) => metrics?.total ?? [])).toEqual([3, 6, 9, 12]);
    const [members] = await attemptsOf(job);
    expect(new Set(members.flatMap((one) => [one.outputFolder, one.scratchFolder])).size).toBe(6);
    const share = Math.max(1, Math.floor(os.availableParallelism() / 3));
    expect(members.map(({ threads, secret }) => [threads, secret])).toEqual(Array(3).fill([share, undefined]));
    await expectGone(members.map(({ pid }) => pid));
  });

  it("starts with the operator's launcher and host file", async () => {
    const [launcher, hosts] = ["launcher", "hosts"].map((name) => path.join(storage.dataDir, name));
    fs.writeFileSync(launcher, '#!/bin/sh\necho "$@" > "$0.args"\nshift\nexec mpiexec "$@"\n', { mode: 0o755 });
    fs.writeFileSync(hosts, "localhost\n");
    const settings = { ...TCP_ONLY, NODEWISE_MPI_LAUNCHER: `${launcher} --mine`, NODEWISE_MPI_HOSTFILE: hosts };
    for (const [name, value] of Object.entries(settings)) vi.stubEnv(name, value);
    expect(await ended(await start({}))).toMatchObject({ status: "succeeded", attempt: 1 });
    expect(fs.readFileSync(`${launcher}.args`, "utf8")).toContain(`--mine -machinefile ${hosts} -n 2 `);
  });

  it.each([
    ["dies", "kill", 1, "was killed by SIGKILL", {}],
    ["is stopped", "stop", 0, "stalled, with no sign of life", { NODEWISE_RANK_SILENCE: "1" }],
    ["never reaches a call", "block", 1, "stalled, and kept the others waiting", { NODEWISE_RANK_TIMEOUT: "1.5" }],
  ])("names a rank that %s, and goes on from the checkpoint", async (_what, fault, culprit, how, settings) => {
    for (const [name, value] of Object.entries<string>(settings)) vi.stubEnv(name, value);
    const job = await ended(await start({ fault, culprit }));
    expect(job).toMatchObject({ status: "succeeded", attempt: 2 });
    const [first, second] = await attemptsOf(job);
    expect(second.map(({ step }) => step)).toEqual([1, 1]);
    const named = `Its rank ${culprit} (process ${first[culprit].pid} on ${os.hostname()}) ${how}`;
    expect(JSON.stringify(await eventsOf(database, job.id))).toContain(named);
    await expectGone(first.map(({ pid }) => pid));
  });

  it("fails by a rank that dies every time, and names it", async () => {
    const job = await ended(await start({ fault: "kill", culprit: 1, always: true }));
    expect(job.error?.detail).toMatch(/The last: Its rank 1 .* was killed by SIGKILL/);
  });

  it("fails by the Problem of one rank, and names it", async () => {
    const job = await ended(await start({ fault: "diverge", culprit: 1 }));
    expect(job).toMatchObject({ status: "failed", attempt: 1, error: { status: 422 } });
    expect(job.error?.detail).toMatch(/^On rank 1 .*: The loss is NaN\.$/);
  });

  it("lets rank 0 save first when all meet the same Problem", async () => {
    const job = await ended(await start({ fault: "divergeSlowly" }));
    expect(job).toMatchObject({ error: { detail: "The loss is NaN." }, checkpoint: { info: { step: 2 } } });
  });

  it("saves when cancelled and leaves no process, not even a stopped one", async () => {
    const job = await start({ fault: "pause", culprit: 0 });
    const [members] = await attemptsOf(job, 2);
    const family = familyOf(members);
    process.kill(members[1].pid, "SIGSTOP");
    await database.jobs.cancel(PROJECT, job.id);
    expect(await ended(job)).toMatchObject({ status: "cancelled", checkpoint: { info: { step: 2 } } });
    await expectGone(family);
  });

  it("saves when its worker drains, leaves no process, and goes on under the next", async () => {
    const job = await start({ fault: "pause", culprit: 0 });
    const family = familyOf((await attemptsOf(job, 2))[0]);
    await worker?.drain();
    await expectGone(family);
    await work();
    expect(await ended(job)).toMatchObject({ status: "succeeded", crashes: 0 });
    expect((await attemptsOf(job))[1].map(({ step }) => step)).toEqual([2, 2]);
  });

  it("leaves no process when its worker is killed, though one rank computes and one is stopped", async () => {
    const group = new URL("../../../../dist/jobs/processes/ranks/group.js", import.meta.url);
    const folder = fs.mkdtempSync(path.join(storage.dataDir, "killed-"));
    const spec = { tags: { fault: "block" }, runtime: { ranks: 2 } };
    const order = { kind: "start", spec, files: { outputFolder: folder, scratchFolder: folder } };
    const script = `
      const { RankGroup } = await import("${group}");
      const ranks = new RankGroup(new URL("${ENTRY}"), console, ({ kind, events }) => {
        if (kind === "checkpoint") ranks.send({ kind: "recorded" });
        if (events?.[0].type === "log") console.log(events[0].message);
      });
      ranks.send(${JSON.stringify(order)});`;
    const parent = spawn(process.execPath, ["--input-type=module", "-e", script]);
    const members: Member[] = JSON.parse(String(await once(parent.stdout, "data")));
    const family = familyOf(members);
    process.kill(members[0].pid, "SIGSTOP");
    parent.kill("SIGKILL");
    await expectGone(family);
  });
});
