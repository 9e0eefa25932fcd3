import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from "vitest";
import type { Database } from "../../../src/db/database.js";
import type { ModelRow } from "../../../src/db/entities.js";
import { Predictor } from "../../../src/jobs/predictor/predictor.js";
import { DataFolder, namesIn } from "../../../src/jobs/upkeep/data-folder.js";
import { freshStorage, type Storage, silent } from "../../db/databases.js";
import { addDataset, addJob, PROJECT, RESULT } from "../../db/rows.js";
import { FAKE_ENTRIES } from "../fakes/entries.js";

let storage: Storage;
let database: Database;
let data: DataFolder;
let predictor: Predictor;
const models: Record<string, ModelRow> = {};

beforeAll(async () => {
  storage = await freshStorage("embedded");
  database = await storage.open();
  data = new DataFolder(storage.dataDir);
  const dataset = await addDataset(database, "base");
  for (const name of ["a", "b", "c", "damaged"]) {
    await addJob(database, dataset.id, {}, name);
    const job = await database.jobQueue.claim();
    assert(job);
    const file = path.join(storage.dataDir, name);
    fs.writeFileSync(file, name);
    await database.jobQueue.succeed(job, RESULT, await database.models.stage(job, { file, classes: [] }));
    models[name] = await database.models.get(PROJECT, name);
  }
});
beforeEach(() => {
  // Room for two of the fake's models.
  predictor = new Predictor({ database, data, entries: FAKE_ENTRIES, log: silent }, 250);
});
afterEach(async () => {
  await predictor.close();
  expect(await namesIn(data.scratch())).toEqual([]);
});
afterAll(async () => {
  await database.close();
  await storage.dispose();
});

async function ask(name: string, node = "n"): Promise<{ weights: string; pid: number; load: number; held: number }> {
  const [{ label }] = await predictor.predict(models[name], models[name].datasetId, { nodes: [node] });
  return JSON.parse(label ?? "");
}

it("loads a model once, and drops the least recently used to stay within its budget", async () => {
  const loads: number[] = [];
  for (const name of ["a", "b", "a", "c", "a", "b"]) loads.push((await ask(name)).load);
  expect(loads).toEqual([1, 2, 1, 3, 1, 4]);
  expect((await ask("b")).held).toBe(2);
});

it("answers simultaneous requests for more models than fit, each from its own", async () => {
  const names = ["a", "b", "c", "a", "b", "c"];
  const answers = await Promise.all(names.map((name) => ask(name)));
  expect(answers.map(({ weights }) => weights)).toEqual(names);
  expect(Math.max(...answers.map(({ load }) => load))).toBe(3);
});

it("lets go of a deleted model", async () => {
  await ask("a");
  await predictor.forget(models.a.id);
  expect((await ask("b")).held).toBe(1);
});

it("starts again when its process is killed, without failing a request", async () => {
  const { pid } = await ask("a");
  process.kill(pid, "SIGKILL");
  expect((await ask("a")).pid).not.toBe(pid);
});

it("reports a request that crashes it, and a model that will not load, and carries on", async () => {
  await expect(ask("a", "crash")).rejects.toMatchObject({ status: 503 });
  await expect(ask("damaged")).rejects.toMatchObject({ code: "damaged-model" });
  expect((await ask("a")).weights).toBe("a");
});

it("starts no new process for a request that its closing cuts off", async () => {
  await ask("a");
  const cutOff = expect(ask("b")).rejects.toMatchObject({ status: 503, code: "shutting-down" });
  await predictor.close();
  await cutOff;
});
