import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Job } from "../../spec/job-reply.js";
import { Command } from "../components/command.js";
import { DeleteButton } from "../components/delete-button.js";
import { Heading } from "../components/heading.js";
import { isActive } from "../components/job/columns.js";
import { ComparisonCard } from "../components/job/comparison.js";
import { Events } from "../components/job/events.js";
import { DriftCard } from "../components/job/inputs.js";
import { JobLinks } from "../components/job/links.js";
import { canTrainLonger, LongerForm } from "../components/job/longer-form.js";
import { Output } from "../components/job/output.js";
import { JobProgress } from "../components/job/progress.js";
import { Results } from "../components/job/results.js";
import { Subject } from "../components/job/subject.js";
import { Pending, Warnings } from "../components/notices.js";
import { Problem } from "../components/problem.js";
import type { Call } from "../curl.js";
import { send } from "../server.js";
import { useAction } from "../use-action.js";
import { useResource } from "../use-resource.js";
import { jobName, setUp, trainingOf } from "../wording.js";

export function JobPage({ id }: { id: string }): JSX.Element {
  const path = `/v1/jobs/${id}`;
  const { value: job, failure, reload } = useResource<Job>(path, isActive);
  const changing = useAction();
  // The stream of events closes when a job ends, so each resume needs a new one.
  const [resumes, setResumes] = useState(0);
  const [isLengthening, setIsLengthening] = useState(false);
  if (!job) return <Pending failure={failure} />;

  const { status, result } = job;
  const spec = trainingOf(job);
  const isRunning = isActive(job);
  const change: Call = { method: "POST", path: `${path}/${isRunning ? "cancel" : "resume"}` };
  const calls: Call[] = [
    { method: "GET", path },
    { method: "GET", path: `${path}/events`, accept: "text/event-stream" },
  ];
  if (status !== "succeeded") calls.push(change);
  if (!isRunning) calls.push({ method: "DELETE", path });
  async function cancelOrResume(): Promise<void> {
    await send(change).finally(reload);
    if (!isRunning) setResumes(resumes + 1);
  }
  const about = (
    <>
      <Subject job={job} />
      {spec && ` · ${setUp(spec)}`}
    </>
  );
  return (
    <>
      <Heading title={jobName(job)} status={status} about={about}>
        <div class="row">
          {status !== "succeeded" && (
            <button type="button" aria-disabled={changing.isBusy} onClick={() => changing.run(cancelOrResume)}>
              {isRunning ? "Cancel" : "Resume"}
            </button>
          )}
          {canTrainLonger(job) && (
            <button type="button" aria-expanded={isLengthening} onClick={() => setIsLengthening(!isLengthening)}>
              Train longer
            </button>
          )}
          {!isRunning && <DeleteButton name="this job" path={path} onDeleted={() => location.replace("#/jobs")} />}
          <JobLinks job={job} />
        </div>
      </Heading>
      {isLengthening && <LongerForm job={job} />}
      <Problem failure={failure ?? changing.failure} />
      <Problem failure={job.error} />
      <Warnings warnings={job.warnings} />
      <JobProgress job={job} />
      <Output job={job} />
      {result?.comparison && <ComparisonCard comparison={result.comparison} />}
      {result?.drift && result.drift.length > 0 && <DriftCard drift={result.drift} />}
      {result && <Results {...result} metric={spec?.task?.metric} />}
      <Events key={resumes} job={job} />
      <details>
        <summary>Every setting</summary>
        <pre>{JSON.stringify(job.spec, null, 2)}</pre>
      </details>
      <Command calls={calls} />
    </>
  );
}
