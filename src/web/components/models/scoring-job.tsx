import type { JSX } from "preact";
import type { Job } from "../../../spec/job-reply.js";
import type { Call } from "../../curl.js";
import { send } from "../../server.js";
import { useAction } from "../../use-action.js";
import { useResource } from "../../use-resource.js";
import { figure, moment, versioned } from "../../wording.js";
import { Command } from "../command.js";
import { isActive } from "../job/columns.js";
import { OutputDownloads } from "../job/output.js";
import { Warnings } from "../notices.js";
import { Problem } from "../problem.js";
import { Status } from "../status.js";

/** An inference job's progress, and then its file. */
export function ScoringJob({ id, stem }: { id: string; stem: string }): JSX.Element {
  const path = `/v1/jobs/${id}`;
  const { value: job, failure } = useResource<Job>(path, isActive);
  const cancelling = useAction();
  if (!job) return <Problem failure={failure} />;
  const cancel: Call = { method: "POST", path: `${path}/cancel` };
  return (
    <div class="stack scoring">
      <p class="row" role="status">
        <Status status={job.status} />
        {job.result && <b>{figure(job.result.rows)} rows</b>}
        {job.dataset && <span>of {versioned(job.dataset)}</span>}
        <a href={`#/jobs/${id}`}>The job of {moment(job.createdAt)}</a>
      </p>
      {isActive(job) && <progress aria-label="Share scored" value={job.progress?.fraction ?? 0} />}
      <Problem failure={failure ?? job.error ?? cancelling.failure} />
      <Warnings warnings={job.warnings} />
      {isActive(job) && (
        <>
          <div>
            <button type="button" aria-disabled={cancelling.isBusy} onClick={() => cancelling.run(() => send(cancel))}>
              Cancel
            </button>
          </div>
          <Command calls={[cancel]} />
        </>
      )}
      <OutputDownloads job={job} stem={stem} />
    </div>
  );
}
