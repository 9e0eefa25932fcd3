// Chooses every setting that a profile request leaves out. It needs neither features nor labels.

import { randomInt } from "node:crypto";
import { checkDrawsLinks, layersOf, resolveSampler, samplerWarnings } from "../engine/samplers/defaults.js";
import { asksForLinks, LINK_OPTIONS, labelledCount } from "../engine/targets/defaults.js";
import { resolveLinkSampling, resolveLinkSplit } from "../engine/tasks/link/options.js";
import type { DatasetFacts } from "../spec/defaults/look-up.js";
import { findNodeType, findRelation } from "../spec/defaults/look-up.js";
import { resolveRuntime } from "../spec/defaults/runtime.js";
import type { ProfileRequest } from "../spec/job-request.js";
import type { ProfileSpec } from "../spec/job-spec.js";
import { unworkable } from "../spec/problem.js";
import type { DatasetReport, NodeTypeReport } from "../spec/report.js";
import { checkRanks } from "./ranks.js";

const DEFAULT_STOP = { steps: 100, seconds: 5 };

export const profileLayers = (sampler: ProfileRequest["sampler"]): number => layersOf(sampler) ?? 2;

/** The given split's training nodes, else the labelled nodes, else all. */
function seedCount({ target }: ProfileSpec["task"], nodes: NodeTypeReport): number {
  const labelled = target === undefined ? 0 : labelledCount({ target }, nodes);
  return nodes.split?.train || labelled || nodes.count;
}

type Subject = Pick<ProfileSpec, "task" | "split">;

/** The seeds or positives in an epoch. */
export function profileItems({ task, split }: Subject, report: DatasetReport): number {
  if (task.kind !== "link-prediction") return seedCount(task, findNodeType(report, task.nodeType, "/task/nodeType"));
  const relation = findRelation(report, task.relation);
  return split ? resolveLinkSplit(split, relation, 0).trainCount : relation.count;
}

function resolveLinks(
  { task = {}, split, sampler = {} }: ProfileRequest,
  report: DatasetReport,
  seed: number,
): Subject {
  checkDrawsLinks(sampler);
  const sampling = resolveLinkSampling(task, report);
  const relation = findRelation(report, sampling.relation);
  return { task: sampling, ...(split && { split: resolveLinkSplit(split, relation, seed).split }) };
}

function resolveSubject(request: ProfileRequest, report: DatasetReport, seed: number): Subject {
  const { kind, ...given } = request.task ?? {};
  const option = LINK_OPTIONS.find((name) => given[name] !== undefined);
  if (kind === "link-prediction" || asksForLinks(request.task)) return resolveLinks(request, report, seed);
  if (option || request.split) {
    const field = option ? ["task", option] : ["split"];
    const detail = `${field.join(".")} applies only to a profile of links. Remove it, or set task.kind to "link-prediction".`;
    throw unworkable("inapplicable-option", `/${field.join("/")}`, detail);
  }
  const nodes = findNodeType(report, given.nodeType, "/task/nodeType");
  if (nodes.count === 0) {
    throw unworkable("no-nodes", "/task/nodeType", `There is no "${nodes.name}" to sample from. Name another type.`);
  }
  return { task: { ...(kind && { kind }), target: nodes.label, ...given, nodeType: nodes.name } };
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
  const { split: _, stop = {}, seed = randomInt(2 ** 31), ...given } = request;
  const subject = resolveSubject(request, report, seed);
  const trainCount = profileItems(subject, report);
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
  const unscored = (["decoder", "loss", "temperature"] as const).filter((name) => request.task?.[name]);
  warnings.push(...unscored.map((name) => `A profile scores nothing, so task.${name} has no effect.`));
  return {
    spec,
    warnings: [
      ...samplerWarnings(request.sampler, spec.sampler),
      ...checkRanks(spec.runtime, spec.sampler, report),
      ...warnings,
    ],
  };
}
