import type { JSX } from "preact";
import type { Job } from "../../spec/job-reply.js";
import { Curves } from "../charts/curves.js";
import { Command } from "../components/command.js";
import { Heading } from "../components/heading.js";
import { isActive, JOB_COLUMNS } from "../components/job/columns.js";
import { Differences } from "../components/job/differences.js";
import { Pending, Warnings } from "../components/notices.js";
import { Problem } from "../components/problem.js";
import { Table } from "../components/table.js";
import { useHistories } from "../use-histories.js";
import { useResource } from "../use-resource.js";
import { jobName, jobTag } from "../wording.js";

function Overlay({ jobs }: { jobs: Job[] }): JSX.Element {
  const histories = useHistories(jobs);
  return <Curves histories={histories} names={jobs.map((job) => `${jobName(job)} ${jobTag(job)}`)} />;
}

/** The page is made anew for each address, so `ids`, and with them the number of hooks, never change. */
export function ComparePage({ ids }: { ids: string[] }): JSX.Element {
  const resources = [...new Set(ids)]
    .filter(Boolean)
    .map((id) => ({ id, ...useResource<Job>(`/v1/jobs/${id}`, isActive) }));
  if (resources.some(({ value, failure }) => !value && !failure)) return <Pending />;
  const jobs = resources.flatMap(({ value }) => value ?? []);
  if (jobs.length === 0) return <Pending failure={resources[0]?.failure} />;
  const absent = resources.filter(({ value }) => !value);
  return (
    <>
      <Heading title={jobs.length > 1 ? `${jobs.length} jobs compared` : "One job left to compare"} />
      <Problem failure={resources.find(({ value, failure }) => value && failure)?.failure} />
      <Warnings
        warnings={absent.map((job) => `Job ${jobTag(job)} is left out: it has been deleted or cannot be read.`)}
      />
      <section class="card">
        <Table label="Jobs" columns={JOB_COLUMNS} rows={jobs} />
      </section>
      {jobs.length > 1 && <Differences jobs={jobs} />}
      <Overlay jobs={jobs} />
      <Command calls={jobs.map(({ id }) => ({ method: "GET", path: `/v1/jobs/${id}/events` }))} />
    </>
  );
}
