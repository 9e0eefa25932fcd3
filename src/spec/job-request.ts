import Type, { type Static } from "#typebox";
import { ExplainOptions } from "./explanation.js";
import { ModelReference } from "./model-reference.js";
import { AnswerOptions } from "./prediction.js";
import { SamplerRequest } from "./requests/sampler.js";
import { SearchRequest } from "./requests/search.js";
import { FeaturesRequest, SplitRequest, TaskRequest } from "./requests/task.js";
import { CheckpointRequest, ModelRequest, OptimizerRequest, RuntimeRequest, StopRequest } from "./requests/training.js";
import { WebhookRequest } from "./requests/webhook.js";
import { Closed, Count, Name, Reference, Seed, string } from "./schema.js";

const { Optional } = Type;

/** What every type of job takes, and none of which changes its result. */
const JobHandling = Closed({
  tags: Optional(
    Type.Record(Type.String(), Type.String({ maxLength: 1000 }), {
      maxProperties: 100,
      propertyNames: { maxLength: 250 },
      description: "Your own notes, returned with the job",
    }),
  ),
  priority: Optional(Count(-1000, 1000, "Of queued jobs the highest starts first; by default 0")),
  webhook: Optional(WebhookRequest),
});
export type JobHandling = Static<typeof JobHandling>;

export const PresetName = Type.Enum(["labor", "graphbolt", "link-profile", "gas", "se3-qm9"], {
  ...string,
  description: "A published set-up from GET /v1/presets, whose fields the request overrides one by one",
});
export type PresetName = Static<typeof PresetName>;

export const MOST_MEMBERS = 32;

export const TrainRequest = Closed(
  {
    type: Optional(
      Type.Enum(["train"], { ...string, description: "A job trains a model unless it names another type" }),
    ),
    dataset: Reference("dataset"),
    name: Optional(
      Name(
        "The model's name. By default it is that of `from` or the dataset, with the target added if the name is in use for another",
      ),
    ),
    from: Optional(ModelReference("A stored model to start from, with its task, architecture and features")),
    compare: Optional(ModelReference("A stored model to score beside this one, on examples that are new to both")),
    preset: Optional(PresetName),
    seed: Optional(Seed("The seed of every random choice. One is drawn and recorded if it is left out")),
    task: Optional(TaskRequest),
    split: Optional(SplitRequest),
    features: Optional(FeaturesRequest),
    model: Optional(ModelRequest),
    sampler: Optional(SamplerRequest),
    optimizer: Optional(OptimizerRequest),
    stop: Optional(StopRequest),
    search: Optional(SearchRequest),
    checkpoint: Optional(CheckpointRequest),
    runtime: Optional(RuntimeRequest),
    ensemble: Optional(
      Count(1, MOST_MEMBERS, "How many models to average into the stored one; by default 1, or 5 in a search"),
    ),
    refit: Optional(
      Type.Boolean({
        description:
          "After scoring, train again on all the data and store that model. The scores stay those of the first run",
      }),
    ),
    baselines: Optional(Type.Boolean({ description: "Also score simple models to compare with; true by default" })),
    importance: Optional(
      Type.Boolean({
        description: "Measure what each column and relation adds to the score; by default as `baselines`",
      }),
    ),
    logEvery: Optional(Count(1, Number.MAX_SAFE_INTEGER, "Steps between step events; by default at most ten a second")),
    ...JobHandling.properties,
  },
  { title: "TrainRequest" },
);
export type TrainRequest = Static<typeof TrainRequest>;

export const InferenceRequest = Closed(
  {
    type: Type.Enum(["inference"], { ...string, description: "An inference job scores many items into a file" }),
    model: ModelReference("The model to score with"),
    dataset: Optional(Reference("dataset")),
    nodes: Optional(
      Type.Array(Type.String(), { minItems: 1, description: "The ids to score; by default every node or molecule" }),
    ),
    ...AnswerOptions.properties,
    explain: Optional(Type.Boolean({ description: "Add each answer's causes, as the explain route gives them" })),
    ...ExplainOptions.properties,
    runtime: Optional(RuntimeRequest),
    ...JobHandling.properties,
  },
  { title: "InferenceRequest" },
);
export type InferenceRequest = Static<typeof InferenceRequest>;

const { epochs, steps, seconds } = StopRequest.properties;

export const ProfileRequest = Closed(
  {
    type: Type.Enum(["profile"], { ...string, description: "A profile job times a sampler, and trains nothing" }),
    dataset: Reference("dataset"),
    preset: Optional(PresetName),
    seed: TrainRequest.properties.seed,
    task: Optional(TaskRequest),
    split: Optional(SplitRequest),
    sampler: Optional(SamplerRequest),
    stop: Optional(
      Closed({ epochs, steps, seconds }, { description: "When to stop; by default after 100 steps or 5 seconds" }),
    ),
    runtime: Optional(RuntimeRequest),
    check: Optional(Type.Boolean({ description: "Verify every batch against the stored graph" })),
    dump: Optional(
      Count(0, 10_000, "Write this many batches to /output, as JSON lines of `seeds` and `blocks`, input layer first"),
    ),
    logEvery: TrainRequest.properties.logEvery,
    ...JobHandling.properties,
  },
  { title: "ProfileRequest" },
);
export type ProfileRequest = Static<typeof ProfileRequest>;

export const ResumeRequest = Closed(
  {
    stop: Optional(StopRequest),
    shorten: Optional(Type.Boolean({ description: "Allow a `stop` that ends an unfinished job sooner than its own" })),
  },
  {
    title: "ResumeRequest",
    description: "`stop` counts from the start of the run, and overrides the job's own field by field",
    examples: [{}],
  },
);
export type ResumeRequest = Static<typeof ResumeRequest>;

/** The schema for each value of a job's `type`. */
export const JOB_REQUESTS = { train: TrainRequest, inference: InferenceRequest, profile: ProfileRequest };
export type JobType = keyof typeof JOB_REQUESTS;
export type JobRequest = TrainRequest | InferenceRequest | ProfileRequest;
