// The check's stages. Each returns its outcome (passed, failed or skipped), a summary, and perhaps Markdown details.
// It is given the check's options, and `show`, which puts the details that it has so far in the report.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { findNvcc } from "../../dist/engine/native/cuda-build.js";
import { outputOf, run } from "./programs.mjs";

const TITLE = "on cuda";
/** Parts of file names. These launch the kernels on small inputs. */
const SANITIZED = ["tensor/kernels.test", "ops/linear-sum", "features/cache", "engine/golden", "cuda/sampl"];

const quoted = (text) => `\`\`\`\n${text.trim()}\n\`\`\``;
const clipped = (text) => (text.length > 8000 ? `${text.slice(0, 4000)}\n…\n${text.slice(-4000)}` : text);

const lastLine = (output) => output.trim().split("\n").at(-1);
/** For a program whose output is not Markdown. */
const quoting = ({ seconds, show }) => ({ seconds, onOutput: (output) => show(quoted(clipped(output))) });

/** A script's last line is its summary. */
async function runScript(script, options) {
  const { output, failure } = await run([process.execPath, script], quoting(options));
  const summary = lastLine(output);
  if (failure) return { outcome: "failed", summary: failure, details: quoted(clipped(output)) };
  const [, reason] = /^skipped: (.*)/.exec(summary) ?? [];
  return reason ? { outcome: "skipped", summary: reason } : { outcome: "passed", summary };
}

async function runSuites(wrapper, args, options) {
  const file = path.join(fs.mkdtempSync(path.join(os.tmpdir(), "results-")), "results.json");
  const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--config=scripts/gpu/vitest.config.mjs"];
  const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${file}`];
  const { output, failure } = await run([...wrapper, ...vitest, "-t", TITLE, ...reporters, ...args], quoting(options));
  const files = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")).testResults : [];
  const tests = files.flatMap((own) => own.assertionResults).filter(({ fullName }) => fullName.includes(TITLE));
  const [passed, failed] = ["passed", "failed"].map((wanted) => tests.filter(({ status }) => status === wanted));
  const counts = `${passed.length} passed, ${failed.length} failed, ${tests.length - passed.length - failed.length} skipped`;
  const fault = failure ?? (passed.length === 0 ? `no test "${TITLE}" ran` : undefined);
  if (!fault) return { outcome: "passed", summary: counts, output };
  const details = [...failed.map(({ fullName }) => `- ${fullName}`), "", quoted(clipped(output))].join("\n");
  return { outcome: "failed", summary: `${counts}; ${fault}`, details, output };
}

function tests(options) {
  // Each worker opens a context on the GPU, and mostly computes what is expected on one core.
  const workers = Math.max(2, Math.min(16, os.availableParallelism()));
  return runSuites([], [`--maxWorkers=${workers}`, ...options.files], options);
}

function findSanitizer() {
  const folders = [path.dirname(findNvcc() ?? "."), path.join(process.env.CUDA_HOME ?? "/usr/local/cuda", "bin")];
  const places = ["", ...folders].map((folder) => path.join(folder, "compute-sanitizer"));
  return places.find((program) => outputOf(program, "--version"));
}

async function sanitizer(options) {
  const { simulated, files } = options;
  if (simulated) return { outcome: "skipped", summary: "compute-sanitizer needs a real GPU" };
  const program = findSanitizer();
  if (!program) return { outcome: "skipped", summary: "compute-sanitizer was not found" };
  // The addon checks every call's status itself, and some calls are meant to run out of memory.
  const wrapper = [program, "--tool", "memcheck", "--error-exitcode", "9", "--report-api-errors", "no"];
  // Threads keep the tests in the watched process; vitest ends forked workers with a signal.
  const args = ["--pool=threads", "--maxWorkers=1", ...(files.length > 0 ? files : SANITIZED)];
  const result = await runSuites(wrapper, args, options);
  if (/^=+ .*Device not supported/m.test(result.output))
    return { outcome: "skipped", summary: "compute-sanitizer does not support this device" };
  const errors = /ERROR SUMMARY: (\d+) error/.exec(result.output)?.[1];
  const summary = `${result.summary}; memcheck ${errors ? `found ${errors} errors` : "gave no summary"}`;
  return { ...result, outcome: errors === "0" ? result.outcome : "failed", summary };
}

async function runBenchmark(script, args, { simulated, precision, seconds, show, prepared }) {
  // Nothing else may run beside a timing.
  await prepared;
  const command = [
    process.execPath,
    script,
    `--precision=${precision}`,
    ...(simulated ? ["--simulated"] : []),
    ...args,
  ];
  const { output, failure } = await run(command, { seconds, onOutput: show });
  const missed = output.includes("**missed**") ? ", but an aim was missed" : "";
  return { outcome: failure ? "failed" : "passed", summary: failure ?? `every run learned${missed}`, details: output };
}

const graphFolder = () => path.join(os.tmpdir(), "graph");
const benchmarkArgs = ({ runs }) => [`--folder=${graphFolder()}`, `--runs=${runs}`];

/** Writes the benchmark's graph and reads PyTorch from the disk, while the stages that time nothing run. */
export function prepareBenchmark(options) {
  const simulated = options.simulated ? ["--simulated"] : [];
  return run([process.execPath, "bench/gpu.mjs", "--prepare", ...simulated, ...benchmarkArgs(options)], options);
}

export const STAGES = {
  "self-test": (options) => runScript("scripts/gpu/self-test.mjs", options),
  nccl: (options) => runScript("scripts/gpu/nccl.mjs", options),
  tests,
  sanitizer,
  benchmark: (options) => runBenchmark("bench/gpu.mjs", benchmarkArgs(options), options),
  se3: (options) => runBenchmark("bench/gpu-se3.mjs", [], options),
};
