// Answers one question about the GPUs. Each loads only what it needs.
import type { ProbeAnswers, ProbeMessage, ProbeOrder } from "../messages.js";
import { obeyParent, tellParent } from "../parent.js";

/** Resolves once the message has left, so that it outlives a crash. */
const starting = (kernel: string): Promise<void> =>
  new Promise((resolve) => process.send?.({ kind: "starting", kernel } satisfies ProbeMessage, () => resolve()));

async function answer(order: ProbeOrder): Promise<ProbeAnswers[ProbeOrder["kind"]]> {
  if (order.kind === "gpus") return (await import("../../../engine/native/cuda-addon.js")).loadCudaAddon().devices({});
  if (order.kind === "tensorflow") return (await import("../../../engine/tensor/tensorflow/load.js")).probeTensorflow();
  const { selfTest } = await import("../../../engine/profiling/self-test.js");
  return { failure: await selfTest(order.device, starting) };
}

obeyParent<ProbeOrder>((order) => {
  answer(order).then(
    (value) => tellParent({ kind: "answer", value } satisfies ProbeMessage),
    (error: Error) => tellParent({ kind: "error", message: error.message } satisfies ProbeMessage),
  );
});
