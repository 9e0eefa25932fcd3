import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { batches, metricsOf } from "../../src/integrations/mlflow-batches.js";
import { MlflowClient } from "../../src/integrations/mlflow-client.js";
import type { Job } from "../../src/spec/job-reply.js";
import { FOREVER } from "../db/rows.js";
import { deliveryOf, Receiver } from "../integrations/receiver.js";
import { type Curves, curvesOf, PYTHON, PYTHON_ENV, readWith, serveGraph, TRAINING } from "./curves.js";

type Run = { id: string; name: string; status: string; params: object; tags: object; metrics: Curves };

async function startMlflow(host: string): Promise<void> {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-test-"));
  const where = ["--host", "127.0.0.1", "--port", host.split(":")[1], "--backend-store-uri", "sqlite:///mlflow.db"];
  const env = { ...PYTHON_ENV, MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false" };
  // In a process group of its own, which its web server joins.
  const server = spawn(PYTHON, ["-m", "mlflow", "server", "--workers", "1", ...where], {
    cwd,
    env,
    detached: true,
    stdio: ["ignore", "ignore", "inherit"],
  });
  const exited = once(server, "exit");
  onTestFinished(async () => {
    if (server.pid && server.exitCode === null) process.kill(-server.pid, "SIGKILL");
    await exited;
    fs.rmSync(cwd, { recursive: true, maxRetries: 5 });
  });
  await vi.waitFor(async () => expect((await fetch(`http://${host}/health`)).ok).toBe(true), {
    timeout: 150_000,
    interval: 250,
  });
}

it("logs each job as one MLflow run, through an outage and a resume", { timeout: 400_000 }, async () => {
  const reserved = await new Receiver().start();
  reserved.close();
  const uri = `http://${reserved.host}`;
  const { client } = await serveGraph({ MLFLOW_TRACKING_URI: uri });
  const many = Object.fromEntries(Array.from({ length: 96 }, (_, i) => [`tag${i}`, "x"]));
  const tags = { ...many, "a?": "1", "a!": "\0", "../b/": "3", "mlflow.runName": "4" };
  const queued = await client.ok<Job>("POST", "/v1/jobs", { json: { ...TRAINING, tags } });
  // MLflow starts only once a delivery has found it down.
  await deliveryOf(client, queued.id, "mlflow", { status: "pending", error: expect.any(String) });
  await startMlflow(reserved.host);
  const job = await client.ok<Job>("GET", `/v1/jobs/${queued.id}?wait=100`);

  const { id } = await client.ok<Job>("POST", "/v1/jobs", {
    json: { dataset: "g", stop: { epochs: 100_000, patience: null } },
  });
  await client.until(id, ({ type }) => type === "epoch");
  const { progress } = await client.ok<Job>("POST", `/v1/jobs/${id}/cancel?wait=60`);
  const { run } = await deliveryOf(client, id, "mlflow");
  const api = new MlflowClient(uri, {});
  expect(await api.call(`runs/get?run_id=${run}`, undefined, FOREVER)).toMatchObject({
    run: { info: { status: "KILLED" } },
  });
  const stop = { epochs: (progress?.epoch ?? 0) + 20 };
  const resumed = await client.ok<Job>("POST", `/v1/jobs/${id}/resume?wait=100`, { json: { stop, shorten: true } });
  await deliveryOf(client, id, "mlflow");
  await deliveryOf(client, job.id, "mlflow");

  // As after a turn whose answer was lost.
  const [batch] = batches(
    "metrics",
    metricsOf([
      {
        step: 1,
        time: 1,
        values: [
          ["twice", 2],
          ["undefined", Number.NaN],
        ],
      },
    ]),
  );
  for (const _ of [1, 2]) await api.call("runs/log-batch", { run_id: run, ...batch }, FOREVER);

  const runs = await readWith<Run[]>("mlflow_runs.py", uri, "nodewise/default");
  expect(runs.map(({ name }) => name)).toEqual([id, job.id]);
  expect(runs[0]).toMatchObject({
    id: run,
    status: "FINISHED",
    tags: { "nodewise.stop": JSON.stringify(resumed.spec.type === "train" && resumed.spec.stop) },
    metrics: { ...(await curvesOf(client, resumed)), twice: [[1, 2]] },
  });
  expect(runs[1]).toMatchObject({
    status: "FINISHED",
    params: { "stop.epochs": "150", dataset: job.spec.dataset },
    tags: { ...many, a_: "1", "_./b_": "3", "tags.mlflow.runName": "4", "nodewise.model": job.result?.model },
    metrics: await curvesOf(client, job),
  });
});
