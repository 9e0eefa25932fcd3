// One model, trained on prepared examples. A baseline or a search calls it again on the same ones.

import type { TrainSpec } from "../../spec/job-spec.js";
import { copyAll } from "../ops/params.js";
import { ALONE } from "../ranks/ranks.js";
import type { TensorFile } from "../storage/safetensors.js";
import type { Baselines } from "../targets/skill.js";
import type { BuildOptions, Examples } from "../tasks/definition.js";
import type { TaskWithModel } from "../tasks/task.js";
import { spreadEmbeddings } from "./all-reduce.js";
import type { Checkpoint } from "./checkpoint.js";
import type { Trained, TrainingHost } from "./loop.js";
import { train } from "./loop.js";
import { restoreLeaning, takeWeights } from "./warm-start.js";

export interface FitHost extends Omit<TrainingHost, "save">, Omit<BuildOptions, "ranks"> {
  /** Is told what the opened dataset shows, before the first step. */
  begin?(warnings: string[]): void;
  /** `model` is the file of the weights that the job would keep. Without this, no checkpoint is made. */
  save?(checkpoint: Checkpoint, model: TensorFile): Promise<void>;
}

/** It holds no tensor. With several ranks, only rank 0's is whole. */
export interface Fitted {
  result: Trained;
  /** What to know before reading its scores. */
  warnings: string[];
  model: TensorFile;
  /** The names of the model's outputs. */
  classes: string[];
  baselines(): Baselines;
}

function setFirstWeights(task: TaskWithModel, { origin, resumeFrom, ranks = ALONE }: FitHost): void {
  if (origin) takeWeights(task.params, origin);
  if (resumeFrom) return;
  if (origin) restoreLeaning(task.params, task.head, origin);
  else if (task.startEmbeddings) {
    if (ranks.rank === 0) task.startEmbeddings();
    spreadEmbeddings(ranks, task.params);
  }
}

export async function fit(examples: Examples, spec: TrainSpec, host: FitHost): Promise<Fitted> {
  const { ranks = ALONE, origin, edgeless, save } = host;
  const task = examples.build(spec, { ranks, origin, edgeless });
  try {
    setFirstWeights(task, host);
    host.begin?.(task.warnings());
    const result = await train(spec, task, task.params, {
      ...host,
      save: save && ((checkpoint) => save(checkpoint, task.pack(checkpoint.kept))),
    });
    return {
      result: { ...result, ...task.details() },
      warnings: task.scoreWarnings?.(result.metrics) ?? [],
      model: task.pack(copyAll(task.params.variables)),
      classes: task.head?.names ?? [],
      baselines: task.baselines,
    };
  } finally {
    task.dispose();
  }
}
