// What a job's process does when it is one of several ranks.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { Worker } from "node:worker_threads";
import type { RankPlace } from "../../../engine/native/mpi-addon.js";
import { joinRanks, type MpiRanks } from "../../../engine/ranks/mpi.js";
import { AbortedCall } from "../../../engine/ranks/ranks.js";
import type { JobSpec } from "../../../spec/job-spec.js";
import type { Hardware, RunContext, RunOutcome } from "../../runs/context.js";
import type { RankAssignment } from "../messages.js";
import { resultOf, sendToParent } from "../parent.js";
import { type Abort, type Failure, reportOrphaned } from "./notes.js";
import { readPatience } from "./watch.js";

/** How many GPUs the launcher lets this process see; nothing if only TensorFlow could tell. */
async function countVisibleGpus(hardware?: Hardware): Promise<number | undefined> {
  if (hardware?.name !== "cuda") return process.env.CUDA_VISIBLE_DEVICES?.split(",").length;
  const { loadCudaAddon } = await import("../../../engine/native/cuda-addon.js");
  return loadCudaAddon().devices({}).length;
}

/**
 * A rank's part of its host. The worker has allocated GPUs only if it knows that the ranks run beside it. Otherwise
 * a host's ranks take the GPUs that they see in turn, so a rank that is shown one GPU takes that.
 */
export function shareOfHost(
  place: RankPlace,
  external: boolean,
  hardware: Hardware | undefined,
  cores = os.availableParallelism(),
  visibleGpus?: number,
): { threads: number; hardware?: Hardware } {
  const threads = Math.max(1, Math.floor(cores / (external ? place.localSize : place.size)));
  if (!hardware) return { threads };
  const onGpu = hardware.name === "cuda" || hardware.device !== undefined || hardware.devices !== undefined;
  const device =
    external && onGpu
      ? place.localRank % (visibleGpus || place.localSize)
      : (hardware.devices?.[place.rank] ?? hardware.device);
  return { threads, hardware: { ...hardware, device } };
}

function unheard(context: RunContext, rank: number): RunContext {
  const [scratchFolder, outputFolder] = ["scratch", "output"].map((name) => {
    const folder = path.join(context.scratchFolder, `rank-${rank}`, name);
    fs.mkdirSync(folder, { recursive: true });
    return folder;
  });
  const { signal } = new AbortController();
  const silence = { emit() {}, progress() {}, markUnsaved() {}, async recordCheckpoint() {} };
  return { ...context, scratchFolder, spliceFolder: context.scratchFolder, outputFolder, signal, ...silence };
}

/** Why MPI's view of a process is not the launcher's, if it is not. */
export function launchFault(
  found: Pick<RankPlace, "rank" | "size">,
  launched: Pick<RankPlace, "rank" | "size">,
): string | undefined {
  if (found.size === launched.size && found.rank === launched.rank) return undefined;
  const fault = `MPI made process ${launched.rank} of ${launched.size} rank ${found.rank} of ${found.size}.`;
  const sameMpi = "NODEWISE_MPI_LAUNCHER and MPICXX to a launcher and a compiler wrapper of the same MPI.";
  if (found.size > 1) return `${fault} Set ${sameMpi}`;
  // https://github.com/pmodels/mpich/issues/7064
  const ubuntu = "Ubuntu 24.04's MPICH is built for PMIx, which its own mpiexec does not speak: use Open MPI there.";
  return `${fault} The MPI library could not reach its launcher. ${ubuntu} Elsewhere, set ${sameMpi}`;
}

async function checkLaunch(ranks: MpiRanks, spec: JobSpec, assignment: RankAssignment): Promise<void> {
  const fault = launchFault(ranks, { rank: assignment.rank, size: spec.runtime.ranks ?? 1 });
  if (!fault) return;
  const { Problem } = await import("../../../spec/problem.js");
  throw new Problem(500, "internal", fault);
}

/** Settles only on rank 0, whose result has the worker end them all. */
export async function runAsRank(
  run: (spec: JobSpec, context: RunContext) => Promise<RunOutcome>,
  spec: JobSpec,
  context: RunContext,
  assignment: RankAssignment,
): Promise<RunOutcome> {
  const crossings = new Int32Array(new SharedArrayBuffer(4));
  new Worker(new URL("./pulse.js", import.meta.url), { workerData: { rank: assignment.rank, crossings } }).unref();
  process.prependListener("disconnect", () => reportOrphaned(assignment.rank));
  let ranks: MpiRanks | undefined;

  async function runShare(): Promise<RunOutcome> {
    ranks = joinRanks(crossings, readPatience().timeout);
    await checkLaunch(ranks, spec, assignment);
    const { external } = assignment;
    const gpus = external ? await countVisibleGpus(context.hardware) : undefined;
    const { threads, hardware } = shareOfHost(ranks, external, context.hardware, os.availableParallelism(), gpus);
    const runtime = { ...spec.runtime, threads: spec.runtime.threads ?? threads };
    const rankContext = assignment.rank === 0 ? context : unheard(context, assignment.rank);
    try {
      return await run({ ...spec, runtime }, { ...rankContext, hardware, ranks });
    } catch (error) {
      if (!(error instanceof AbortedCall)) throw error;
      // The job is not at fault: the worker ends the ranks, and counts a crash.
      const { timedOut, message } = error;
      sendToParent({ kind: "abort", crossings: crossings[0] - 1, timedOut, message } satisfies Abort);
      return new Promise(() => {});
    }
  }

  if (assignment.rank === 0) return runShare();
  const result = await resultOf(runShare);
  if (result.kind === "failed") {
    sendToParent({ kind: "failure", crossings: crossings[0], error: result.error } satisfies Failure);
  }
  // What it sent last may move only while it is inside MPI.
  ranks?.leave();
  return new Promise(() => {});
}
