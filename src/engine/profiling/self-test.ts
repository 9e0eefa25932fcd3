// Holds a GPU to the cpu backend on small inputs, before it is trusted with a job.

import { CACHE_CASES } from "../features/self-test-cases.js";
import { SAMPLER_CASES } from "../samplers/self-test-cases.js";
import type { Backend } from "../tensor/backend.js";
import { CASES } from "../tensor/cuda/self-test-cases.js";
import type { Case } from "../tensor/cuda/self-test-inputs.js";
import { Tensor, tidy } from "../tensor/tensor.js";
import { useBackend } from "../tensor/use-backend.js";

/** Of 1 + |expected|. It allows for float32 sums in another order, and not for TF32. */
const TOLERANCE = 2e-4;

export interface SelfTestFailure {
  /** The case's name. */
  kernel: string;
  fault: string;
}

/** Reading waits for the device, so a kernel's error surfaces in its own case. */
function resultsOf({ run }: Case, backend: Backend): ArrayLike<number>[] {
  let results: ArrayLike<number>[] = [];
  tidy(() => {
    results = run(backend).map((result) => {
      if (!(result instanceof Tensor)) return result as ArrayLike<number>;
      const values = result.dataSync();
      result.dispose();
      return values;
    });
  });
  return results;
}

function difference(found: ArrayLike<number>[], expected: ArrayLike<number>[], tolerance: number): string | undefined {
  const [sizes, expectedSizes] = [found, expected].map((results) => results.map(({ length }) => length).join(", "));
  if (sizes !== expectedSizes) return `its results have ${sizes} values, and the CPU's have ${expectedSizes}`;
  for (const [r, values] of expected.entries()) {
    for (let i = 0; i < values.length; i++) {
      if (Math.abs(found[r][i] - values[i]) <= tolerance * (1 + Math.abs(values[i]))) continue;
      return `value ${i} of result ${r} is ${found[r][i]}, and the CPU's is ${values[i]}`;
    }
  }
  return undefined;
}

/**
 * The first case that fails, if any; throws if the GPU cannot be opened. `starting` is awaited before each case, so
 * that a parent process can name the one in which this process crashed or hung.
 */
export async function selfTest(
  device: number,
  starting?: (kernel: string) => Promise<void>,
): Promise<SelfTestFailure | undefined> {
  await useBackend("cuda", { device, threads: 1 });
  for (const [kernel, own] of Object.entries({ ...CASES, ...SAMPLER_CASES, ...CACHE_CASES })) {
    await starting?.(kernel);
    try {
      const expected = resultsOf(own, await useBackend("cpu", { threads: 1 }));
      const found = resultsOf(own, await useBackend("cuda", { device, threads: 1, placement: own.placement }));
      const fault = difference(found, expected, own.exact ? 0 : TOLERANCE);
      if (fault) return { kernel, fault };
    } catch (error) {
      return { kernel, fault: (error as Error).message };
    }
  }
  return undefined;
}
