import type { JSX } from "preact";
import type { Job } from "../../../spec/job-reply.js";
import { isActive } from "./columns.js";

/** Where one may go from a job. */
export function JobLinks({ job }: { job: Job }): JSX.Element {
  const { type, dataset, spec, result } = job;
  return (
    <>
      {type === "train" && dataset && !isActive(job) && (
        <a class="button" href={`#/datasets/${dataset.id}`}>
          Train another
        </a>
      )}
      {spec.type === "inference" && (
        <a class="button" href={`#/models/${spec.model}`}>
          See the model
        </a>
      )}
      {result?.model && (
        <a class="button primary" href={`#/models/${result.model}`}>
          Try the model
        </a>
      )}
    </>
  );
}
