import { describe, expect, it, onTestFinished } from "vitest";
import { buildApp } from "../../src/api/app.js";
import { FAILURES_A_MINUTE } from "../../src/api/rate-limits.js";
import { roleFor } from "../../src/api/roles.js";
import type { App, Services } from "../../src/api/services.js";
import { readSettings } from "../../src/cli/settings.js";
import { Client } from "./client.js";

const KEY = "a-key-that-is-long-enough";

/** It has no services, so a request that gets as far as the database is a 500. */
async function bareApp(adminKey?: string, allowedOrigins?: string[]): Promise<App> {
  const app = await buildApp({} as Services, { adminKey, allowedOrigins });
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
    const open = ["/healthz", "/readyz", "/oip/v2/health/live", "/oip/v2/health/ready"];
    const guarded = Object.keys(paths).filter((url) => !open.includes(url));
    expect(guarded).toContain("/v1/keys");
    for (const [url, operations] of Object.entries(paths)) {
      for (const { responses } of Object.values(operations))
        expect([url, 401 in responses]).toEqual([url, guarded.includes(url)]);
    }
    for (const url of guarded) {
      for (const method of Object.keys(paths[url])) {
        const reply = await app.inject({ method: method as "GET", url, headers: { authorization: "Bearer wrong" } });
        expect([url, reply.statusCode, reply.headers["www-authenticate"]]).toEqual([url, 401, "Bearer"]);
      }
    }
    await expect(new Client(await app.listen({ host: "127.0.0.1", port: 0 })).stream("job_1")).rejects.toThrow("401");
  });

  it("stops an address from trying keys, but not from using the one that it already had", async () => {
    const app = await bareApp(KEY);
    const send = async (remoteAddress: string, key: string): Promise<number> =>
      (await app.inject({ url: "/v1/catalog", remoteAddress, headers: { authorization: `Bearer ${key}` } })).statusCode;
    expect(await send("192.0.2.1", KEY)).toBe(200);
    for (const address of ["192.0.2.1", "192.0.2.2"]) {
      for (let i = 0; i < FAILURES_A_MINUTE; i++) expect(await send(address, "wrong")).toBe(401);
      expect(await send(address, "wrong")).toBe(429);
    }
    expect([await send("192.0.2.1", KEY), await send("192.0.2.2", KEY), await send("192.0.2.3", KEY)]).toEqual([
      200, 429, 200,
    ]);
  });

  it("lets only the allowed origins read replies", async () => {
    const origin = "https://app.example";
    const app = await bareApp(KEY, readSettings({ "admin-key": KEY, "allowed-origins": origin }, {}).allowedOrigins);
    const send = async (method: "GET" | "OPTIONS", from: string): Promise<unknown[]> => {
      const { statusCode, headers } = await app.inject({ method, url: "/v1/catalog", headers: { origin: from } });
      return [statusCode, headers["access-control-allow-origin"]];
    };
    expect(await send("OPTIONS", origin)).toEqual([204, origin]);
    expect(await send("GET", origin)).toEqual([401, origin]);
    expect(await send("OPTIONS", "https://elsewhere.example")).toEqual([401, undefined]);
    expect(() => readSettings({ "allowed-origins": origin }, {})).toThrow("NODEWISE_ADMIN_KEY must be set");
    expect(() => readSettings({ "admin-key": KEY, "allowed-origins": `${origin}/` }, {})).toThrow("no path");
  });

  it.each([
    ["GET", "/oip/v2/health/ready", undefined],
    ["GET", "/oip/v2/models/:name/ready", "read"],
    ["POST", "/oip/v2/models/:name/versions/:version/infer", "predict"],
    ["GET", "/metrics", "read"],
    ["PUT", "/v1/models/:name/aliases/:alias", "write"],
    ["POST", "/healthz", "write"],
    ["HEAD", "/v1/keys", "admin"],
  ])("guards %s %s with the role %s", (method, route, role) => {
    expect(roleFor(method, route)).toBe(role);
  });

  it("leaves health and docs open, and serves the key's holder under any host name", async () => {
    const app = await bareApp(KEY);
    for (const url of ["/", "/assets/main.js", "/healthz", "/docs", "/docs/static/swagger-ui.css", "/openapi.yaml"]) {
      expect([url, (await app.inject(url)).statusCode]).toEqual([url, 200]);
    }
    const headers = { host: "graphs.example", authorization: `Bearer ${KEY}` };
    expect((await app.inject({ url: "/v1/catalog", headers })).statusCode).toBe(200);
  });
});
