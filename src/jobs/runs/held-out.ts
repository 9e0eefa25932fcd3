// What a job knows once its model is scored. A refit's checkpoints keep it, since they no longer hold that model.

import { isEnsemble, memberFiles, storedHead } from "../../engine/network/ensemble-file.js";
import { HEAD_KEY, storedSpec } from "../../engine/network/model-file.js";
import { storedUncertainty } from "../../engine/network/uncertainty-file.js";
import type { TensorFile } from "../../engine/storage/safetensors.js";
import { thresholdsOf } from "../../engine/targets/head.js";
import type { Baselines } from "../../engine/targets/skill.js";
import type { Uncertainty } from "../../engine/targets/uncertainty/assess.js";
import { keepingNaN, revivingNaN } from "../../engine/training/ensemble/member.js";
import type { Fitted, Repetition, Run } from "../../engine/training/fit.js";
import type { TrainSpec } from "../../spec/job-spec.js";

type Thresholds = Repetition["thresholds"];

export interface HeldOut extends Pick<Fitted, "result" | "classes" | "warnings"> {
  runs: (Run & { thresholds: Thresholds })[];
  ensemble?: { spec: TrainSpec; thresholds: Thresholds };
  uncertainty?: Uncertainty;
  trivial?: Baselines;
  /** The warnings that were given before the first step. */
  known: string[];
}

const HELD_OUT = "nodewise.state.heldOut";

const thresholdsIn = (model: TensorFile): Thresholds =>
  HEAD_KEY in model.metadata ? thresholdsOf(storedHead(model)) : {};

export function heldOutOf(fitted: Fitted, known: string[], trivial?: Baselines): HeldOut {
  const { result, classes, warnings, model, runs } = fitted;
  const files = memberFiles(model);
  return {
    result,
    classes,
    warnings,
    known,
    runs: runs.map((run, i) => ({ ...run, thresholds: thresholdsIn(files[i]) })),
    ensemble: isEnsemble(model) ? { spec: storedSpec(model), thresholds: thresholdsIn(model) } : undefined,
    uncertainty: storedUncertainty(model),
    trivial,
  };
}

export const packHeldOut = (heldOut: HeldOut): TensorFile => ({
  metadata: { [HELD_OUT]: JSON.stringify(heldOut, keepingNaN) },
  tensors: {},
});

/** Nothing for a checkpoint from before the refit. */
export const unpackHeldOut = ({ metadata }: TensorFile): HeldOut | undefined =>
  HELD_OUT in metadata ? JSON.parse(metadata[HELD_OUT], revivingNaN) : undefined;
