import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { pino } from "pino";
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { WebSocket } from "ws";
import { type AppOptions, buildApp } from "../../src/api/app.js";
import type { App } from "../../src/api/services.js";
import { readSettings } from "../../src/cli/settings.js";
import { type Instance, openInstance } from "../../src/jobs/instance.js";
import { Predictor } from "../../src/jobs/predictor/predictor.js";
import { ENTRIES } from "../../src/jobs/processes/child.js";
import type { Job } from "../../src/spec/job-reply.js";
import type { Page } from "../../src/spec/list.js";
import type { System } from "../../src/spec/system-reply.js";
import type { AuditEntry, Key } from "../../src/spec/teams.js";
import { freshStorage, type Storage } from "../db/databases.js";
import { eventually } from "../integrations/receiver.js";
import { FAKE_ENTRIES } from "../jobs/fakes/entries.js";
import { Client, communities, expectProblem, form, type Reply } from "./client.js";

/** With characters that neither a subprotocol nor a URL can hold as they are. */
const ADMIN_KEY = "an/operator's+key,long=enough";

let storage: Storage;
let instance: Instance;
let predictor: Predictor;
let app: App;
let url: string;
let operator: Client;
let logged = "";

type Member = Client & { id: string; key: string };
let risk: Member;
let ads: Member;
let dataset: string;
let trained: Job;
/** Runs until it is cancelled. */
let paused: Job;

const holding = (key: string, at = url): Client => new Client(at, { authorization: `Bearer ${key}` });
const streamUrl = (): string => `${url.replace("http", "ws")}/v1/jobs/${paused.id}/stream`;
const listen = (server: App): Promise<string> => server.listen({ host: "127.0.0.1", port: 0 });

async function member(project: string, role: string): Promise<Member> {
  const { id, key } = await operator.ok<Member>("POST", "/v1/keys", { json: { project, role } });
  return Object.assign(holding(key), { id, key });
}

/** Another API on the same database. */
async function serveAlso(options: AppOptions): Promise<string> {
  const other = await buildApp({ ...instance, predictor }, options);
  onTestFinished(() => other.close());
  return listen(other);
}

beforeAll(async () => {
  storage = await freshStorage("embedded");
  const imports = path.join(storage.dataDir, "imports");
  fs.mkdirSync(path.join(imports, "risk"), { recursive: true });
  fs.mkdirSync(path.join(imports, "ads"));
  const flags = { "data-dir": storage.dataDir, "import-dir": imports, "log-level": "silent" };
  instance = await openInstance(readSettings(flags, {}), { ...FAKE_ENTRIES, import: ENTRIES.import });
  predictor = new Predictor(instance, 2 ** 30);
  const log = pino({ level: "debug" }, { write: (line) => (logged += line) });
  app = await buildApp({ ...instance, predictor }, { adminKey: ADMIN_KEY, log });
  url = await listen(app);
  operator = holding(ADMIN_KEY);
  [risk, ads] = [await member("risk", "write"), await member("ads", "admin")];
  ({ id: dataset } = await risk.ok<Job>("POST", "/v1/datasets", { body: form({ name: "g", ...communities(30) }) }));
  trained = await risk.run({ dataset: "g" });
  paused = await risk.ok("POST", "/v1/jobs", { json: { dataset: "g", priority: 7, tags: { pauseAt: "1" } } });
  await risk.until(paused.id, ({ type }) => type === "step");
});
afterAll(async () => {
  await instance.close(() => app.close().then(() => predictor.close()));
  await storage.dispose();
});

it("answers 404 on every route that names another project's dataset, job or model", async () => {
  const model = trained.result?.model ?? "";
  const { paths } = await ads.ok<{ paths: Record<string, object> }>("GET", "/openapi.json");
  const owned = Object.keys(paths).filter((route) => /^\/v1\/(datasets|jobs|models)\/\{(ref|id)\}/.test(route));
  expect(owned.length).toBeGreaterThan(10);
  for (const route of owned) {
    const id = { datasets: dataset, jobs: trained.id, models: model }[route.split("/")[2]] ?? "";
    const json = /(predict|explain)$/.test(route) ? { nodes: ["n0"] } : undefined;
    for (const method of Object.keys(paths[route])) {
      const { status, body } = await ads.request(method.toUpperCase(), route.replace(/\{\w+\}/, id), { json });
      expect([method, route, status, body.code]).toEqual([
        method,
        route,
        404,
        `${route.split("/")[2].slice(0, -1)}-not-found`,
      ]);
    }
  }
  for (const json of [{ dataset }, { type: "inference", model }]) {
    expect((await ads.request("POST", "/v1/jobs", { json })).status).toBe(404);
  }
  const onTop = form({ base: dataset, edges: ["src,dst", "n0,n1"] });
  expectProblem(await ads.request("POST", "/v1/datasets", { body: onTop }), 404, "dataset-not-found");
  expectProblem(await ads.request("POST", "/v1/previews", { body: onTop }), 404, "dataset-not-found");
  await expect(ads.stream(trained.id)).rejects.toThrow("404");
  for (const list of ["datasets", "jobs", "models"]) expect((await ads.ok("GET", `/v1/${list}`)).items).toEqual([]);
});

it("shows a worker's jobs only to their project and the operator", async () => {
  const running = async (client: Client): Promise<string[]> =>
    (await client.ok<System>("GET", "/v1/system")).workers[0].jobs;
  expect([await running(risk), await running(operator), await running(ads)]).toEqual([[paused.id], [paused.id], []]);
});

it("queues a job with the priority that it asks for", async () => {
  expect((await instance.database.jobs.get("risk", paused.id)).priority).toBe(7);
});

it("imports only from the project's own folder, and repeats a reply after the file has gone", async () => {
  const file = path.join(storage.dataDir, "imports/risk/pay.csv");
  fs.writeFileSync(file, "src,dst\na,b\n");
  const load = (client: Client, edges: string): Promise<Reply> =>
    client.request("POST", "/v1/datasets", { json: { files: { edges } }, headers: { "idempotency-key": "local" } });
  for (const edges of ["risk/pay.csv", "../risk/pay.csv"]) expectProblem(await load(ads, edges), 422, "invalid-path");
  expectProblem(await load(await member("default", "write"), "risk/pay.csv"), 403, "local-import-off");
  const first = await load(risk, "pay.csv");
  expect(first.status).toBe(201);
  fs.rmSync(file);
  expect(await load(risk, "pay.csv")).toMatchObject({ status: 201, body: first.body });
  expectProblem(await load(risk, "other.csv"), 422, "idempotency-key-reused");
});

it("lets each role do what those below it may, and no more", async () => {
  const attempts: [string, string, object?][] = [
    ["GET", "/v1/models/g"],
    ["POST", "/v1/models/g/predict", { nodes: ["n0"] }],
    ["POST", `/v1/jobs/${trained.id}/cancel`],
    ["GET", "/v1/audit"],
  ];
  for (const [rank, role] of ["read", "predict", "write", "admin"].entries()) {
    const client = await member("risk", role);
    const replies = await Promise.all(attempts.map(([method, route, json]) => client.request(method, route, { json })));
    expect(replies.map(({ status }) => status)).toEqual(attempts.map((_, needed) => (needed <= rank ? 200 : 403)));
    const explained = await client.request("POST", "/v1/models/g/explain", { json: { nodes: ["n0"], top: 1 } });
    expect(explained.status).toBe(replies[1].status);
  }
});

it("keeps a project's admin to its own keys and trail", async () => {
  const json = { project: "risk", role: "read" };
  expectProblem(await ads.request("POST", "/v1/keys", { json }), 403, "foreign-project");
  expectProblem(await ads.request("GET", "/v1/audit?project=risk"), 403, "foreign-project");
  expectProblem(await ads.request("DELETE", `/v1/keys/${risk.id}`), 404, "key-not-found");
  const { key: _, ...own } = await ads.ok("POST", "/v1/keys", { json: { role: "read", name: "reports" } });
  expect((await ads.ok("GET", "/v1/keys")).items).toEqual([own, expect.objectContaining({ id: ads.id })]);
  const { items } = await ads.ok<Page<AuditEntry>>("GET", "/v1/audit");
  expect(items.map(({ actor, resource }) => [actor, resource])).toEqual([
    [ads.id, own.id],
    ["operator", ads.id],
  ]);
  const all = await operator.ok<Page<Key>>("GET", "/v1/keys");
  expect(all.items.map(({ id }) => id)).toEqual(expect.arrayContaining([risk.id, ads.id]));
});

it("gives a repeated request its key again, without storing it, and to no other sender", async () => {
  const create = (client: Client, role: string): Promise<Reply> =>
    client.request("POST", "/v1/keys", { json: { project: "ads", role }, headers: { "idempotency-key": "only-once" } });
  const [first, second] = await Promise.all([create(operator, "read"), create(operator, "read")]);
  expect([second.status, second.body]).toEqual([201, first.body]);
  await holding(String(first.body.key)).ok("GET", "/v1/jobs");
  expectProblem(await create(operator, "admin"), 422, "idempotency-key-reused");
  expect((await create(ads, "read")).body.key).not.toBe(first.body.key);
  const stored = JSON.stringify(await instance.database.source.query("SELECT * FROM keys, audit"));
  expect(stored).toContain(first.body.id);
  for (const secret of [String(first.body.key).slice(4), risk.key.slice(4), "only-once"])
    expect(stored).not.toContain(secret);
});

it("takes a WebSocket's key as a subprotocol, and ends the stream and the wait of a key that is revoked", async () => {
  const reader = await member("risk", "read");
  const open = async (key: string): Promise<WebSocket> => {
    const socket = new WebSocket(streamUrl(), [`nodewise.key.${encodeURIComponent(key)}`, "nodewise"]);
    await once(socket, "message");
    return socket;
  };
  await expect(open(ADMIN_KEY)).rejects.toThrow("404");
  await expect(open("wrong")).rejects.toThrow("401");
  const arrived = once(app.server, "request");
  const waiting = expect(reader.request("GET", `/v1/jobs/${paused.id}?wait=600`)).rejects.toThrow();
  await arrived;
  const [revoked, kept] = [await open(reader.key), await open(risk.key)];
  expect(revoked.protocol).toBe("nodewise");
  const closed = once(revoked, "close");
  await operator.ok("DELETE", `/v1/keys/${reader.id}`);
  expectProblem(await reader.request("GET", "/v1/jobs"), 401, "unauthorized");
  expect((await closed)[0]).toBe(1008);
  await waiting;
  expect(kept.readyState).toBe(WebSocket.OPEN);
  kept.close();
});

it("records changes, and neither reads, predictions, dry runs nor refusals", async () => {
  const headers = { "x-request-id": "deploy-42" };
  const queued = await risk.request<Job>("POST", "/v1/jobs?wait=0", { json: { dataset: "g" }, headers });
  expect(queued.headers.get("x-request-id")).toBe("deploy-42");
  const { id } = queued.body;
  await risk.ok("POST", "/v1/jobs?dryRun=true", { json: { dataset: "g" } });
  await risk.ok("POST", "/v1/models/g/predict", { json: { nodes: ["n0"] } });
  expectProblem(await risk.request("DELETE", `/v1/jobs/${id}`), 409, "job-not-ended");
  await risk.ok("POST", `/v1/jobs/${id}/cancel`);
  await risk.ok("DELETE", `/v1/jobs/${id}`);
  const page = await operator.ok<Page<AuditEntry>>("GET", "/v1/audit?project=risk&limit=2");
  const rest = await operator.ok<Page<AuditEntry>>("GET", `/v1/audit?project=risk&limit=1&cursor=${page.next}`);
  const shared = { project: "risk", actor: risk.id, resource: id };
  expect([...page.items, ...rest.items]).toMatchObject([
    { ...shared, action: "deleteJob", path: `/v1/jobs/${id}` },
    { ...shared, action: "cancelJob" },
    { ...shared, action: "createJob", path: "/v1/jobs", requestId: "deploy-42" },
  ]);
});

it("records a job while its request still waits, and only once", async () => {
  const headers = { "x-request-id": "patient" };
  const entries = async (): Promise<AuditEntry[]> =>
    (await operator.ok<Page<AuditEntry>>("GET", "/v1/audit")).items.filter(({ requestId }) => requestId === "patient");
  const json = { dataset: "g", tags: { pauseAt: "1" } };
  const waiting = risk.ok<Job>("POST", "/v1/jobs?wait=600", { json, headers });
  await eventually(async () => expect(await entries()).toHaveLength(1));
  await risk.ok("POST", `/v1/jobs/${(await entries())[0].resource}/cancel`);
  const { id } = await waiting;
  expect(await entries()).toMatchObject([{ action: "createJob", resource: id }]);
});

it("logs requests by their ids, and no key, wherever it was put", async () => {
  const keys = [risk.key, ADMIN_KEY, `nwk_${"5".repeat(64)}`];
  for (const key of keys) {
    const encoded = encodeURIComponent(key);
    for (const route of [`/v1/jobs?key=${encoded}`, `/v1/jobs/${encoded}`, `/${encoded}`, `/v1/jobs/%zz${encoded}`]) {
      const { headers } = await holding(key).request("GET", route, { headers: { "x-request-id": key } });
      expect(headers.get("x-request-id")).toMatch(/^[0-9a-f-]{36}$/);
    }
    await once(new WebSocket(`${url.replace("http", "ws")}/healthz?key=${encoded}`), "close");
    await once(new WebSocket(`${streamUrl()}?key=${encoded}`, ["nodewise", `nodewise.key.${encoded}`]), "error");
    const failure = Object.assign(new Error(`No ${key}`), { parameters: [key] });
    vi.spyOn(instance.database.jobs, "list").mockRejectedValueOnce(failure);
    expectProblem(await risk.request("GET", "/v1/jobs"), 500, "internal");
  }
  const lines = logged
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  for (const fields of [
    { level: 30, reqId: "deploy-42", method: "POST", route: "/v1/jobs", status: 202, project: "risk", actor: risk.id },
    { level: 30, status: 401 },
    { level: 20, status: 101 },
    { level: 20, route: "/v1/models/:ref/predict", status: 200 },
    { path: "/healthz?key=[key]" },
    { err: expect.objectContaining({ message: "No [key]" }) },
  ]) {
    expect(lines).toContainEqual(expect.objectContaining(fields));
  }
  for (const key of keys) for (const text of [key, encodeURIComponent(key)]) expect(logged).not.toContain(text);
});

it("answers 503, and not 401, while a key cannot be looked up", async () => {
  vi.spyOn(instance.database.keys, "find").mockRejectedValue(new Error("down"));
  onTestFinished(() => vi.mocked(instance.database.keys.find).mockRestore());
  expectProblem(await risk.request("GET", "/metrics"), 503, "database-unavailable");
  await operator.ok("GET", "/metrics");
});

it("limits each project's requests, but lets its admin revoke the key that used them up", async () => {
  const limited = await serveAlso({ adminKey: ADMIN_KEY, rateLimit: 2 });
  const greedy = await member("ads", "read");
  for (const _ of [1, 2]) await holding(greedy.key, limited).ok("GET", "/v1/jobs");
  const refused = await holding(ads.key, limited).request("GET", "/v1/jobs");
  expectProblem(refused, 429, "rate-limited");
  expect(Number(refused.headers.get("retry-after"))).toBeGreaterThan(0);
  await holding(risk.key, limited).ok("GET", "/v1/jobs");
  await holding(ads.key, limited).ok("GET", "/healthz");
  await holding(ads.key, limited).ok("DELETE", `/v1/keys/${greedy.id}`);
});

it("neither makes nor takes keys on a server that would not check them", async () => {
  const open = await serveAlso({});
  expectProblem(await holding("any", open).request("POST", "/v1/keys", { json: { role: "read" } }), 403, "keys-off");
  expectProblem(await holding(risk.key, open).request("GET", "/v1/jobs"), 403, "keys-off");
  expect((await new Client(open).ok("GET", "/v1/jobs")).items).toEqual([]);
});
