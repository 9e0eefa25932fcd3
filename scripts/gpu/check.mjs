// Checks the cuda backend on this machine's GPU, and writes a report. See docs/gpu-check.md.
//
// compute-sanitizer sees only the pools' slabs, so it can miss an overrun that stays inside one.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { RUNS, readRuns } from "../../bench/gpu-runs.mjs";
import { describeMachine, prepareGpu } from "./machine.mjs";
import { hasPassed, markdownOf } from "./report.mjs";
import { prepareBenchmark, STAGES } from "./stages.mjs";

const USAGE = `Options:
  --stages ${Object.keys(STAGES)}
  --runs ${RUNS}
  --report FILE  --files PART,PART  --precision highest|high|medium  --seconds N  --simulated`;
/** A stage ends within nine minutes, the check's start included. */
const STAGE_SECONDS = 510;

function readOptions() {
  try {
    const { values } = parseArgs({
      options: {
        stages: { type: "string", default: Object.keys(STAGES).join() },
        report: { type: "string", default: "gpu-report.md" },
        files: { type: "string", default: "" },
        precision: { type: "string", default: "highest" },
        runs: { type: "string", default: RUNS.join() },
        seconds: { type: "string", default: String(STAGE_SECONDS) },
        simulated: { type: "boolean", default: false },
      },
    });
    const stages = values.stages.split(",");
    for (const name of stages) if (!Object.hasOwn(STAGES, name)) throw new Error(`There is no stage "${name}".`);
    if (!/^(highest|high|medium)$/.test(values.precision))
      throw new Error(`There is no precision "${values.precision}".`);
    const seconds = Number(values.seconds);
    if (!(seconds > 0 && seconds <= 86_400)) throw new Error(`--seconds is "${values.seconds}". Give 1 to 86400.`);
    const runs = readRuns(values.runs);
    // npm runs scripts in the package's folder, and INIT_CWD is where it was typed.
    const report = path.resolve(process.env.INIT_CWD ?? "", values.report);
    return { ...values, stages, runs, seconds, report, files: values.files.split(",").filter(Boolean) };
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    process.exit(2);
  }
}

const options = readOptions();
const check = { simulated: options.simulated, stages: options.stages.map((name) => ({ name, outcome: "not run" })) };
// Written whenever a stage has more to say, so that a check which is cut short leaves what it had.
const writeReport = () => fs.writeFileSync(options.report, markdownOf(check));
fs.mkdirSync(path.dirname(options.report), { recursive: true });

// A stage that is stopped cannot remove its own files, and the benchmark's are large.
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-gpu-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(128 + os.constants.signals[signal]));
Object.assign(process.env, { TMPDIR: scratch, NO_COLOR: "1" });

const prepared = options.stages.includes("benchmark") && prepareBenchmark(options);

const gpu = await prepareGpu(options.simulated).catch(({ message }) => {
  check.missing = message;
});
check.machine = describeMachine(gpu);
writeReport();
for (const stage of gpu ? check.stages : []) {
  console.log(`\n== ${stage.name} ==`);
  const began = performance.now();
  const show = (details) => {
    Object.assign(stage, { outcome: "cut short", details });
    writeReport();
  };
  const ending = await STAGES[stage.name]({ ...options, prepared, show });
  Object.assign(stage, { details: undefined }, ending, { seconds: (performance.now() - began) / 1000 });
  writeReport();
}
console.log(`\n${markdownOf({ ...check, stages: check.stages.map(({ details, ...brief }) => brief) })}`);
console.log(`The report is ${options.report}`);
// Without a GPU, the benchmark is still being prepared.
process.exit(hasPassed(check) ? 0 : 1);
