// A spec is a request with every default filled in and every reference turned into an id. It is itself a valid request.

import type { InferenceRequest, JobHandling, ProfileRequest, TrainRequest } from "./job-request.js";
import type { SamplerSpec } from "./requests/sampler.js";
import type { ColumnTask, SplitSize, TaskSpec } from "./requests/task.js";
import type { RuntimeRequest } from "./requests/training.js";

export type { ColumnTask, SamplerSpec, TaskSpec };

type Given<K extends keyof TrainRequest> = NonNullable<TrainRequest[K]>;
type Filled<T, K extends keyof T> = T & Required<Pick<T, K>>;

type SplitSizes = Record<"train" | "val" | "test", SplitSize>;
export type SplitSpec =
  | { kind: "given"; column?: string }
  | ({ kind: "random"; seed: number } & SplitSizes)
  | ({ kind: "scaffold"; seed: number } & SplitSizes)
  | ({ kind: "group"; column: string; seed: number } & SplitSizes)
  | ({ kind: "time"; column: string } & Partial<SplitSizes>);
export type DrawnSplit = Extract<SplitSpec, { seed: number }>;
export type TypeFeatures = { columns: string[]; embedding?: number; giveaways?: "omit" | "keep" };
export interface FeaturesSpec extends TypeFeatures, Required<Pick<Given<"features">, "scaling">> {
  degree?: boolean;
  bins?: number;
  categories?: number;
  labels?: boolean;
  summaries?: boolean;
  clip?: number;
  edgeColumns?: string[];
  types?: Record<string, TypeFeatures>;
}
export type ModelSpec = Given<"model"> & { kind: string; layers: number };
export type OptimizerSpec = Filled<Given<"optimizer">, Exclude<keyof Given<"optimizer">, "averageSteps">>;
export type StopSpec = Filled<Given<"stop">, "patience">;
export type RuntimeSpec = Filled<RuntimeRequest, "backend" | "precision">;

export interface TrainSpec
  extends JobHandling,
    Pick<TrainRequest, "preset" | "logEvery" | "from" | "compare" | "ensemble" | "refit" | "importance"> {
  type: "train";
  dataset: string;
  name: string;
  seed: number;
  baselines: boolean;
  task: TaskSpec;
  split: SplitSpec;
  features: FeaturesSpec;
  model: ModelSpec;
  sampler: SamplerSpec;
  optimizer: OptimizerSpec;
  stop: StopSpec;
  /** With it, the other sections are those of the default trial. */
  search?: Given<"search">;
  checkpoint: Required<Given<"checkpoint">>;
  runtime: RuntimeSpec;
}

export type InferenceSpec = Filled<InferenceRequest, "dataset" | "embeddings"> & { runtime: RuntimeSpec };

export interface ProfileSpec extends Filled<ProfileRequest, "seed" | "stop" | "check" | "dump"> {
  task: Filled<Given<"task">, "nodeType">;
  split?: SplitSpec;
  sampler: SamplerSpec;
  runtime: RuntimeSpec;
}

export type JobSpec = TrainSpec | InferenceSpec | ProfileSpec;
