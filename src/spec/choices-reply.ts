import Type, { type Static } from "#typebox";
import { ProblemBody } from "./problem-reply.js";
import { TaskRequest } from "./requests/task.js";

export const Choices = Type.Object(
  {
    task: Type.Optional(TaskRequest),
    refusal: Type.Optional(ProblemBody),
    presets: Type.Array(Type.String(), { description: "The values of `preset` that work with the job's other fields" }),
    models: Type.Array(Type.String(), {
      description: "The values of `model.kind` that work with the job's other fields",
    }),
  },
  {
    title: "Choices",
    description:
      "What a train job may name. It has the job's `task` with its defaults filled in, or else the `refusal`",
  },
);
export type Choices = Static<typeof Choices>;
