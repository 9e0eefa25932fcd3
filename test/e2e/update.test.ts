// `nodewise update`, day after day, on payments whose rule is planted.
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { expectProblem } from "../api/client.js";
import { freshStorage, type Storage } from "../db/databases.js";
import { day, random } from "../jobs/runs/events.js";
import { BIN, CLEAN_ENV, ServerProcess } from "./process.js";

let storage: Storage;
let server: ServerProcess;

function nodewise(...args: string[]): Promise<{ code: number | null; stdout: string; stderr: string }> {
  const options = { env: { ...CLEAN_ENV, NODEWISE_URL: server.client.url }, cwd: storage.dataDir };
  return new Promise((resolve) => {
    const child = execFile(process.execPath, [BIN, ...args], options, (_, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
  });
}

async function update(...args: string[]) {
  const { code, stdout, stderr } = await nodewise("update", "pay@live", ...args, "--json");
  expect(stdout, stderr).not.toBe("");
  return { code, stderr, ...JSON.parse(stdout) };
}

/** Writes a day's payments, a minute apart. */
function payments(on: number, count: number, labelOf: (amount: number, place: number) => string): string {
  const next = random(on);
  const lines = Array.from({ length: count }, (_, i) => {
    const amount = next(100);
    return [
      `a${next(30)}`,
      `a${30 + next(30)}`,
      new Date(Date.parse(day(on)) + 60_000 * i).toISOString(),
      amount,
      labelOf(amount, i),
    ];
  });
  fs.writeFileSync(path.join(storage.dataDir, `${on}.csv`), ["src,dst,time,amount,label", ...lines].join("\n"));
  return `${on}.csv`;
}
const large = (amount: number): string => (amount > 50 ? "fraud" : "fine");
const small = (amount: number): string => large(100 - amount);
const live = async (): Promise<number> => (await server.client.ok("GET", "/v1/models/pay@live")).version;

beforeAll(async () => {
  storage = await freshStorage("embedded");
  server = await ServerProcess.start(storage);
  const settings = "--name pay --refit --epochs 6 --learning-rate 0.02 --hidden 8 --layers 1 --no-baselines --seed 1";
  const { code, stderr } = await nodewise("train", payments(0, 600, large), ...settings.split(" "));
  expect(code, stderr).toBe(0);
});

afterAll(async () => {
  await server.stop();
  await storage.dispose();
});

it("makes the alias, leaves it after a small day, and adds that day's rows only once", async () => {
  const file = payments(1, 200, small);
  const first = await update(file);
  expect(first).toMatchObject({
    code: 3,
    outcome: "too-few",
    dataset: { counts: { edges: 800 } },
    model: { version: 2 },
  });
  expect(first.stderr).toContain('There is no alias "live" yet');
  const again = await nodewise("update", "pay@live", file);
  expect(again).toMatchObject({ code: 3, stderr: expect.stringContaining("already in pay@2") });
  expect(again.stdout).toMatch(new RegExp(`${first.job.id}[^]*the job has 67[^]*pay@live stays at pay@1: too few`));
  expect(await live()).toBe(1);
});

it("moves the alias once the days add up to a better model, and then has nothing to do", async () => {
  const file = payments(2, 280, small);
  const { code, job, model, previous } = await update(file);
  expect([code, job.result.comparison.examples, job.result.refit.examples]).toEqual([0, 1080 / 5, 1080]);
  expect(job.result.comparison.score).toBeLessThan(job.result.comparison.comparedScore);
  expect(await live()).toBe(model.version);
  const { dataset, from, compare } = model.spec;
  expect(model.spec).toEqual({ ...previous.spec, dataset, from, compare });
  expect(await update(file)).toMatchObject({ code: 0, outcome: "current", dataset: { version: 3 } });
});

it("does not add a day again once the version that it made is deleted", async () => {
  for (const route of ["models/pay@2", "datasets/pay@2"])
    expect((await server.client.request("DELETE", `/v1/${route}`)).status).toBe(204);
  expect(await update("1.csv")).toMatchObject({ outcome: "current", dataset: { version: 3, counts: { edges: 1080 } } });
});

it("leaves it for a worse model, and refuses a move from a version that it has left", async () => {
  // The labels that it learns from and is calibrated on are wrong.
  const found = await update(payments(3, 330, (amount, place) => (place < 220 ? "fraud" : small(amount))));
  expect([found.code, found.outcome, await live()]).toEqual([4, "worse", 3]);
  for (const expected of [1, null]) {
    const reply = await server.client.request("PUT", "/v1/models/pay/aliases/live", { json: { version: 4, expected } });
    expectProblem(reply, 409, "alias-moved");
  }
  expect(await live()).toBe(3);
});

it("trains new weights for a new class, and still compares", async () => {
  const found = await update(payments(4, 600, (amount) => (amount > 70 ? "review" : small(amount))));
  expect(found).toMatchObject({ code: 0, outcome: "moved", stderr: expect.stringContaining("new-class") });
  expect(found.model.classes).toContain("review");
});
