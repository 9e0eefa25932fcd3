import type { Static } from "#typebox";
import Type from "#typebox";

const described = {
  name: Type.String(),
  summary: Type.String(),
  options: Type.Record(Type.String(), Type.Object({}, { additionalProperties: true }), {
    description: "The JSON Schema of each option that it takes, by name",
  }),
};
const Data = Type.Enum(["graph", "molecules"], { type: "string" });

const ModelKind = Type.Object({
  ...described,
  data: Type.Array(Data, { description: "What the dataset may hold" }),
});

const SamplerKind = Type.Object({
  ...described,
  supports: Type.Record(Type.String(), Type.Boolean(), {
    description: "`typedGraphs`, `links`, `ranks`, `device` (it can draw on a GPU) and `workers` (in sampler threads)",
  }),
});

const TaskKind = Type.Object({
  ...described,
  data: Data,
  metrics: Type.Array(Type.String(), { description: "The values of `task.metric`" }),
  inputs: Type.Array(Type.String(), { description: "The fields of a predict request that its models answer" }),
  supports: Type.Record(Type.String(), Type.Boolean(), {
    description: "`samplers` (and so profile jobs and partitioned graphs), and `topK` and `add` in a predict request",
  }),
});

export const Kinds = Type.Object(
  { models: Type.Array(ModelKind), samplers: Type.Array(SamplerKind), tasks: Type.Array(TaskKind) },
  { title: "Kinds", description: "The values of `model.kind`, `sampler.kind` and `task.kind`" },
);
export type Kinds = Static<typeof Kinds>;
