// Runs train jobs on the same ranks. Returns each one's weights, its log, and the collective calls of its last step.
import fs from "node:fs";
import path from "node:path";
import { ncclAddon } from "../../../dist/engine/native/nccl-addon.js";
import { runJob } from "../../../dist/jobs/runs/run.js";

/** Each call is listed with the number of values that it carried. */
function recording(ranks, calls) {
  const addon = ncclAddon();
  const { ncclSum } = addon;
  addon.ncclSum = (args) => {
    calls.push(["nccl", args.values.rows * args.values.columns]);
    return ncclSum(args);
  };
  return {
    ...ranks,
    sum(values) {
      calls.push([values instanceof Float32Array ? "mpi" : "tally", values.length]);
      ranks.sum(values);
    },
    exchange(outgoing) {
      calls.push(["exchange", outgoing[0].length]);
      return ranks.exchange(outgoing);
    },
  };
}

export default async function run(joined, { jobs, folder }) {
  const calls = [];
  const ranks = recording(joined, calls);
  const reports = [];
  const settings = { ...process.env };
  for (const { spec, datasetFolder, environments } of jobs) {
    Object.assign(process.env, settings, { SIMULATED_NCCL_BROKEN: "" }, environments[ranks.rank]);
    const rankFolder = fs.mkdtempSync(path.join(folder, "rank-"));
    const report = { log: [] };
    const { result, model } = await runJob(spec, {
      ranks,
      datasetFolder,
      outputFolder: rankFolder,
      scratchFolder: rankFolder,
      signal: new AbortController().signal,
      emit({ type, message }) {
        if (type === "log") report.log.push(message);
        if (type === "step") report.calls = [...calls];
      },
      progress: () => calls.splice(0),
      async recordCheckpoint() {},
    });
    reports.push({ ...report, result, modelFile: model?.file });
  }
  return reports;
}
