import { runJob } from "../../runs/run.js";
import { serveJob } from "../serve-job.js";

serveJob(runJob);
