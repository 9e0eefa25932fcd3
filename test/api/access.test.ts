import { describe, expect, it, onTestFinished } from "vitest";
import { buildApp } from "../../src/api/app.js";
import type { App, Services } from "../../src/api/services.js";
import { Client } from "./client.js";

const KEY = "a-key-that-is-long-enough";

/** It has no services, so a request that gets as far as the database is a 500. */
async function bareApp(adminKey?: string): Promise<App> {
  const app = await buildApp({} as Services, { adminKey });
  onTestFinished(() => app.close());
  return app;
}

describe("without a key", () => {
  it.each([
    [{ host: "localhost:8080" }, 200],
    [{ host: "[::1]:8080" }, 200],
    [{ host: "127.0.0.1:8080", origin: "http://127.0.0.1:8080" }, 200],
    [{ host: "rebound.example:8080" }, 403],
    [{ host: "127.0.0.1.rebound.example" }, 403],
    [{ host: "localhost:8080", origin: "https://elsewhere.example" }, 403],
    [{ host: "localhost:8080", origin: "http://localhost:3000" }, 403],
    [{ host: "localhost:8080", origin: "null" }, 403],
  ])("answers %j with %i", async (headers, status) => {
    expect((await (await bareApp()).inject({ url: "/v1/catalog", headers })).statusCode).toBe(status);
  });

  it("refuses a WebSocket from another origin", async () => {
    const url = await (await bareApp()).listen({ host: "127.0.0.1", port: 0 });
    await expect(new Client(url, { origin: "https://elsewhere.example" }).stream("job_1")).rejects.toThrow("403");
  });
});

describe("with a key", () => {
  it("guards every route of the contract but health", async () => {
    const app = await bareApp(KEY);
    const { paths } = (await app.inject("/openapi.json")).json<{ paths: Record<string, object> }>();
    const guarded = Object.keys(paths).filter((url) => url.startsWith("/v1/"));
    expect(Object.keys(paths).filter((url) => !guarded.includes(url))).toEqual(["/healthz", "/readyz"]);
    for (const url of guarded) {
      for (const method of Object.keys(paths[url])) {
        const reply = await app.inject({ method: method as "GET", url, headers: { authorization: "Bearer wrong" } });
        expect([url, reply.statusCode, reply.headers["www-authenticate"]]).toEqual([url, 401, "Bearer"]);
      }
    }
    await expect(new Client(await app.listen({ host: "127.0.0.1", port: 0 })).stream("job_1")).rejects.toThrow("401");
  });

  it("leaves health and docs open, and serves the key's holder under any host name", async () => {
    const app = await bareApp(KEY);
    for (const url of ["/healthz", "/docs", "/docs/static/swagger-ui.css", "/openapi.yaml"]) {
      expect([url, (await app.inject(url)).statusCode]).toEqual([url, 200]);
    }
    const headers = { host: "graphs.example", authorization: `Bearer ${KEY}` };
    expect((await app.inject({ url: "/v1/catalog", headers })).statusCode).toBe(200);
  });
});
