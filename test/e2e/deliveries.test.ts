// What commands send to other servers when they start a server of their own.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { freshStorage } from "../db/databases.js";
import { Receiver } from "../integrations/receiver.js";
import { BIN, CLEAN_ENV } from "./process.js";

const TRAIN = ["train", "demo-citations", "--epochs", "1", "--no-baselines", "--json"];
const REPLY = JSON.stringify({ run: { info: { run_id: "r" } }, experiment: { experiment_id: "1" } });

it("logs only the job that ran with MLflow, to its end, and sends nothing from a command that runs none", async () => {
  const storage = await freshStorage("embedded");
  // Slower than the job, so that the command has to wait for it.
  const mlflow = await new Receiver((_, reply) => setTimeout(() => reply.end(REPLY), 200)).start();
  const hooks = await new Receiver((_, reply) => reply.writeHead(503).end()).start();
  onTestFinished(async () => {
    mlflow.close();
    hooks.close();
    await storage.dispose();
  });
  const env = {
    ...CLEAN_ENV,
    PORT: "0",
    NODEWISE_DATA_DIR: storage.dataDir,
    NODEWISE_WEBHOOK_HOSTS: hooks.host,
    NODEWISE_WEBHOOK_SECRET: `whsec_${Buffer.alloc(32, 7).toString("base64")}`,
  };
  const nodewise = (args: string[], uri = `http://${mlflow.host}`) =>
    promisify(execFile)(process.execPath, [BIN, ...args], { env: { ...env, MLFLOW_TRACKING_URI: uri } });

  const unlogged = await nodewise(TRAIN, "sqlite:///mlflow.db");
  expect(unlogged.stderr).toContain("MLFLOW_TRACKING_URI is ignored");

  const logged = await nodewise([...TRAIN, "--spec", JSON.stringify({ webhook: `http://${hooks.host}/` })]);
  const created = mlflow.received.filter(({ url }) => url.endsWith("runs/create"));
  expect(created.map(({ body }) => JSON.parse(body).run_name)).toEqual([JSON.parse(logged.stdout).id]);
  expect(JSON.parse(mlflow.received.at(-1)?.body ?? "{}").status).toBe("FINISHED");
  expect(logged.stderr).toContain("The delivery to webhook is unfinished. The receiver answered 503.");

  const database = await storage.open();
  await database.source.query("UPDATE deliveries SET due_at = now(), sent_seq = 0 WHERE outlet <> 'tensorboard'");
  await database.close();
  const before = [mlflow.connections, hooks.connections];
  expect(JSON.parse((await nodewise(["jobs", "--json"])).stdout).items).toHaveLength(2);
  expect([mlflow.connections, hooks.connections]).toEqual(before);
});
