import Type, { type Static } from "#typebox";
import { PresetName, TrainRequest } from "./job-request.js";
import { StatedLimits } from "./limits-reply.js";
import { Timestamp } from "./schema.js";

export const Health = Type.Object({ status: Type.Enum(["ok"], { type: "string" }) }, { description: "All is well" });

const GpuStatus = Type.Object({
  number: Type.Integer({ description: "Pass as `runtime.device`" }),
  name: Type.String(),
  memoryBytes: Type.Number(),
  available: Type.Boolean(),
  reason: Type.Optional(Type.String({ description: "Why `cuda` does not use it" })),
});
export type GpuStatus = Static<typeof GpuStatus>;

const Availability = {
  available: Type.Boolean(),
  reason: Type.Optional(Type.String({ description: "What is missing, and how to get it" })),
};

const Backends = Type.Array(Type.Object({ name: Type.String(), ...Availability }), {
  description: "`auto` takes the first that is available, but never `tensorflow`",
});
const Gpus = Type.Array(GpuStatus, { description: "Those that the `cuda` backend finds" });

const MpiSupport = Type.Object({
  ...Availability,
  external: Type.Boolean({ description: "A launcher or host file is configured, so ranks may run on other machines" }),
});
export type MpiSupport = Static<typeof MpiSupport>;

export const WorkerName = Type.Object({ id: Type.String(), host: Type.String(), pid: Type.Integer() });

const LiveWorker = Type.Object(
  {
    ...WorkerName.properties,
    version: Type.String(),
    cores: Type.Integer(),
    concurrency: Type.Integer({ description: "Jobs at once on the CPU; each GPU runs one more" }),
    memoryBytes: Type.Number({ description: "What its jobs' estimates may add up to" }),
    backends: Type.Optional(Backends),
    gpus: Type.Optional(Gpus),
    mpi: Type.Optional(MpiSupport),
    jobs: Type.Array(Type.String(), {
      description: "The ids of those that it is running; for an issued key, its own project's",
    }),
    startedAt: Timestamp,
    seenAt: Timestamp,
  },
  { description: "`backends`, `gpus` and `mpi` appear once it has probed its machine" },
);
export type LiveWorker = Static<typeof LiveWorker>;

export const System = Type.Object(
  {
    version: Type.String(),
    database: Type.Enum(["embedded", "postgres"], { type: "string" }),
    limits: StatedLimits,
    backends: Backends,
    gpus: Gpus,
    workers: Type.Array(LiveWorker, { description: "Those heard from in the last 10 s, oldest first" }),
  },
  { title: "System", description: "What this server's machine can do, and the live workers" },
);
export type System = Static<typeof System>;

const { task, split, features, model, sampler, optimizer, stop, seed } = TrainRequest.properties;

export const Preset = Type.Object(
  {
    name: PresetName,
    description: Type.String(),
    spec: Type.Object(
      { task, split, features, model, sampler, optimizer, stop, seed },
      { description: "The fields that it supplies" },
    ),
    budgets: Type.Optional(Type.Array(Type.Integer(), { description: "Supplied when a LADIES sampler is asked for" })),
  },
  { title: "Preset" },
);
export type Preset = Static<typeof Preset>;

export const CatalogEntry = Type.Object(
  {
    name: Type.String({ description: "Pass as `source` to POST /v1/datasets" }),
    description: Type.String(),
    task: Type.String({ description: "The kind of task that it is made for" }),
    molecules: Type.Optional(Type.Boolean({ description: "It holds molecules, and not one graph" })),
    synthetic: Type.Boolean({ description: "Generated, so that its scores say nothing about real data" }),
  },
  { title: "CatalogEntry" },
);
