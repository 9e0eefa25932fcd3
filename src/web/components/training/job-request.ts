// From the form's fields and More options to one request.
import type { TrainRequest } from "../../../spec/job-request.js";
import type { TaskRequest } from "../../../spec/requests/task.js";
import { withMoreOptions } from "../../more-options.js";
import { parseObject } from "../fields.js";

export const MORE = "Other fields of the job, as JSON";

/** By the JSON pointer of what each field sets. */
export const LABELS: Record<string, string> = {
  "/task/kind": "What to predict",
  "/task/target": "What to predict",
  "/task/nodeType": "What to predict",
  "/task/relation": "What to predict",
  "/task/forecast/table": "Rows of",
  "/task/forecast/path": "For each of",
  "/task/forecast/of": "Measure",
  "/task/forecast/column": "Of column",
  "/task/forecast/window": "Window",
  "/task/forecast/above": "Above",
  "/task/forecast/active": "Active within",
  "/task/forecast/where": "Filter",
  "/task/asOf": "Read the graph",
  "/task/after": "Judge after",
  "/task/labelDelay": "Target known after",
  "/preset": "Preset",
  "/model/kind": "Architecture",
  "/stop/epochs": "Most epochs",
  "/search/seconds": "Seconds to search",
  "/refit": "Train again on all the data",
  "/name": "Model name",
};

/** These belong to one goal, and are cleared when another is chosen. */
export const GOAL_SETTINGS = { preset: "", architecture: "", asOf: "", after: "", labelDelay: "" };
export const NO_SETTINGS = { ...GOAL_SETTINGS, epochs: "", seconds: "", refit: false, name: "", more: "" };
export type Settings = typeof NO_SETTINGS;

export interface SettingsProps {
  settings: Settings;
  onChange(changes: Partial<Settings>): void;
}

export function jobRequest(dataset: string, goal: TaskRequest | undefined, settings: Settings): TrainRequest | Error {
  const more = parseObject(settings.more, MORE);
  if (more instanceof Error) return more;
  if (!goal && !more.task && !more.from) return new Error('Choose a goal in "What to predict".');
  const { preset, architecture, asOf, epochs, seconds, refit } = settings;
  const name = settings.name.trim();
  const after = settings.after.trim();
  const labelDelay = settings.labelDelay.trim();
  const task = { ...goal, ...(asOf && { asOf }), ...(after && { after }), ...(labelDelay && { labelDelay }) };
  const fields = {
    dataset,
    ...(name && { name }),
    ...(preset && { preset }),
    ...(Object.keys(task).length > 0 && { task }),
    ...(architecture && { model: { kind: architecture } }),
    ...(epochs && { stop: { epochs: Number(epochs) } }),
    ...(seconds && { search: { seconds: Number(seconds) } }),
    ...(refit && { refit }),
  };
  return withMoreOptions(fields, more, LABELS) as TrainRequest | Error;
}
