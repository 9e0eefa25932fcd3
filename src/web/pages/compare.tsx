import type { JSX } from "preact";
import type { Job } from "../../spec/job-reply.js";
import { Curves } from "../charts/curves.js";
import { Command } from "../components/command.js";
import { Heading } from "../components/heading.js";
import { Pending, Problem } from "../components/notices.js";
import { Table } from "../components/table.js";
import { isActive, JOB_COLUMNS } from "../job-columns.js";
import { useHistories } from "../use-histories.js";
import { useResource } from "../use-resource.js";
import { jobName, jobTag } from "../wording.js";

function Overlay({ jobs }: { jobs: Job[] }): JSX.Element {
  const histories = useHistories(jobs.map(({ id }) => id));
  return <Curves histories={histories} names={jobs.map((job) => `${jobName(job)} ${jobTag(job)}`)} />;
}

/** The page is made anew for each address, so `ids`, and with them the number of hooks, never change. */
export function ComparePage({ ids }: { ids: string[] }): JSX.Element {
  const resources = ids.map((id) => useResource<Job>(`/v1/jobs/${id}`, isActive));
  const failure = resources.find((resource) => resource.failure)?.failure;
  const jobs = resources.flatMap(({ value }) => value ?? []);
  if (jobs.length < ids.length) return <Pending failure={failure} />;
  return (
    <>
      <Heading title={`${jobs.length} jobs compared`} />
      <Problem failure={failure} />
      <section class="card">
        <Table label="Jobs" columns={JOB_COLUMNS} rows={jobs} />
      </section>
      <Overlay jobs={jobs} />
      <Command calls={ids.map((id) => ({ method: "GET", path: `/v1/jobs/${id}/events` }))} />
    </>
  );
}
