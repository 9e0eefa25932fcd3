// Connects the ranks' GPUs through NCCL, which then sums gradients. All else still goes through MPI.
import os from "node:os";
import type { Matrix } from "../native/binding.js";
import { loadNccl, ncclAddon } from "../native/nccl-addon.js";
import { AbortedCall, fromFirst, gatherValues, type Ranks } from "./ranks.js";

/** A sum is given up this much before the worker would end the ranks, so that the communicator is aborted first. */
const ABORT_SECONDS = 0.5;

/** Without NCCL, `ranks` are the ones given, and `obstacle` is a sentence on why. */
export interface Connection {
  ranks: Ranks;
  version?: string;
  obstacle?: string;
}

function attempt<Value>(rank: number, work: () => Value): { value?: Value; fault?: string } {
  try {
    return { value: work() };
  } catch (error) {
    return { fault: `On rank ${rank}: ${(error as Error).message.replace(/\.?$/, ".")}` };
  }
}

/** Every rank comes to the same answer. */
function obstacleOf(ranks: Ranks, device: number): { version?: string; obstacle?: string } {
  const found = gatherValues(
    ranks,
    attempt(ranks.rank, () => ({ version: loadNccl(), gpu: `${os.hostname()} ${ncclAddon().busId({ device })}` })),
  );
  const fault = found.find(({ fault }) => fault)?.fault;
  if (fault) return { obstacle: fault };
  const gpus = found.map(({ value }) => value?.gpu);
  const second = gpus.findIndex((gpu, rank) => gpus.indexOf(gpu) < rank);
  if (second < 0) return { version: found[0].value?.version };
  return { obstacle: `Ranks ${gpus.indexOf(gpus[second])} and ${second} share a GPU, which NCCL does not allow.` };
}

/** Returns why not, if any rank could not. */
function join(ranks: Ranks): string | undefined {
  const { rank, size } = ranks;
  const addon = ncclAddon();
  // An earlier job of this process may have left one.
  addon.ncclAbort({});
  const { value: id, fault } = fromFirst(ranks, () => attempt(rank, () => addon.ncclUniqueId({})));
  if (!id) return fault;
  const joined = attempt(rank, () => ranks.collective(() => addon.ncclJoin({ id, rank, size })));
  const failure = gatherValues(ranks, joined.fault).find(Boolean);
  if (failure) addon.ncclAbort({});
  return failure;
}

function sumOrAbort(ranks: Ranks, values: Matrix): void {
  const addon = ncclAddon();
  ranks.collective(() => {
    const seconds = ranks.timeout - ABORT_SECONDS;
    const { value: isDone, fault } = attempt(ranks.rank, () => addon.ncclSum({ values, seconds }));
    if (isDone) return;
    addon.ncclAbort({});
    throw new AbortedCall(fault ?? `On rank ${ranks.rank}: a sum took over ${ranks.timeout} s.`, !fault);
  });
}

/** It is collective. `device` is the number of the GPU that is open. */
export function connectGpus(ranks: Ranks, device: number): Connection {
  const { version, obstacle = join(ranks) } = obstacleOf(ranks, device);
  if (obstacle) return { ranks, obstacle };
  let bytesSummed = 0;
  const connected: Ranks = {
    ...ranks,
    get bytesSent() {
      return ranks.bytesSent + bytesSummed;
    },
    sumOnDevice(values) {
      sumOrAbort(ranks, values);
      bytesSummed += 4 * values.rows * values.columns;
    },
  };
  return { ranks: connected, version };
}
