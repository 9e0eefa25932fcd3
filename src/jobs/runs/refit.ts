// Trains a scored model again on all parts: each of its members, from the same seed, for as long as validation chose.

import { packEnsemble, storedHead } from "../../engine/network/ensemble-file.js";
import { specMetadata } from "../../engine/network/model-file.js";
import { withUncertainty } from "../../engine/network/uncertainty-file.js";
import { batchesPerEpoch } from "../../engine/samplers/defaults.js";
import { readsWholeGraph } from "../../engine/samplers/kinds.js";
import { mergeFiles, type TensorFile } from "../../engine/storage/safetensors.js";
import type { Head } from "../../engine/targets/head.js";
import { unpackCheckpoint } from "../../engine/training/checkpoint.js";
import { leadOf } from "../../engine/training/ensemble/mean-scoring.js";
import { fitMember, packMembers, unpackMembers } from "../../engine/training/ensemble/member.js";
import type { Repetition, Run } from "../../engine/training/fit.js";
import type { JobResult } from "../../spec/job-result.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { sum } from "../../spec/sums.js";
import { type HeldOut, packHeldOut, unpackHeldOut } from "./held-out.js";
import { memberOrigin } from "./origin.js";
import { heldOutShare, type TrainingJob } from "./training-job.js";

export interface Refitted {
  model: TensorFile;
  /** It may have outputs that the scored model lacks, for targets that only held-out examples have. */
  classes: string[];
  splitRecord: TensorFile;
  summary: JobResult["refit"];
}

/** As many passes over the examples as gave the weights that were kept. An epoch now has `growth` times the steps. */
function lengthOf({ spec, result }: Run, growth: number): Pick<Repetition, "schedule" | "length"> {
  const { steps = 0, epochs = 0, best, stopReason } = result;
  const kept = spec.checkpoint.keep === "best" && best ? best : { epoch: epochs, step: steps };
  const mayEndMidEpoch = kept.step === steps && (stopReason === "steps" || stopReason === "seconds");
  const scaled = (count: number): number => Math.round(count * growth);
  return {
    schedule: { ...spec.stop, ...(spec.stop.steps && { steps: scaled(spec.stop.steps) }) },
    length: { ...(mayEndMidEpoch ? { steps: scaled(kept.step) } : { epochs: kept.epoch }), patience: null },
  };
}

/** A run whose every step took the whole graph and all its examples still does. */
function withBatchFor(spec: TrainSpec, before: number, now: number): TrainSpec {
  const { sampler } = spec;
  return readsWholeGraph(sampler) && sampler.batchSize >= before
    ? { ...spec, sampler: { ...sampler, batchSize: now } }
    : spec;
}

export async function refit(job: TrainingJob, heldOut: HeldOut): Promise<Refitted> {
  const { context, prepared } = job;
  const { runs, ensemble } = heldOut;
  const checkpoint = job.checkpoint && unpackHeldOut(job.checkpoint) && job.checkpoint;
  const members = checkpoint ? unpackMembers(checkpoint) : [];
  const first = members.length;
  const start = heldOutShare(job.spec);
  const share = (1 - start) / runs.length;
  let all = await prepared.allParts(runs[first].spec);
  for (let i = first; i < runs.length; i++) {
    const { scale, thresholds } = runs[i];
    if (i > first) all = await prepared.allParts(runs[i].spec);
    const { examples, splitRecord } = all;
    const before = prepared.examples.trainCount;
    const spec = withBatchFor(runs[i].spec, before, examples.trainCount);
    const growth = batchesPerEpoch(spec.sampler, examples.trainCount) / batchesPerEpoch(runs[i].spec.sampler, before);
    const repeats = { ...lengthOf(runs[i], growth), scale, thresholds, choices: runs[i].result };
    const resumeFrom = checkpoint && i === first ? unpackCheckpoint(checkpoint) : undefined;
    if (!resumeFrom) {
      const { epochs, steps } = repeats.length;
      const which = ensemble ? `member ${i + 1} of ${runs.length}` : "the model";
      const length = epochs === undefined ? `step ${steps}` : `epoch ${epochs}`;
      const message = `Training ${which} again on all ${examples.trainCount} examples, up to its ${length}.`;
      context.emit({ type: "log", level: "info", message });
    }
    const host = job.hostFor({
      earlier: [heldOut, ...members],
      span: [start + i * share, start + (i + 1) * share],
      saved: [splitRecord, ...prepared.resumption, packHeldOut(heldOut), packMembers(members)],
    });
    members.push(
      await fitMember(examples, spec, { ...host, origin: memberOrigin(prepared.origin, i), resumeFrom, repeats }),
    );
  }
  const files = members.map(({ model }) => model);
  const head = (): Head => ({ ...storedHead(leadOf(members).model), ...ensemble?.thresholds });
  // A trial's spec does not say that its search asked for a refit.
  const model = ensemble
    ? packEnsemble({ ...ensemble.spec, refit: true }, head(), files)
    : mergeFiles(files[0], { metadata: specMetadata({ ...members[0].spec, refit: true }), tensors: {} });
  return {
    model: withUncertainty(model, heldOut.uncertainty),
    classes: heldOut.classes.length > 0 ? storedHead(files[0]).names : [],
    splitRecord: all.splitRecord,
    summary: {
      examples: all.examples.trainCount,
      steps: sum(members.map(({ result }) => result.steps ?? 0)),
      seconds: sum(members.map(({ result }) => result.timing.trainSeconds ?? 0)),
    },
  };
}
