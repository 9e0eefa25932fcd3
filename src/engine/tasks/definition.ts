// What a task declares. The rest of the server reads it from the table in table.ts, and never asks which task it is.

import type { TSchema } from "#typebox";
import type { ProfileRequest, TrainRequest } from "../../spec/job-request.js";
import type { JobResult } from "../../spec/job-result.js";
import type { ProfileSpec, SplitSpec, TrainSpec } from "../../spec/job-spec.js";
import type { AnswerOptions } from "../../spec/prediction.js";
import type { DatasetReport } from "../../spec/report.js";
import type { SamplerSpec } from "../../spec/requests/sampler.js";
import type { Space } from "../../spec/requests/search.js";
import type { TaskRequest, TaskSpec } from "../../spec/requests/task.js";
import type { HostBlock } from "../graph/block.js";
import type { Params } from "../ops/params.js";
import type { Ranks } from "../ranks/ranks.js";
import type { ProcessGroup, Shard } from "../samplers/shard.js";
import type { TensorFile } from "../storage/safetensors.js";
import type { Device } from "../tensor/device.js";
import type { UnseenExamples } from "./comparison/unseen.js";
import type { GraphWithIds } from "./dataset.js";
import type { LoadedModel, PredictorSource } from "./predictor.js";
import type { Batch, Task, TaskWithModel } from "./task.js";
import type { OutputTensor, ServedModel } from "./tensors.js";

export type DataKind = "graph" | "molecules";

export interface TaskDefinition {
  summary: string;
  /** The values of `task.kind` that it covers, each with the scores that can pick its best epoch. */
  kinds: Record<string, string[]>;
  /** Besides those that every task has. */
  options: Record<string, TSchema>;
  /** What its dataset holds. */
  data: DataKind;
  /** What it scores, for messages: "links". */
  subject: string;
  /** Whether it is meant by a request that names no kind. If none is, the table's first for such data is taken. */
  claims?(request: TaskRequest, report: DatasetReport): boolean;
  /** Fills in `task`. Unless it `adapts`, the data changes no default that a preset's results depend on. */
  resolve(request: TaskRequest, report: DatasetReport, adapts: boolean): TaskSpec;
  /** Fills in the other sections, around the resolved `task`. */
  defaults(request: TrainRequest, task: TaskSpec, report: DatasetReport, seed: number): Defaults;
  /** Refuses another dataset, of the right `data`, that lacks what the model reads. */
  checkDataset?(spec: TrainSpec, report: DatasetReport): void;
  /** Nothing where a model without the graph would have nothing to learn from. */
  perceptron(spec: TrainSpec): PerceptronPlan | undefined;
  /** Whether several models' answers can be averaged. Its tasks then have a `board`. */
  hasEnsembles?: true;
  search: TaskSearch;
  sizes: TaskSizes;
  /** Reads and splits the examples. */
  prepare(spec: TrainSpec, setting: TaskSetting): Examples | Promise<Examples>;
  identity: ExampleIdentity;
  /** Only of a task that draws its batches with a sampler. One without takes each example whole. */
  sampling?: TaskSampling;
  serving: TaskServing;
}

export interface Defaults {
  chosen: Pick<TrainSpec, "split" | "features" | "model" | "sampler" | "optimizer" | "stop"> & { task?: TaskSpec };
  /** The members of a new model whose request names no `ensemble`, no preset and no search. */
  ensemble?: number;
  warnings: string[];
}

/** A part of a request. */
export type Settings = Pick<TrainRequest, "task" | "features" | "model" | "sampler" | "optimizer" | "stop">;

/** `spec` is the job's default. Whatever the request gave overrules both. */
export interface TaskSearch {
  /** The task's options that say how it learns, and not what it predicts. Trials may differ in them. */
  methods?: string[];
  /** Whether two models read an example in the same way, so that their outputs can be averaged. By default all do. */
  readAlike?(a: TrainSpec, b: TrainSpec): boolean;
  /** Settings that are known to be good, in the order in which to try them. */
  portfolio(spec: TrainSpec, report: DatasetReport): Settings[];
  /** Lists of numbers rise, since a change is mostly to the next value. */
  space(spec: TrainSpec, report: DatasetReport): Space;
}

export interface PerceptronPlan {
  /** In place of those of the job's options that would read edges. */
  task?: Partial<TaskSpec>;
  dropout: number;
  /** Enough for it to level off, however short the job was. */
  fewestSteps: number;
  /** By default one that draws no edge. */
  sampler?: SamplerSpec;
}

/** What memory estimates need to know, from the report alone. */
export interface TaskSizes {
  trainCount(spec: TrainSpec, report: DatasetReport): number;
  /** The width of the head. Without it the model has none, and its outputs are its state. */
  outputs?(spec: TrainSpec, report: DatasetReport): number;
  /** In bytes, what the loss takes in a step of `examples`, and what the task holds throughout. */
  overhead?(spec: TrainSpec, report: DatasetReport, examples: number): { step: number; held: number };
  /** Where examples share no blocks, in bytes: the weights, a step of `examples`, and what is kept between epochs. */
  wholeBatch?(
    spec: TrainSpec,
    report: DatasetReport,
    examples: number,
  ): { weights: number; step: number; kept: number } | undefined;
}

export interface TaskSetting {
  dataset: GraphWithIds;
  scratchFolder: string;
  /** Where partitions are kept for later jobs. */
  partitionFolder: string;
  /** This rank's, of a partitioned graph. */
  shard?: Shard;
  /** The file of the model that the job starts from. */
  origin?: TensorFile;
  /** One of SPLIT_CODES for each example: the most that the origin's weights, or the compared model's, saw of it. */
  earlierParts?: Uint8Array;
  /** The validation and test examples join the training part. */
  trainsOnAll?: boolean;
}

export interface BuildOptions {
  ranks: Ranks;
  /** A model's file. Nothing that it describes is fitted again. */
  origin?: TensorFile;
  /** Nothing reads an edge, so the task may leave them out. */
  edgeless?: boolean;
  /** It is the `neighborMeans` baseline. */
  readsMeans?: boolean;
}

export interface SplitExamples {
  /** The rows of the split's CSV file, from its header on. */
  splitTable(): Iterable<string[]>;
}

/** A job's examples, read and split. Any number of models can be built on them, one after another. */
export interface Examples extends SplitExamples {
  trainCount: number;
  /** One of SPLIT_CODES for each example. */
  parts: Uint8Array;
  /** What their `neighborMeans` baseline reads, if they have one: a table of means, or the counts and sums of their pasts. */
  means?: "table" | "history";
  /** Why they have none, although their graph has edges. */
  meansObstacle?: string;
  /** Refuses data that could be read in more than one way. */
  check?(): void;
  /** The test examples on which this job's model may be compared with others. `seen` is the most that those saw of each of `parts`. */
  unseen(seen: Uint8Array): UnseenExamples;
  /** With fresh weights. `spec` may differ from the prepared one in all but its split and what it predicts. */
  build(spec: TrainSpec, options: BuildOptions): TaskWithModel;
}

/** How an example is recognised in another dataset, so that a job with `from` holds out none that was trained on. */
export interface ExampleIdentity {
  count(dataset: GraphWithIds, task: TaskSpec): number;
  /** For each example of `from`, the same one in `to`, or −1. `split` is the one that was made of `from`. */
  match(from: GraphWithIds, to: GraphWithIds, task: TaskSpec, split?: SplitSpec): Int32Array;
  /** A SHA-256 of what the examples are, besides their nodes' ids. */
  digest?(dataset: GraphWithIds, task: TaskSpec): string | undefined;
  /** The parts of a stored model that kept no record of them. */
  redraw(dataset: GraphWithIds, spec: TrainSpec): Uint8Array;
}

export type ProfileSubject = Pick<ProfileSpec, "task" | "split">;

/** How examples become seeds, and what a profile job draws. */
export interface TaskSampling {
  /** The nodes that a batch of `examples` starts from; by default one for each. */
  seeds?(task: TaskRequest, examples: number): number;
  resolveProfile(request: ProfileRequest, report: DatasetReport, seed: number): ProfileSubject & { warnings: string[] };
  /** A profile's examples in an epoch, and the bytes of its lists of them. */
  profileSize(subject: ProfileSubject, report: DatasetReport): { count: number; bytes: number };
  openProfile(spec: ProfileSpec, setting: ProfileSetting): Profiled;
}

export interface ProfileSetting {
  dataset: GraphWithIds;
  partitionFolder: string;
  group: ProcessGroup;
  layers: number;
  device?: Device;
}

export interface Profiled extends Pick<Task, "itemCount" | "sample">, Partial<SplitExamples> {
  /** How many of a batch's examples this rank's shard holds. */
  localItems(batch: Batch): number;
  /** Makes the function that says what is wrong with a batch, given its blocks on the host. */
  checker(): (batch: Batch, blocks: HostBlock[]) => string | undefined;
  /** A batch's examples in the user's ids, as the lists of its dump. */
  listsOf(batch: Batch): Record<string, Iterable<unknown>>;
  result?: Partial<JobResult>;
}

/** The fields of a predict request that hold what is asked about. */
export const INPUT_FIELDS = ["nodes", "molecules", "smiles", "pairs", "edges"] as const;
export type InputField = (typeof INPUT_FIELDS)[number];

export interface TaskServing {
  inputs: InputField[];
  /** Those that a request without any is asked for, and a sentence that does so. */
  usual: InputField[];
  advice: string;
  /** Whether a question may `add` to the graph. */
  grows: boolean;
  /** Only of a task that ranks: the length of each node's list, if it gets one. */
  topK?(task: TaskSpec, options: AnswerOptions): number | undefined;
  /** Under the Open Inference Protocol. */
  tensors(model: ServedModel): OutputTensor[];
  /** Builds the model of a file on `params`, without any data, or throws. Gives the names of its other weights. */
  checkFile(file: TensorFile, params: Params): string[];
  /** On the active backend. */
  load(source: PredictorSource): LoadedModel;
}
