import Type, { type Static } from "#typebox";
import { Dataset } from "./dataset-reply.js";
import { TrainRequest } from "./job-request.js";
import { JobResult, SplitScores } from "./job-result.js";
import { Model } from "./model-reply.js";
import { Nullable } from "./schema.js";

const Input = Type.Object({ nodeType: Type.String(), columns: Type.Array(Type.String()) });

export const ModelCard = Type.Object(
  {
    model: Type.Object({
      ...Type.Pick(Model, ["id", "name", "version", "createdAt", "classes"]).properties,
      kind: Type.String(),
      members: Type.Integer({ description: "More than 1 in an ensemble" }),
    }),
    task: TrainRequest.properties.task,
    data: Nullable(
      Type.Pick(Dataset, ["id", "name", "version", "counts"], {
        description: "The dataset version that it was trained on",
      }),
    ),
    inputs: Type.Array(Input, { description: "The columns that it reads of each node type" }),
    split: TrainRequest.properties.split,
    scores: SplitScores,
    ...Type.Pick(JobResult, ["baselines", "importance", "threshold", "coverage", "curves"]).properties,
    limits: Type.Array(Type.String(), {
      description: "What the scores do not show, followed by the warnings of its dataset and its job",
    }),
  },
  { title: "ModelCard", description: "What a model is for, how well it does, and where it should not be trusted" },
);
export type ModelCard = Static<typeof ModelCard>;
