// What a machine can run, and which backend a job then gets. It loads no TensorFlow.js, so the API process can ask.
import type { RuntimeSpec } from "../../spec/job-spec.js";
import { unworkable } from "../../spec/problem.js";
import type { GpuStatus } from "../../spec/system-reply.js";
import { loadAddon } from "../native/addon.js";

export type BackendName = Exclude<RuntimeSpec["backend"], "auto">;

export const BACKEND_NAMES = ["cuda", "tensorflow", "cpu", "js"] as const satisfies BackendName[];

export interface BackendStatus {
  /** What is missing, and how to get it. Without one, the backend is available. */
  reason?: string;
  /** The numbers of the GPUs that it can use. */
  devices: number[];
}

export interface CudaStatus extends BackendStatus {
  gpus: GpuStatus[];
  /** `absent`: there is no NVIDIA GPU. `faulty`: one failed its self-test. */
  cause?: "absent" | "faulty";
}

/** Each is asked only when its answer matters, since the first call may take seconds. */
export type Probes = { cuda(): Promise<CudaStatus> } & Record<BackendName, () => Promise<BackendStatus>>;

export interface Demand extends Pick<RuntimeSpec, "backend" | "device"> {
  /** Where the job ran before. `auto` keeps to it, since another backend would give other bits. */
  lastBackend?: BackendName;
}

export interface Choice {
  name: BackendName;
  /** The GPUs that suit the job, which needs one of them; none if it runs on the CPU. */
  devices: number[];
  /** Why `auto` had to settle for less than the machine could do. */
  warning?: string;
}

/** For a process that leaves the GPUs alone. */
export const hostBackend = (): BackendName => (loadAddon() ? "cpu" : "js");

/** Never `tensorflow`: it draws dropout masks and computes losses on the host, which makes it slower than `cpu`. */
async function automatic(probes: Probes): Promise<Choice> {
  const cuda = await probes.cuda();
  if (!cuda.reason) return { name: "cuda", devices: cuda.devices };
  const { reason } = await probes.cpu();
  if (reason) return { name: "js", devices: [], warning: reason };
  const warning = `Jobs run on the CPU, since the cuda backend is not available. ${cuda.reason}`;
  return { name: "cpu", devices: [], warning: cuda.cause === "absent" ? undefined : warning };
}

async function anyDevice(probes: Probes, { backend, lastBackend }: Demand): Promise<Choice> {
  const name = backend === "auto" ? lastBackend : backend;
  if (!name) return automatic(probes);
  const { reason, devices } = await probes[name]();
  if (!reason) return { name, devices };
  if (backend === "auto") return automatic(probes);
  const detail = `The ${name} backend is not available here; "auto" picks one that is. ${reason}`;
  throw unworkable("backend-unavailable", "/runtime/backend", detail);
}

async function whyNoDevice(probes: Probes, { name, devices }: Choice, device: number): Promise<string> {
  const cuda = name === "tensorflow" ? undefined : await probes.cuda();
  const failed = cuda?.gpus.find(({ number }) => number === device)?.reason;
  const cause = failed ?? cuda?.reason ?? `The ${name} backend finds no such GPU.`;
  const wayOut = devices.length > 0 ? `Use ${devices.join(" or ")}, or leave it out.` : "Leave runtime.device out.";
  return `GPU ${device} is not available here. ${cause} ${wayOut}`;
}

/** Throws a 422 if this machine cannot meet the demand. */
export async function chooseBackend(probes: Probes, demand: Demand): Promise<Choice> {
  const { backend, device } = demand;
  const choice = await anyDevice(probes, demand);
  if (device === undefined || backend === "cpu" || backend === "js") return choice;
  if (choice.devices.includes(device)) return { ...choice, devices: [device] };
  throw unworkable("device-unavailable", "/runtime/device", await whyNoDevice(probes, choice, device));
}

/** Warnings about the settings that the chosen backend has no use for. */
export function idleSettings({ name, devices }: Choice, { device, placement }: RuntimeSpec): string[] {
  const warnings: string[] = [];
  if (device !== undefined && devices.length === 0)
    warnings.push(`runtime.device has no effect on the ${name} backend, which uses no GPU.`);
  if (placement && name !== "cuda")
    warnings.push(`runtime.placement has no effect on the ${name} backend; only cuda has placements.`);
  return warnings;
}
