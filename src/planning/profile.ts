// Chooses every setting that a profile request leaves out. It needs neither features nor labels.

import { randomInt } from "node:crypto";
import { layersOf, resolveSampler, samplerWarnings } from "../engine/samplers/defaults.js";
import { chooseTask, refuseOtherTasksOptions, usualTask } from "../engine/tasks/table.js";
import type { DatasetFacts } from "../spec/defaults/look-up.js";
import { resolveRuntime } from "../spec/defaults/runtime.js";
import type { ProfileRequest } from "../spec/job-request.js";
import type { ProfileSpec } from "../spec/job-spec.js";
import { unworkable } from "../spec/problem.js";
import { TIME_OPTIONS } from "../spec/requests/task.js";
import { checkRanks } from "./ranks.js";

const DEFAULT_STOP = { steps: 100, seconds: 5 };

export const profileLayers = (sampler: ProfileRequest["sampler"]): number => layersOf(sampler) ?? 2;

export function resolveProfileSpec(
  request: ProfileRequest,
  { id, report }: DatasetFacts,
): { spec: ProfileSpec; warnings: string[] } {
  // Data that is never sampled is refused as such, whatever kind the request names.
  const usual = usualTask(report);
  const meant = usual.sampling ? chooseTask(request.task, report) : usual;
  const definition = meant.sampling || request.task?.kind !== undefined ? meant : usual;
  const { sampling } = definition;
  if (!sampling && usual.sampling) {
    const detail = `A profile job samples around nodes or links, not ${definition.subject}. Remove task.kind, or time a short train job.`;
    throw unworkable("task-mismatch", "/task/kind", detail);
  }
  if (!sampling) {
    const detail =
      "A profile job samples neighbourhoods of one graph, and this dataset holds molecules, which are taken whole. Name a graph, or time a short train job.";
    throw unworkable("task-mismatch", "/dataset", detail);
  }
  const timed = ["forecast", ...Object.keys(TIME_OPTIONS)].find((option) => request.task?.[option] !== undefined);
  if (timed) {
    const detail = `A profile job samples the whole graph, whatever its times. Remove task.${timed}.`;
    throw unworkable("inapplicable-option", `/task/${timed}`, detail);
  }
  const { split: _, stop = {}, seed = randomInt(2 ** 31), ...given } = request;
  const { warnings: unread, ...subject } = sampling.resolveProfile(request, report, seed);
  refuseOtherTasksOptions(definition, request.task);
  const trainCount = sampling.profileSize(subject, report).count;
  const spec: ProfileSpec = {
    ...given,
    ...subject,
    dataset: id,
    seed,
    sampler: resolveSampler(request.sampler, { layers: profileLayers(request.sampler), trainCount, report }),
    stop: Object.keys(stop).length > 0 ? stop : DEFAULT_STOP,
    runtime: resolveRuntime(request.runtime),
    check: request.check ?? false,
    dump: request.dump ?? 0,
  };
  const unused = (["samplerWorkers", "cacheSize"] as const).filter((name) => request.runtime?.[name]);
  const warnings = unused.map(
    (name) => `A profile samples on one thread and reads no features, so ${name} has no effect.`,
  );
  return {
    spec,
    warnings: [...samplerWarnings(request.sampler, spec.sampler), ...checkRanks(spec, report), ...warnings, ...unread],
  };
}
