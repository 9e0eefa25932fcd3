// Checks the cuda backend on this machine's GPU, and writes a report. See docs/gpu-check.md.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { describeMachine, prepareGpu } from "./machine.mjs";
import { hasPassed, markdownOf } from "./report.mjs";
import { STAGES } from "./stages.mjs";

const USAGE = `Options: --stages ${Object.keys(STAGES)}  --report FILE  --files PART,PART  --precision highest|high|medium  --simulated`;

function readOptions() {
  try {
    const { values } = parseArgs({
      options: {
        stages: { type: "string", default: Object.keys(STAGES).join() },
        report: { type: "string", default: "gpu-report.md" },
        files: { type: "string", default: "" },
        precision: { type: "string", default: "highest" },
        simulated: { type: "boolean", default: false },
      },
    });
    const stages = values.stages.split(",");
    for (const name of stages) if (!Object.hasOwn(STAGES, name)) throw new Error(`There is no stage "${name}".`);
    if (!/^(highest|high|medium)$/.test(values.precision))
      throw new Error(`There is no precision "${values.precision}".`);
    // npm runs scripts in the package's folder, and INIT_CWD is where it was typed.
    const report = path.resolve(process.env.INIT_CWD ?? "", values.report);
    return { ...values, stages, report, files: values.files.split(",").filter(Boolean) };
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    process.exit(2);
  }
}

const options = readOptions();
const check = { simulated: options.simulated, stages: options.stages.map((name) => ({ name, outcome: "not run" })) };
// Written after every stage, so that a check which is cut short leaves what it had.
const writeReport = () => fs.writeFileSync(options.report, markdownOf(check));
fs.mkdirSync(path.dirname(options.report), { recursive: true });

// A stage that is stopped cannot remove its own files, and the benchmark's are large.
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-gpu-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));
Object.assign(process.env, { TMPDIR: scratch, NO_COLOR: "1" });

const gpu = await prepareGpu(options.simulated).catch(({ message }) => {
  check.missing = message;
});
check.machine = describeMachine(gpu);
writeReport();
for (const stage of gpu ? check.stages : []) {
  console.log(`\n== ${stage.name} ==`);
  const began = performance.now();
  Object.assign(stage, await STAGES[stage.name](options), { seconds: (performance.now() - began) / 1000 });
  writeReport();
}
console.log(`\n${markdownOf({ ...check, stages: check.stages.map(({ details, ...brief }) => brief) })}`);
console.log(`The report is ${options.report}`);
process.exitCode = hasPassed(check) ? 0 : 1;
