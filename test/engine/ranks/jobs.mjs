// Runs jobs one after another on the same ranks, and returns what each reported.
import fs from "node:fs";
import path from "node:path";
import { runJob } from "../../../dist/jobs/runs/run.js";

export default async function run(ranks, { jobs, folder }) {
  const reports = [];
  for (const { spec, datasetFolder } of jobs) {
    const own = fs.mkdtempSync(path.join(folder, "rank-"));
    const losses = [];
    const { result } = await runJob(spec, {
      ranks,
      datasetFolder,
      outputFolder: own,
      scratchFolder: own,
      signal: new AbortController().signal,
      emit: ({ type, metrics }) => type !== "log" && losses.push(metrics.val_loss ?? metrics.train_loss),
      progress() {},
      async recordCheckpoint() {},
    });
    const dump = spec.dump ? fs.readFileSync(path.join(own, "output.jsonl"), "utf8") : undefined;
    reports.push({ result, losses, dump });
  }
  return reports;
}
