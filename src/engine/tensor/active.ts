// The backend that ops run on. Like TensorFlow.js's own, it is one for the whole thread.
import * as tf from "@tensorflow/tfjs-core";
import type { BackendName } from "./availability.js";
import type { Backend, BackendOptions, Kernels } from "./kernels.js";

const OPENERS: Record<BackendName, () => Promise<{ open(options: BackendOptions): Promise<Backend> }>> = {
  cuda: () => import("./cuda/backend.js"),
  tensorflow: () => import("./tensorflow/backend.js"),
  cpu: () => import("./cpu/backend.js"),
  js: () => import("./js.js"),
};

let active: Backend | undefined;

export async function useBackend(name: BackendName, options: BackendOptions = {}): Promise<Backend> {
  // Also silences the advice to install another backend.
  tf.enableProdMode();
  active = await (await OPENERS[name]()).open(options);
  return active;
}

export function backend(): Backend {
  if (!active) throw new Error("No backend is active. Call useBackend first.");
  return active;
}

export const kernels = (): Kernels => backend().kernels;

/** Runs synchronous `work` on another backend, which TensorFlow.js knows as `name` and which starts at once. */
export function withBackend(name: string, other: Backend, work: () => void): void {
  tf.enableProdMode();
  const before = active && { backend: active, name: tf.getBackend() };
  void tf.setBackend(name);
  active = other;
  try {
    work();
  } finally {
    active = before?.backend;
    if (before) void tf.setBackend(before.name);
  }
}
