// How long a newcomer waits: from cloning the last commit to the README's first prediction, and then from `npm start`
// to ready. --warm measures only the second, in this checkout. npm's cache starts empty unless --npm-cache is given.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { ROOT } from "./peers.mjs";
import { readyUrl } from "./server.mjs";

const LIMIT_SECONDS = { first: 120, warm: 3 };
const WARM_STARTS = 5;
const REQUESTS = [
  ["/v1/datasets", { source: "demo-citations" }],
  ["/v1/jobs?wait=60", { dataset: "demo-citations" }],
  ["/v1/models/demo-citations/predict", { nodes: ["paper-0", "paper-1"] }],
];

const { values: flags } = parseArgs({ options: { warm: { type: "boolean" }, "npm-cache": { type: "boolean" } } });
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-first-run-"));
const checkout = flags.warm ? ROOT : path.join(scratch, "nodewise");
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(NODEWISE_|DATABASE_URL$|HOST$)/.test(name))),
  ...(!flags["npm-cache"] && { npm_config_cache: path.join(scratch, "npm") }),
  PORT: "0",
  NODEWISE_DATA_DIR: path.join(scratch, "data"),
};
const since = (began) => (performance.now() - began) / 1000;

/** `use` is called as soon as the server is ready. */
async function withNpmStart(use) {
  const npm = spawn("npm", ["start"], { cwd: checkout, env, detached: true, stdio: ["ignore", "ignore", "pipe"] });
  const closed = once(npm, "close");
  try {
    return await use(await readyUrl(npm));
  } finally {
    // The whole group, as Ctrl-C would.
    if (npm.exitCode === null) process.kill(-npm.pid, "SIGINT");
    await closed;
  }
}

function report(what, seconds, limit) {
  console.log(`${what}: ${seconds.toFixed(2)} s, ${seconds < limit ? "under" : "OVER"} ${limit} s`);
  if (seconds >= limit) process.exitCode = 1;
}

async function firstRun() {
  const began = performance.now();
  execFileSync("git", ["clone", "--quiet", "--no-local", ROOT, checkout]);
  await withNpmStart(async (url) => {
    console.log(`${since(began).toFixed(1)} s: ready`);
    for (const [route, body] of REQUESTS) {
      const args = ["-sS", "--fail-with-body", url + route, "--json", JSON.stringify(body)];
      const backend = JSON.parse(execFileSync("curl", args)).result?.backend;
      console.log(`${since(began).toFixed(1)} s: ${route}${backend ? ` (on ${backend})` : ""}`);
    }
    report("From a fresh clone to a prediction", since(began), LIMIT_SECONDS.first);
  });
}

try {
  if (flags.warm) await withNpmStart(() => {});
  else await firstRun();
  const times = [];
  while (times.length < WARM_STARTS) {
    const began = performance.now();
    times.push(await withNpmStart(() => since(began)));
  }
  times.sort((a, b) => a - b);
  const all = times.map((seconds) => seconds.toFixed(2)).join(", ");
  report(`A warm start, the median of ${all}`, times[WARM_STARTS >> 1], LIMIT_SECONDS.warm);
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
