import { verifyDataset } from "../../datasets/store/checksums.js";
import { useSpliceFolder } from "../../datasets/store/splice.js";
import { verifyTensorFile } from "../../engine/storage/safetensors.js";
import { hostBackend } from "../../engine/tensor/availability.js";
import { useBackend } from "../../engine/tensor/use-backend.js";
import type { JobSpec } from "../../spec/job-spec.js";
import type { RunContext, RunOutcome, RunProduct } from "./context.js";
import { runInference } from "./inference.js";
import { watchMemory } from "./memory.js";
import { withNccl } from "./process-group.js";
import { runProfile } from "./profile.js";
import { runTrain } from "./train.js";

function runByType(spec: JobSpec, context: RunContext): Promise<RunProduct> {
  if (spec.type === "train") return runTrain(spec, context);
  return spec.type === "profile" ? runProfile(spec, context) : runInference(spec, context);
}

/** Runs a job in this process. */
export async function runJob(spec: JobSpec, context: RunContext): Promise<RunOutcome> {
  if (context.checkpointFile) verifyTensorFile(context.checkpointFile);
  await verifyDataset(context.datasetFolder);
  const { backend: wanted, threads, precision, placement } = spec.runtime;
  const name = context.hardware?.name ?? (wanted === "auto" ? hostBackend() : wanted);
  const device = context.hardware?.device ?? spec.runtime.device;
  const backend = await useBackend(name, {
    threads,
    precision,
    device,
    placement,
    scratchFolder: context.scratchFolder,
  });
  if (backend.precision !== precision && spec.type === "train" && !context.checkpointFile) {
    const message = `The ${name} backend has no "${precision}" products on this machine, so the job runs in float32.`;
    context.emit({ type: "log", level: "info", message });
  }
  const connected = name === "cuda" && spec.type === "train" ? await withNccl(context, device) : context;
  const memory = watchMemory();
  useSpliceFolder(context.spliceFolder ?? context.scratchFolder);
  try {
    const { result, ...rest } = await runByType(spec, connected);
    return {
      ...rest,
      result: {
        ...result,
        backend: name,
        ...(backend.device && { device: backend.device.name, placement: backend.device.placement }),
        peakMemoryBytes: memory.stop(),
        peakTensorBytes: backend.peakTensorBytes(),
      },
    };
  } finally {
    useSpliceFolder(undefined);
    memory.stop();
  }
}
