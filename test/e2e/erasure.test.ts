// Follows the erasure in docs/production.md, and then looks for what was erased wherever the server keeps anything.
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { readSettings } from "../../src/cli/settings.js";
import { openInstance } from "../../src/jobs/instance.js";
import type { Holders } from "../../src/spec/dataset-reply.js";
import { communities, expectProblem, form } from "../api/client.js";
import { newFolder } from "../datasets/uploads.js";
import { freshStorage } from "../db/databases.js";
import { BIN, CLEAN_ENV, ServerProcess } from "./process.js";

/** The person's id and town; and an id and a file's name that only the list has. */
const PLANTED = /zelda|Hammerfest|stranger|request-of/;

function filesMatching(folder: string, pattern: RegExp): string[] {
  return fs.readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => {
    const file = path.join(folder, name);
    return fs.statSync(file).isFile() && pattern.test(fs.readFileSync(file, "latin1"));
  });
}

/** The tables of which a row has a planted string, as text or as bytes. */
async function tablesHolding(dataDir: string): Promise<string[]> {
  const instance = await openInstance(readSettings({ "data-dir": dataDir, "log-level": "silent" }, {}));
  const { source } = instance.database;
  const holding: string[] = [];
  for (const { tablename } of await source.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")) {
    const rows: object[] = await source.query(`SELECT * FROM ${tablename}`);
    const cells = rows
      .flatMap(Object.values)
      .map((cell) => (ArrayBuffer.isView(cell) ? Buffer.from(cell as Buffer) : JSON.stringify(cell)));
    if (PLANTED.test(cells.join())) holding.push(tablename);
  }
  await instance.close(async () => {});
  return holding;
}

it("leaves nothing of an erased node, nor of the list that named it", async () => {
  const storage = await freshStorage("embedded");
  const server = await ServerProcess.start(storage);
  onTestFinished(async () => {
    await server.stop();
    await storage.dispose();
  });
  const { client } = server;
  const nodewise = async (...args: string[]): Promise<string> =>
    (await promisify(execFile)(process.execPath, [BIN, ...args, "--url", client.url], { env: CLEAN_ENV })).stdout;
  const graph = communities(30);
  const nodes = graph.nodes.map((row, i) => `${row},${i === 0 ? "town" : ["Oslo", "Bergen"][i % 2]}`);
  nodes.splice(1, 0, "zelda,x,train,1,2,3,Hammerfest");
  const edges = [...graph.edges, "zelda,n1"];
  await client.ok("POST", "/v1/datasets", { body: form({ name: "people", nodes, edges }) });
  await client.ok("POST", "/v1/datasets", {
    body: form({ name: "fork", base: "people", edges: ["src,dst", "n1,n2"] }),
  });
  const quick = { stop: { epochs: 1 }, baselines: false, importance: false, runtime: { backend: "js" } };
  const old = await client.run({ ...quick, dataset: "people", name: "old" });

  const list = path.join(newFolder(), "request-of-z.csv");
  fs.writeFileSync(list, "zelda\nstranger\n");
  expectProblem(
    await client.request("POST", "/v1/datasets", { body: form({ remove: ["zelda"] }) }),
    400,
    "missing-field",
    "base",
  );
  // A refusal that comes after the reply is stored.
  const headers = { "idempotency-key": "erase" };
  const body = form({ name: "refused", base: "people@1", remove: ["zelda", "stranger"] });
  const { id } = await client.ok("POST", "/v1/datasets?wait=0", { body, headers });
  expect(await client.ok("GET", `/v1/datasets/${id}?wait=60`)).toMatchObject({ error: { code: "unknown-rows" } });
  expect(await nodewise("amend", "people", `remove=${list}`, "--unknown-removals", "skip")).toMatch(
    /people@2.*30 nodes.*purge/s,
  );
  const heir = await client.run({ dataset: "people@2", from: "old", name: "heir", stop: quick.stop, baselines: false });
  const fresh = await client.run({ ...quick, dataset: "people@2", name: "fresh" });
  expect([old.status, heir.status, fresh.status]).toEqual(["succeeded", "succeeded", "succeeded"]);

  const holders = await client.ok<Holders>("GET", "/v1/datasets/people@2/holders");
  expect(holders).toMatchObject({
    datasets: [{ name: "people", version: 1 }],
    related: [{ name: "refused" }, { name: "fork" }],
    sharesFiles: false,
    models: [{ name: "heir" }, { name: "old" }],
    jobs: [heir.id, old.id],
    untraced: [],
  });
  expect(filesMatching(path.join(storage.dataDir, "jobs"), PLANTED)).not.toEqual([]);
  await client.ok("PUT", "/v1/models/old/aliases/live", { json: { version: 1 } });
  await expect(nodewise("purge", "people@2", "--yes")).rejects.toThrow(/Nothing was deleted.*old@live/);
  expect(await client.ok("GET", "/v1/datasets/people@2/holders")).toEqual({ ...holders, inUse: ["old@live"] });
  for (const route of ["models/old/aliases/live", `jobs/${old.id}`, "models/old@1"])
    await client.request("DELETE", `/v1/${route}`);
  const orphans = await client.ok<Holders>("GET", "/v1/datasets/people@2/holders");
  expect([orphans.models, orphans.untraced]).toEqual([[], [holders.models[0].id, heir.id]]);
  for (const route of [`jobs/${heir.id}`, "models/heir@1"]) await client.request("DELETE", `/v1/${route}`);
  await client.run({ ...quick, dataset: "people@1", name: "old" });
  await nodewise("purge", "people@2", "--yes");
  // Another dataset has rows that exist nowhere else, so it is the user who deletes it.
  expect(await client.ok("GET", "/v1/datasets/people@2/holders")).toMatchObject({
    datasets: [],
    models: [],
    jobs: [],
    related: holders.related,
  });
  for (const { id } of holders.related) await client.request("DELETE", `/v1/datasets/${id}`);

  // A plain correction leaves the old value in a shared file, and one that may clear cells does not.
  const towns = [
    "id,town",
    ...Array.from({ length: 200 }, (_, i) => `t${i},${i === 5 ? "Hammerfest" : `Town ${i % 4}`}`),
  ];
  await client.ok("POST", "/v1/datasets", { body: form({ name: "towns", nodes: towns, edges: ["src,dst", "t0,t1"] }) });
  for (const options of [{}, { blankCells: "clear" }]) {
    const body = form({ base: "towns", nodes: ["id,town", "t5,Town 1"], options: JSON.stringify(options) });
    await client.ok("POST", "/v1/datasets", { body });
    const { sharesFiles } = await client.ok<Holders>("GET", "/v1/datasets/towns/holders");
    expect(sharesFiles).toBe(!options.blankCells);
  }
  await nodewise("purge", "towns@3", "--yes");
  const { predictions } = await client.ok("POST", "/v1/models/fresh/predict", { json: { nodes: ["n0", "zelda"] } });
  expect(predictions).toMatchObject([{ label: expect.any(String) }, { error: expect.anything() }]);

  await server.stop();
  // Postgres's own files keep deleted rows until it reuses their space, but it never saw the list.
  expect(filesMatching(storage.dataDir, PLANTED).filter((name) => !name.startsWith("database"))).toEqual([]);
  expect(filesMatching(storage.dataDir, /stranger|request-of/)).toEqual([]);
  expect(await tablesHolding(storage.dataDir)).toEqual([]);
});
