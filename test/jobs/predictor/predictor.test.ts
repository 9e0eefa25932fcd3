import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { followAliasMoves } from "../../../src/api/move-alias.js";
import type { Services } from "../../../src/api/services.js";
import type { Database } from "../../../src/db/database.js";
import type { ModelRow } from "../../../src/db/entities.js";
import type { PredictorOptions } from "../../../src/jobs/predictor/options.js";
import { Predictor } from "../../../src/jobs/predictor/predictor.js";
import { DataFolder, namesIn } from "../../../src/jobs/upkeep/data-folder.js";
import type { TrainSpec } from "../../../src/spec/job-spec.js";
import type { Prediction, Question } from "../../../src/spec/prediction.js";
import { freshStorage, type Storage, silent } from "../../db/databases.js";
import { addDataset, addJob, PROJECT, RESULT } from "../../db/rows.js";
import { FAKE_ENTRIES } from "../fakes/entries.js";

const SPEC = { task: { kind: "node-classification" }, model: { layers: 2, hidden: 64 }, sampler: {} } as TrainSpec;
const ADD = { nodes: Array.from({ length: 1000 }, (_, i) => ({ id: `new-${i}` })) };
const MANY = Array.from({ length: 5000 }, (_, i) => `n${i}`);

let storage: Storage;
let database: Database;
let data: DataFolder;
let predictor: Predictor;
let gateFile: string;
const models: Record<string, ModelRow> = {};

beforeAll(async () => {
  storage = await freshStorage("embedded");
  database = await storage.open();
  data = new DataFolder(storage.dataDir);
  gateFile = path.join(storage.dataDir, "gate");
  const small = await addDataset(database, "small");
  const large = await addDataset(database, "large", [{ name: "node", count: 100_000, columns: [] }]);
  for (const name of ["a", "b", "c", "damaged", "big-1", "big-2", "big-3", "big-gated"]) {
    await addJob(database, (name.startsWith("big") ? large : small).id, {}, name);
    const job = await database.jobQueue.claim();
    assert(job);
    const file = path.join(storage.dataDir, name);
    fs.writeFileSync(file, name === "big-gated" ? `big gate ${gateFile}` : name);
    await database.jobQueue.succeed(job, RESULT, await database.models.stage(job, { file, classes: [] }));
    models[name] = { ...(await database.models.get(PROJECT, name)), spec: SPEC };
  }
});
afterEach(async () => {
  vi.useRealTimers();
  await predictor.close();
  expect(await namesIn(data.scratch())).toEqual([]);
  expect(predictor.usage.processes).toBe(0);
  gate.open();
});
afterAll(async () => {
  await database.close();
  await storage.dispose();
});

/** By default with room for two small models. */
function start(options: Partial<PredictorOptions> = {}, budgetBytes = 250): void {
  predictor = new Predictor({ database, data, entries: FAKE_ENTRIES, log: silent }, budgetBytes, options);
}

const until = <T>(check: () => T): Promise<T> => vi.waitFor(check, { timeout: 20_000, interval: 5 });

const gate = {
  /** Gives the id of a node whose engine call blocks its process until the gate is opened. */
  shut(): string {
    fs.rmSync(`${gateFile}.reached`, { force: true });
    fs.writeFileSync(gateFile, "");
    return `gate ${gateFile}`;
  },
  open: (): void => fs.rmSync(gateFile, { force: true }),
  /** Gives the blocked process's id. */
  reached: (): Promise<number> => until(() => Number(fs.readFileSync(`${gateFile}.reached`, "utf8"))),
};

type Origin = { weights: string; pid: number; load: number; held: number; call: number };
const originOf = ({ label }: Prediction): Origin => JSON.parse(label ?? "");

const predict = (name: string, question: Question, signal?: AbortSignal): Promise<Prediction[]> =>
  predictor.predict(models[name], models[name].datasetId, question, { signal });

async function ask(name: string, node = "n", signal?: AbortSignal): Promise<Origin> {
  return originOf((await predict(name, { nodes: [node] }, signal))[0]);
}

const piecesOf = (name: string, nodes: string[], signal?: AbortSignal): AsyncGenerator<string, void> =>
  predictor.pieces(models[name], models[name].datasetId, { nodes }, { signal });

const hasEnded = (pid: number): Promise<void> => until(() => expect(() => process.kill(pid, 0)).toThrow());

describe("memory", () => {
  it("loads small models once into one process, and drops the least recently used and the deleted", async () => {
    start();
    const loads: number[] = [];
    for (const name of ["a", "b", "a", "c", "a", "b"]) loads.push((await ask(name)).load);
    expect(loads).toEqual([1, 2, 1, 3, 1, 4]);
    expect((await ask("b")).held).toBe(2);
    await predictor.forget(models.a.id);
    expect((await ask("b")).held).toBe(1);

    const names = ["a", "b", "c", "a", "b", "c"];
    const answers = await Promise.all(names.map((name) => ask(name)));
    expect(answers.map(({ weights }) => weights)).toEqual(names);
    expect(predictor.usage).toMatchObject({ loads: 6, processes: 1 });
  });

  it("holds one model over the budget at a time, and reloads neither it nor a small one", async () => {
    start();
    const names = ["big-1", "big-2", "big-3"];
    let mostProcesses = 0;
    const watch = setInterval(() => {
      mostProcesses = Math.max(mostProcesses, predictor.usage.processes);
    });
    const answers = await Promise.all(names.map((name) => ask(name))).finally(() => clearInterval(watch));
    expect(answers.map(({ weights }) => weights)).toEqual(names);
    expect(mostProcesses).toBe(1);
    await hasEnded(answers[0].pid);
    for (const name of ["a", "big-3", "a", "big-3", "a"]) await ask(name);
    expect(predictor.usage).toMatchObject({ loads: 4, models: 2 });
  });
});

describe("scheduling", () => {
  it("gives a waiting model its turn between another's overlapping long requests", async () => {
    start();
    const first = piecesOf("big-1", MANY);
    const { pid } = originOf(JSON.parse((await first.next()).value ?? "")[0]);
    const waiting = ask("big-2");
    await ask("a");
    const second = piecesOf("big-1", MANY);
    const begun = second.next();
    for (const _ of [1, 2]) expect((await ask("big-1")).pid).toBe(pid);
    await first.return();
    expect((await waiting).weights).toBe("big-2");
    expect(originOf(JSON.parse((await begun).value ?? "")[0]).pid).not.toBe(pid);
    await second.return();
  });

  it("does not count a reader's time, and has a slow one make room and go on afterwards", async () => {
    start({ seconds: 1000, turnMs: 5 });
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
    const pieces = piecesOf("big-1", MANY);
    const answers: Prediction[] = JSON.parse((await pieces.next()).value ?? "");
    vi.advanceTimersByTime(5_000_000);
    expect((await ask("big-2")).weights).toBe("big-2");
    for await (const piece of pieces) answers.push(...JSON.parse(piece));
    expect(answers.map(({ id }) => id)).toEqual(MANY);
    expect(predictor.usage).toMatchObject({ loads: 3, restarts: 0 });
  });

  it("loads a model out of turn if it takes the room of none before it", async () => {
    start({ turnMs: 1e9 }, 90e6);
    const pieces = piecesOf("big-1", MANY);
    await pieces.next();
    const waiting = ask("big-2");
    await ask("a");
    const narrow = { ...models.b, spec: { ...SPEC, model: { ...SPEC.model, hidden: 16 } } };
    await predictor.predict(narrow, models["big-1"].datasetId, { nodes: ["n"] });
    expect(predictor.usage.depths.loading).toBe(1);
    await pieces.return();
    await waiting;
  });

  it("answers short requests during a load, and during the same model's blocking work", async () => {
    start({}, 1e9);
    gate.shut();
    const loading = ask("big-gated");
    await gate.reached();
    expect((await ask("a")).weights).toBe("a");
    gate.open();
    await loading;
    for (const name of ["a", "big-gated"]) {
      const blocking = predict(name, { nodes: [gate.shut()], add: ADD });
      // The large model's second copy stops at the gate as it loads.
      expect(await gate.reached()).not.toBe((await ask(name)).pid);
      gate.open();
      expect(await blocking).toHaveLength(1);
    }
  });

  it("computes a long request as it is taken, between short ones, and goes on in a new process", async () => {
    start();
    const pieces = piecesOf("a", MANY);
    const answers: Prediction[] = JSON.parse((await pieces.next()).value ?? "");
    const short = await ask("a");
    expect(short.call).toBe(2);
    process.kill(short.pid, "SIGKILL");
    for await (const piece of pieces) answers.push(...JSON.parse(piece));
    expect(answers.map(({ id }) => id)).toEqual(MANY);
    expect(predictor.usage).toMatchObject({ restarts: 1, depths: { long: 0 } });
  });

  it("makes one engine call of like requests, and keeps one's fault from the others", async () => {
    start();
    await ask("a");
    const questions = [{ nodes: ["x", "y"] }, { nodes: ["z"] }, { nodes: ["x"], embeddings: true }];
    const answers = await Promise.all(questions.map((question) => predict("a", question)));
    expect(answers.map((list) => list.map(({ id }) => id))).toEqual(questions.map(({ nodes }) => nodes));
    expect(answers.map(([first]) => originOf(first).call)).toEqual([2, 2, 3]);
    const outcomes = await Promise.allSettled([ask("a"), ask("a", "refused")]);
    expect(outcomes).toMatchObject([{ status: "fulfilled" }, { reason: { code: "invalid-value" } }]);
  });

  it("bounds each queue apart, and frees the place of a client that leaves", async () => {
    start({ queue: 2 });
    const full = { status: 503, code: "queue-full" };
    const client = new AbortController();
    const long = piecesOf("a", MANY, client.signal);
    await long.next();
    await expect(predict("a", { nodes: MANY })).rejects.toMatchObject(full);
    gate.shut();
    const waiting = Promise.allSettled([1, 2].map(() => ask("big-gated", "n", client.signal)));
    await expect(ask("big-gated")).rejects.toMatchObject(full);
    const shorts = await Promise.allSettled([ask("a"), ask("a"), ask("a")]);
    expect(shorts).toMatchObject([{ status: "fulfilled" }, { status: "fulfilled" }, { reason: full }]);

    client.abort("left");
    expect(await waiting).toMatchObject([{ reason: "left" }, { reason: "left" }]);
    expect(predictor.usage).toMatchObject({ depths: { short: 0, long: 0, loading: 0 }, refusals: { "queue-full": 3 } });
    await expect(long.next()).rejects.toBe("left");
    // One slice and one batch came before it.
    expect((await ask("a")).call).toBe(3);
  });

  it("ends a call that outlasts its deadline, with its process", async () => {
    start({ seconds: 1000, graceMs: 0 });
    await ask("a");
    const node = gate.shut();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    const late = expect(predict("a", { nodes: [node], add: ADD })).rejects.toMatchObject({
      status: 504,
      message: expect.stringContaining("inference job"),
    });
    const pid = await gate.reached();
    // The parent has heard what the child is at by the time that another round trip is over.
    await ask("a");
    await vi.advanceTimersByTimeAsync(1_000_100);
    vi.useRealTimers();
    await late;
    await hasEnded(pid);
    expect(predictor.usage).toMatchObject({ restarts: 0, refusals: { "deadline-passed": 1 } });
  });

  it("stops a load that nobody waits for, and waits longer each time for a client to come back", async () => {
    start({ lingerMs: 1e6 });
    async function giveUpFor(ms: number): Promise<number> {
      const client = new AbortController();
      const asked = ask("big-gated", "n", client.signal).catch(() => {});
      const pid = await gate.reached();
      vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
      client.abort();
      await asked;
      vi.advanceTimersByTime(ms);
      vi.useRealTimers();
      return pid;
    }
    gate.shut();
    await hasEnded(await giveUpFor(1.5e6));
    gate.shut();
    const pid = await giveUpFor(1.5e6);
    gate.open();
    expect((await ask("big-gated")).pid).toBe(pid);
  });
});

describe("faults", () => {
  it("fails only the request that crashes it, and keeps that model away from the others", async () => {
    start();
    await Promise.all([ask("a"), ask("b")]);
    const outcomes = await Promise.allSettled([ask("b"), ask("a", "crash"), ask("b")]);
    const died = { reason: { status: 503, code: "predictor-died" } };
    expect(outcomes).toMatchObject([{ status: "fulfilled" }, died, { status: "fulfilled" }]);
    const { pid } = await ask("b");
    await expect(ask("a", "crash")).rejects.toMatchObject(died.reason);
    await expect(ask("damaged")).rejects.toMatchObject({ code: "damaged-model" });
    expect((await ask("b")).pid).toBe(pid);
  });

  it("ends the load of a deleted model with a 404, and starts no process once it is closing", async () => {
    start();
    gate.shut();
    const deleted = expect(ask("big-gated")).rejects.toMatchObject({ status: 404 });
    await gate.reached();
    await predictor.forget(models["big-gated"].id);
    await deleted;
    const cutOff = expect(ask("b")).rejects.toMatchObject({ status: 503, code: "shutting-down" });
    const inspected = expect(predictor.inspect(gate.shut())).rejects.toMatchObject({ code: "shutting-down" });
    await predictor.close();
    await Promise.all([cutOff, inspected]);
  });
});

it("keeps an alias's old version answering until the new is loaded, though only one fits", async () => {
  start();
  const { pid } = await ask("big-1");
  const switchOver = vi.fn(async () => predictor.usage.models);
  const replaces = models["big-1"].id;
  await expect(predictor.preload(models.damaged, { replaces }, switchOver)).rejects.toThrow("damaged");
  const refused = (): Promise<void> => Promise.reject(new Error("moved meanwhile"));
  await expect(predictor.preload(models["big-2"], { replaces }, refused)).rejects.toThrow("moved meanwhile");
  gate.shut();
  const moving = predictor.preload(models["big-gated"], { replaces }, switchOver);
  await gate.reached();
  expect((await ask("big-1")).pid).toBe(pid);
  expect(switchOver).not.toHaveBeenCalled();
  gate.open();
  expect(await moving).toBe(2);
  await hasEnded(pid);
  await ask("big-gated");
  expect(predictor.usage.loads).toBe(4);
});

it("loads the version that another server is moving an alias to, if it serves the old one", async () => {
  start();
  const get = vi.spyOn(database.models, "get").mockResolvedValue(models.b);
  followAliasMoves({ database, predictor, worker: {} } as Services);
  await ask("a");
  database.changes.relay(`successor:${models.c.id}/${models.damaged.id}/${PROJECT}`);
  database.changes.relay(`successor:${models.a.id}/${models.b.id}/${PROJECT}`);
  await until(() => expect(predictor.holds(models.b.id)).toBe(true));
  expect(get.mock.calls).toEqual([[PROJECT, models.b.id]]);
  get.mockRestore();
});
