// What a job would take, from its dataset's report alone.
import { profileLayers, seedCount } from "./defaults/profile.js";
import { resolveSplit } from "./defaults/split.js";
import { findColumn, findNodeType, labelledCount } from "./defaults/task.js";
import type { Estimate } from "./job-reply.js";
import type { JobSpec, ProfileSpec, SamplerSpec, TrainSpec } from "./job-spec.js";
import type { DatasetReport, NodeTypeReport } from "./report.js";

export interface JobFacts {
  report: DatasetReport;
  /** For an inference job: how its model was trained. */
  trained?: TrainSpec;
}

const PROCESS_BYTES = 80e6;
/** Inference keeps tensors past this size in files. */
const SPILL_BYTES = 768 * 2 ** 20;
/** Weights, two moments and the best weights, and a checkpoint's copy of the first three. */
const TRAINING_COPIES = 7;
/** The split, the epoch's order, the targets and the sampler's tables. */
const NODE_BYTES = 24;
/** A drawn edge's source and weight, and its reverse for the backward pass. */
const EDGE_BYTES = 12;

interface Layer {
  sources: number;
  destinations: number;
  edges: number;
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const edgeTotal = ({ relations }: DatasetReport): number => sum(relations.map(({ count }) => count));

/** A batch's blocks, input layer first. LABOR is counted as neighbour sampling, which reaches more nodes. */
function blocksOf(sampler: SamplerSpec, layers: number, seeds: number, report: DatasetReport): Layer[] {
  const nodes = sum(report.nodeTypes.map(({ count }) => count));
  // The stored graph is mapped, so its edges cost nothing.
  if (sampler.kind === "full") return Array<Layer>(layers).fill({ sources: nodes, destinations: nodes, edges: 0 });
  const degree = edgeTotal(report) / nodes;
  const upTo = (limit = -1): number => (limit < 0 ? Infinity : limit);
  const blocks: Layer[] = [];
  for (let layer = layers - 1; layer >= 0; layer--) {
    const destinations = blocks[0]?.sources ?? seeds;
    const drawn = destinations * Math.min(degree, upTo(sampler.fanouts?.[layer]));
    // With exponentially distributed popularity, `drawn` edges reach this share of the nodes.
    const reached = ((nodes - destinations) * drawn) / (nodes + drawn);
    const kept = Math.min(reached, upTo(sampler.budgets?.[layer]));
    blocks.unshift({
      sources: destinations + kept,
      destinations,
      edges: reached > 0 ? (drawn * kept) / reached : drawn,
    });
  }
  return blocks;
}

/** Those of the largest batch, which under a vertex limit is not the first. */
function peakBlocks(sampler: SamplerSpec, layers: number, items: number, report: DatasetReport): Layer[] {
  const { vertexLimit = 0, batchSize } = sampler;
  for (let seeds = Math.min(batchSize, items); ; seeds = Math.min(items, seeds * 1.1)) {
    const blocks = blocksOf(sampler, layers, seeds, report);
    if (seeds === items || blocks[0].sources >= vertexLimit) return blocks;
  }
}

function samplingBytes(blocks: Layer[], { prob, mask }: SamplerSpec, report: DatasetReport, workers = 0): number {
  // Under both, the job and each of its workers make a copy of the graph without its zero edges.
  const copied = (1 + workers) * (prob !== undefined ? 8 : mask !== undefined ? 4 : 0);
  const nodes = sum(report.nodeTypes.map(({ count }) => count));
  const drawn = sum(blocks.map(({ sources, edges }) => 4 * sources + EDGE_BYTES * edges));
  return NODE_BYTES * nodes + copied * edgeTotal(report) + drawn;
}

function batchesPerEpoch({ batchSize, dropLast }: SamplerSpec, items: number): number {
  return Math.max(1, dropLast ? Math.floor(items / batchSize) : Math.ceil(items / batchSize));
}

/** The input's, then that of each layer's output. */
function widthsOf({ features, model, task }: TrainSpec, nodes: NodeTypeReport): number[] {
  const inputs = features.embedding ?? sum(features.columns.map((name) => findColumn(nodes, name, "/dataset").width));
  const targets = nodes.columns.filter(({ name }) => [task.target].flat().includes(name));
  const classes = targets.length === 1 && task.kind === "node-classification";
  const outputs = sum(
    targets.map(({ labels, distinct, width }) => (classes && width === 1 ? (labels ?? distinct ?? 1) : width)),
  );
  return [inputs, ...Array<number>(model.layers - 1).fill(model.hidden), outputs];
}

function weightBytes({ features }: TrainSpec, widths: number[], nodes: NodeTypeReport): number {
  const layers = widths.slice(1).map((outputs, i) => (2 * widths[i] + 1) * outputs);
  return 4 * (sum(layers) + nodes.count * (features.embedding ?? 0));
}

/** Exact inference holds two layers' outputs for every node. */
function inferenceBytes(widths: number[], nodes: NodeTypeReport): number {
  const pairs = widths.slice(1).map((outputs, i) => outputs + (i > 0 ? widths[i] : 0));
  return Math.min(SPILL_BYTES, 4 * nodes.count * Math.max(...pairs));
}

function estimateTrain(spec: TrainSpec, report: DatasetReport): Estimate {
  const { sampler, model, task } = spec;
  const nodes = findNodeType(report, task.nodeType, "/task/nodeType");
  const { trainCount } = resolveSplit(spec.split, nodes, labelledCount(task, nodes), spec.seed);
  const widths = widthsOf(spec, nodes);
  const blocks = peakBlocks(sampler, model.layers, trainCount, report);
  // A layer holds its destinations' own and aggregated inputs, its output and that output's gradient.
  const step = sum(blocks.map(({ destinations }, i) => 8 * destinations * (widths[i] + widths[i + 1])));
  const cache = 4 * Math.min(spec.runtime.cacheSize ?? 0, nodes.count) * widths[0];
  // Training and inference take turns in one arena.
  const arena = Math.max(step, inferenceBytes(widths, nodes));
  const weights = TRAINING_COPIES * weightBytes(spec, widths, nodes);
  const sampling = samplingBytes(blocks, sampler, report, spec.runtime.samplerWorkers);
  return {
    peakMemoryBytes: Math.round(PROCESS_BYTES + arena + weights + cache + sampling),
    stepsPerEpoch: Math.ceil(batchesPerEpoch(sampler, trainCount) / spec.optimizer.accumulate),
  };
}

function estimateProfile({ sampler, task }: ProfileSpec, report: DatasetReport): Estimate {
  const items = seedCount(task, findNodeType(report, task.nodeType, "/task/nodeType"));
  const blocks = peakBlocks(sampler, profileLayers(sampler), items, report);
  return {
    peakMemoryBytes: Math.round(PROCESS_BYTES + samplingBytes(blocks, sampler, report)),
    stepsPerEpoch: batchesPerEpoch(sampler, items),
  };
}

export function estimateJob(spec: JobSpec, { report, trained }: JobFacts): Estimate {
  if (spec.type === "train") return estimateTrain(spec, report);
  if (spec.type === "profile") return estimateProfile(spec, report);
  if (!trained) throw new Error("An inference job's estimate needs its model's spec.");
  const nodes = findNodeType(report, trained.task.nodeType, "/dataset");
  const widths = widthsOf(trained, nodes);
  // The weights are held as read from their file, and as tensors.
  const peakMemoryBytes = PROCESS_BYTES + inferenceBytes(widths, nodes) + 2 * weightBytes(trained, widths, nodes);
  return { peakMemoryBytes, stepsPerEpoch: 0 };
}
