import type { RuntimeSpec } from "../job-spec.js";
import type { RuntimeRequest } from "../requests/training.js";

/** What depends on the machine, such as `threads`, is left to the worker that runs the job. */
export function resolveRuntime(request: RuntimeRequest = {}): RuntimeSpec {
  return { backend: "auto", precision: "highest", ...request };
}

export const isDistributed = ({ ranks = 1, partitioned = false }: RuntimeRequest = {}): boolean =>
  ranks > 1 || partitioned;
