import type { JobSpec } from "../spec/job-spec.js";

/** Says that a spec's name is only the first choice. */
export interface Naming {
  /** When the job first had that name. What held the name by then has no claim to it. */
  since?: Date;
}

/** A checked request, ready to be stored as a job. */
export interface JobPlan {
  spec: JobSpec;
  warnings: string[];
  /** The estimate for one of its processes. Without one, any worker has room for it. */
  memoryBytes?: number;
  naming?: Naming;
}
