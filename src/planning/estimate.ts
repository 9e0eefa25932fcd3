// What a job would take, from its dataset's report alone.

import { totalmem } from "node:os";
import { meanPairs } from "../engine/models/molecule-defaults.js";
import { moleculeWeightCount, traceModel, traceMolecules } from "../engine/models/trace.js";
import { batchesPerEpoch } from "../engine/samplers/defaults.js";
import { readsWholeGraph, samplerKind } from "../engine/samplers/kinds.js";
import { columnTask, isLinkTask, labelledCount, linkTask } from "../engine/targets/defaults.js";
import { resolveLinkSplit } from "../engine/tasks/link/options.js";
import { findNodeType, findRelation } from "../spec/defaults/look-up.js";
import { resolveSplit } from "../spec/defaults/split.js";
import type { Estimate } from "../spec/job-reply.js";
import type { JobSpec, ProfileSpec, TrainSpec } from "../spec/job-spec.js";
import type { DatasetReport, MoleculesReport, NodeTypeReport } from "../spec/report.js";
import { edgeTotal, nodeTotal } from "../spec/sums.js";
import { peakBlocks, samplingBytes } from "./estimates/batch.js";
import { modelShape, outputWidth, sketchBlocks, wholeSketch } from "./estimates/model.js";
import { profileItems, profileLayers } from "./profile.js";

export interface JobFacts {
  report: DatasetReport;
  /** For an inference job: how its model was trained. */
  trained?: TrainSpec;
  /** Of the machine that runs the job; by default this one. */
  memoryBytes?: number;
}

const PROCESS_BYTES = 80e6;
/** Inference keeps tensors past this size in files. */
const SPILL_BYTES = 768 * 2 ** 20;
/** Weights, two moments and the best weights, and a checkpoint's copy of the first three. */
const TRAINING_COPIES = 7;
/** A pair's logit, its share of the softmax, and their gradient. */
const SCORE_BYTES = 12;
/** The split's lists and marks, the links by either end, and two copies of the edges that carry messages. */
const LINK_EDGE_BYTES = 24;
/** Histories past this share of the machine's memory are mapped files. */
const HISTORY_SHARE = 1 / 4;

/** METIS's peak on products-tenth. A graph without communities takes up to four times as much. */
const PARTITIONING_EDGE_BYTES = 30;

function historyBytes(width: number, nodes: NodeTypeReport, memoryBytes: number): number {
  const bytes = 4 * nodes.count * width;
  return bytes > HISTORY_SHARE * memoryBytes ? 0 : bytes;
}

/** In bytes. `kept` is the harmonics that are kept between epochs. */
function moleculeBytes(
  spec: TrainSpec,
  nodes: NodeTypeReport,
  report: MoleculesReport,
  batchSize: number,
): { weights: number; step: number; kept: number } {
  const pairs = meanPairs(report, nodes.count, spec.model.cutoff);
  const atoms = report.atoms / nodes.count;
  const traced = traceMolecules(spec.model, outputWidth(spec, nodes), batchSize * atoms, batchSize * pairs);
  const kept = spec.runtime.precomputeBases ? 4 * nodes.count * pairs * traced.harmonics : 0;
  return { weights: 4 * traced.weights, step: traced.step, kept };
}

/** Rank 0 alone makes the cut, and an estimate is for the mean rank. */
const partitioningBytes = ({ sampler, runtime }: TrainSpec | ProfileSpec, report: DatasetReport): number =>
  samplerKind(sampler).blocks === "parts" || runtime.partitioned
    ? (PARTITIONING_EDGE_BYTES * edgeTotal(report)) / (runtime.ranks ?? 1)
    : 0;

function estimateTrain(spec: TrainSpec, report: DatasetReport, memoryBytes: number): Estimate {
  const { sampler, model, task } = spec;
  const nodes = findNodeType(report, task.nodeType, "/task/nodeType");
  const links = isLinkTask(task) ? linkTask(spec) : undefined;
  const { trainCount } = links
    ? resolveLinkSplit(spec.split, findRelation(report, links.relation), spec.seed)
    : resolveSplit(spec.split, nodes, labelledCount(columnTask(spec), nodes), spec.seed);
  const shape = modelShape(spec, report);
  const blocks = peakBlocks(
    { ...sampler, batchSize: Math.ceil(sampler.batchSize / (spec.runtime.ranks ?? 1)) },
    model.layers,
    trainCount,
    report,
    links,
  );
  const gas = samplerKind(sampler).blocks === "parts";
  const scores = links ? Math.min(sampler.batchSize, trainCount) * (1 + links.negatives + links.sharedNegatives) : 0;
  const traced = traceModel(model, shape, ({ weights, step, inference }) => ({
    weights: weights + shape.embeddings,
    step: step(sketchBlocks(spec, blocks, report)),
    // Under gas, inference too goes a batch at a time.
    inference: gas ? { tensors: 0, edges: 0 } : inference(wholeSketch(report)),
  }));
  const cachedRows = Math.min(spec.runtime.cacheSize ?? 0, nodeTotal(report));
  const cache = 4 * cachedRows * Math.max(...Object.values(shape.inputs));
  // Training and inference take turns in one arena.
  const arena = Math.max(traced.step.tensors + SCORE_BYTES * scores, Math.min(SPILL_BYTES, traced.inference.tensors));
  const histories = gas ? historyBytes(traced.step.histories, nodes, memoryBytes) : 0;
  const weights = TRAINING_COPIES * 4 * traced.weights;
  const edges = traced.step.edges + (readsWholeGraph(sampler) ? 0 : traced.inference.edges);
  const sampling =
    samplingBytes(blocks, sampler, report, spec.runtime.samplerWorkers) +
    (links ? LINK_EDGE_BYTES * edgeTotal(report) : 0);
  const training = arena + histories + weights + cache + sampling + edges;
  return {
    peakMemoryBytes: Math.round(PROCESS_BYTES + Math.max(training, partitioningBytes(spec, report))),
    stepsPerEpoch: Math.ceil(batchesPerEpoch(sampler, trainCount) / spec.optimizer.accumulate),
  };
}

function estimateProfile(spec: ProfileSpec, report: DatasetReport): Estimate {
  const { sampler, task, split } = spec;
  const items = profileItems(spec, report);
  const links = task.kind === "link-prediction" ? task : undefined;
  const blocks = peakBlocks(sampler, profileLayers(sampler), items, report, links);
  // The positives' two ends and their order, twice; a split also marks every edge, and copies those that remain.
  const lists = links ? 16 * items + (split ? 5 * edgeTotal(report) : 0) : 0;
  const sampling = samplingBytes(blocks, sampler, report) + lists;
  return {
    peakMemoryBytes: Math.round(PROCESS_BYTES + Math.max(sampling, partitioningBytes(spec, report))),
    stepsPerEpoch: batchesPerEpoch(sampler, items),
  };
}

export function weightBytes(spec: TrainSpec, report: DatasetReport): number {
  const { molecules, nodeTypes } = report;
  if (molecules) return 4 * moleculeWeightCount(spec.model, outputWidth(spec, nodeTypes[0]));
  const shape = modelShape(spec, report);
  return 4 * traceModel(spec.model, shape, ({ weights }) => weights + shape.embeddings);
}

/** The least that serving a model takes: its weights as read from their file, and as tensors. Large layers go to files. */
export const servingBytes = (modelBytes: number): number => PROCESS_BYTES + 2 * modelBytes;

export function estimateJob(spec: JobSpec, { report, trained, memoryBytes = totalmem() }: JobFacts): Estimate {
  if (spec.type === "train" && report.molecules) {
    const nodes = report.nodeTypes[0];
    const { trainCount } = resolveSplit(spec.split, nodes, labelledCount(columnTask(spec), nodes), spec.seed);
    const { weights, step, kept } = moleculeBytes(
      spec,
      nodes,
      report.molecules,
      Math.min(spec.sampler.batchSize, trainCount),
    );
    return {
      peakMemoryBytes: Math.round(PROCESS_BYTES + TRAINING_COPIES * weights + step + kept),
      stepsPerEpoch: Math.ceil(batchesPerEpoch(spec.sampler, trainCount) / spec.optimizer.accumulate),
    };
  }
  if (spec.type === "train") return estimateTrain(spec, report, memoryBytes);
  if (spec.type === "profile") return estimateProfile(spec, report);
  if (!trained) throw new Error("An inference job's estimate needs its model's spec.");
  const nodes = findNodeType(report, trained.task.nodeType, "/dataset");
  if (report.molecules) {
    const { weights, step } = moleculeBytes(
      trained,
      nodes,
      report.molecules,
      Math.min(trained.sampler.batchSize, nodes.count),
    );
    return { peakMemoryBytes: Math.round(PROCESS_BYTES + 2 * weights + step), stepsPerEpoch: 0 };
  }
  const shape = modelShape(trained, report);
  const peakMemoryBytes = traceModel(trained.model, shape, ({ weights, inference }) => {
    const { tensors, edges } = inference(wholeSketch(report));
    // The weights are held as read from their file, and as tensors.
    return PROCESS_BYTES + Math.min(SPILL_BYTES, tensors) + edges + 2 * 4 * (weights + shape.embeddings);
  });
  return { peakMemoryBytes: Math.round(peakMemoryBytes), stepsPerEpoch: 0 };
}
