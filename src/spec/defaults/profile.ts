// Chooses every setting that a profile request leaves out. It needs neither features nor labels.
import { randomInt } from "node:crypto";
import type { ProfileRequest } from "../job-request.js";
import type { ProfileSpec } from "../job-spec.js";
import { unworkable } from "../problem.js";
import type { NodeTypeReport } from "../report.js";
import { gasWarnings } from "./gas.js";
import { resolveRuntime } from "./runtime.js";
import { layersOf, resolveSampler } from "./sampler.js";
import { type DatasetFacts, findNodeType, labelledCount } from "./task.js";

const DEFAULT_STOP = { steps: 100, seconds: 5 };

export const profileLayers = (sampler: ProfileRequest["sampler"]): number => layersOf(sampler) ?? 2;

/** The given split's training nodes, else the labelled nodes, else all. */
export function seedCount({ target }: ProfileSpec["task"], nodes: NodeTypeReport): number {
  const labelled = target === undefined ? 0 : labelledCount({ target }, nodes);
  return nodes.split?.train || labelled || nodes.count;
}

export function resolveProfileSpec(
  request: ProfileRequest,
  { id, report }: DatasetFacts,
): { spec: ProfileSpec; warnings: string[] } {
  if (report.molecules) {
    const detail =
      "A profile job samples neighbourhoods of one graph, and this dataset holds molecules, which are taken whole. Name a graph, or time a short train job.";
    throw unworkable("task-mismatch", "/dataset", detail);
  }
  const nodes = findNodeType(report, request.task?.nodeType, "/task/nodeType");
  const task = { target: nodes.label, ...request.task, nodeType: nodes.name };
  const trainCount = seedCount(task, nodes);
  if (trainCount === 0) {
    throw unworkable("no-nodes", "/task/nodeType", `There is no "${nodes.name}" to sample from. Name another type.`);
  }
  const { stop = {} } = request;
  const spec: ProfileSpec = {
    ...request,
    dataset: id,
    seed: request.seed ?? randomInt(2 ** 31),
    task,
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
  return { spec, warnings: [...gasWarnings(request.sampler, spec.sampler), ...warnings] };
}
