// Runs the seeded fuzzers and properties of test/fuzz/.
//   npm run test:fuzz -- [--short] [--seed N] [--runs N] [--filter PATTERN]
import { spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const RUNS = { short: 30, full: 1000 };
const text = { type: "string" };

const { values } = parseArgs({ options: { short: { type: "boolean" }, seed: text, runs: text, filter: text } });
const { short, filter, seed = short ? 1 : randomInt(2 ** 31), runs = RUNS[short ? "short" : "full"] } = values;
if (!/^\d+$/.test(seed) || !/^[1-9]\d*$/.test(runs)) {
  console.error("--seed takes a whole number, and --runs one of at least 1.");
  process.exit(2);
}
console.log(`To repeat this run: npm run test:fuzz -- --seed ${seed} --runs ${runs}`);

const args = ["node_modules/vitest/vitest.mjs", "run", "--config", "test/fuzz/vitest.config.ts"];
const { status } = spawnSync(process.execPath, filter ? [...args, "-t", filter] : args, {
  cwd: fileURLToPath(new URL("..", import.meta.url)),
  env: { ...process.env, FUZZ_SEED: seed, FUZZ_RUNS: runs },
  stdio: "inherit",
});
process.exitCode = status ?? 1;
