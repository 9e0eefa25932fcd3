import type { Progress } from "../../spec/job-result.js";
import type { JobSpec } from "../../spec/job-spec.js";
import type { RunContext, RunOutcome, Share } from "../runs/context.js";
import { guardMemory } from "./memory-guard.js";
import type { JobCommand, JobReport, JobStart, TimedRunEvent } from "./messages.js";
import { listenToParent, resultOf, sendToParent } from "./parent.js";
import { runAsRank } from "./ranks/member.js";
import { Throttle } from "./throttle.js";

const NEWS_MS = 20;
const USE_LESS = "Lower sampler.batchSize, sampler.fanouts or model.hidden, or raise NODEWISE_MEMORY_MB.";

/** Makes this process run the one job that its parent sends. */
export function serveJob(run: (spec: JobSpec, context: RunContext) => Promise<RunOutcome>): void {
  const stop = new AbortController();
  const awaitingRecord: (() => void)[] = [];
  let events: TimedRunEvent[] = [];
  let progress: Progress | undefined;
  let share: Share | undefined;
  let isUnsaved = false;

  const news = new Throttle(NEWS_MS, () => {
    if (events.length > 0 || progress) sendToParent({ kind: "news", events, progress } satisfies JobReport);
    events = [];
    progress = undefined;
  });

  async function start({ spec, files, assignment }: JobStart): Promise<void> {
    const { memoryBytes = Infinity } = files.hardware ?? {};
    guardMemory(memoryBytes, USE_LESS, (error) => {
      // Only rank 0's result is heard. Another is ended by its watching thread, whose last words give the reason.
      if (!assignment?.rank) sendToParent({ kind: "failed", error });
    });
    const context: RunContext = {
      ...files,
      signal: stop.signal,
      share: () => share,
      emit(event) {
        events.push({ time: new Date().toISOString(), ...event });
        news.request();
      },
      progress(latest) {
        progress = latest;
        news.request();
      },
      markUnsaved() {
        if (!isUnsaved) sendToParent({ kind: "unsaved" } satisfies JobReport);
        isUnsaved = true;
      },
      recordCheckpoint(file, info) {
        isUnsaved = false;
        news.runNow();
        sendToParent({ kind: "checkpoint", file, info } satisfies JobReport);
        return new Promise((resolve) => awaitingRecord.push(resolve));
      },
    };
    const result = await resultOf(
      () => (assignment ? runAsRank(run, spec, context, assignment) : run(spec, context)),
      stop.signal,
    );
    news.runNow();
    sendToParent(result);
  }

  listenToParent<JobCommand>((command) => {
    if (command.kind === "start") void start(command);
    else if (command.kind === "stop") stop.abort();
    else if (command.kind === "share") share = command.share;
    else awaitingRecord.shift()?.();
  });
}
