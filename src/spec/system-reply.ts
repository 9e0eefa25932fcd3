import Type, { type Static } from "typebox";
import { PresetName, TrainRequest } from "./job-request.js";

export const Health = Type.Object({ status: Type.Enum(["ok"], { type: "string" }) }, { description: "All is well" });

const GpuStatus = Type.Object({
  number: Type.Integer({ description: "Pass as `runtime.device`" }),
  name: Type.String(),
  memoryBytes: Type.Number(),
  available: Type.Boolean(),
  reason: Type.Optional(Type.String({ description: "Why `cuda` does not use it" })),
});
export type GpuStatus = Static<typeof GpuStatus>;

export const System = Type.Object(
  {
    version: Type.String(),
    database: Type.Enum(["embedded", "postgres"], { type: "string" }),
    limits: Type.Record(Type.String(), Type.Number()),
    backends: Type.Array(
      Type.Object({
        name: Type.String(),
        available: Type.Boolean(),
        reason: Type.Optional(Type.String({ description: "What is missing, and how to get it" })),
      }),
      { description: "In the order that `auto` prefers; it takes `tensorflow` only with a GPU" },
    ),
    gpus: Type.Array(GpuStatus, { description: "Those that the `cuda` backend finds" }),
  },
  { title: "System", description: "What this server can do" },
);
export type System = Static<typeof System>;

const { task, split, features, model, sampler, optimizer, stop } = TrainRequest.properties;

export const Preset = Type.Object(
  {
    name: PresetName,
    description: Type.String(),
    spec: Type.Object(
      { task, split, features, model, sampler, optimizer, stop },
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
    synthetic: Type.Boolean({ description: "Generated, so that its scores say nothing about real data" }),
  },
  { title: "CatalogEntry" },
);
