import type { Job } from "../../../spec/job-reply.js";
import { duration, jobName, jobTag, moment, setUp, testScore, trainingOf } from "../../wording.js";
import { Status } from "../status.js";
import type { Column } from "../table.js";
import { Subject } from "./subject.js";

export const isActive = ({ endedAt }: Job): boolean => endedAt === null;

export const JOB_COLUMNS: Column<Job>[] = [
  {
    title: "Job",
    cell: (job) => (
      <div class="job-name">
        <a href={`#/jobs/${job.id}`}>
          {jobName(job)} <span class="quiet">{jobTag(job)}</span>
        </a>
        <small>
          <Subject job={job} />
        </small>
      </div>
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
  { title: "Took", class: "number minor", cell: (job) => (job.startedAt ? duration(job.runSeconds) : "–") },
  { title: "Created", class: "minor", cell: ({ createdAt }) => moment(createdAt) },
];
