import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import path from "node:path";
import { text } from "node:stream/consumers";
import { expect, it } from "vitest";
import { namesIn } from "../../src/jobs/upkeep/data-folder.js";
import type { Dataset } from "../../src/spec/dataset-reply.js";
import { communities, expectProblem, form, type Reply } from "./client.js";
import { serveForTests } from "./serving.js";

const served = serveForTests();
const good = { nodes: ["id,x", "a,1", "b,2"], edges: ["src,dst", "a,b"] };
const ghost = { ...good, edges: [...good.edges, "b,ghost"] };

const upload = (parts: Parameters<typeof form>[0], query = "", headers = {}): Promise<Reply> =>
  served.client.request("POST", `/v1/datasets${query}`, { body: form(parts), headers });
const stored = (folder: string): Promise<string[]> => namesIn(path.join(served.storage.dataDir, folder));

it("takes parts in any order, and files over 1 MiB whole", async () => {
  const { nodes, edges } = communities(30_000);
  const { status, body, headers } = await upload({ edges, nodes, options: { undirected: true }, name: "größe 1" });
  expect(status).toBe(201);
  expect(body).toMatchObject({
    name: "größe 1",
    version: 1,
    status: "ready",
    counts: { nodes: 30_000, edges: 180_000 },
  });
  expect(await served.client.ok("GET", headers.get("location") ?? "")).toEqual(body);
  const route = `/v1/datasets/${encodeURIComponent("größe 1")}`;
  expect(await served.client.ok("GET", `${route}/report`)).toMatchObject({ nodeTypes: [{ count: 30_000 }] });

  expectProblem(await served.client.request("DELETE", route), 400, "version-required");
  expect((await served.client.request("DELETE", `${route}@1`)).status).toBe(204);
  expect(await stored("datasets")).not.toContain(body.id);
  expectProblem(await served.client.request("GET", route), 404, "dataset-not-found");
});

it("takes typed parts, with options under their names", async () => {
  const options = { "edges.käufer.likes.item": { src: "a", dst: "b" } };
  const { body } = await upload({ name: "typed", "edges.käufer.likes.item": ["a,b", "1,1"], options });
  expect(body.counts).toEqual({ nodes: 2, edges: 2, addedEdges: 1 });
  expectProblem(await upload({ "edges.user.item": good.edges }), 400, "unknown-field", "<relation>");
  expectProblem(await upload({ ...good, options: { ...options, undirect: true } }), 400, "unknown-field", "undirect");
});

it("adds rows to a base, which may be deleted while they are imported", async () => {
  const { body: first } = await upload({ name: "grown", ...good, options: { undirected: true } });
  const { body } = await upload({ base: "grown", nodes: ["id,x", "c,3"], edges: ["src,dst", "c,a"] }, "?wait=0");
  await served.client.ok("DELETE", "/v1/datasets/grown@1");
  expect(await served.client.ok("GET", `/v1/datasets/${body.id}?wait=60`)).toMatchObject({
    name: "grown",
    version: 2,
    counts: { nodes: 3, edges: 4 },
    base: { id: first.id, version: 1 },
  });
  expectProblem(await upload({ base: "grown@1", ...good }), 404, "dataset-not-found");
});

it("leaves nothing of refused data, not even a gap in the versions", async () => {
  const before = await stored("datasets");
  const { status, body } = await upload({ name: "refused", ...ghost });
  expect(status).toBe(422);
  expect(body.errors).toMatchObject([{ file: "edges.csv", line: 3, value: "ghost" }]);
  // An earlier test's addition may still wait for its merge.
  const scratch = (await stored("scratch")).filter((name) => !name.endsWith(".merge"));
  expect([await stored("uploads"), scratch, await stored("datasets")]).toEqual([[], [], before]);
  expect(await served.client.ok("GET", "/v1/datasets?name=refused")).toEqual({ items: [], next: null });
  expect((await upload({ name: "refused", ...good })).body.version).toBe(1);
});

it("keeps the failure of an import that was not waited for", async () => {
  const { status, body } = await upload(ghost, "?wait=0");
  expect([status, body.status, body.name]).toEqual([202, "importing", "nodes"]);
  const failed = await served.client.ok<Dataset>("GET", `/v1/datasets/${body.id}?wait=60`);
  expect(failed).toMatchObject({ status: "failed", error: { status: 422 } });
  const job = await served.client.request("POST", "/v1/jobs", { json: { dataset: body.id } });
  expectProblem(job, 409, "dataset-not-ready", "ghost");
});

it.each([
  [{ ...good, node: good.nodes }, "unknown-field", "/node", '"nodes"'],
  [{ ...good, options: { un_directed: true } }, "unknown-field", "/options/un_directed", '"undirected"'],
  [{ ...good, name: "a.b" }, "invalid-field", "/name", '"a.b"'],
  [{ nodes: "nodes.csv", edges: communities(50_000).edges }, "invalid-field", "/nodes", "-F nodes=@"],
  [{ name: "empty" }, "missing-field", "/edges", "no file"],
  [{ ...good, options: "{undirected" }, "invalid-json", undefined, '"options"'],
])("refuses malformed upload %# and keeps none of it", async (parts, code, pointer, words) => {
  const before = await stored("uploads");
  expect(expectProblem(await upload(parts), 400, code, words).errors?.[0].pointer).toBe(pointer);
  expect(before).toEqual(expect.arrayContaining(await stored("uploads")));
});

it("refuses a body that is cut short, and forgets an upload whose client leaves", async () => {
  const headers = { "content-type": "multipart/form-data; boundary=b" };
  const start = '--b\r\nContent-Disposition: form-data; name="edges"; filename="e.csv"\r\n\r\nsrc,dst\na,b\n';
  expectProblem(
    await served.client.request("POST", "/v1/datasets", { headers, body: start }),
    400,
    "invalid-multipart",
  );

  const request = http.request(`${served.client.url}/v1/datasets`, { method: "POST", headers });
  request.write(start);
  await expect.poll(() => stored("uploads"), { timeout: 20_000 }).toHaveLength(1);
  await once(request.destroy(), "error");
  await expect.poll(() => stored("uploads"), { timeout: 20_000 }).toEqual([]);
});

it("forgets an upload whose client leaves before its body is read", async () => {
  const head = "Host: localhost\r\nContent-Type: multipart/form-data; boundary=b\r\nContent-Length: 999";
  for (let i = 0; i < 10; i++) {
    const socket = net.connect(Number(new URL(served.client.url).port), "127.0.0.1");
    await once(socket.end(`POST /v1/datasets HTTP/1.1\r\n${head}\r\n\r\n--b\r\n`).resume(), "close");
  }
  expect((await upload({ name: "after", ...good })).status).toBe(201);
  await expect.poll(() => stored("uploads"), { timeout: 5000 }).toEqual([]);
});

it("passes over a form's file input that was left blank", async () => {
  const part = (name: string, file: string, text: string): string =>
    `--b\r\nContent-Disposition: form-data; name="${name}"; filename="${file}"\r\n` +
    `Content-Type: application/octet-stream\r\n\r\n${text}\r\n`;
  const body = `${part("archive", "", "")}${part("edges", "", "src,dst\na,b")}--b--\r\n`;
  const headers = { "content-type": "multipart/form-data; boundary=b" };
  expect(await served.client.ok("POST", "/v1/datasets", { headers, body })).toMatchObject({ counts: { edges: 1 } });
});

it("answers over HTTP/1.1 a client that offers to upgrade to HTTP/2", async () => {
  const headers = { connection: "Upgrade", upgrade: "h2c", "content-type": "application/json" };
  const request = http.request(`${served.client.url}/v1/datasets`, { method: "POST", headers });
  const [reply] = await once(request.end('{"source":"demo"}'), "response");
  expect(await text(reply)).toContain("demo-citations");
});

it("answers a repeated Idempotency-Key with the first dataset, if the files are the same", async () => {
  const key = { "idempotency-key": "nightly" };
  const first = await upload({ name: "nightly", ...good }, "", key);
  expect((await upload({ edges: good.edges, nodes: good.nodes, name: "nightly" }, "", key)).body).toEqual(first.body);
  expectProblem(await upload({ name: "nightly", ...ghost }, "", key), 422, "idempotency-key-reused");
  await expect.poll(() => stored("uploads")).toEqual([]);
});

it("imports what the catalogue lists", async () => {
  const { items } = await served.client.ok<{ items: { name: string }[] }>("GET", "/v1/catalog");
  const source = items[0].name;
  const dataset = await served.client.ok("POST", "/v1/datasets", { json: { source } });
  expect(dataset).toMatchObject({ name: source, status: "ready" });
  const typo = await served.client.request("POST", "/v1/datasets", { json: { source: `${source}s` } });
  expectProblem(typo, 400, "invalid-field", `"${source}"`);
});

it("takes a table of labels", async () => {
  const labels = ["id,date,churn", "a,2024-01-01,no", "a,2024-02-01,yes"];
  await upload({ name: "reviewed", edges: ["src,dst", "a,b"], "labels.node": labels });
  expect(await served.client.ok("GET", "/v1/datasets/reviewed/report")).toMatchObject({
    nodeTypes: [{ labels: { count: 2, time: "date", label: "churn" } }],
  });
});

it("takes molecules and their properties", async () => {
  const reply = await upload({ name: "atoms", molecules: ["1", "neon", "Ne 0 0 0"], properties: ["id,y", "neon,1"] });
  expect(reply.body).toMatchObject({ status: "ready", kind: "molecules", counts: { molecules: 1 }, warnings: [] });
});
