import type { JSX } from "preact";
import type { Job } from "../../../spec/job-reply.js";
import { versioned } from "../../wording.js";
import "../../styles/jobs.css";

/** Such as "Predicts churn from shop@2". */
export function Subject({ job: { dataset, target } }: { job: Job }): JSX.Element {
  return (
    <span class="subject">
      {target && `Predicts ${target} from `}
      {dataset ? <a href={`#/datasets/${dataset.id}`}>{versioned(dataset)}</a> : "a deleted dataset"}
    </span>
  );
}
