// The backend that ops run on. Like TensorFlow.js's own, it is one for the whole thread.

import * as tf from "@tensorflow/tfjs-core";
import type { Backend } from "./backend.js";
import type { Kernels } from "./kernels.js";

let active: Backend | undefined;

export function setBackend(opened: Backend): void {
  active = opened;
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
