// The one list of backends. A suite written inside `onEveryBackend` runs on each, and fails if it leaks a tensor.
import * as tf from "@tensorflow/tfjs-core";
import { afterEach, beforeEach, describe, expect } from "vitest";
import { loadAddon } from "../../src/engine/native/addon.js";
import type { BackendName } from "../../src/engine/tensor/availability.js";
import type { BackendOptions } from "../../src/engine/tensor/backend.js";
import { tensorflowInstalled } from "../../src/engine/tensor/tensorflow/load.js";
import { useBackend } from "../../src/engine/tensor/use-backend.js";
import { simulatedGpu } from "../native/simulated-gpu.js";

export interface TestBackend {
  title: string;
  name: BackendName;
  options: BackendOptions;
  /** Its suites are skipped. */
  missing?: boolean;
}

/** With TEST_REAL_GPU the suites run on the machine's GPU, and otherwise on the simulated one. */
export const REAL_GPU = Boolean(process.env.TEST_REAL_GPU);
const simulation = REAL_GPU ? undefined : simulatedGpu();
Object.assign(process.env, simulation);

export const BACKENDS: TestBackend[] = [
  { title: "js", name: "js", options: {} },
  ...(loadAddon()?.instructionSets ?? []).map((instructionSet) => ({
    title: `cpu ${instructionSet}`,
    name: "cpu" as const,
    options: { instructionSet, threads: 2 },
  })),
  { title: "cuda", name: "cuda", options: { threads: 2 }, missing: !REAL_GPU && !simulation },
  { title: "tensorflow", name: "tensorflow", options: { threads: 2 }, missing: !tensorflowInstalled() },
];

export const CPU_BACKENDS = BACKENDS.filter(({ name }) => name === "cpu");
export const CUDA_BACKENDS = BACKENDS.filter(({ name }) => name === "cuda");
/** For kernels that are the same under every instruction set. */
export const ONE_OF_EACH = BACKENDS.filter((backend) => backend.name !== "cpu" || backend === CPU_BACKENDS[0]);
/** For a comparison with the reference forms, which `js` runs itself. */
export const BESIDES_JS = BACKENDS.filter(({ name }) => name !== "js");
/** The same for the portable kernels and the loss, whose reference forms `tensorflow` runs too. */
export const ADDON_BACKENDS = [...CPU_BACKENDS, ...CUDA_BACKENDS];

const STALE = new Float32Array(1 << 20).fill(Number.NaN);

const live = () => ({ tensors: tf.memory().numTensors, buffers: tf.backend().numDataIds() });

export function onEveryBackend(suite: (backend: TestBackend) => void, backends = BACKENDS): void {
  for (const backend of backends)
    describe.skipIf(backend.missing)(`on ${backend.title}`, () => {
      let before: ReturnType<typeof live>;
      beforeEach(async () => {
        await useBackend(backend.name, backend.options);
        // Memory is reused, so a result that a kernel fails to write shows as NaN.
        tf.tensor(STALE).dispose();
        before = live();
      });
      afterEach(() => expect(live()).toEqual(before));
      suite(backend);
    });
}

/** A test body whose own tensors are disposed when it ends. */
export const tidily =
  <A extends unknown[]>(body: (...args: A) => void) =>
  (...args: A): void =>
    tf.tidy(() => void body(...args));

/** Fails unless `work` leaves as many tensors as it found, which a surrounding `tidily` would hide. */
export function withoutLeaks<T>(work: () => T): T {
  const before = live();
  const result = work();
  expect(live()).toEqual(before);
  return result;
}
