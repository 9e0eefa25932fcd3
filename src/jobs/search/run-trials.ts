// The loop of a search: starts trials where there is room, and records each as it ends.

import os from "node:os";
import type { TensorFile } from "../../engine/storage/safetensors.js";
import { hostBackend } from "../../engine/tensor/availability.js";
import { estimateJob } from "../../planning/estimate.js";
import { LAG, nextTrial } from "../../planning/search/schedule.js";
import { defaultTrial } from "../../planning/search/trial-spec.js";
import type { Progress } from "../../spec/job-result.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { Problem } from "../../spec/problem.js";
import type { DatasetReport } from "../../spec/report.js";
import { sum } from "../../spec/sums.js";
import type { RunContext, Share } from "../runs/context.js";
import type { Prepared } from "../runs/prepare.js";
import { heldOutShare } from "../runs/training-job.js";
import { scoreBaselines } from "./baselines.js";
import { reported, type SearchHistory } from "./history.js";
import { type Ended, TrialPool } from "./pool.js";
import { failedTrial, storyIn } from "./trial.js";

/** With more at once, too few trials would learn from one another. */
const MOST_AT_ONCE = 8;

export interface Search {
  job: TrainSpec;
  report: DatasetReport;
  prepared: Prepared;
  history: SearchHistory;
  context: RunContext;
}

function shareOf({ job, context }: Search): Share {
  const share = context.share?.() ?? { cores: os.availableParallelism(), memoryBytes: os.totalmem() };
  return { ...share, cores: job.runtime.threads ?? share.cores };
}

const workerBytes = ({ context }: Search): number => context.hardware?.memoryBytes ?? os.totalmem();

function openPool(search: Search): TrialPool {
  const { job, report, prepared, context } = search;
  const { datasetFolder, nodeTimes, scratchFolder } = context;
  const { seconds, trials = Infinity } = job.search ?? {};
  const backend = context.hardware?.name ?? (job.runtime.backend === "auto" ? hostBackend() : job.runtime.backend);
  // The worker has set one GPU aside for the job, and one trial at a time has it.
  const most = backend !== "cpu" && backend !== "js" ? 1 : seconds === undefined ? LAG : MOST_AT_ONCE;
  const plain = defaultTrial(job);
  const setting = { job: plain, backend, datasetFolder, nodeTimes, scratchFolder, memoryBytes: workerBytes(search) };
  return new TrialPool(
    prepared.examples,
    setting,
    Math.min(most, trials),
    estimateJob(plain, { report }).peakMemoryBytes,
  );
}

function startTrials(search: Search, pool: TrialPool): void {
  const { job, report, prepared, history } = search;
  const { proposed, finished } = history;
  // A search that must repeat cannot go by what else its worker runs.
  const memoryBytes = job.search?.seconds === undefined ? workerBytes(search) : shareOf(search).memoryBytes;
  const facts = { job, report, proposed, finished, memoryBytes, trainCount: prepared.examples.trainCount };
  while (pool.hasRoom) {
    const next = nextTrial({ ...facts, running: pool.running, elapsedSeconds: history.seconds });
    if (!next) return;
    const { proposal, seconds, rivals } = next;
    const { spec } = proposal;
    if (proposal.number > proposed.length) proposed.push(proposal);
    const deadline = seconds === undefined ? undefined : Date.now() + 1000 * seconds;
    const order = { spec, metric: job.task.metric, deadline, rivals };
    if (!pool.start(proposal, order, estimateJob(spec, { report }).peakMemoryBytes)) return;
  }
}

/** The epochs and steps are those of all the trials that have ended. */
function progressOf({ job, history }: Search): Progress {
  const { seconds = Infinity, trials = Infinity } = job.search ?? {};
  const runs = history.finished.flatMap(({ run }) => run ?? []);
  return {
    epoch: sum(runs.map(({ epochs }) => epochs)),
    step: sum(runs.map(({ steps }) => steps)),
    fraction: heldOutShare(job) * Math.min(1, Math.max(history.seconds / seconds, history.finished.length / trials)),
  };
}

/** A trial whose process dies is run once more. `died` has the numbers of those that have been. */
function resultOf({ proposal: { number }, result }: Ended, died: Set<number>): TensorFile | undefined {
  if (typeof result !== "string") return result;
  if (died.has(number)) return failedTrial(new Problem(500, "crashed", `Its process ${result}.`).toJSON(), 0);
  died.add(number);
  return undefined;
}

/** Returns once the budget or the space is used up, and the baselines are scored. */
export async function runTrials(search: Search): Promise<void> {
  const { job, prepared, history, context } = search;
  const pool = openPool(search);
  const died = new Set<number>();
  const save = (): Promise<void> => history.save(context, prepared.splitRecord);
  const baselines = async (signal: AbortSignal): Promise<void> => {
    history.baselines = await scoreBaselines(job, prepared.examples, history.finished[0].run?.steps ?? 0, signal);
  };
  let isSaved = true;
  try {
    for (;;) {
      context.signal.throwIfAborted();
      await pool.keepWithin(shareOf(search));
      const lacksBaselines = job.baselines && !history.baselines && history.kept.size > 0;
      // They follow the first trial, so that their time is not left to the end of the budget.
      if (lacksBaselines && history.finished[0].number === 1) pool.startLocally(baselines);
      startTrials(search, pool);
      if (lacksBaselines && pool.isIdle) pool.startLocally(baselines);
      context.progress(progressOf(search));
      const isOver = pool.isIdle;
      if (!isSaved) await save();
      isSaved = true;
      if (isOver) return;
      for (const ended of await pool.wait()) {
        const file = resultOf(ended, died);
        if (!file) continue;
        const trial = history.add(ended.proposal, file);
        if (history.kept.size > 0) context.markUnsaved?.();
        if (trial.number === 1 && trial.run)
          for (const message of storyIn(file).warnings) context.emit({ type: "log", level: "warning", message });
        context.emit({ type: "trial", trial: reported(trial) });
        isSaved = false;
      }
    }
  } catch (error) {
    if (context.signal.aborted) await save();
    throw error;
  } finally {
    await pool.close();
  }
}
