// One model, trained on prepared examples. A baseline or a search calls it again on the same ones.

import type { StopSpec, TrainSpec } from "../../spec/job-spec.js";
import { withUncertainty } from "../network/uncertainty-file.js";
import { copyAll } from "../ops/params.js";
import { ALONE } from "../ranks/ranks.js";
import type { TensorFile } from "../storage/safetensors.js";
import type { ClassHead } from "../targets/head.js";
import type { Baselines } from "../targets/skill.js";
import type { BuildOptions, Examples } from "../tasks/definition.js";
import type { Choices, TaskWithModel } from "../tasks/task.js";
import { spreadEmbeddings } from "./all-reduce.js";
import type { Checkpoint } from "./checkpoint.js";
import { addImportance } from "./importance.js";
import type { Trained, TrainingHost } from "./loop.js";
import { train } from "./loop.js";
import { restoreLeaning, takeWeights } from "./warm-start.js";

/** What a run without a validation part takes from an earlier one that had it. */
export interface Repetition {
  /** In place of `spec.stop`, for the learning rate. */
  schedule: StopSpec;
  length: StopSpec;
  scale?: number;
  thresholds: Pick<ClassHead, "threshold" | "margin">;
  choices: Choices;
}

export interface FitHost extends Omit<TrainingHost, "save" | "length">, Omit<BuildOptions, "ranks"> {
  /** For a run on all parts. */
  repeats?: Repetition;
  /** Whether the result gets its `importance`. */
  measuresImportance?: boolean;
  /** Is told what the opened dataset shows, before the first step. */
  begin?(warnings: string[]): void;
  /** `model` is the file of the weights that the job would keep. Without this, no checkpoint is made. */
  save?(checkpoint: Checkpoint, model: TensorFile): Promise<void>;
}

/** One training run, without its weights. */
export interface Run {
  spec: TrainSpec;
  result: Trained;
  /** What calibration multiplied its outputs by. */
  scale?: number;
}

/** A model of one run, or an ensemble of several. It holds no tensor. With several ranks, only rank 0's is whole. */
export interface Fitted {
  result: Trained;
  /** What to know before reading its scores. */
  warnings: string[];
  model: TensorFile;
  /** The names of the model's outputs. */
  classes: string[];
  /** One for each member. */
  runs: Run[];
  /** With `validatesOnly`: its calibrated outputs on the validation part. */
  validation?: Float32Array;
  baselines(): Baselines | Promise<Baselines>;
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
  const { ranks = ALONE, origin, edgeless, readsMeans, save, repeats } = host;
  const task = examples.build(spec, { ranks, origin, edgeless, readsMeans });
  try {
    setFirstWeights(task, host);
    host.begin?.(task.warnings());
    if (repeats && task.board) {
      task.board.scale = repeats.scale;
      Object.assign(task.board.targets.head, repeats.thresholds);
    }
    if (repeats) task.repeatChoices?.(repeats.choices);
    const outputs = host.validatesOnly ? task.board?.keepOutputs() : undefined;
    const trained = await train(repeats ? { ...spec, stop: repeats.schedule } : spec, task, task.params, {
      ...host,
      length: repeats?.length,
      save: save && ((checkpoint) => save(checkpoint, task.pack(checkpoint.kept))),
    });
    // Neither a baseline nor a member is served by itself.
    const assessed = edgeless || readsMeans || host.validatesOnly ? undefined : task.board?.assess();
    const result = { ...trained, ...task.details(), ...assessed?.result };
    const fitted: Fitted = {
      result,
      runs: [{ spec, result, scale: task.board?.scale }],
      validation: outputs?.val,
      warnings: [...(task.scoreWarnings?.(result.metrics) ?? []), ...(assessed?.warnings ?? [])],
      model: withUncertainty(task.pack(copyAll(task.params.variables)), assessed?.uncertainty),
      classes: task.head?.names ?? [],
      baselines: task.baselines,
    };
    if (host.measuresImportance) fitted.warnings.push(...(await addImportance(result, spec, task, host.signal)));
    return fitted;
  } finally {
    task.dispose();
  }
}
