import type { JSX } from "preact";
import type { Job } from "../../spec/job-reply.js";
import { Curves } from "../charts/curves.js";
import { Command } from "../components/command.js";
import { Heading } from "../components/heading.js";
import { JobProgress } from "../components/job-progress.js";
import { Pending, Problem, Warnings } from "../components/notices.js";
import { Results } from "../components/results.js";
import { Trials } from "../components/trials.js";
import type { Call } from "../curl.js";
import { isActive } from "../job-columns.js";
import { send } from "../server.js";
import { useAction } from "../use-action.js";
import { useHistories } from "../use-histories.js";
import { useResource } from "../use-resource.js";
import { jobName, moment, setUp, trainingOf } from "../wording.js";

function Events({ job }: { job: Job }): JSX.Element {
  const histories = useHistories([job.id]);
  const [{ step, epoch, log, trials }] = histories;
  const spec = trainingOf(job);
  const awaited = spec?.search ? "The best trial's curves follow the search." : "The curves begin with the first step.";
  return (
    <>
      {trials.size > 0 && (
        <Trials trials={[...trials.values()]} chosen={job.result?.chosenTrials} metric={spec?.task?.metric ?? "loss"} />
      )}
      {step.size + epoch.size > 0 ? (
        <Curves histories={histories} />
      ) : (
        isActive(job) && <p class="quiet awaited">{awaited}</p>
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

export function JobPage({ id }: { id: string }): JSX.Element {
  const path = `/v1/jobs/${id}`;
  const { value: job, failure } = useResource<Job>(path, isActive);
  const cancelling = useAction();
  if (!job) return <Pending failure={failure} />;
  const spec = trainingOf(job);
  const cancel: Call = { method: "POST", path: `${path}/cancel` };
  const follow: Call = { method: "GET", path: `${path}/events`, accept: "text/event-stream" };
  return (
    <>
      <Heading title={jobName(job)} status={job.status} about={spec ? setUp(spec) : job.id}>
        <div class="row">
          {isActive(job) && (
            <button type="button" aria-disabled={cancelling.isBusy} onClick={() => cancelling.run(() => send(cancel))}>
              Cancel
            </button>
          )}
          {spec && !isActive(job) && (
            <a class="button" href={`#/datasets/${spec.dataset}`}>
              Train another
            </a>
          )}
          {job.result?.model && (
            <a class="button primary" href={`#/models/${job.result.model}`}>
              Try the model
            </a>
          )}
        </div>
      </Heading>
      <Problem failure={failure ?? job.error ?? cancelling.failure} />
      <Warnings warnings={job.warnings} />
      <JobProgress job={job} />
      {job.result && <Results {...job.result} metric={spec?.task?.metric} />}
      <Events job={job} />
      <details>
        <summary>Every setting</summary>
        <pre>{JSON.stringify(job.spec, null, 2)}</pre>
      </details>
      <Command calls={[{ method: "GET", path }, follow, ...(isActive(job) ? [cancel] : [])]} />
    </>
  );
}
