// Whether a worker could ever run a job. The API asks it of every live worker, and each worker of itself.
import type { JobDemand } from "../../../db/job-queue.js";
import type { WorkerRecord } from "../../../db/worker-store.js";
import { type Choice, chooseBackend, type Probes } from "../../../engine/tensor/availability.js";
import { Problem, unworkable } from "../../../spec/problem.js";
import type { MpiSupport } from "../../../spec/system-reply.js";

export interface Capacity extends Pick<WorkerRecord, "id" | "host" | "memoryBytes"> {
  probes: Probes;
  mpi(): Promise<MpiSupport>;
}

/** What a job would take of one worker. */
export interface Fit extends Choice {
  /** How many of `devices`. */
  gpuCount: number;
  memoryBytes: number;
  /** Its ranks are placed by the operator's launcher. */
  external: boolean;
}

/** Estimates are rough, so a job that no worker has the memory for is still tried on one that has half. */
const ESTIMATE_SLACK = 2;

export const isWorthTrying = (fit: Fit, worker: Capacity): boolean =>
  fit.memoryBytes <= ESTIMATE_SLACK * worker.memoryBytes;

const megabytes = (bytes: number): string => `${Math.ceil(bytes / 2 ** 20)} MB`;

export const describeShortage = (fit: Fit, worker: Capacity): string =>
  `The job needs about ${megabytes(fit.memoryBytes)} of memory, and the largest worker that suits it has ${megabytes(worker.memoryBytes)}.`;

export function tooLarge(fit: Fit, worker: Capacity, advice?: string): Problem {
  const wayOut = "Use a smaller batch, model or number of ranks, or start a worker with a larger NODEWISE_MEMORY_MB.";
  return new Problem(
    422,
    "not-enough-memory",
    [describeShortage(fit, worker), advice, wayOut].filter(Boolean).join(" "),
  );
}

/** Another process's worker, by what it has published; nothing while it is still probing. */
export function capacityOf({ id, host, memoryBytes, findings }: WorkerRecord): Capacity | undefined {
  if (!findings) return undefined;
  const probes: Probes = {
    cuda: async () => findings.cuda,
    tensorflow: async () => findings.tensorflow,
    cpu: async () => findings.cpu,
    js: async () => findings.js,
  };
  return { id, host, memoryBytes, probes, mpi: async () => findings.mpi };
}

/** A 422 if the worker lacks the backend, the GPUs or MPI. Memory is the caller's to judge. */
export async function fitOn(worker: Capacity, demand: JobDemand): Promise<Fit | Problem> {
  const { ranks } = demand;
  const choice = await chooseBackend(worker.probes, demand).catch((error) => {
    if (error instanceof Problem) return error;
    throw error;
  });
  if (choice instanceof Problem) return choice;
  const mpi = ranks > 1 ? await worker.mpi() : undefined;
  if (mpi && !mpi.available) {
    return unworkable("mpi-unavailable", "/runtime/ranks", `A job with ${ranks} ranks needs MPI. ${mpi.reason}`);
  }
  const external = mpi?.external ?? false;
  const gpus = choice.devices.length;
  if (!external && gpus > 0 && gpus < ranks) {
    const detail = `Each of the ${ranks} ranks needs a GPU, and the ${choice.name} backend has ${gpus} here. Lower runtime.ranks, or set runtime.backend to "cpu".`;
    return unworkable("too-few-gpus", "/runtime/ranks", detail);
  }
  const memoryBytes = demand.memoryBytes * (external ? 1 : ranks);
  return { ...choice, gpuCount: Math.min(ranks, gpus), memoryBytes, external };
}
