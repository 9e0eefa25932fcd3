// The engine's tables, as GET /v1/kinds tells them.
import { isLayered } from "../engine/models/kind.js";
import { MODELS } from "../engine/models/kinds.js";
import { optionsOf } from "../engine/models/options.js";
import { describeSamplers } from "../engine/samplers/options.js";
import { TASKS } from "../engine/tasks/table.js";
import type { Kinds } from "../spec/kinds-reply.js";
import { SHARED_TASK_OPTIONS } from "../spec/requests/task.js";
import { SHARED_MODEL_OPTIONS } from "../spec/requests/training.js";

function describeModels(): Kinds["models"] {
  const { kind: _, ...shared } = SHARED_MODEL_OPTIONS;
  return Object.entries(MODELS).map(([name, kind]) => ({
    name,
    summary: kind.summary,
    options: { ...shared, ...optionsOf(kind) },
    data: isLayered(kind) ? ["graph", "molecules"] : ["molecules"],
  }));
}

function describeTasks(): Kinds["tasks"] {
  return Object.values(TASKS).flatMap(({ kinds, summary, options, data, sampling, serving }) =>
    Object.entries(kinds).map(([name, metrics]) => ({
      name,
      summary,
      options: {
        nodeType: SHARED_TASK_OPTIONS.nodeType,
        metric: { ...SHARED_TASK_OPTIONS.metric, enum: metrics },
        ...options,
      },
      data,
      metrics,
      inputs: serving.inputs,
      supports: { samplers: sampling !== undefined, topK: serving.topK !== undefined, add: serving.grows },
    })),
  );
}

export const describeKinds = (): Kinds => ({
  models: describeModels(),
  samplers: describeSamplers(),
  tasks: describeTasks(),
});
