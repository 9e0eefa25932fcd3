import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import pg from "pg";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { communities } from "../api/client.js";
import { freshStorage, type Storage } from "../db/databases.js";
import { BIN, CLEAN_ENV, ServerProcess } from "./process.js";

const KEY = "a-key-of-sixteen-letters";
let storage: Storage;
let server: ServerProcess;

function start(args: string[], settings: Record<string, string> = {}) {
  const { port } = new URL(server.client.url);
  const env = { ...CLEAN_ENV, PORT: port, NODEWISE_DATA_DIR: storage.dataDir, NODEWISE_ADMIN_KEY: KEY, ...settings };
  const child = spawn(process.execPath, [BIN, ...args], { env, cwd: storage.dataDir });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) child[stream].on("data", (text) => (output[stream] += text));
  return { child, output, ended: once(child, "close").then(([code]) => ({ code, ...output })) };
}
const nodewise = (...args: string[]) => start(args).ended;

beforeAll(async () => {
  storage = await freshStorage("embedded");
  server = await ServerProcess.start(storage, { NODEWISE_ADMIN_KEY: KEY });
  const { nodes, edges } = communities(90);
  const tables = {
    nodes: nodes.map((line) => line.replace(",x,", ",\x1b[2Jx,")),
    edges,
    stray: [...edges, "n0,ghost"],
  };
  for (const [name, lines] of Object.entries(tables)) {
    fs.writeFileSync(path.join(storage.dataDir, `${name}.csv`), lines.join("\n"));
  }
});

afterAll(async () => {
  await server.stop();
  await storage.dispose();
});

it("trains on a running server, and shows what that made", async () => {
  const trained = await nodewise("train", "edges.csv", "nodes.csv", "--name", "g", "--epochs", "3");
  expect(trained.stdout).toMatch(/model, test +\d.*\nmajority, test +\d.*\nmlp, test +\d/);
  expect(trained.stdout).toContain("nodewise predict g@1 ID...");
  expect(trained.stderr).toMatch(/^\d+% {2}epoch/m);
  expect(trained.stderr).not.toContain("\r");
  expect(trained.code).toBe(0);

  const [job] = /job_\w+/.exec(trained.stdout) ?? [""];
  expect(await nodewise("watch", job)).toMatchObject({ code: 0, stdout: trained.stdout });
  expect((await nodewise("jobs")).stdout).toMatch(new RegExp(`${job} +train +g +succeeded +acc \\d`));
  expect(JSON.parse((await nodewise("datasets", "--json")).stdout).items).toMatchObject([{ counts: { nodes: 90 } }]);
  expect((await nodewise("models", "g")).stdout).toContain("classes: \\u001b[2Jx, y, z");
});

it("searches, with a plain line for each trial", async () => {
  const space = '{"model.hidden": [4, 8]}';
  const { code, stdout, stderr } = await nodewise(
    "train",
    "g",
    "--name",
    "s",
    "--epochs",
    "3",
    "--search",
    "5m",
    "--trials",
    "2",
    "--space",
    space,
  );
  expect(stderr.match(/^trial [12] {2}succeeded {2}val_\w+ \d.* hidden=[48]$/gm)).toHaveLength(2);
  expect(stderr).not.toContain("\x1b");
  expect(stdout).toMatch(/succeeded, (2 members, )?2 trials.*\n\ntrial +val_(.*\n)+[12]\* /);
  expect(code).toBe(0);
  expect(await nodewise("train", "g", "--search", "20")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--trials"),
  });
});

it("exits with 1 for refused data, a wrong key, and a database that is another server's", async () => {
  const refused = await nodewise("train", "nodes.csv", "stray.csv", "--json");
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/ghost.*--unknown-nodes/s) });
  expect(JSON.parse(refused.stdout)).toMatchObject({ status: 422, errors: [{ file: "stray.csv" }] });
  const locked = await start(["models", "--url", server.client.url], { NODEWISE_KEY: "wrong" }).ended;
  expect(locked).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("--key") });
  const taken = await nodewise("jobs", "--port", "0");
  expect(taken).toMatchObject({ code: 1, stderr: expect.stringContaining("give its port with --port") });
});

it.skipIf(!process.env.TEST_DATABASE_URL)("forecasts from a live Postgres (needs TEST_DATABASE_URL)", async () => {
  const shop = await freshStorage("postgres");
  onTestFinished(shop.dispose);
  const url = new URL(shop.databaseUrl ?? "");
  url.password ||= "not-to-be-seen";
  const writer = new pg.Client(url.href);
  await writer.connect();
  await writer.query(`
    CREATE TABLE people AS SELECT v AS number, v % 7 AS age FROM generate_series(1, 40) v;
    ALTER TABLE people ADD PRIMARY KEY (number);
    CREATE TABLE orders (buyer int REFERENCES people, placed date);
    INSERT INTO orders SELECT v * v / 7 % 40 + 1, date '2024-01-01' + v FROM generate_series(0, 299) v`);
  await writer.end();

  const flags = ["--table", "people", "--forecast", "count orders 30d", "--above", "0", "--epochs", "1"];
  const trained = await nodewise("train", url.href, ...flags, "--name", "buyers", "--json");
  expect(trained.stderr).toMatch(/orders +300 +- +placed +buyer → people/);
  expect(JSON.parse(trained.stdout).result.baselines).toHaveProperty("last");
  expect(trained.stdout + trained.stderr).not.toContain(url.password);
  // The 300th day of 2024, and 30 days on.
  expect((await nodewise("predict", "buyers", "1")).stdout).toMatch(/^1 .* 2024-10-26\S* +2024-11-25/m);
});

it("with no server, starts one, cancels the job at Ctrl-C, and leaves the data for predict", async () => {
  // The admin key is not sent to a URL.
  expect((await nodewise("jobs", "--url", server.client.url)).stderr).toContain("needs a key");
  await server.stop();
  const remote = await nodewise("jobs", "--url", server.client.url, "--key", KEY);
  expect(remote).toMatchObject({ code: 1, stderr: expect.stringContaining("No reply from") });

  const { child, output, ended } = start([
    "train",
    "g",
    "--epochs",
    "1000000",
    "--spec",
    '{"stop":{"patience":null}}',
    "--json",
  ]);
  await new Promise((resolve) =>
    child.on("close", resolve).stderr.on("data", () => /% {2}epoch/.test(output.stderr) && resolve(0)),
  );
  child.kill("SIGINT");
  const { code, stdout, stderr } = await ended;
  expect(code, stderr).toBe(130);
  expect(JSON.parse(stdout)).toMatchObject({ status: "cancelled" });

  const predicted = await nodewise("predict", "g", "n1", "ghost");
  expect(predicted.stdout).toMatch(/^id +label +probability\nn1 +\S+ +[01]\.\d{4}\n$/);
  expect(predicted).toMatchObject({ code: 1, stderr: expect.stringContaining("ghost was not scored") });
  const explained = await nodewise("explain", "g", "n1", "--top", "1");
  expect(explained.stdout).toMatch(
    /\nEffects on "\S+":\n {2}[-+]\S+ +column +\w+ = \S+\n {2}[-+]\S+ +edge +\S+ → \S+ \(edge\)\n$/,
  );
});

it("doctor fails for what is broken, and not for what is only missing", async () => {
  const settings = { NODEWISE_DATA_DIR: "new", NODEWISE_MPI_LAUNCHER: "absent-launcher", CUDA_VISIBLE_DEVICES: "" };
  const well = await start(["doctor"], settings).ended;
  expect(well).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^missing +MPI .*Correct NODEWISE_MPI_LAUNCHER/m),
  });
  const ill = await start(["doctor"], { ...settings, NODEWISE_DATA_DIR: "nodes.csv/below" }).ended;
  expect(ill).toMatchObject({ code: 1, stdout: expect.stringMatching(/^broken +data directory .*NODEWISE_DATA_DIR/m) });
});
