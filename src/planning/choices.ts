// Which presets and models a request could name. Each is tried, so there is no second set of rules.
import { MODELS } from "../engine/models/kinds.js";
import type { Choices } from "../spec/choices-reply.js";
import type { PresetName, TrainRequest } from "../spec/job-request.js";
import type { TrainSpec } from "../spec/job-spec.js";
import { Problem } from "../spec/problem.js";
import { PRESETS } from "./presets.js";

export function findChoices(request: TrainRequest, resolve: (request: TrainRequest) => TrainSpec): Choices {
  function attempt(changes: Partial<TrainRequest>): TrainSpec | Problem {
    try {
      return resolve({ ...request, ...changes });
    } catch (error) {
      if (error instanceof Problem) return error;
      throw error;
    }
  }
  const works = (changes: Partial<TrainRequest>): boolean => !(attempt(changes) instanceof Problem);
  const asGiven = attempt({});
  return {
    ...(asGiven instanceof Problem ? { refusal: asGiven.toJSON() } : { task: asGiven.task }),
    presets: (Object.keys(PRESETS) as PresetName[]).filter((preset) => works({ preset })),
    models: Object.keys(MODELS).filter((kind) => works({ model: { ...request.model, kind } })),
  };
}
