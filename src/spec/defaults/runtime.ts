import type { RuntimeRequest } from "../job-request.js";
import type { RuntimeSpec } from "../job-spec.js";

/** What depends on the machine, such as `threads`, is left to the worker that runs the job. */
export function resolveRuntime(request: RuntimeRequest = {}): RuntimeSpec {
  return { backend: "auto", precision: "highest", ...request };
}
