// What a job's process does when it is one of several ranks.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { Worker } from "node:worker_threads";
import { joinRanks, type MpiRanks } from "../../engine/distributed/mpi.js";
import type { RankPlace } from "../../engine/native/mpi-addon.js";
import type { JobSpec } from "../../spec/job-spec.js";
import type { Seat } from "../processes/messages.js";
import { tellParent, verdictOf } from "../processes/parent.js";
import type { Hardware, RunContext, RunOutcome } from "../runs/context.js";
import { type Failure, reportOrphaned } from "./notes.js";

/** A rank's part of its host. The worker has allotted GPUs only if it knows that the ranks run beside it. */
export function shareOfHost(
  place: RankPlace,
  external: boolean,
  hardware: Hardware | undefined,
  cores = os.availableParallelism(),
): { threads: number; hardware?: Hardware } {
  const threads = Math.max(1, Math.floor(cores / (external ? place.localSize : place.size)));
  if (!hardware) return { threads };
  const onGpu = hardware.name === "cuda" || hardware.device !== undefined || hardware.devices !== undefined;
  const device = external && onGpu ? place.localRank : (hardware.devices?.[place.rank] ?? hardware.device);
  return { threads, hardware: { ...hardware, device } };
}

function unheard(context: RunContext, rank: number): RunContext {
  const [scratchFolder, outputFolder] = ["scratch", "output"].map((name) => {
    const folder = path.join(context.scratchFolder, `rank-${rank}`, name);
    fs.mkdirSync(folder, { recursive: true });
    return folder;
  });
  const { signal } = new AbortController();
  return { ...context, scratchFolder, outputFolder, signal, emit() {}, progress() {}, async recordCheckpoint() {} };
}

async function checkLaunch(ranks: MpiRanks, spec: JobSpec, seat: Seat): Promise<void> {
  if (ranks.size === spec.runtime.ranks && ranks.rank === seat.rank) return;
  const { Problem } = await import("../../spec/problem.js");
  const found = `MPI made process ${seat.rank} of ${spec.runtime.ranks} rank ${ranks.rank} of ${ranks.size}.`;
  const advice = "Set NODEWISE_MPI_LAUNCHER and MPICXX to a launcher and a compiler wrapper of the same MPI.";
  throw new Problem(500, "internal", `${found} ${advice}`);
}

/** Settles only on rank 0, whose verdict has the worker end them all. */
export async function runAsRank(
  run: (spec: JobSpec, context: RunContext) => Promise<RunOutcome>,
  spec: JobSpec,
  context: RunContext,
  seat: Seat,
): Promise<RunOutcome> {
  const crossings = new Int32Array(new SharedArrayBuffer(4));
  new Worker(new URL("./pulse.js", import.meta.url), { workerData: { rank: seat.rank, crossings } }).unref();
  process.prependListener("disconnect", () => reportOrphaned(seat.rank));
  let ranks: MpiRanks | undefined;

  async function runShare(): Promise<RunOutcome> {
    ranks = joinRanks(crossings);
    await checkLaunch(ranks, spec, seat);
    const { threads, hardware } = shareOfHost(ranks, seat.external, context.hardware);
    const runtime = { ...spec.runtime, threads: spec.runtime.threads ?? threads };
    const own = seat.rank === 0 ? context : unheard(context, seat.rank);
    return run({ ...spec, runtime }, { ...own, hardware, ranks });
  }

  if (seat.rank === 0) return runShare();
  const verdict = await verdictOf(runShare);
  if (verdict.kind === "failed") {
    tellParent({ kind: "failure", crossings: crossings[0], error: verdict.error } satisfies Failure);
  }
  // What it sent last may move only while it is inside MPI.
  ranks?.leave();
  return new Promise(() => {});
}
