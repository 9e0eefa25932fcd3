import { serveJob } from "../processes/serve-job.js";
import { runJob } from "../runs/run.js";

serveJob(runJob);
