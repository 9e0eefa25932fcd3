import { Problem } from "../../../spec/problem.js";

/** Status 8 is RESOURCE_EXHAUSTED. A copy to a full GPU fails with the other message. */
const EXHAUSTED = /Invalid TF_Status: 8\b|Dst tensor is not initialized/;

/** `call`, with the library's errors for a full GPU turned into advice. */
export function explainingMemory<A extends unknown[], R>(call: (...args: A) => R): (...args: A) => R {
  return (...args) => {
    try {
      return call(...args);
    } catch (error) {
      if (!(error instanceof Error) || !EXHAUSTED.test(error.message)) throw error;
      const advice =
        'Lower sampler.batchSize, the fanouts or model.hidden. This backend keeps all the features on the GPU; "cuda" need not.';
      throw new Problem(422, "out-of-device-memory", `The GPU ran out of memory. ${advice}`);
    }
  };
}
