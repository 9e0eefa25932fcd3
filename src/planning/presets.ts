// Published set-ups. A preset is laid under a request before any default is chosen, and changes only to match its original.

import { isDeepStrictEqual } from "node:util";
import { DEFAULT_MODEL } from "../engine/models/defaults.js";
import { takenBy } from "../engine/models/options.js";
import { layersOf } from "../engine/samplers/defaults.js";
import { samplerKind } from "../engine/samplers/kinds.js";
import { takenBySampler } from "../engine/samplers/options.js";
import { chooseTask, DATA_WORDS, dataOf, taskOf } from "../engine/tasks/table.js";
import type { PresetName, ProfileRequest, TrainRequest } from "../spec/job-request.js";
import { unworkable } from "../spec/problem.js";
import type { DatasetReport } from "../spec/report.js";
import type { SamplerRequest } from "../spec/requests/sampler.js";
import type { Preset } from "../spec/system-reply.js";

type Stop = NonNullable<TrainRequest["stop"]>;

const SAGE = { kind: "sage", layers: 3, hidden: 256, dropout: 0.5 } as const;

export const PRESETS: Record<PresetName, Preset> = {
  labor: {
    name: "labor",
    description: "DGL's LABOR example: GraphSAGE with layer-neighbour sampling, until validation stops improving",
    spec: {
      model: SAGE,
      sampler: { kind: "labor", fanouts: [10, 10, 10], batchSize: 1024, dropLast: true },
      optimizer: { kind: "adam", learningRate: 0.001, weightDecay: 0 },
      stop: { epochs: 1000, patience: 10, target: 1 },
    },
    budgets: [16_000, 11_000, 5000],
  },
  graphbolt: {
    name: "graphbolt",
    description:
      "DGL's GraphBolt example for Lightning, as first published: GraphSAGE with neighbour sampling, for ten epochs",
    spec: {
      model: SAGE,
      sampler: { kind: "neighbor", fanouts: [5, 10, 15], batchSize: 1024, dropLast: true },
      optimizer: { kind: "adam", learningRate: 0.001, weightDecay: 5e-4 },
      stop: { epochs: 10, patience: null },
    },
  },
  "link-profile": {
    name: "link-profile",
    description:
      "DistDGL's link-prediction benchmark, as a profile job: edge sampling by weight, with uniform negatives",
    spec: {
      task: { kind: "link-prediction", negatives: 3 },
      sampler: { kind: "neighbor", fanouts: [4, 4], batchSize: 100, prob: { random: { zeroFraction: 0.5 } } },
      stop: { epochs: 5 },
    },
  },
  gas: {
    name: "gas",
    description: "GNNAutoScale's GCN on Cora: batches of graph parts, with histories for their neighbours outside",
    spec: {
      seed: 12_345,
      features: { scaling: "row" },
      model: { kind: "gcn", layers: 2, hidden: 16, dropout: 0.5, dropInput: true },
      sampler: { kind: "gas", parts: 40, batchSize: 10, poolSize: 1, bufferSize: 500 },
      optimizer: { kind: "adam", learningRate: 0.01, weightDecay: 5e-4, otherWeightDecay: 0, clipGradNorm: 1 },
      stop: { epochs: 200, patience: null },
    },
  },
  "se3-qm9": {
    name: "se3-qm9",
    description:
      "NVIDIA's SE(3)-Transformer on QM9's HOMO energy. On fewer molecules than QM9 has, the split keeps its proportions",
    spec: {
      task: { kind: "graph-regression", target: "homo" },
      split: { kind: "random", train: { count: 100_000 }, test: { fraction: 0.1 }, seed: 0 },
      model: {
        kind: "se3-transformer",
        layers: 7,
        degrees: 4,
        channels: 32,
        heads: 8,
        channelsDiv: 2,
        pooling: "max",
        norm: true,
        layerNorm: true,
      },
      sampler: { batchSize: 240 },
      optimizer: { kind: "adamw", learningRate: 0.002, weightDecay: 0.1, schedule: "cosine" },
      stop: { epochs: 100, patience: null },
    },
  },
};

/** The relation of ogbn-mag that DistDGL's benchmark samples. */
const MAG_WRITES = ["author", "writes", "paper"];

const QM9 = { molecules: 130_831, trainFraction: 0.764 };

/** Field by field, except that a given limit drops the other limits. */
export function overrideStop<Base extends Stop>(base: Base, given: Stop = {}): Base {
  const kept = { ...base };
  const limits = ["epochs", "steps", "seconds"] as const;
  if (limits.some((name) => given[name] !== undefined)) for (const name of limits) delete kept[name];
  return { ...kept, ...given };
}

/** Lines a list up with the output layer: for [5, 10, 15], two layers get [10, 15] and four [5, 5, 10, 15]. */
const fitted = (list: number[], layers: number): number[] =>
  Array.from({ length: layers }, (_, i) => list[Math.max(0, i + list.length - layers)]);

const depthOf = ({ spec }: Preset, given?: SamplerRequest): number => layersOf(given) ?? spec.model?.layers ?? 2;

function overrideSampler({ spec, budgets }: Preset, layers: number, given: SamplerRequest = {}): SamplerRequest {
  const { fanouts, ...shared } = spec.sampler ?? {};
  const kind = given.kind ?? shared.kind;
  // A batch of parts says nothing of a batch of seeds, nor either of the whole graph.
  if (!kind || !shared.kind || samplerKind({ kind }).blocks !== samplerKind({ kind: shared.kind }).blocks) return given;
  const reach = {
    ...(fanouts && { fanouts: fitted(fanouts, layers) }),
    ...(budgets && { budgets: fitted(budgets, layers) }),
  };
  const supplied: SamplerRequest = { ...shared, ...reach };
  if (given.mask !== undefined) delete supplied.prob;
  return { ...takenBySampler(kind, supplied), ...given };
}

function checkPresetFits(name: PresetName, report: DatasetReport): void {
  const { data } = taskOf(PRESETS[name].spec.task);
  if (data === dataOf(report)) return;
  const detail = `The "${name}" preset is for ${DATA_WORDS[data]}, and the dataset holds ${DATA_WORDS[dataOf(report)]}. Leave it out, or choose another.`;
  throw unworkable("preset-mismatch", "/preset", detail);
}

function overrideSplit({ spec }: Preset, count: number, given: TrainRequest["split"] = {}): TrainRequest["split"] {
  if (given.kind === "given") return given;
  const { train, test, ...shared } = spec.split ?? {};
  // One part is always left open, to take the rest.
  const sizes = {
    ...(!given.val && { train: count >= QM9.molecules ? train : { fraction: QM9.trainFraction } }),
    ...(!(given.val && given.train) && { test }),
  };
  return { ...shared, ...sizes, ...given };
}

/** DGL's loaders scale each row of Cora's, CiteSeer's and PubMed's features to a sum of 1. */
const isPlanetoid = ({ files }: DatasetReport): boolean =>
  files.some(({ file }) => /(^|\/)ind\.[^/]+\.graph$/.test(file));

export function expandTrainPreset(request: TrainRequest, report: DatasetReport): TrainRequest {
  if (!request.preset) return request;
  const preset = PRESETS[request.preset];
  if (!preset.spec.model) {
    const detail = `The "${preset.name}" preset only samples, and has no model to train. Leave it out, or set type to "profile".`;
    throw unworkable("preset-mismatch", "/preset", detail);
  }
  checkPresetFits(request.preset, report);
  const { seed, task, split, model, sampler = {}, optimizer, stop = {} } = preset.spec;
  const features =
    preset.spec.features ??
    (preset.name === "labor" && isPlanetoid(report) ? ({ scaling: "row" } as const) : undefined);
  const layers = request.model?.layers ?? depthOf(preset, request.sampler);
  const kind = request.model?.kind ?? model.kind ?? DEFAULT_MODEL;
  // A preset's heads hold only for its model, its task for its target, and the score that it stops at for accuracy.
  const { heads: _heads, ...headless } = model;
  const { target, ...untargeted } = stop;
  const aims =
    target !== undefined &&
    chooseTask(request.task, report).resolve(request.task ?? {}, report, false).metric === "acc";
  return {
    ...(seed !== undefined && { seed }),
    ...request,
    ...(task && { task: { ...(request.task?.target === undefined && task), ...request.task } }),
    ...(split && { split: overrideSplit(preset, report.nodeTypes[0].count, request.split) }),
    ...(features && { features: { ...features, ...request.features } }),
    model: { ...takenBy(kind, kind === model.kind ? model : headless), ...request.model, layers },
    sampler: sampler.kind ? overrideSampler(preset, layers, request.sampler) : { ...sampler, ...request.sampler },
    optimizer: { ...optimizer, ...request.optimizer },
    stop: overrideStop(aims ? stop : untargeted, request.stop),
  };
}

/** A profile job takes only the sampler of a preset that trains. */
export function expandProfilePreset(request: ProfileRequest, report: DatasetReport): ProfileRequest {
  if (!request.preset) return request;
  const preset = PRESETS[request.preset];
  const { sampling, subject } = taskOf(preset.spec.task);
  if (!sampling) {
    const detail = `The "${preset.name}" preset trains on ${subject}, and has no sampler to profile. Leave it out, or choose another.`;
    throw unworkable("preset-mismatch", "/preset", detail);
  }
  const sampler = overrideSampler(preset, depthOf(preset, request.sampler), request.sampler);
  const { model, task, stop = {} } = preset.spec;
  if (model) return { ...request, sampler };
  const own = (request.task?.kind ?? task?.kind) === task?.kind;
  const hasWrites = report.relations.some(({ src, name, dst }) => isDeepStrictEqual([src, name, dst], MAG_WRITES));
  // The benchmark's batch is one trainer's, where ours counts all ranks.
  const batchSize =
    request.sampler?.batchSize ?? (sampler.batchSize && sampler.batchSize * (request.runtime?.ranks ?? 1));
  return {
    ...request,
    task: {
      ...(own && task),
      ...(own && hasWrites && !request.task?.nodeType && { relation: MAG_WRITES }),
      ...request.task,
    },
    sampler: { ...sampler, ...(batchSize && { batchSize }) },
    stop: overrideStop(stop, request.stop),
  };
}
