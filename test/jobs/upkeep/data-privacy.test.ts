import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, beforeEach, expect, it } from "vitest";
import { readSettings } from "../../../src/cli/settings.js";
import { openInstance } from "../../../src/jobs/instance.js";
import { closeToOthers } from "../../../src/jobs/upkeep/data-privacy.js";
import { communities, form } from "../../api/client.js";
import { freshStorage, silent } from "../../db/databases.js";
import { BIN, CLEAN_ENV, ServerProcess } from "../../e2e/process.js";
import { deliveryOf } from "../../integrations/receiver.js";

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-privacy-"));
beforeEach(() => void process.umask(0o022));
afterAll(() => fs.rmSync(scratch, { recursive: true }));

const modeOf = (file: string): number => fs.statSync(file).mode & 0o777;

function openToOthers(folder: string): string[] {
  const names = [".", ...fs.readdirSync(folder, { recursive: true, encoding: "utf8" })];
  return names.filter((name) => modeOf(path.join(folder, name)) & 0o007).sort();
}

function write(file: string): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, "");
}

it("lets no other user read what a server, its children, a backup or a restore write, or what was there", async () => {
  const storage = await freshStorage("embedded");
  const { dataDir } = storage;
  fs.chmodSync(dataDir, 0o755);
  write(path.join(dataDir, "datasets/ds_old/manifest.json"));
  const server = await ServerProcess.start(storage);
  try {
    await server.client.ok("POST", "/v1/datasets", { body: form({ name: "g", ...communities(30) }) });
    const { id } = await server.client.run({ dataset: "g", stop: { epochs: 1 } });
    await deliveryOf(server.client, id, "tensorboard");
  } finally {
    await server.stop();
  }
  expect(fs.readdirSync(dataDir)).toEqual(expect.arrayContaining(["datasets", "jobs", "tensorboard"]));
  expect(modeOf(path.join(dataDir, "datasets/ds_old/manifest.json"))).toBe(0o640);
  expect(modeOf(path.join(dataDir, "jobs"))).toBe(0o750);

  const backup = path.join(scratch, "backup");
  const target = await freshStorage("embedded");
  execFileSync(process.execPath, [BIN, "backup", backup, "--data-dir", dataDir], { env: CLEAN_ENV });
  execFileSync(process.execPath, [BIN, "restore", backup, "--data-dir", target.dataDir], { env: CLEAN_ENV });
  for (const folder of [dataDir, backup, target.dataDir]) expect(openToOthers(folder), folder).toEqual([]);
  await Promise.all([storage.dispose(), target.dispose()]);
});

it("changes neither a folder that holds the user's own files, nor what a link points at", async () => {
  const root = path.join(scratch, "project");
  write(path.join(root, "notes.txt"));
  write(path.join(root, "jobs/job_1/1/output.csv"));
  fs.symlinkSync(path.join(root, "notes.txt"), path.join(root, "jobs/job_1/link"));
  await closeToOthers(root, silent);
  expect(openToOthers(root)).toEqual([".", "jobs/job_1/link", "notes.txt"]);
});

it("leaves a folder that is linked in, and the user's own files in a folder called datasets", async () => {
  const root = path.join(scratch, "study");
  const boards = path.join(scratch, "boards");
  write(path.join(boards, "run/events"));
  write(path.join(root, "datasets/cora.csv"));
  write(path.join(root, "datasets/ds_1/manifest.json"));
  fs.symlinkSync(boards, path.join(root, "tensorboard"));
  await closeToOthers(root, silent);
  expect(openToOthers(boards)).toEqual([".", "run", "run/events"]);
  expect(openToOthers(path.join(root, "datasets"))).toEqual([".", "cora.csv"]);
});

it("changes nothing when the database cannot be opened", async () => {
  const root = path.join(scratch, "refused");
  write(path.join(root, "jobs/job_1/output.csv"));
  const env = { DATABASE_URL: `postgres://nodewise@localhost/absent?host=${scratch}` };
  const settings = readSettings({ "data-dir": root, "log-level": "silent" }, env);
  await expect(openInstance(settings)).rejects.toThrow("could not be opened");
  expect(openToOthers(root)).toHaveLength(4);
});
