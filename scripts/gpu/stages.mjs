// The check's stages. Each returns its outcome (passed, failed or skipped), a summary, and perhaps Markdown details.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { findNvcc } from "../../dist/engine/native/cuda-build.js";
import { outputOf, run } from "./programs.mjs";

const TITLE = "on cuda";
/** Well above what each needs, and together under ten minutes. */
const SECONDS = { tests: 210, sanitizer: 100, benchmark: 240 };
/** Parts of file names. These launch the kernels on small inputs. */
const SANITIZED = ["tensor/kernels.test", "ops/linear-sum", "features/cache", "engine/golden", "cuda/sampl"];

const quoted = (text) => `\`\`\`\n${text.trim()}\n\`\`\``;
const clipped = (text) => (text.length > 8000 ? `${text.slice(0, 4000)}\n…\n${text.slice(-4000)}` : text);

async function runSuites(wrapper, args, seconds) {
  const file = path.join(fs.mkdtempSync(path.join(os.tmpdir(), "results-")), "results.json");
  const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--config=scripts/gpu/vitest.config.mjs"];
  const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${file}`];
  const { output, failure } = await run([...wrapper, ...vitest, "-t", TITLE, ...reporters, ...args], seconds);
  const files = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")).testResults : [];
  const tests = files.flatMap((own) => own.assertionResults).filter(({ fullName }) => fullName.includes(TITLE));
  const [passed, failed] = ["passed", "failed"].map((wanted) => tests.filter(({ status }) => status === wanted));
  const counts = `${passed.length} passed, ${failed.length} failed, ${tests.length - passed.length - failed.length} skipped`;
  const fault = failure ?? (passed.length === 0 ? `no test "${TITLE}" ran` : undefined);
  if (!fault) return { outcome: "passed", summary: counts, output };
  const details = [...failed.map(({ fullName }) => `- ${fullName}`), "", quoted(clipped(output))].join("\n");
  return { outcome: "failed", summary: `${counts}; ${fault}`, details, output };
}

function tests({ files }) {
  // Each worker opens a context on the GPU, and runs two threads.
  const workers = Math.max(2, Math.min(8, os.availableParallelism() >> 1));
  return runSuites([], [`--maxWorkers=${workers}`, ...files], SECONDS.tests);
}

function findSanitizer() {
  const folders = [path.dirname(findNvcc() ?? "."), path.join(process.env.CUDA_HOME ?? "/usr/local/cuda", "bin")];
  const places = ["", ...folders].map((folder) => path.join(folder, "compute-sanitizer"));
  return places.find((program) => outputOf(program, "--version"));
}

async function sanitizer({ simulated, files }) {
  if (simulated) return { outcome: "skipped", summary: "compute-sanitizer needs a real GPU" };
  const program = findSanitizer();
  if (!program) return { outcome: "skipped", summary: "compute-sanitizer was not found" };
  // The addon checks every call's status itself, and some calls are meant to run out of memory.
  const wrapper = [program, "--tool", "memcheck", "--error-exitcode", "9", "--report-api-errors", "no"];
  // Threads keep the tests in the watched process; vitest ends forked workers with a signal.
  const args = ["--pool=threads", "--maxWorkers=1", ...(files.length > 0 ? files : SANITIZED)];
  const result = await runSuites(wrapper, args, SECONDS.sanitizer);
  if (/^=+ .*Device not supported/m.test(result.output))
    return { outcome: "skipped", summary: "compute-sanitizer does not support this device" };
  const errors = /ERROR SUMMARY: (\d+) error/.exec(result.output)?.[1];
  const summary = `${result.summary}; memcheck ${errors ? `found ${errors} errors` : "gave no summary"}`;
  return { ...result, outcome: errors === "0" ? result.outcome : "failed", summary };
}

async function benchmark({ simulated, precision }) {
  const args = [`--precision=${precision}`, ...(simulated ? ["--simulated"] : [])];
  const { output, failure } = await run([process.execPath, "bench/gpu.mjs", ...args], SECONDS.benchmark);
  const missed = output.includes("**missed**") ? ", but an aim was missed" : "";
  return { outcome: failure ? "failed" : "passed", summary: failure ?? `every run learned${missed}`, details: output };
}

export const STAGES = { tests, sanitizer, benchmark };
