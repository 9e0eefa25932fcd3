// What the GPU's benchmarks share: the names of GraphSAGE's runs, and a way to run one in a process of its own.
import { spawnSync } from "node:child_process";
import path from "node:path";
import { ROOT } from "./peers.mjs";

/** A sampler and a placement, or a form of PyG. Those that the aims compare come first, in case time runs out. */
export const RUNS = [
  "neighbor-device",
  "pyg-edges",
  "pyg-csr",
  "pyg-loader",
  "labor-device",
  "neighbor-pinned",
  "labor-pinned",
  "neighbor-host",
  "labor-host",
];

export function readRuns(list) {
  const runs = list.split(",");
  const unknown = runs.find((name) => !RUNS.includes(name));
  if (unknown !== undefined) throw new Error(`There is no run "${unknown}". Choose among ${RUNS.join(", ")}.`);
  return runs;
}

const RUN_SECONDS = 120;

export const printRow = (...cells) => console.log(`| ${cells.join(" | ")} |`);
export const verdict = (met) => (met ? "**met**" : "**missed**");

/** The JSON on the last line of a program's output; or `failure`, with its `error` in one line. */
export function measure(program, script, input) {
  const args = [path.join(ROOT, "bench", script), JSON.stringify(input)];
  const limits = { timeout: RUN_SECONDS * 1000, killSignal: "SIGKILL" };
  const { status, signal, error, stdout, stderr } = spawnSync(program, args, { encoding: "utf8", ...limits });
  if (status === 0) return JSON.parse(stdout.trim().split("\n").at(-1));
  return {
    error: /^\w*(Error|Problem)\b.*/m.exec(stderr)?.[0] ?? "see below",
    failure: `failed (${error?.message ?? signal ?? status}):\n\n\`\`\`\n${stderr?.slice(-2000)}\n\`\`\``,
  };
}
