// The final scores of a run that was scored on the validation part alone, for a task that has no ensembles.

import type { Examples } from "../tasks/definition.js";
import { drive } from "./drivers/drive.js";
import type { Member } from "./ensemble/member.js";
import type { Fitted } from "./fit.js";
import { storedTask } from "./stored-task.js";
import { now } from "./tallies.js";

export async function rescore(examples: Examples, { spec, model, result: trained }: Member): Promise<Fitted> {
  const began = now();
  const task = storedTask(examples, spec, model);
  try {
    const metrics = await drive(task, async (driven) => driven.finalScores());
    const timing = { ...trained.timing, inferenceSeconds: now() - began };
    const result = { ...trained, ...task.details(), metrics, timing };
    const warnings = task.scoreWarnings?.(metrics) ?? [];
    return { result, runs: [{ spec, result }], warnings, model, classes: [], baselines: task.baselines };
  } finally {
    task.dispose();
  }
}
