import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";
import { afterAll, beforeAll, expect, it } from "vitest";
import { buildApp } from "../../src/api/app.js";
import type { App } from "../../src/api/services.js";
import { readSettings } from "../../src/cli/settings.js";
import { type Instance, openInstance } from "../../src/jobs/instance.js";
import { Predictor } from "../../src/jobs/predictor/predictor.js";
import { namesIn } from "../../src/jobs/upkeep/data-folder.js";
import type { Job } from "../../src/spec/job-reply.js";
import { describeOnEachDatabase, freshStorage, type Storage } from "../db/databases.js";
import { eventually } from "../integrations/receiver.js";
import { Client, communities, expectProblem, form, type RequestOptions } from "./client.js";

const ADMIN_KEY = "the-key-of-the-operator";
const STATE = `SELECT (SELECT json_agg(id ORDER BY id) FROM datasets) AS datasets,
  (SELECT json_agg(id ORDER BY id) FROM models) AS models, (SELECT json_agg(id ORDER BY id) FROM keys) AS keys,
  (SELECT json_agg((id, status, cancel_requested) ORDER BY id) FROM jobs) AS jobs,
  (SELECT json_agg(a ORDER BY alias) FROM model_aliases a) AS aliases,
  (SELECT json_agg(c ORDER BY resource, name) FROM version_counters c) AS versions`;

const upload = (name: string): FormData => form({ name, ...communities(30) });

describeOnEachDatabase("An action", (kind) => {
  let storage: Storage;
  let instance: Instance;
  let predictor: Predictor;
  let app: App;
  let operator: Client;
  let trained: Job;
  let weights: Buffer;

  const query = (sql: string): Promise<unknown[]> => instance.database.source.query(sql);
  const entries = (): Promise<unknown[]> => query("SELECT action FROM audit ORDER BY ordinal");
  const newKey = (role: string): Promise<{ id: string; key: string }> =>
    operator.ok("POST", "/v1/keys", { json: { role } });

  function modelFile(): FormData {
    const body = form({ name: "copy", dataset: "g" });
    body.append("file", new Blob([new Uint8Array(weights)]), "model.safetensors");
    return body;
  }

  beforeAll(async () => {
    storage = await freshStorage(kind);
    const flags = { "data-dir": storage.dataDir, "database-url": storage.databaseUrl, "log-level": "silent" };
    instance = await openInstance(readSettings(flags, {}));
    predictor = new Predictor(instance, 2 ** 28);
    app = await buildApp({ ...instance, predictor, webhookSecretOf: () => "whsec_secret" }, { adminKey: ADMIN_KEY });
    operator = new Client(await app.listen({ host: "127.0.0.1", port: 0 }), { authorization: `Bearer ${ADMIN_KEY}` });
    await operator.ok("POST", "/v1/datasets", { body: upload("g") });
    trained = await operator.run({ dataset: "g", name: "m", stop: { epochs: 1 } });
    weights = (await operator.request("GET", "/v1/models/m/weights")).bytes;
  });

  afterAll(async () => {
    await instance.close(() => app.close().then(() => predictor.close()));
    await storage.dispose();
  });

  it("leaves no entry if its data is refused", async () => {
    const before = await entries();
    const reply = await operator.request("POST", "/v1/datasets", {
      body: form({ name: "bad", nodes: ["id", "a", "a"] }),
    });
    expect(reply.status).toBe(422);
    expect(await entries()).toEqual(before);
  });

  it.each<[string, () => FormData | string]>([
    ["/v1/datasets", () => upload("g")],
    ["/v1/models", modelFile],
    ["/v1/jobs", () => JSON.stringify({ dataset: "g" })],
    ["/v1/models/m/predict", () => JSON.stringify({ nodes: ["n0"] })],
  ])("gets 401 from %s, and keeps nothing, if its key is revoked while its body is sent", async (route, content) => {
    const { id, key } = await newKey("write");
    const body = content();
    const encoded = new Response(body);
    const bytes = Buffer.from(await encoded.arrayBuffer());
    const type = typeof body === "string" ? "application/json" : String(encoded.headers.get("content-type"));
    const sending = http.request(operator.url + route, {
      method: "POST",
      headers: { authorization: `Bearer ${key}`, "content-type": type, "content-length": bytes.length },
    });
    const arrived = once(app.server, "request");
    sending.write(bytes.subarray(0, -10));
    await arrived;
    // The key has been accepted once this lookup, which the request shares, has ended.
    expect(await instance.database.keys.find(key)).toMatchObject({ id });
    await operator.ok("DELETE", `/v1/keys/${id}`);
    const before = [await query(STATE), await entries()];
    const [reply] = await once(sending.end(bytes.subarray(-10)), "response");
    expect(await json(reply)).toMatchObject({ status: 401, detail: expect.stringContaining("while this request") });
    expect([await query(STATE), await entries()]).toEqual(before);
    await eventually(async () => expect(await namesIn(instance.data.upload())).toEqual([]));
    expect(await query("SELECT 1 FROM model_chunks WHERE model_id NOT IN (SELECT id FROM models)")).toEqual([]);
  });

  it("may revoke its own key, and of two keys that revoke each other one remains", async () => {
    const revoke = ({ key }: { key: string }, { id }: { id: string }): Promise<number> =>
      new Client(operator.url, { authorization: `Bearer ${key}` })
        .request("DELETE", `/v1/keys/${id}`)
        .then(({ status }) => status);
    const [own, first, second] = await Promise.all([newKey("admin"), newKey("admin"), newKey("admin")]);
    expect(await revoke(own, own)).toBe(204);
    expect((await Promise.all([revoke(first, second), revoke(second, first)])).sort()).toEqual([204, 401]);
  });

  it("is not done, on any route, unless its entry is written", async () => {
    const spare = await operator.ok("POST", "/v1/datasets", { body: upload("spare") });
    const key = await newKey("read");
    // From here on jobs stay queued.
    await instance.worker.drain();
    const queued = await operator.ok<Job>("POST", "/v1/jobs", { json: { dataset: "g" } });
    const attempts: [string, string, string, RequestOptions?][] = [
      ["createJob", "POST", "/v1/jobs", { json: { dataset: "g" } }],
      ["cancelJob", "POST", `/v1/jobs/${queued.id}/cancel`],
      ["resumeJob", "POST", `/v1/jobs/${queued.id}/resume`],
      ["resumeJob", "POST", `/v1/jobs/${trained.id}/resume`, { json: { stop: { epochs: 2 } } }],
      ["deleteJob", "DELETE", `/v1/jobs/${trained.id}`],
      ["importModel", "POST", "/v1/models", { body: modelFile() }],
      ["setModelAlias", "PUT", "/v1/models/copy/aliases/prod", { json: { version: 1 } }],
      ["deleteModelAlias", "DELETE", "/v1/models/copy/aliases/prod"],
      ["deleteModel", "DELETE", "/v1/models/copy@1"],
      ["deleteDataset", "DELETE", `/v1/datasets/${spare.id}`],
      ["createDataset", "POST", "/v1/datasets?wait=0", { body: upload("g") }],
      ["createKey", "POST", "/v1/keys", { json: { role: "read" } }],
      ["deleteKey", "DELETE", `/v1/keys/${key.id}`],
      ["revealWebhookSecret", "POST", "/v1/webhook-secret/reveal"],
    ];
    const folders = (): string[][] =>
      ["datasets", "jobs"].map((name) => fs.readdirSync(path.join(storage.dataDir, name)));
    for (const [action, method, route, options] of attempts) {
      const before = [await query(STATE), folders()];
      await query("ALTER TABLE audit ADD CONSTRAINT unwritable CHECK (false) NOT VALID");
      expectProblem(await operator.request(method, route, options), 500, "internal");
      expect([await query(STATE), folders()], action).toEqual(before);
      await query("ALTER TABLE audit DROP CONSTRAINT unwritable");
      const earlier = await entries();
      await operator.ok(method, route, options);
      expect(await entries()).toEqual([...earlier, { action }]);
    }
  });
});
