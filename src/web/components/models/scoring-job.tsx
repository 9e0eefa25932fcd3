import type { JSX } from "preact";
import type { Job } from "../../../spec/job-reply.js";
import type { Call } from "../../curl.js";
import { send } from "../../server.js";
import { useAction } from "../../use-action.js";
import { useResource } from "../../use-resource.js";
import { figure, moment, versioned } from "../../wording.js";
import { Command } from "../command.js";
import { DownloadButton } from "../download-button.js";
import { Problem, Warnings } from "../notices.js";
import { Status } from "../status.js";

const FORMATS = { csv: "CSV", parquet: "Parquet", jsonl: "JSON lines" };

const isUnfinished = ({ endedAt }: Job): boolean => endedAt === null;

/** An inference job's progress, and then its file. */
export function ScoringJob({ id, stem }: { id: string; stem: string }): JSX.Element {
  const path = `/v1/jobs/${id}`;
  const { value: job, failure } = useResource<Job>(path, isUnfinished);
  const cancelling = useAction();
  if (!job) return <Problem failure={failure} />;
  const cancel: Call = { method: "POST", path: `${path}/cancel` };
  const output: Call = { method: "GET", path: `${path}/output?format=csv` };
  return (
    <div class="stack scoring">
      <p class="row" role="status">
        <Status status={job.status} />
        {job.result && <b>{figure(job.result.rows)} rows</b>}
        {job.dataset && <span>of {versioned(job.dataset)}</span>}
        <a href={`#/jobs/${id}`}>The job of {moment(job.createdAt)}</a>
      </p>
      {isUnfinished(job) && <progress aria-label="Share scored" value={job.progress?.fraction ?? 0} />}
      <Problem failure={failure ?? job.error ?? cancelling.failure} />
      <Warnings warnings={job.warnings} />
      <div class="row">
        {isUnfinished(job) && (
          <button type="button" aria-disabled={cancelling.isBusy} onClick={() => cancelling.run(() => send(cancel))}>
            Cancel
          </button>
        )}
        {job.status === "succeeded" &&
          Object.entries(FORMATS).map(([format, name]) => (
            <DownloadButton
              key={format}
              label={`Download ${name}`}
              path={`${path}/output?format=${format}`}
              fileName={`${stem}.${format}`}
            />
          ))}
      </div>
      {isUnfinished(job) && <Command calls={[cancel]} />}
      {job.status === "succeeded" && <Command calls={[output]} />}
    </div>
  );
}
