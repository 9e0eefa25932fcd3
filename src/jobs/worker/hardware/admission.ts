// Checks a new job against the live workers.
import type { JobDemand } from "../../../db/job-queue.js";
import type { WorkerRecord } from "../../../db/worker-store.js";
import { idleSettings } from "../../../engine/tensor/availability.js";
import type { RuntimeSpec } from "../../../spec/job-spec.js";
import { Problem, unworkable } from "../../../spec/problem.js";
import { type Capacity, capacityOf, describeShortage, type Fit, fitOn, isWorthTrying, tooLarge } from "./capacity.js";

export interface Admission {
  warnings: string[];
  /** Set when no worker has nearly the memory. A dry run reports it beside its estimate; a job is refused. */
  shortage?: Problem;
}

const NO_WORKER =
  'No worker is live, so the job stays queued until one that suits it is started with "nodewise worker".';

/** The workers that suit a job but for its memory, those with most to spare first, and the others' reasons. */
export async function survey(
  workers: Capacity[],
  demand: JobDemand,
): Promise<{ suited: { worker: Capacity; fit: Fit }[]; refusals: { host: string; problem: Problem }[] }> {
  const answers = await Promise.all(workers.map(async (worker) => ({ worker, fit: await fitOn(worker, demand) })));
  const suited = answers.flatMap(({ worker, fit }) => (fit instanceof Problem ? [] : [{ worker, fit }]));
  const share = ({ worker, fit }: (typeof suited)[number]): number => fit.memoryBytes / worker.memoryBytes;
  return {
    suited: suited.sort((a, b) => share(a) - share(b)),
    refusals: answers.flatMap(({ worker: { host }, fit }) => (fit instanceof Problem ? [{ host, problem: fit }] : [])),
  };
}

/** Each reason once. The code is that of a worker that has the backend, if there is one. */
function refusedByAll(refusals: { host: string; problem: Problem }[]): Problem {
  const { problem } = refusals.find((refusal) => refusal.problem.code !== "backend-unavailable") ?? refusals[0];
  if (refusals.length === 1) return problem;
  const reasons = new Map(refusals.map(({ host, problem: { message } }) => [message, `On ${host}: ${message}`]));
  const detail = `None of the ${refusals.length} live workers can run this job. ${[...reasons.values()].join(" ")}`;
  return unworkable(problem.code, problem.errors?.[0].pointer ?? "/runtime", detail);
}

/**
 * Throws a 422 if workers are live and none suits the job. `local` is this process's worker, which is asked directly.
 * `advise` names settings with which a process of the job would fit in so many bytes.
 */
export async function admit(
  runtime: RuntimeSpec,
  memoryBytes: number,
  live: WorkerRecord[],
  local?: Capacity,
  advise?: (mostBytes: number) => Promise<string | undefined>,
): Promise<Admission> {
  const { backend, device, ranks = 1 } = runtime;
  if (device !== undefined && ranks > 1) {
    const detail = `runtime.device names one GPU, and each of the ${ranks} ranks needs its own. Leave runtime.device out.`;
    throw unworkable("device-with-ranks", "/runtime/device", detail);
  }
  const others = live.filter(({ id }) => id !== local?.id);
  if (!local && others.length === 0) return { warnings: [NO_WORKER] };
  const known = [local, ...others.map(capacityOf)].filter((worker) => worker !== undefined);
  const { suited, refusals } = await survey(known, { backend, device, ranks, memoryBytes });
  const best = suited.at(0);
  const advice = async ({ fit, worker }: (typeof suited)[number]): Promise<string | undefined> =>
    advise?.(worker.memoryBytes / (fit.external ? 1 : ranks));
  if (!best || !isWorthTrying(best.fit, best.worker)) {
    if (others.some(({ findings }) => !findings)) {
      return { warnings: ["A worker is still probing its machine. The job stays queued unless that one suits it."] };
    }
    if (!best) throw refusedByAll(refusals);
    return { warnings: [], shortage: tooLarge(best.fit, best.worker, await advice(best)) };
  }
  const { fit, worker } = best;
  const warnings = [...(fit.warning ? [fit.warning] : []), ...idleSettings(fit, runtime)];
  if (fit.memoryBytes > worker.memoryBytes) {
    warnings.push(
      `${describeShortage(fit, worker)} It will run alone there, and may run out of memory. ${(await advice(best)) ?? ""}`.trim(),
    );
  }
  return { warnings };
}
