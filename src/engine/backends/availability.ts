// Which backends this machine can run. It loads no TensorFlow.js, so the API process can ask.
import type { RuntimeSpec } from "../../spec/job-spec.js";
import { unworkable } from "../../spec/problem.js";
import { buildAddon } from "../native/build.js";

export type BackendName = Exclude<RuntimeSpec["backend"], "auto">;

export interface BackendStatus {
  name: BackendName;
  available: boolean;
  /** What is missing, and how to get it. */
  reason?: string;
}

let statuses: Promise<BackendStatus[]> | undefined;

/** Fastest first. The first call compiles the native kernels if they are missing. */
export function backendStatuses(): Promise<BackendStatus[]> {
  statuses ??= buildAddon().then(({ reason }) => [
    { name: "cpu", available: !reason, reason },
    { name: "js", available: true },
  ]);
  return statuses;
}

/** The backend that a request runs on, with a warning when `auto` had to settle for a slow one. */
export async function chooseBackend(wanted: RuntimeSpec["backend"]): Promise<{ name: BackendName; warning?: string }> {
  const all = await backendStatuses();
  const chosen = all.find(({ name, available }) => (wanted === "auto" ? available : name === wanted));
  if (!chosen?.available) {
    const detail = `The ${wanted} backend is not available here; "auto" picks one that is. ${chosen?.reason}`;
    throw unworkable("backend-unavailable", "/runtime/backend", detail);
  }
  return { name: chosen.name, warning: wanted === "auto" && chosen.name === "js" ? all[0].reason : undefined };
}
