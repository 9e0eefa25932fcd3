import fs from "node:fs";
import path from "node:path";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { type RunningServer, startServer } from "../../src/api/server.js";
import { readSettings } from "../../src/cli/settings.js";
import { DeliveryQueue } from "../../src/db/delivery-queue.js";
import { projectSecret } from "../../src/integrations/webhook.js";
import { ENTRIES } from "../../src/jobs/processes/child.js";
import type { Job, JobEvent } from "../../src/spec/job-reply.js";
import type { Page } from "../../src/spec/list.js";
import { Client, communities, expectProblem, form } from "../api/client.js";
import { freshStorage, type Storage } from "../db/databases.js";
import { countFromOne } from "../db/rows.js";
import { FAKE_ENTRIES } from "../jobs/fakes/entries.js";
import { deliveryOf, eventually, Receiver } from "./receiver.js";

const SECRET = `whsec_${Buffer.alloc(32, 7).toString("base64")}`;
const STREAM = { accept: "text/event-stream" };
const [hooks, stranger, mlflow] = [new Receiver(), new Receiver(), new Receiver()];
let storage: Storage;
let server: RunningServer;
let client: Client;

const answerAsMlflow: Receiver["answer"] = ({ url }, reply) =>
  reply.end(
    JSON.stringify(
      url.endsWith("runs/create")
        ? { run: { info: { run_id: `r${mlflow.received.length}` } } }
        : { experiment: { experiment_id: "1" } },
    ),
  );

async function start(hosts: string, user = ""): Promise<void> {
  const env = {
    MLFLOW_TRACKING_URI: `http://${user}${mlflow.host}/`,
    NODEWISE_WEBHOOK_HOSTS: hosts,
    NODEWISE_WEBHOOK_SECRET: SECRET,
  };
  const settings = readSettings({ port: "0", "data-dir": storage.dataDir, "log-level": "silent" }, env);
  server = await startServer(settings, { ...FAKE_ENTRIES, import: ENTRIES.import });
  client = new Client(server.url);
}

const submit = (json: object): Promise<Job> => client.ok("POST", "/v1/jobs", { json: { dataset: "g", ...json } });
const sentTo = (route: string) => hooks.received.filter(({ url }) => url === route);
const eventsIn = (stream: string): JobEvent[] =>
  [...stream.matchAll(/^id: (\d+)\ndata: (.*)\n\n/gm)].map(([, id, data]) => ({
    ...JSON.parse(data),
    seq: Number(id),
  }));

beforeAll(async () => {
  await Promise.all([hooks.start(), stranger.start(), mlflow.start()]);
  mlflow.answer = answerAsMlflow;
  storage = await freshStorage("embedded");
  vi.stubEnv("MLFLOW_TRACKING_TOKEN", "a-token");
  await start(`${hooks.host},${stranger.host}`, "ann:p%40ss@");
  await client.ok("POST", "/v1/datasets", { body: form({ name: "g", ...communities(30) }) });
});

afterAll(async () => {
  await server.close();
  for (const receiver of [hooks, stranger, mlflow]) receiver.close();
  await storage.dispose();
  vi.unstubAllEnvs();
});

it("follows a job through a cancel and a resume, with no repeat or gap at any outlet", async () => {
  const { id } = await submit({ tags: { steps: "300", pauseAt: "120" }, webhook: `http://${hooks.host}/ends` });
  const live = client.request("GET", `/v1/jobs/${id}/events`, { headers: STREAM });
  await client.until(id, ({ step }) => step === 120);
  await client.ok("POST", `/v1/jobs/${id}/cancel?wait=60`);
  expect(eventsIn((await live).text).at(-1)?.status).toBe("cancelled");
  await deliveryOf(client, id, "webhook");
  const job = await client.ok<Job>("POST", `/v1/jobs/${id}/resume?wait=60`);
  await deliveryOf(client, id, "tensorboard");
  const { run } = await deliveryOf(client, id, "mlflow");
  const delivery = await deliveryOf(client, id, "webhook");

  const file = path.join(storage.dataDir, "tensorboard", "default", id, `events.out.tfevents.${id}`);
  const { bytes } = await client.request("GET", `/v1/jobs/${id}/tensorboard`);
  expect(fs.readFileSync(file).equals(bytes)).toBe(true);
  expect(bytes.toString("latin1").match(/train_loss/g)).toHaveLength(300);

  const bodies = mlflow.received.map(({ body }) => JSON.parse(body || "{}")).filter(({ run_id }) => run_id === run);
  const metrics = bodies.flatMap((body) => body.metrics ?? []);
  expect(metrics.filter(({ key }) => key === "train_loss").map(({ step }) => step)).toEqual(countFromOne(300));
  expect(new Set(metrics.map(({ key }) => key))).toEqual(new Set(["train_loss", "epoch"]));
  expect(bodies.at(-1)).toMatchObject({ status: "FINISHED", end_time: Date.parse(job.endedAt ?? "") });
  expect(JSON.stringify(bodies)).not.toContain("/ends");
  expect(mlflow.received.filter(({ url }) => url.endsWith("runs/create"))).toHaveLength(1);
  expect(mlflow.received[0].headers.authorization).toBe(`Basic ${btoa("ann:p@ss")}`);

  const { secret } = await client.ok<{ secret: string }>("POST", "/v1/webhook-secret/reveal");
  const [cancelled, { body, headers }] = sentTo("/ends");
  expect(new Webhook(secret).verify(cancelled.body, cancelled.headers)).toMatchObject({ type: "job.cancelled" });
  const data = { id, project: "default", model: job.result?.model, error: null };
  expect(new Webhook(SECRET).verify(body, headers)).toMatchObject({
    type: "job.succeeded",
    timestamp: job.endedAt,
    data,
  });
  expect(() => new Webhook(projectSecret(SECRET, "other")).verify(body, headers)).toThrow("No matching signature");
  expect(headers["webhook-id"]).toBe(delivery.id);
  expect(cancelled.headers["webhook-id"]).not.toBe(delivery.id);

  const route = `/v1/jobs/${id}/events`;
  const { items } = await client.ok<Page<JobEvent>>("GET", route);
  const from = (seen: unknown) =>
    client.request("GET", `${route}?after=3`, { headers: { ...STREAM, "last-event-id": String(seen) } });
  expect(eventsIn((await client.request("GET", `${route}?after=3`, { headers: STREAM })).text)).toEqual(items.slice(3));
  expect(eventsIn((await from(40)).text)).toEqual(items.slice(40));
  expect((await from(items.length)).status).toBe(204);
  expectProblem(await from("x"), 400, "invalid-field", "last-event-id");

  await client.ok("DELETE", `/v1/jobs/${id}`);
  await eventually(() => expect(fs.existsSync(path.dirname(file))).toBe(false));
});

it("retries a webhook under one id, follows no redirect, stops at a 410, and lets MLflow catch up", async () => {
  mlflow.answer = (_, reply) => reply.writeHead(503).end("<html>");
  hooks.answer = (_, reply) => reply.writeHead(307, { location: `http://${stranger.host}/` }).end();
  const { id, status } = await client.run({ dataset: "g", webhook: `http://${hooks.host}/moved` });
  expect(status).toBe("succeeded");
  await deliveryOf(client, id, "webhook", { status: "pending", error: expect.stringContaining("Redirects") });
  hooks.answer = (_, reply) => reply.writeHead(410).end();
  await deliveryOf(client, id, "mlflow", { status: "pending", error: expect.stringContaining("503") });
  mlflow.answer = answerAsMlflow;
  const failed = await deliveryOf(client, id, "webhook", { status: "failed", nextTryAt: null });
  expect(sentTo("/moved").map(({ headers }) => headers["webhook-id"])).toEqual(Array(failed.failures).fill(failed.id));
  expect(stranger.received).toEqual([]);
  await deliveryOf(client, id, "mlflow", { status: "delivered", failures: 0, error: null });
});

it("gives Prometheus figures by route pattern, and still does when the database is down", async () => {
  await client.request("GET", "/no/such/thing");
  const { text, headers } = await client.request("GET", "/metrics");
  expect(headers.get("content-type")).toContain("version=0.0.4");
  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      'nodewise_http_requests_total{method="DELETE",route="/v1/jobs/:id",status="204"} 1',
      'nodewise_http_requests_total{method="GET",route="unmatched",status="404"} 1',
      'nodewise_jobs{status="succeeded"} 1',
      'nodewise_jobs{status="queued"} 0',
      'nodewise_deliveries{outlet="webhook",status="failed"} 1',
      "nodewise_queue_oldest_seconds 0",
      "nodewise_database_up 1",
    ]),
  );
  expect(text).not.toMatch(/job_[0-9a-f]{8}|no\/such|^(?!nodewise_|#|$)/m);
  vi.spyOn(DeliveryQueue.prototype, "backlog").mockRejectedValueOnce(new Error("down"));
  const without = (await client.request("GET", "/metrics")).text;
  expect(without).toContain("nodewise_database_up 0");
  expect(without).toContain("nodewise_process_resident_memory_bytes");
  expect(without).not.toContain("nodewise_jobs");
});

it("shuts down while outlets hang, and then sends what is owed to the hosts that are still allowed", async () => {
  hooks.answer = stranger.answer = mlflow.answer = () => {};
  const deleted = await client.run({ dataset: "g", webhook: `http://${hooks.host}/owed` });
  const barred = await client.run({ dataset: "g", webhook: `http://${stranger.host}/barred` });
  await eventually(() => expect([sentTo("/owed").length, stranger.received.length]).toEqual([1, 1]));
  await client.ok("DELETE", `/v1/jobs/${deleted.id}`);
  const paused = await submit({ tags: { pauseAt: "1" } });
  const stream = await fetch(`${server.url}/v1/jobs/${paused.id}/events`, { headers: STREAM });
  await server.close();
  expect(await stream.text()).toMatch(/\n\n$/);

  hooks.answer = (_, reply) => reply.end();
  mlflow.answer = answerAsMlflow;
  await start(hooks.host);
  const json = { dataset: "g", webhook: `http://${stranger.host}/refused` };
  expectProblem(await client.request("POST", "/v1/jobs", { json }), 422, "webhook-not-allowed", stranger.host);
  await deliveryOf(client, barred.id, "webhook", {
    status: "failed",
    error: expect.stringContaining("NODEWISE_WEBHOOK_HOSTS"),
  });
  await deliveryOf(client, barred.id, "mlflow");
  expect(mlflow.received.at(-1)?.headers.authorization).toBe("Bearer a-token");
  await eventually(() => expect(sentTo("/owed")).toHaveLength(2));
  expect(sentTo("/owed")[1].body).toBe(sentTo("/owed")[0].body);
  expect(stranger.received).toHaveLength(1);
});
