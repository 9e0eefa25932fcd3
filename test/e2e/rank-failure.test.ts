import { execFileSync } from "node:child_process";
import { expect, it, onTestFinished } from "vitest";
import { startServer } from "../../src/api/server.js";
import { readSettings } from "../../src/cli/settings.js";
import { ENTRIES } from "../../src/jobs/processes/child.js";
import type { Job } from "../../src/spec/job-reply.js";
import { Client, communities, form } from "../api/client.js";
import { freshStorage } from "../db/databases.js";
import { countFromOne } from "../db/rows.js";
import { hasMpi } from "../engine/ranks/launch.js";

/** Enough that a run outlasts a few requests. */
const EPOCHS = 60;
const RUN = {
  dataset: "g",
  seed: 1,
  model: { hidden: 16 },
  sampler: { kind: "labor", fanouts: [2, 2], batchSize: 64 },
  stop: { epochs: EPOCHS, patience: null },
  checkpoint: { keep: "last", everySeconds: 0.05 },
  runtime: { ranks: 2, threads: 1, samplerWorkers: 0 },
};

/** The job process of one of a job's ranks. Its parent has the job's folder in its arguments. */
function rankOf({ id }: Job): number {
  const rows = execFileSync("ps", ["-Aww", "-o", "pid=,ppid=,args="], { encoding: "utf8" }).trim().split("\n");
  const processes = rows.map((row) => row.trim().split(/\s+/));
  const parent = processes.findLast(([, , , script, ...args]) => script?.endsWith("rank.js") && `${args}`.includes(id));
  return Number(processes.find(([, ppid]) => ppid === parent?.[0])?.[0]);
}

it.skipIf(!hasMpi)("ends as a straight run does after one of its ranks is killed", async () => {
  const storage = await freshStorage("embedded");
  const settings = readSettings({ port: "0", "data-dir": storage.dataDir, "log-level": "silent" }, {});
  const server = await startServer(settings, ENTRIES);
  onTestFinished(() => server.close().then(() => storage.dispose()));
  const client = new Client(server.url);
  await client.ok("POST", "/v1/datasets", { body: form({ name: "g", ...communities(300) }) });
  const straight = await client.run(RUN);

  let job = await client.ok<Job>("POST", "/v1/jobs", { json: RUN });
  while (!job.checkpoint && !job.endedAt) job = await client.ok<Job>("GET", `/v1/jobs/${job.id}?wait=0.02`);
  const victim = rankOf(job);
  process.kill(victim, "SIGKILL");

  const { events } = await client.stream(job.id);
  expect(JSON.stringify(events)).toMatch(new RegExp(`Its rank [01] \\(process ${victim} on .*killed by SIGKILL`));
  expect(events.flatMap(({ type, epoch }) => (type === "epoch" ? [epoch] : []))).toEqual(countFromOne(EPOCHS));
  job = await client.ok<Job>("GET", `/v1/jobs/${job.id}`);
  expect(job).toMatchObject({ status: "succeeded", attempts: 2, result: { metrics: straight.result?.metrics } });
});
