import type { Job } from "../spec/job-reply.js";
import { Status } from "./components/status.js";
import type { Column } from "./components/table.js";
import { jobName, jobTag, moment, setUp, testScore, trainingOf } from "./wording.js";

export const isActive = ({ endedAt }: Job): boolean => endedAt === null;

export const JOB_COLUMNS: Column<Job>[] = [
  {
    title: "Job",
    cell: (job) => (
      <a href={`#/jobs/${job.id}`}>
        {jobName(job)} <span class="quiet">{jobTag(job)}</span>
      </a>
    ),
  },
  {
    title: "Status",
    cell: ({ status, progress }) => (
      <>
        <Status status={status} /> {status === "running" && progress && `${Math.floor(100 * progress.fraction)}%`}
      </>
    ),
  },
  {
    title: "Set-up",
    class: "minor",
    cell: (job) => {
      const spec = trainingOf(job);
      return spec ? setUp(spec) : job.type;
    },
  },
  { title: "Test score", cell: (job) => testScore(trainingOf(job)?.task?.metric, job.result?.metrics?.test) },
  { title: "Created", class: "minor", cell: ({ createdAt }) => moment(createdAt) },
];
