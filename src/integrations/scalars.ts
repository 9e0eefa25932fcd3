import type { JobEvent } from "../spec/job-reply.js";
import type { JobResult } from "../spec/job-result.js";

/** The figures of one moment, under the names that TensorBoard and MLflow show. */
export interface Scalars {
  step: number;
  /** Milliseconds since 1970. */
  time: number;
  values: [name: string, value: number][];
}

/** Stored JSON has null for what is not finite. */
const named = (scores: object | undefined, name: (key: string) => string): Scalars["values"] =>
  Object.entries(scores ?? {}).map(([key, value]) => [name(key), value ?? Number.NaN]);

function finalScores({ metrics = {}, baselines = {} }: JobResult): Scalars["values"] {
  return [
    ...Object.entries(metrics).flatMap(([split, scores]) => named(scores, (key) => `final/${split}_${key}`)),
    ...Object.entries(baselines).flatMap(([kind, scores]) => named(scores, (key) => `baseline/${kind}_${key}`)),
  ];
}

function valuesOf({ type, status, epoch = 0, metrics }: JobEvent, result: JobResult | null): Scalars["values"] {
  if (type === "step") return named(metrics, (key) => key);
  // An epoch's training means have the names, and the step, of its last step's figures.
  if (type === "epoch")
    return [["epoch", epoch], ...named(metrics, (key) => (key.startsWith("val_") ? key : `epoch_${key}`))];
  return status === "succeeded" && result ? finalScores(result) : [];
}

export function scalarsOf(events: JobEvent[], result: JobResult | null): Scalars[] {
  return events
    .map((event) => ({
      step: event.step ?? result?.steps ?? 0,
      time: Date.parse(event.time),
      values: valuesOf(event, result),
    }))
    .filter(({ values }) => values.length > 0);
}
