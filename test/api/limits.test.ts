import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import path from "node:path";
import zlib from "node:zlib";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { WebSocket } from "ws";
import { type AppOptions, buildApp } from "../../src/api/app.js";
import { checkJsonSize } from "../../src/api/json-size.js";
import type { App, Services } from "../../src/api/services.js";
import { readSettings } from "../../src/cli/settings.js";
import { openInstance } from "../../src/jobs/instance.js";
import { Predictor } from "../../src/jobs/predictor/predictor.js";
import type { DryRun, Job } from "../../src/spec/job-reply.js";
import { LIMITS } from "../../src/spec/limits.js";
import { freshStorage, type Storage } from "../db/databases.js";
import { Client, communities, expectProblem, form } from "./client.js";

const MIB = 2 ** 20;
const JSON_TYPE = { "content-type": "application/json" };
const FORM_TYPE = { "content-type": "multipart/form-data; boundary=b" };
const FILE_HEAD = '--b\r\nContent-Disposition: form-data; name="edges"; filename="e.csv"\r\n\r\n';
const ENDLESS = { dataset: "small", stop: { epochs: 1_000_000, patience: null }, runtime: { threads: 1 } };

let storage: Storage;
let instance: Awaited<ReturnType<typeof openInstance>>;
let services: Services;
let client: Client;
const apps: App[] = [];

async function serve(limits?: AppOptions["limits"]): Promise<Client> {
  const app = await buildApp(services, { limits });
  apps.push(app);
  return new Client(await app.listen({ host: "127.0.0.1", port: 0 }));
}

beforeAll(async () => {
  storage = await freshStorage("embedded");
  const flags = { "data-dir": storage.dataDir, "log-level": "silent", "memory-mb": "250", "upload-mb": "1" };
  const settings = readSettings(flags, {});
  instance = await openInstance(settings);
  services = { ...instance, predictor: new Predictor(instance, settings.predictorBytes) };
  client = await serve(settings.limits);
  await client.ok("POST", "/v1/datasets", { body: form({ name: "small", ...communities(150) }) });
});
afterAll(async () => {
  await instance.close(async () => {
    for (const app of apps) app.server.closeAllConnections();
    await Promise.all([...apps.map((app) => app.close()), services.predictor.close()]);
  });
  await storage.dispose();
});

/** A POST whose body is the caller's to send, or to hold back. */
function begin({ url }: Client, route: string, headers: http.OutgoingHttpHeaders): http.ClientRequest {
  const request = http.request(url + route, { method: "POST", headers, agent: new http.Agent({ keepAlive: true }) });
  request.on("error", () => {}).flushHeaders();
  return request;
}

async function answerTo(request: http.ClientRequest): Promise<object> {
  const [reply] = await once(request, "response");
  const { status, code } = JSON.parse(Buffer.concat(await reply.toArray()).toString());
  request.destroy();
  return { status, code, retry: reply.headers["retry-after"] };
}

const uploads = (): string[] => fs.readdirSync(path.join(storage.dataDir, "uploads"));
const nested = (depth: number): string => "[".repeat(depth) + "]".repeat(depth);
const post = (body: string, to = client) => to.request("POST", "/v1/jobs", { body, headers: JSON_TYPE });

it("shows the limits as they are set", async () => {
  const { limits } = await client.ok("GET", "/v1/system");
  expect(limits).toEqual({ ...LIMITS, uploadBytes: MIB, jobMemoryBytes: 250 * MIB });
});

describe("JSON", () => {
  it("is measured by its structure, whatever its strings hold", () => {
    const text = fc.string({ unit: fc.constantFrom(...'[]{}",:\\a') });
    const property = fc.property(fc.array(text), (words) => {
      const wrapped = (depth: number): string =>
        JSON.stringify(Array.from({ length: depth - 1 }).reduce((inner) => [...words, inner], words));
      checkJsonSize(wrapped(LIMITS.jsonDepth), "It");
      expect(() => checkJsonSize(wrapped(LIMITS.jsonDepth + 1), "It")).toThrow("64 deep");
    });
    fc.assert(property, { seed: 1 });
  });

  it("is refused when too deep, in a body or a part", async () => {
    expectProblem(await post(nested(65)), 413, "json-too-deep");
    expectProblem(
      await client.request("POST", "/v1/datasets", { body: form({ options: nested(65) }) }),
      413,
      "json-too-deep",
      "options",
    );
    const body = `--b\r\nContent-Disposition: form-data; name="options"\r\nContent-Type: application/json\r\n\r\n${nested(100_000)}\r\n--b--\r\n`;
    expectProblem(await client.request("POST", "/v1/datasets", { body, headers: FORM_TYPE }), 413, "json-too-deep");
  });

  it("is refused when it has too many values, objects or keys", async () => {
    expectProblem(await post(`[${"0,".repeat(LIMITS.jsonValues)}0]`), 413, "body-too-large", "values");
    expectProblem(await post(`[${"{},".repeat(LIMITS.jsonContainers)}0]`), 413, "body-too-large", "objects");
    expectProblem(await post(`{"tags":{${'"":0,'.repeat(LIMITS.columns)}"":0}}`), 413, "body-too-large", "keys");
  });

  it("is refused unread when its stated length is over", async () => {
    const request = begin(client, "/v1/jobs", { ...JSON_TYPE, "content-length": LIMITS.jsonBodyBytes + 1 });
    expect(await answerTo(request)).toMatchObject({ status: 413, code: "body-too-large" });
  });

  it("shares one budget, which small bodies pass by and a dropped one gives back", async () => {
    const tight = await serve({ bufferedBytes: MIB });
    const large = `${" ".repeat(MIB)}{}`;
    const held = begin(tight, "/v1/jobs", { ...JSON_TYPE, "content-length": MIB, expect: "100-continue" });
    await once(held, "continue");
    await vi.waitFor(async () => expectProblem(await post(large, tight), 503, "too-many-bodies"));
    const chunked = begin(tight, "/v1/jobs", JSON_TYPE).end(large);
    expect(await answerTo(chunked)).toEqual({ status: 503, code: "too-many-bodies", retry: "5" });
    expectProblem(await post("{}", tight), 400, "missing-field");
    held.destroy();
    await vi.waitFor(async () => expectProblem(await post(large, tight), 400, "missing-field"));
    expect(await answerTo(begin(tight, "/v1/jobs", JSON_TYPE).end(large))).toMatchObject({ code: "missing-field" });
  });
});

describe("an upload", () => {
  it.each(["/v1/datasets", "/v1/models"])(
    "to %s is refused by its stated length, or once it is over",
    async (route) => {
      const refusal = { status: 413, code: "upload-too-large" };
      expect(await answerTo(begin(client, route, { ...FORM_TYPE, "content-length": 2 ** 40 }))).toMatchObject(refusal);
      const chunked = { ...FORM_TYPE, "transfer-encoding": "chunked", "x-expected-entity-length": 2 ** 40 };
      expect(await answerTo(begin(client, route, chunked))).toMatchObject(refusal);
      const endless = begin(client, route, FORM_TYPE);
      endless.write((route === "/v1/models" ? FILE_HEAD.replace("edges", "file") : FILE_HEAD) + "a".repeat(2 * MIB));
      expect(await answerTo(endless)).toMatchObject(refusal);
      expect(uploads()).toEqual([]);
    },
  );

  it("is refused unread when the disk cannot hold it", async () => {
    const request = begin(await serve({ uploadBytes: 2 ** 52 }), "/v1/datasets", {
      ...FORM_TYPE,
      "content-length": 2 ** 51,
    });
    expect(await answerTo(request)).toMatchObject({ status: 507, code: "disk-full" });
  });

  it("may have only so many parts", async () => {
    const body = new FormData();
    for (let i = 0; i <= LIMITS.uploadParts; i++) body.append("name", "");
    expectProblem(await client.request("POST", "/v1/datasets", { body }), 413, "upload-too-large", "1000 parts");
  });
});

describe("sockets", () => {
  it("are closed when they stall, and leave no file, but a wait goes on", async () => {
    const impatient = await serve({ idleSeconds: 0.2 });
    const { id } = await client.ok<Job>("POST", "/v1/jobs", { json: ENDLESS });
    const waiting = impatient.request("GET", `/v1/jobs/${id}?wait=1`);
    const stalled = begin(impatient, "/v1/datasets", FORM_TYPE);
    stalled.write(`${FILE_HEAD}src,dst\n`);
    const silent = net.connect(Number(new URL(impatient.url).port), "127.0.0.1").resume();
    await Promise.all([once(stalled, "error"), once(silent, "close")]);
    await vi.waitFor(() => expect(uploads()).toEqual([]));
    expect((await waiting).body.id).toBe(id);
    await client.ok("POST", `/v1/jobs/${id}/cancel?wait=100`);
  });

  it("past the limit are told to come back, and may once one has closed", async () => {
    const full = await serve({ connections: 1 });
    const first = net.connect(Number(new URL(full.url).port), "127.0.0.1");
    await once(first, "connect");
    const reply = await full.request("GET", "/v1/jobs");
    expectProblem(reply, 503, "too-many-connections");
    expect(reply.headers.get("retry-after")).toBe("5");
    await full.ok("GET", "/healthz");
    first.destroy();
    await vi.waitFor(() => full.ok("GET", "/v1/jobs"));
  });

  it("for streams of either kind share a limit", async () => {
    const full = await serve({ streams: 1 });
    const { id } = await client.ok<Job>("POST", "/v1/jobs", { json: ENDLESS });
    const first = new WebSocket(`${full.url.replace("http", "ws")}/v1/jobs/${id}/stream`);
    await once(first, "open");
    await expect(full.stream(id)).rejects.toThrow("503");
    const headers = { accept: "text/event-stream" };
    expectProblem(await full.request("GET", `/v1/jobs/${id}/events`, { headers }), 503, "too-many-streams");
    await full.ok("POST", `/v1/jobs/${id}/cancel?wait=100`);
    await vi.waitFor(async () => expect((await full.stream(id)).code).toBe(1000), 10_000);
  });
});

describe("a star under a small memory limit", () => {
  const star = { dataset: "star", stop: { steps: 2 }, runtime: { threads: 1 } };
  beforeAll(async () => {
    const { nodes } = communities(6000);
    const edges = ["src,dst", ...nodes.slice(2).map((_, v) => `n0,n${v + 1}`)];
    await client.ok("POST", "/v1/datasets", {
      body: form({ name: "star", nodes, edges, options: { undirected: true } }),
    });
  });

  it("refuses a wide model with settings that run, whose predictions have limits too", async () => {
    const json = { ...star, model: { layers: 3, hidden: 8192 } };
    const { detail } = expectProblem(
      await client.request("POST", "/v1/jobs", { json }),
      422,
      "not-enough-memory",
      "has 250 MB",
    );
    const hidden = Number(/It fits with .*model\.hidden (\d+)/.exec(detail)?.[1]);
    const batchSize = Number(/sampler\.batchSize (\d+)/.exec(detail)?.[1]) || undefined;
    const job = await client.run({ ...star, name: "fitted", model: { layers: 3, hidden }, sampler: { batchSize } });
    expect([job.status, job.error]).toEqual(["succeeded", null]);

    const infer = (text: string | Buffer) =>
      client.request("POST", "/oip/v2/models/fitted/infer", {
        body: zlib.gzipSync(text),
        headers: { "content-encoding": "gzip" },
      });
    expectProblem(await infer(Buffer.alloc(LIMITS.jsonBodyBytes + 1)), 413, "body-too-large", "inflated");
    expectProblem(await infer(nested(65)), 413, "json-too-deep");
    const ask = (count: number) =>
      client.request("POST", "/v1/models/fitted/predict", { json: { nodes: Array(count).fill("n0") } });
    expectProblem(await ask(LIMITS.predictItems + 1), 413, "too-many-items");
    const model = await services.database.models.get("default", "fitted");
    vi.spyOn(services.database.models, "get").mockResolvedValueOnce({ ...model, bytes: 200 * MIB });
    expectProblem(await ask(1), 422, "not-enough-memory", "has 250 MB");
  });

  it("ends a job that outgrows its estimate, at the first attempt, and carries on", async () => {
    // The estimate knows only the mean degree, and every batch here reaches the whole graph.
    const json = { ...star, model: { layers: 4, hidden: 1400 }, sampler: { fanouts: [-1, -1, -1, -1], batchSize: 4 } };
    const { estimate } = await client.ok<DryRun>("POST", "/v1/jobs?dryRun=true", { json });
    expect(estimate.peakMemoryBytes).toBeLessThan(500 * MIB);
    const job = await client.run(json);
    expect(job).toMatchObject({
      status: "failed",
      error: { code: "out-of-memory", detail: expect.stringContaining("250 MB") },
    });
    expect((await client.stream(job.id)).events.filter(({ type }) => type === "status")).toHaveLength(3);
    expect((await client.run({ dataset: "small", stop: { steps: 1 } })).status).toBe("succeeded");
  });
});

it("names every type of a union, and a pattern in words", async () => {
  const json = { nodes: ["a"], add: { nodes: [{ id: "a", values: { x: {} } }] } };
  const kinds = "must be a string, a number, a boolean, null or a list, not an object";
  expectProblem(await client.request("POST", "/v1/models/m/predict", { json }), 400, "invalid-field", kinds);
  json.add.nodes[0].values.x = [1, "2"];
  expectProblem(
    await client.request("POST", "/v1/models/m/predict", { json }),
    400,
    "invalid-field",
    'x.1" must be a number or null',
  );
  expectProblem(await post('{"dataset":"small","optimizer":{"clipGradNorm":-1}}'), 400, "invalid-field", "must be > 0");
  expectProblem(
    await client.request("DELETE", "/v1/models/m/aliases/1st"),
    400,
    "invalid-field",
    "starts with a letter",
  );
});
