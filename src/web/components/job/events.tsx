import type { JSX } from "preact";
import type { Job } from "../../../spec/job-reply.js";
import { Curves } from "../../charts/curves.js";
import { useHistories } from "../../use-histories.js";
import { jobTag, moment, trainingOf } from "../../wording.js";
import { isActive } from "./columns.js";
import { Trials } from "./trials.js";

/** What a job's events tell: its trials, its curves and its log. */
export function Events({ job }: { job: Job }): JSX.Element {
  const histories = useHistories([job]);
  const [{ step, epoch, log, trials, lacksStart }] = histories;
  const spec = trainingOf(job);
  const awaited = spec?.search ? "The best trial's curves follow the search." : "The curves begin with the first step.";
  return (
    <>
      {trials.size > 0 && (
        <Trials trials={[...trials.values()]} chosen={job.result?.chosenTrials} metric={spec?.task?.metric ?? "loss"} />
      )}
      {job.resumedFrom && (
        <p class="quiet">
          This job goes on from <a href={`#/jobs/${job.resumedFrom}`}>job {jobTag({ id: job.resumedFrom })}</a>.{" "}
          {lacksStart
            ? "The start of its curves is missing, because an earlier job has been deleted or cannot be read."
            : "Its curves include the earlier steps."}
        </p>
      )}
      {step.size + epoch.size > 0 ? (
        <Curves histories={histories} />
      ) : (
        spec && isActive(job) && <p class="quiet awaited">{awaited}</p>
      )}
      {log.length > 0 && (
        <details>
          <summary>Log</summary>
          <pre>{log.map(({ time, message }) => `${moment(time)}  ${message}`).join("\n")}</pre>
        </details>
      )}
    </>
  );
}
