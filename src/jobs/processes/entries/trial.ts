// A further process of a search. It runs the trials that the job's process sends, one at a time.

import path from "node:path";
import { openDataset } from "../../../datasets/store/open.js";
import { writeTensorFile } from "../../../engine/storage/safetensors.js";
import type { Examples } from "../../../engine/tasks/definition.js";
import { taskOf } from "../../../engine/tasks/table.js";
import { backend } from "../../../engine/tensor/active.js";
import { useBackend } from "../../../engine/tensor/use-backend.js";
import { partitionFolder } from "../../runs/process-group.js";
import { runTrial } from "../../search/trial.js";
import type { TrialCommand, TrialSetting } from "../../search/trial-process.js";
import { guardMemory } from "../memory-guard.js";
import { listenToParent, resultOf, sendToParent } from "../parent.js";

async function open(setting: TrialSetting, threads: number): Promise<Examples> {
  const { job, scratchFolder } = setting;
  guardMemory(setting.memoryBytes, "Raise NODEWISE_MEMORY_MB.", (error) => sendToParent({ kind: "failed", error }));
  await useBackend(setting.backend, { threads, precision: job.runtime.precision, scratchFolder });
  // The search's scratch folder, in which all its processes share what is spliced.
  const dataset = openDataset(setting.datasetFolder, setting.nodeTimes, path.dirname(scratchFolder));
  return taskOf(job.task).prepare(job, { dataset, scratchFolder, partitionFolder: partitionFolder(setting) });
}

let examples: Examples | undefined;

listenToParent<TrialCommand>(async ({ setting, order, file }) => {
  const result = await resultOf(async () => {
    examples ??= await open(setting, order.threads);
    backend().setThreads?.(order.threads);
    writeTensorFile(file, await runTrial(examples, order, new AbortController().signal));
  });
  sendToParent(result);
});
