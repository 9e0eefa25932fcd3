// A run that does what its job's tags say, behind the real child's protocol. Each step is also an epoch.
import fs from "node:fs";
import path from "node:path";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { serveJob } from "../../../dist/jobs/processes/serve-job.js";

async function train(tags, context) {
  const at = (name) => Number(tags[name]);
  let step = context.checkpointFile ? Number(fs.readFileSync(context.checkpointFile, "utf8")) : 0;
  const isFirstAttempt = path.basename(context.outputFolder) === "1";
  const checkpoint = async () => {
    const file = path.join(context.outputFolder, `checkpoint-${step}`);
    fs.writeFileSync(file, String(step));
    await context.recordCheckpoint(file, { epoch: step, step });
  };
  context.emit({ type: "log", level: "info", message: `process ${process.pid} from step ${step}` });
  fs.writeFileSync(path.join(context.outputFolder, "split.csv"), "id,split\na,train\n");

  while (step < (at("steps") || 3)) {
    step++;
    context.markUnsaved();
    context.emit({ type: "step", epoch: step, step, metrics: { train_loss: 1 / step } });
    context.emit({ type: "epoch", epoch: step, step, metrics: { val_loss: Number.NaN } });
    context.progress({ epoch: step, step, fraction: 0.5 });
    if (step % at("checkpointEvery") === 0) await checkpoint();
    if (step === at("divergeAt")) {
      const { Problem } = await import("../../../dist/spec/problem.js");
      throw new Problem(422, "diverged", `The loss is NaN at step ${step}.`);
    }
    if (step === at("throwAt")) throw new TypeError(`a bug in ${context.scratchFolder}`);
    if (step === at("crashAt")) process.exit(7);
    if (step === at("pauseAt") && isFirstAttempt) {
      await new Promise((resolve) => context.signal.addEventListener("abort", resolve));
    }
    if (step === at("blockAt") && isFirstAttempt) {
      await checkpoint();
      if (tags.blocksUnsaved) context.markUnsaved();
      for (const name of ["checkpoint-2.partial", "output.csv"])
        fs.writeFileSync(path.join(context.outputFolder, name), "");
      context.emit({ type: "log", level: "info", message: "blocked" });
      // For its news to leave.
      await sleep(30);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    }
    if (context.signal.aborted) {
      await checkpoint();
      throw context.signal.reason;
    }
    await nextTurn();
  }
  const file = path.join(context.scratchFolder, "model");
  fs.writeFileSync(file, tags.weights ?? `weights of step ${step}`);
  return { file, classes: ["no", "yes"] };
}

serveJob(async (spec, context) => {
  const result = {
    backend: "js",
    metrics: { val: { acc: Number.NaN } },
    timing: {},
    peakMemoryBytes: 0,
    peakTensorBytes: 0,
  };
  if (spec.type === "train") return { result, model: await train(spec.tags ?? {}, context) };
  fs.copyFileSync(context.modelFile, path.join(context.outputFolder, "output.jsonl"));
  return { result };
});
