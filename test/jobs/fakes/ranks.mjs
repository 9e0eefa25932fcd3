// A run on several ranks that does what its job's tags say. `fault` strikes rank `culprit` before step 3.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gatherAll } from "../../../dist/engine/ranks/ranks.js";
import { serveJob } from "../../../dist/jobs/processes/serve-job.js";

const block = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000);

async function diverge() {
  const { Problem } = await import("../../../dist/spec/problem.js");
  throw new Problem(422, "diverged", "The loss is NaN.");
}

serveJob(async ({ tags, runtime }, context) => {
  const { ranks, outputFolder, scratchFolder } = context;
  let step = context.checkpointFile ? Number(fs.readFileSync(context.checkpointFile, "utf8")) : 0;
  const checkpoint = async () => {
    const file = path.join(outputFolder, `checkpoint-${step}`);
    fs.writeFileSync(file, String(step));
    await context.recordCheckpoint(file, { epoch: step, step });
  };
  const own = { pid: process.pid, step, threads: runtime.threads, secret: process.env.NODEWISE_ADMIN_KEY };
  const all = gatherAll(ranks, new TextEncoder().encode(JSON.stringify({ ...own, outputFolder, scratchFolder })));
  context.emit({ type: "log", level: "info", message: `[${all.map((bytes) => new TextDecoder().decode(bytes))}]` });

  const strikes = [undefined, ranks.rank].includes(tags.culprit) && (tags.always || !context.checkpointFile);
  const faults = {
    kill: () => process.kill(process.pid, "SIGKILL"),
    stop: () => process.kill(process.pid, "SIGSTOP"),
    block,
    diverge,
    async divergeSlowly() {
      // Long enough for the worker to have heard of the others' failure.
      if (ranks.rank === 0) await sleep(500).then(checkpoint);
      await diverge();
    },
    pause: () => new Promise((resolve) => context.signal.addEventListener("abort", resolve)),
  };
  while (step < 4) {
    if (step === 2 && strikes) await faults[tags.fault]?.();
    if (context.signal.aborted) {
      await checkpoint();
      throw context.signal.reason;
    }
    const total = Float64Array.of(++step);
    ranks.sum(total);
    context.markUnsaved();
    context.emit({ type: "epoch", epoch: step, step, metrics: { total: total[0] } });
    if (step === 1) await checkpoint();
  }
  const file = path.join(scratchFolder, "model");
  fs.writeFileSync(file, `weights of rank ${ranks.rank}`);
  // Far longer than a launcher forwards in one piece.
  const result = { backend: "js", metrics: {}, timing: {}, device: "é".repeat(200_000) };
  return { result, model: { file, classes: [] } };
});
