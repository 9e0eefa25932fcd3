import type { Progress } from "../../spec/job-result.js";
import type { JobSpec } from "../../spec/job-spec.js";
import type { RunContext, RunOutcome } from "../runs/context.js";
import type { AllottedHardware } from "../worker/dispatcher.js";
import { guardMemory } from "./memory-guard.js";
import type { JobNews, JobOrder, JobStart, TimedRunEvent } from "./messages.js";
import { obeyParent, tellParent, verdictOf } from "./parent.js";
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

  const news = new Throttle(NEWS_MS, () => {
    if (events.length > 0 || progress) tellParent({ kind: "news", events, progress } satisfies JobNews);
    events = [];
    progress = undefined;
  });

  async function start({ spec, files, seat }: JobStart): Promise<void> {
    const { memoryBytes = Infinity } = (files.hardware ?? {}) as Partial<AllottedHardware>;
    guardMemory(memoryBytes, USE_LESS, (error) => {
      // Only rank 0's verdict is heard. Another is ended by its watching thread, whose last words give the reason.
      if (!seat?.rank) tellParent({ kind: "failed", error });
    });
    const context: RunContext = {
      ...files,
      signal: stop.signal,
      emit(event) {
        events.push({ time: new Date().toISOString(), ...event });
        news.request();
      },
      progress(latest) {
        progress = latest;
        news.request();
      },
      recordCheckpoint(file, info) {
        news.runNow();
        tellParent({ kind: "checkpoint", file, info } satisfies JobNews);
        return new Promise((resolve) => awaitingRecord.push(resolve));
      },
    };
    const verdict = await verdictOf(
      () => (seat ? runAsRank(run, spec, context, seat) : run(spec, context)),
      stop.signal,
    );
    news.runNow();
    tellParent(verdict);
  }

  obeyParent<JobOrder>((order) => {
    if (order.kind === "start") void start(order);
    else if (order.kind === "stop") stop.abort();
    else awaitingRecord.shift()?.();
  });
}
