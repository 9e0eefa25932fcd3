import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { Job } from "../../../spec/job-reply.js";
import { duration, figure, trainingOf } from "../../wording.js";
import { Facts } from "../facts.js";

const STOP_REASONS = {
  epochs: "Its last epoch",
  steps: "Its last step",
  seconds: "Its time limit",
  patience: "No more gain",
  target: "Its target",
};

/** From the pace since this page first saw the job move, which start-up and earlier attempts do not distort. */
function useTimeLeft(job: Job): string | undefined {
  const first = useRef<{ time: number; fraction: number } | undefined>(undefined);
  const latest = useRef(first.current);
  const fraction = job.progress?.fraction ?? 0;
  if (job.status !== "running") return undefined;
  if (fraction >= 1) return "Scoring…";
  if (fraction > 0 && fraction !== latest.current?.fraction) latest.current = { time: performance.now(), fraction };
  if (!first.current || fraction < first.current.fraction) first.current = latest.current;
  if (!first.current || !latest.current || fraction <= first.current.fraction) return "Estimating…";
  const seconds = (latest.current.time - first.current.time) / 1000;
  const left = duration((seconds * (1 - fraction)) / (fraction - first.current.fraction));
  return trainingOf(job)?.stop?.patience ? `up to ${left}` : `about ${left}`;
}

export function JobProgress({ job }: { job: Job }): JSX.Element {
  const { status, progress, startedAt, endedAt, result } = job;
  const timeLeft = useTimeLeft(job);
  const spec = trainingOf(job);
  // A search counts the epochs of all its trials.
  const epochs = spec?.search ? undefined : spec?.stop?.epochs;
  return (
    <section class="card">
      {status === "queued" && <p class="quiet">Waiting for a worker that has room for it.</p>}
      {status === "running" && <progress aria-label="Progress" value={progress?.fraction ?? 0} />}
      <Facts
        facts={{
          Epoch: spec && figure(progress?.epoch ?? 0) + (epochs ? ` of ${figure(epochs)}` : ""),
          Step: job.type === "inference" ? undefined : figure(progress?.step ?? 0),
          Rows: result?.rows === undefined ? undefined : figure(result.rows),
          [endedAt ? "Took" : "Elapsed"]: startedAt ? duration(job.runSeconds) : undefined,
          "Time left": timeLeft,
          "Best epoch": result?.best && figure(result.best.epoch),
          "Stopped by": result?.stopReason && STOP_REASONS[result.stopReason],
          Backend: result?.backend,
        }}
      />
    </section>
  );
}
