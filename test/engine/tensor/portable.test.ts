// The portable kernels against their reference forms, on the self-test's inputs.
import { Variable } from "@tensorflow/tfjs-core";
import { expect, it } from "vitest";
import { backend } from "../../../src/engine/tensor/active.js";
import { CASES } from "../../../src/engine/tensor/cuda/self-test-cases.js";
import type { Case } from "../../../src/engine/tensor/cuda/self-test-inputs.js";
import { PORTABLE_CASES } from "../../../src/engine/tensor/cuda/self-test-portable.js";
import { backendOf, referenceKernels } from "../../../src/engine/tensor/reference/kernels.js";
import { ADDON_BACKENDS, BESIDES_JS, onEveryBackend, tidily } from "../backends.js";
import { expectClose } from "../closeness.js";

const { sparseLinear, sparseWeightGradient, history, optimizeRows, topK } = CASES;

const compare = tidily((_: string, { run }: Case) => {
  const [got, wanted] = [backend(), backendOf(referenceKernels)].map(run);
  expect(got).toHaveLength(wanted.length);
  for (const [i, values] of wanted.entries()) expectClose(got[i], values, `result ${i}`);
  // A tidy leaves variables alone.
  for (const result of [...got, ...wanted]) if (result instanceof Variable) result.dispose();
});

onEveryBackend(() => it.each(Object.entries({ ...PORTABLE_CASES, history }))("%s", compare), ADDON_BACKENDS);
onEveryBackend(
  () => it.each(Object.entries({ sparseLinear, sparseWeightGradient, optimizeRows, topK }))("%s", compare),
  BESIDES_JS,
);
