// Every address here is a server of this file's own, on loopback. The target also has a name, which stands for another machine.
import dns from "node:dns";
import fs from "node:fs";
import path from "node:path";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { download } from "../../src/datasets/catalog/download.js";
import { type DeliveryBatch, Undeliverable } from "../../src/integrations/integration.js";
import { MlflowClient } from "../../src/integrations/mlflow-client.js";
import { webhookIntegration } from "../../src/integrations/webhook.js";
import { Receiver } from "../integrations/receiver.js";

const SECRET = `whsec_${Buffer.alloc(32, 7).toString("base64")}`;
const { signal } = new AbortController();
let proxy: Receiver;
let target: Receiver;
let remote: string;
const { lookup } = dns;

beforeEach(async () => {
  proxy = await new Receiver((_, reply) => reply.end('"proxy"')).start();
  target = await new Receiver((_, reply) => reply.end('"target"')).start();
  remote = target.host.replace("127.0.0.1", "target.test");
  vi.spyOn(dns, "lookup").mockImplementation((_name, ...rest) => lookup("127.0.0.1", ...rest));
});

afterEach(() => {
  proxy.close();
  target.close();
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

function sendWebhook(webhook: string, allowed = [new URL(webhook).host]) {
  const parcel = { id: "1", notice: { time: "", webhook, job: { project: "p", status: "succeeded" } } };
  return webhookIntegration(allowed, SECRET).send(parcel as DeliveryBatch<object>, signal);
}

function fetchFile(origin: string) {
  const folder = fs.mkdtempSync(path.join(`${process.env.TEST_SCRATCH}`, "proxied-"));
  return download({ folder, backOffMs: [] }, `${origin}/a.zip`);
}

const SENDERS: [string, string, (origin: string) => Promise<unknown>][] = [
  ["a download", "/a.zip", fetchFile],
  ["MLflow", "/api/2.0/mlflow/runs/search", (origin) => new MlflowClient(origin, {}).call("runs/search", {}, signal)],
  ["a webhook", "/hook", (origin) => sendWebhook(`${origin}/hook`)],
];

it.each(SENDERS)(
  "sends %s through HTTP_PROXY, with its password, unless NO_PROXY has the host",
  async (_, route, send) => {
    vi.stubEnv("HTTP_PROXY", `http://user:p%40ss@${proxy.host}`);
    await send(`http://${remote}`);
    const headers = { host: remote, "proxy-authorization": `Basic ${btoa("user:p@ss")}` };
    expect(proxy.received).toMatchObject([{ url: `http://${remote}${route}`, headers }]);
    expect(target.received).toEqual([]);

    vi.stubEnv("NO_PROXY", "other.test, target.test");
    await send(`http://${remote}`);
    expect(proxy.received).toHaveLength(1);
    expect(target.received).toMatchObject([{ url: route }]);
    expect(target.received[0].headers).not.toHaveProperty("proxy-authorization");
  },
);

it.each(SENDERS)("asks HTTPS_PROXY for a tunnel for %s, and does not go round a refusal", async (_, _route, send) => {
  vi.stubEnv("HTTPS_PROXY", `http://${proxy.host}`);
  await expect(send(`https://${remote}`)).rejects.toThrow("The proxy answered 403");
  expect(proxy.tunnels).toEqual([remote]);
  expect(target.connections).toBe(0);
});

it.each(SENDERS)(
  "sends %s to a loopback host directly, even if the proxy's address cannot be read",
  async (_, _route, send) => {
    for (const address of [`http://${proxy.host}`, "no address"]) {
      vi.stubEnv("HTTP_PROXY", address);
      for (const name of ["127.0.0.1", "localhost"]) await send(`http://${remote.replace("target.test", name)}`);
    }
    expect([target.received.length, proxy.connections]).toEqual([4, 0]);
  },
);

it("follows a download's redirect from a loopback host through the proxy", async () => {
  vi.stubEnv("HTTP_PROXY", `http://${proxy.host}`);
  target.answer = (_, reply) => reply.writeHead(302, { location: `http://${remote}/b.zip` }).end();
  await fetchFile(`http://${target.host}`);
  expect(proxy.received).toMatchObject([{ url: `http://${remote}/b.zip` }]);
});

it("holds a webhook to its own host behind a proxy", async () => {
  vi.stubEnv("HTTP_PROXY", `http://${proxy.host}`);
  await expect(sendWebhook(`http://${remote}/`, [proxy.host])).rejects.toBeInstanceOf(Undeliverable);
  await expect(sendWebhook(`http://${proxy.host}/`, [remote])).rejects.toBeInstanceOf(Undeliverable);
  expect(proxy.connections).toBe(0);

  proxy.answer = (_, reply) => reply.writeHead(307, { location: `http://${proxy.host}/` }).end();
  await expect(sendWebhook(`http://${remote}/`)).rejects.toThrow("Redirects are not followed");
  expect([proxy.received.length, target.connections]).toEqual([1, 0]);
});

it("names a proxy's address that cannot be read, without repeating it", async () => {
  vi.stubEnv("HTTPS_PROXY", `user:hidden@${proxy.host}`);
  const { message } = await fetchFile(`https://${remote}`).catch((error) => error);
  expect(message).toContain("HTTPS_PROXY must be like");
  expect(message).not.toContain("hidden");
});
