import { useBackend } from "../../engine/backends/active.js";
import { chooseBackend } from "../../engine/backends/availability.js";
import type { JobSpec } from "../../spec/job-spec.js";
import type { RunContext, RunOutcome } from "./context.js";
import { runInference } from "./inference.js";
import { watchMemory } from "./memory.js";
import { runTrain } from "./train.js";

/** Runs a job in this process. */
export async function runJob(spec: JobSpec, context: RunContext): Promise<RunOutcome> {
  const { name } = await chooseBackend(spec.runtime.backend);
  const backend = await useBackend(name, { threads: spec.runtime.threads, scratchFolder: context.scratchFolder });
  const memory = watchMemory();
  try {
    const { result, model } = await (spec.type === "train" ? runTrain(spec, context) : runInference(spec, context));
    return {
      model,
      result: { ...result, backend: name, peakMemoryBytes: memory.stop(), peakTensorBytes: backend.peakTensorBytes() },
    };
  } finally {
    memory.stop();
  }
}
