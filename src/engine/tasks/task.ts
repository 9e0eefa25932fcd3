// What the training loop needs from a task.

import type { SplitName } from "../../spec/defaults/split.js";
import type { JobResult, Scores, SplitScores } from "../../spec/job-result.js";
import type { Fetched } from "../features/input.js";
import type { Block } from "../graph/block.js";
import type { GraphData } from "../graph/data.js";
import type { Partition } from "../graph/partition/partition.js";
import type { Network } from "../network/network.js";
import type { Params } from "../ops/params.js";
import type { State } from "../ops/rows.js";
import type { Drawing } from "../samplers/kind.js";
import type { Sampling } from "../samplers/sampling.js";
import type { ProcessGroup } from "../samplers/shard.js";
import type { Split } from "../splits/nodes.js";
import type { HostTensors, TensorFile } from "../storage/safetensors.js";
import type { Head } from "../targets/head.js";
import type { Scoreboard } from "../targets/scoreboard.js";
import type { Baselines } from "../targets/skill.js";
import type { NodeTargets } from "../targets/targets.js";
import type { LossTargets } from "../tensor/kernels.js";
import type { Tensor } from "../tensor/tensor.js";
import type { Ablation, Work } from "./ablation.js";

/** Items `from` to `to` of an epoch's shuffled order, as the run's `index`th batch. Epochs count from 1. */
export interface BatchRequest {
  epoch: number;
  from: number;
  to: number;
  index: number;
}

/** A task may add fields of its own. */
export interface Batch {
  items: Int32Array;
  /** Of several ranks' batch, where `items` are this rank's share and the loss may not weigh all items alike. */
  whole?: Int32Array;
  blocks: Block[];
}

export interface BatchSource<B extends Batch = Batch> {
  (request: BatchRequest): B;
  /** The same batch, where a device draws it. */
  begin?(request: BatchRequest): Drawing<B>;
}

/** All that a worker thread needs to draw the same batches. It can be cloned. */
export interface BatchRecipe {
  data: GraphData;
  /** The function that the worker calls with `data` and `batching`: its file under tasks/, and its name. */
  maker: { file: string; name: string };
  batching: Sampling;
  /** A feature matrix too large to stay in memory, whose rows the worker asks the disk for. */
  readAhead?: { nodeType: string; file: string; rowBytes: number };
}

/** What a sampler reads. Category columns are decoded when they are cloned, so they are left behind. */
export const edgesOnly = ({ nodeTypes, relations }: GraphData): GraphData => ({
  nodeTypes: nodeTypes.map(({ name, count }) => ({ name, count, numbers: [], categories: [] })),
  relations: relations.map((relation) => ({ ...relation, categories: [] })),
});

/** Where training targets are inputs. */
export interface LabelPasses {
  /** The task's network, which reads none, with all of them. */
  network: Network;
  /** Whether the nodes outside the training part are scored with it. */
  areRead: boolean;
}

/** What a driver needs to train and score labelled nodes in its own way. */
export interface LabelledNodes {
  network: Network;
  split: Split;
  targets: NodeTargets;
  board: Scoreboard;
  group: ProcessGroup;
  labels?: LabelPasses;
  /** Where the sampler makes batches of parts. */
  partition?: Partition;
  scratchFolder: string;
}

/** Exact scores of those of the parts that have items. Among ranks it is collective, and all get every score. */
export type ScoreParts = (parts: readonly SplitName[]) => SplitScores;

export interface Task {
  /** Of a task whose items are nodes. */
  nodes?: LabelledNodes;
  /** Training items in an epoch. */
  itemCount: number;
  /** How many items a batch's loss is the mean of, where that is not the request's number. A batch of none is skipped. */
  lossItems?(request: BatchRequest): number;
  /** It has state that only a validation restores, so checkpoints are of an epoch's end. */
  resumesAtEpochs?: boolean;
  /** Its logits rank items and decide nothing, so training has no accuracy. */
  ranksOnly?: boolean;
  /** A pure function of the request. */
  sample: BatchSource;
  /** Absent where the host has nothing to draw. */
  recipe?: BatchRecipe;
  /** Starts copying a batch that the host drew to the device. Batches are then fetched in this order, or skipped. */
  sendAhead?(batch: Batch): void;
  targets(batch: Batch): LossTargets;
  fetch(batch: Batch, step: number): Fetched;
  outputs(batch: Batch, input: State, dropoutKey: number): Tensor;
  /** Exact scores of the current weights; nothing when there are no validation items. */
  validate(): Scores | undefined;
  /** Of a task with `nodes`. */
  scoreParts?: ScoreParts;
  /** Settles what the model takes from validation, once it has the weights that it keeps. */
  calibrate?(validate: Task["validate"], scoreParts?: ScoreParts): void;
  /** Only rank 0 need have them. */
  finalScores(): SplitScores;
  /** What to know before reading those. */
  scoreWarnings?(scores: SplitScores): string[];
}

/** What validation chose about how answers read the training targets. */
export type Choices = Pick<JobResult, "spreadResiduals" | "readsLabels" | "neighborWeight">;

/** A task with a model of its own, from its first weights to its file. */
export interface TaskWithModel extends Task {
  params: Params;
  /** A model that ranks has none. */
  head?: Head;
  /** Of a model that predicts columns. It needs no tensor, so it outlives `dispose`. */
  board?: Scoreboard;
  /** Gives a new model's learned embeddings their starting values. */
  startEmbeddings?(): void;
  /** Takes what validation chose about the training targets from this model's file, which was made on the same examples. */
  restoreChoices?(model: TensorFile): void;
  /** Has `calibrate` make the choices of this earlier run, where there is no validation part. */
  repeatChoices?(choices: Choices): void;
  /** With the final weights, on rank 0 alone. Nothing where there is no validation part, or the work pays for no pass. */
  ablation?(work: Work): Ablation | undefined | Promise<Ablation | undefined>;
  /** What the opened dataset tells, before training. */
  warnings(): string[];
  /** The model's file, with these weights. */
  pack(weights: HostTensors): TensorFile;
  /** The task's part of the result, after the final scores. */
  details(): Omit<Partial<JobResult>, "metrics">;
  /** After the final scores. It needs no tensor, so it may follow `dispose`. */
  baselines(): Baselines | Promise<Baselines>;
  dispose(): void;
}

/** `count` is of the task's validation items. */
export function noValidationWarnings(count: number, items: string): string[] {
  if (count > 0) return [];
  return [`There are no validation ${items}, so training cannot stop early and the last weights are kept.`];
}
