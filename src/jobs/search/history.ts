// All that a search has done, and its checkpoint: the best model so far, with the rest beside it.

import path from "node:path";
import {
  mergeFiles,
  nestedFiles,
  nestFiles,
  type TensorFile,
  writeTensorFile,
} from "../../engine/storage/safetensors.js";
import { keepingNaN, revivingNaN, unpackMember } from "../../engine/training/ensemble/member.js";
import { now } from "../../engine/training/tallies.js";
import { byMerit, type Finished, type Proposal } from "../../planning/search/trials.js";
import type { JobResult, Trial } from "../../spec/job-result.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { RunContext } from "../runs/context.js";
import { outcomeIn } from "./trial.js";

const STATE = "nodewise.state.search";
const MODELS = "nodewise.state.trials.";
/** The models of the best trials are kept: two for each place in the ensemble, and enough to hold the near ties. */
const KEPT = { perMember: 2, fewest: 6 };

export interface TrainedBaselines {
  scores: NonNullable<JobResult["baselines"]>;
  warnings: string[];
  seconds: number;
}

interface Saved {
  proposed: Proposal[];
  finished: Finished[];
  baselines?: TrainedBaselines;
  seconds: number;
  /** The numbers of the trials whose models follow. */
  kept: number[];
}

export function reported({ number, changes, spec, val, seconds, status, error }: Finished): Trial {
  return { number, changes, spec, val, seconds, status, ...(error && { error: error.detail }) };
}

export class SearchHistory {
  readonly proposed: Proposal[] = [];
  /** By number. */
  readonly finished: Finished[] = [];
  baselines?: TrainedBaselines;
  /** The files of the best trials by their numbers, the best first. */
  kept = new Map<number, TensorFile>();

  /** `began` is when this attempt did. */
  constructor(
    private readonly job: TrainSpec,
    private began: number,
    file?: TensorFile,
  ) {
    if (!file) return;
    const saved: Saved = JSON.parse(file.metadata[STATE], revivingNaN);
    this.proposed = saved.proposed;
    this.finished = saved.finished;
    this.baselines = saved.baselines;
    this.kept = new Map(nestedFiles(MODELS, file).map((trial, i) => [saved.kept[i], trial]));
    this.began -= saved.seconds;
  }

  /** Over all the job's attempts. */
  get seconds(): number {
    return now() - this.began;
  }

  add(proposal: Proposal, file: TensorFile): Finished {
    const { task, ensemble = 1 } = this.job;
    const trial = { ...proposal, ...outcomeIn(file) };
    this.finished.push(trial);
    this.finished.sort((a, b) => a.number - b.number);
    const best = byMerit(this.finished, task.metric).slice(0, Math.max(KEPT.fewest, KEPT.perMember * ensemble));
    this.kept = new Map(best.map(({ number }) => [number, this.kept.get(number) ?? file]));
    return trial;
  }

  /** A checkpoint is a model's file, so there is none until a trial has made a model. */
  async save(context: RunContext, splitRecord: TensorFile): Promise<void> {
    const files = [...this.kept.values()];
    if (files.length === 0) return;
    const { proposed, finished, baselines, seconds } = this;
    const saved: Saved = { proposed, finished, baselines, seconds, kept: [...this.kept.keys()] };
    const state = { metadata: { [STATE]: JSON.stringify(saved, keepingNaN) }, tensors: {} };
    const { model, result } = unpackMember(files[0]);
    const file = path.join(context.outputFolder, `checkpoint-${finished.length}.safetensors`);
    writeTensorFile(file, mergeFiles(model, splitRecord, state, nestFiles(MODELS, files)));
    await context.recordCheckpoint(file, { epoch: result.epochs ?? 0, step: result.steps ?? 0, best: result.best });
  }
}
