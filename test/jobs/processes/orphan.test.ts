import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { FAKE_ENTRIES } from "../fakes/entries.js";

/** Starts a job that blocks its event loop, and dies once the job has done so. The job inherits its standard output. */
const PARENT = `
  const [entry, outputFolder] = process.argv.slice(1);
  const child = require("node:child_process").fork(new URL(entry), [process.pid], { execArgv: [] });
  child.send({ kind: "start", spec: { type: "train", tags: { blockAt: 1 } }, files: { outputFolder } });
  child.on("message", ({ kind }) => {
    if (kind === "checkpoint") child.send({ kind: "recorded" }, () => process.kill(process.pid, "SIGKILL"));
  });`;

it("ends a job whose parent has died, even while it computes", { timeout: 30_000 }, async () => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-test-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  fs.mkdirSync(path.join(folder, "1"));
  const parent = spawn(process.execPath, ["-e", PARENT, FAKE_ENTRIES.job.href, path.join(folder, "1")]);
  // "close" waits for every holder of the pipes, and the job would block for a minute.
  expect(await once(parent, "close")).toEqual([null, "SIGKILL"]);
});
