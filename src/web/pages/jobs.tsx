import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Job } from "../../spec/job-reply.js";
import { Empty } from "../components/empty.js";
import { Heading } from "../components/heading.js";
import { isActive, JOB_COLUMNS } from "../components/job/columns.js";
import { Listing } from "../components/listing.js";
import { jobName, jobTag } from "../wording.js";

export function JobsPage(): JSX.Element {
  const [chosen, setChosen] = useState<string[]>([]);
  const tick = (job: Job): JSX.Element => (
    <input
      type="checkbox"
      aria-label={`Compare ${jobName(job)} ${jobTag(job)}`}
      checked={chosen.includes(job.id)}
      onChange={() => setChosen(chosen.includes(job.id) ? chosen.filter((id) => id !== job.id) : [...chosen, job.id])}
    />
  );
  return (
    <>
      <Heading title="Jobs" about="Tick two or more to compare their settings and curves.">
        <button type="button" disabled={chosen.length < 2} onClick={() => location.assign(`#/jobs/${chosen.join()}`)}>
          Compare
        </button>
      </Heading>
      <Listing<Job>
        label="Jobs"
        path="/v1/jobs"
        isChanging={isActive}
        columns={[{ title: "Tick", cell: tick }, ...JOB_COLUMNS]}
        empty={<Empty title="No jobs yet">A job trains a model on a dataset. Start one from the dataset's page.</Empty>}
      />
    </>
  );
}
