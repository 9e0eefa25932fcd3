// What the tests of TensorBoard and MLflow share: a real server with a graph, and the curves that a job should have.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { startServer } from "../../src/api/server.js";
import { readSettings } from "../../src/cli/settings.js";
import type { Job, JobEvent } from "../../src/spec/job-reply.js";
import type { Page } from "../../src/spec/list.js";
import { Client, communities, form } from "../api/client.js";
import { freshStorage } from "../db/databases.js";

export const PYTHON = process.env.CLIENTS_PYTHON ?? "python3";
export const PYTHON_ENV = { ...process.env, MLFLOW_DISABLE_TELEMETRY: "true", DO_NOT_TRACK: "true" };

/** [step, value], with null for NaN. */
export type Curves = Record<string, [number, number | null][]>;

export async function readWith<Printed>(script: string, ...args: string[]): Promise<Printed> {
  const file = fileURLToPath(new URL(script, import.meta.url));
  const { stdout } = await promisify(execFile)(PYTHON, [file, ...args], { env: PYTHON_ENV, maxBuffer: 2 ** 28 });
  return JSON.parse(stdout);
}

/** Until the test ends. Its dataset is "g". */
export async function serveGraph(env: NodeJS.ProcessEnv = {}): Promise<{ client: Client; dataDir: string }> {
  const { dataDir, dispose } = await freshStorage("embedded");
  const server = await startServer(readSettings({ port: "0", "data-dir": dataDir, "log-level": "silent" }, env));
  onTestFinished(() => server.close().then(dispose));
  const client = new Client(server.url);
  await client.ok("POST", "/v1/datasets", { body: form({ name: "g", ...communities(60) }) });
  return { client, dataDir };
}

export const TRAINING = { dataset: "g", logEvery: 1, stop: { epochs: 150, patience: null } };

/** One curve of each kind, from the job's own events and result. */
export async function curvesOf(client: Client, { id, result }: Job, round = (value: number) => value): Promise<Curves> {
  const { items } = await client.ok<Page<JobEvent>>("GET", `/v1/jobs/${id}/events?limit=10000`);
  const point = (step: unknown, value: unknown): [number, number] => [step as number, round(value as number)];
  const curve = (type: string, key: string): Curves[string] =>
    items.filter((event) => event.type === type).map(({ step, metrics }) => point(step, metrics?.[key]));
  return {
    train_loss: curve("step", "train_loss"),
    epoch_train_loss: curve("epoch", "train_loss"),
    val_acc: curve("epoch", "val_acc"),
    "final/test_acc": [point(result?.steps, result?.metrics?.test?.acc)],
    "baseline/majority_acc": [point(result?.steps, result?.baselines?.majority.acc)],
  };
}
