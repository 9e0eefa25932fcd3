import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { ROOT } from "../../src/engine/native/compile.js";
import { newFolder } from "../datasets/uploads.js";
import { simulatedGpu } from "../native/simulated-gpu.js";

function check(args: string[], settings = {}) {
  const file = path.join(newFolder(), "report.md");
  // With no Python there is no peer, whose import alone would take most of the time.
  const env = { ...process.env, PYTHON: "no-python", ...settings };
  const { status } = spawnSync(process.execPath, ["scripts/gpu/check.mjs", "--report", file, ...args], {
    cwd: ROOT,
    env,
  });
  return { status, report: fs.readFileSync(file, "utf8") };
}

describe.skipIf(!simulatedGpu())("gpu:check", () => {
  it("runs every stage on the simulated GPU, says so, and gives no time", () => {
    const { status, report } = check(["--simulated", "--files", "features/cache"]);
    expect(report).toMatch(/^# GPU check on the simulated GPU: passed/);
    expect(report).toMatch(/\| tests \| passed \| [1-9]\d* passed, 0 failed/);
    expect(report).toMatch(/\| self-test \| passed \| [1-9]\d* cases agree/);
    expect(report).toMatch(/\| nccl \| passed \| NCCL [\d.]+ connected one rank/);
    expect(report).toContain("| se3-qm9 | - | - |");
    expect(report.match(/\| nodewise, \w+, \w+ \| - \| - \| - \|/g)).toHaveLength(6);
    expect(status).toBe(0);
  });

  it("fails when no test ran", () => {
    const { status, report } = check(["--simulated", "--stages", "tests", "--files", "engine/random"]);
    expect(report).toContain('no test "on cuda" ran');
    expect(status).toBe(1);
  });

  it("stops a stage at its limit", () => {
    const { status, report } = check(["--simulated", "--stages", "self-test", "--seconds", "0.01"]);
    expect(report).toContain("| self-test | failed | it was stopped after 0.01 s |");
    expect(status).toBe(1);
  });

  it("says what is missing without a GPU", () => {
    const { status, report } = check(["--stages", "self-test"], { CUDA_VISIBLE_DEVICES: "" });
    expect(report).toMatch(/^# GPU check: failed\n\nNo GPU can be used/);
    expect(status).toBe(1);
  });
});
