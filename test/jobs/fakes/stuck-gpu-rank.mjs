// A real job on the simulated GPUs, one of whose ranks blocks after step 2 if the job's tags name a `culprit`.
import { serveJob } from "../../../dist/jobs/processes/serve-job.js";
import { runJob } from "../../../dist/jobs/runs/run.js";

serveJob((spec, context) =>
  runJob(spec, {
    ...context,
    progress({ step }) {
      if (step === 2 && String(context.ranks.rank) === spec.tags.culprit)
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000);
    },
  }),
);
