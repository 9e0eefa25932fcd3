// What a job would take, from its dataset's report alone.

import { totalmem } from "node:os";
import { traceModel } from "../engine/models/trace.js";
import { batchesPerEpoch } from "../engine/samplers/defaults.js";
import { readsWholeGraph, samplerKind } from "../engine/samplers/kinds.js";
import { drawsSubgraphs } from "../engine/tasks/subgraph/defaults.js";
import { samplingOf, taskOf } from "../engine/tasks/table.js";
import { findNodeType } from "../spec/defaults/look-up.js";
import { hasMembers } from "../spec/defaults/runs.js";
import type { Estimate } from "../spec/job-reply.js";
import type { JobSpec, ProfileSpec, TrainSpec } from "../spec/job-spec.js";
import type { DatasetReport, NodeTypeReport } from "../spec/report.js";
import { edgeTotal, nodeTotal, sum } from "../spec/sums.js";
import { peakBlocks, samplingBytes } from "./estimates/batch.js";
import { heldEdgeBytes, messageReport } from "./estimates/edges.js";
import { evenBlocks, extrapolate } from "./estimates/extrapolate.js";
import { knownTargetBytes } from "./estimates/known-targets.js";
import { modelShape, sketchBlocks, wholeSketch } from "./estimates/model.js";
import { profileLayers } from "./profile.js";

export interface JobFacts {
  report: DatasetReport;
  /** For an inference job: how its model was trained. */
  trained?: TrainSpec;
  /** Likewise for each member, where that model is an ensemble. */
  members?: TrainSpec[];
  /** Of the machine that runs the job; by default this one. */
  memoryBytes?: number;
}

const PROCESS_BYTES = 100e6;
/** Inference keeps tensors past this size in files. */
const SPILL_BYTES = 768 * 2 ** 20;
/** Weights and two moments, a checkpoint's copy of those, the packed gradient and the best weights. */
const TRAINING_COPIES = 8;
/** Histories past this share of the machine's memory are mapped files. */
const HISTORY_SHARE = 1 / 4;

/** METIS's peak on products-tenth. A graph without communities takes up to four times as much. */
const PARTITIONING_EDGE_BYTES = 30;

function historyBytes(width: number, nodes: NodeTypeReport, memoryBytes: number): number {
  const bytes = 4 * nodes.count * width;
  return bytes > HISTORY_SHARE * memoryBytes ? 0 : bytes;
}

/** Rank 0 alone makes the cut, and an estimate is for the mean rank. */
const partitioningBytes = ({ sampler, runtime }: TrainSpec | ProfileSpec, report: DatasetReport): number =>
  samplerKind(sampler).blocks === "parts" || runtime.partitioned
    ? (PARTITIONING_EDGE_BYTES * edgeTotal(report)) / (runtime.ranks ?? 1)
    : 0;

function estimateTrain(spec: TrainSpec, report: DatasetReport, memoryBytes: number): Estimate {
  const { sampler, model, task } = spec;
  const nodes = findNodeType(report, task.nodeType, "/task/nodeType");
  const { sizes } = taskOf(task);
  const partCount = sizes.trainCount(spec, report);
  const stepsPerEpoch = Math.ceil(batchesPerEpoch(sampler, partCount) / spec.optimizer.accumulate);
  // The other parts may fill a batch that the training part does not.
  const trainCount = Math.max(partCount, spec.refit ? Math.min(sampler.batchSize, nodes.count) : 0);
  const batch = sizes.wholeBatch?.(spec, report, Math.min(sampler.batchSize, trainCount));
  if (batch) {
    const { weights, step, kept } = batch;
    return { peakMemoryBytes: Math.round(PROCESS_BYTES + TRAINING_COPIES * weights + step + kept), stepsPerEpoch };
  }
  const messages = messageReport(spec, report);
  const shape = modelShape(spec, messages);
  const blocks = peakBlocks(
    { ...sampler, batchSize: Math.ceil(sampler.batchSize / (spec.runtime.ranks ?? 1)) },
    model.layers,
    trainCount,
    messages,
    task,
  );
  const gas = samplerKind(sampler).blocks === "parts";
  const overhead = sizes.overhead?.(spec, report, Math.min(sampler.batchSize, trainCount)) ?? { step: 0, held: 0 };
  const traced = extrapolate(spec, messages, (smaller, part) => {
    const share = edgeTotal(part) / (edgeTotal(messages) || 1);
    const typical = gas || smaller.model.layers === model.layers ? blocks : evenBlocks(blocks);
    const sizes = typical.map((block) => ({ ...block, edges: share * block.edges }));
    return traceModel(smaller.model, modelShape(smaller, part), ({ weights, step, inference }) => {
      const stepped = step(sketchBlocks(smaller, sizes, part));
      // Under gas, inference too goes a batch at a time.
      const inferred = gas ? { tensors: 0, edges: 0 } : inference(wholeSketch(part));
      const edges = stepped.edges + (readsWholeGraph(sampler) ? 0 : inferred.edges);
      return { weights, step: stepped.tensors, histories: stepped.histories, inference: inferred.tensors, edges };
    });
  });
  const cachedRows = Math.min(spec.runtime.cacheSize ?? 0, nodeTotal(report));
  const cache = 4 * cachedRows * Math.max(...Object.values(shape.inputs));
  // Training and inference take turns in one arena.
  const arena = Math.max(traced.step + overhead.step, Math.min(SPILL_BYTES, traced.inference));
  const histories = gas ? historyBytes(traced.histories, nodes, memoryBytes) : 0;
  const weights = TRAINING_COPIES * 4 * (traced.weights + shape.embeddings);
  const sampling = samplingBytes(blocks, sampler, messages, spec.runtime.samplerWorkers) + overhead.held;
  const training =
    arena +
    histories +
    weights +
    cache +
    sampling +
    traced.edges +
    heldEdgeBytes(spec, report) +
    knownTargetBytes(spec, report);
  return {
    peakMemoryBytes: Math.round(PROCESS_BYTES + Math.max(training, partitioningBytes(spec, report))),
    stepsPerEpoch,
  };
}

function estimateProfile(spec: ProfileSpec, report: DatasetReport): Estimate {
  const { sampler, task } = spec;
  const { count, bytes } = samplingOf(task).profileSize(spec, report);
  const blocks = peakBlocks(sampler, profileLayers(sampler), count, report, task);
  const sampling = samplingBytes(blocks, sampler, report) + bytes;
  return {
    peakMemoryBytes: Math.round(PROCESS_BYTES + Math.max(sampling, partitioningBytes(spec, report))),
    stepsPerEpoch: batchesPerEpoch(sampler, count),
  };
}

export function weightBytes(spec: TrainSpec, report: DatasetReport): number {
  const batch = taskOf(spec.task).sizes.wholeBatch?.(spec, report, 1);
  if (batch) return batch.weights;
  const messages = messageReport(spec, report);
  const traced = extrapolate(spec, messages, (smaller, part) =>
    traceModel(smaller.model, modelShape(smaller, part), ({ weights }) => ({ weights })),
  );
  return Math.round(4 * (traced.weights + modelShape(spec, messages).embeddings));
}

/** The least that serving a model takes: its weights as read from their file, and as tensors. Large layers go to files. */
export const servingBytes = (modelBytes: number): number => PROCESS_BYTES + 2 * modelBytes;

/** The finished members' weights, and the mean of their answers beside one member's outputs and answers. */
function ensembleBytes(spec: TrainSpec, report: DatasetReport): number {
  if (!hasMembers(spec)) return 0;
  const { sizes } = taskOf(spec.task);
  const { count } = findNodeType(report, spec.task.nodeType, "/task/nodeType");
  const values = Math.max(count, sizes.trainCount(spec, report)) * (sizes.outputs?.(spec, report) ?? 2);
  return (spec.ensemble ?? 1) * weightBytes(spec, report) + (8 + 4 + 8) * values;
}

export function estimateJob(spec: JobSpec, { report, trained, members, memoryBytes = totalmem() }: JobFacts): Estimate {
  if (spec.type === "train") {
    const estimate = estimateTrain(spec, report, memoryBytes);
    return { ...estimate, peakMemoryBytes: estimate.peakMemoryBytes + ensembleBytes(spec, report) };
  }
  if (spec.type === "profile") return estimateProfile(spec, report);
  if (!trained) throw new Error("An inference job's estimate needs its model's spec.");
  const loaded = sum((members ?? [trained]).map((member) => inferenceBytes(member, report)));
  return { peakMemoryBytes: Math.round(PROCESS_BYTES + loaded), stepsPerEpoch: 0 };
}

/** Of one model, loaded on a dataset. */
function inferenceBytes(trained: TrainSpec, report: DatasetReport): number {
  const nodes = findNodeType(report, trained.task.nodeType, "/dataset");
  const batch = taskOf(trained.task).sizes.wholeBatch?.(
    trained,
    report,
    Math.min(trained.sampler.batchSize, nodes.count),
  );
  if (batch) {
    const { weights, step } = batch;
    // Only training keeps molecules' harmonics.
    const kept = drawsSubgraphs(trained) ? batch.kept : 0;
    return 2 * weights + step + kept;
  }
  const messages = messageReport(trained, report);
  const { weights, tensors, edges } = extrapolate(trained, messages, (smaller, part) =>
    traceModel(smaller.model, modelShape(smaller, part), (model) => ({
      weights: model.weights,
      ...model.inference(wholeSketch(part)),
    })),
  );
  // Training nodes are answered from a pass of their own, without labels.
  const passes = trained.features.labels ? 2 : 1;
  // The weights are held as read from their file, and as tensors.
  const held = 2 * 4 * (weights + modelShape(trained, messages).embeddings) + heldEdgeBytes(trained, report);
  return Math.min(SPILL_BYTES, passes * tensors) + edges + held + knownTargetBytes(trained, report);
}
