// Answers one question about the GPUs. Each loads only what it needs.
import type { ProbeAnswers, ProbeCommand, ProbeMessage } from "../messages.js";
import { listenToParent, sendToParent } from "../parent.js";

/** Resolves once the message has left, so that it outlives a crash. */
const starting = (kernel: string): Promise<void> =>
  new Promise((resolve) => process.send?.({ kind: "starting", kernel } satisfies ProbeMessage, () => resolve()));

async function answer(command: ProbeCommand): Promise<ProbeAnswers[ProbeCommand["kind"]]> {
  if (command.kind === "gpus")
    return (await import("../../../engine/native/cuda-addon.js")).loadCudaAddon().devices({});
  if (command.kind === "tensorflow")
    return (await import("../../../engine/tensor/tensorflow/load.js")).probeTensorflow();
  const { selfTest } = await import("../../../engine/profiling/self-test.js");
  return { failure: await selfTest(command.device, starting) };
}

listenToParent<ProbeCommand>((command) => {
  answer(command).then(
    (value) => sendToParent({ kind: "answer", value } satisfies ProbeMessage),
    (error: Error) => sendToParent({ kind: "error", message: error.message } satisfies ProbeMessage),
  );
});
