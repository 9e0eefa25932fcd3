// Datasets, jobs and models in words: a row in a list, or a few lines about one.
import type { Dataset, Job, Model } from "../../client/index.js";
import { counted } from "../findings.js";
import { metricOf } from "../progress.js";
import { duration, figure } from "../terminal.js";
import { problemLines } from "./problem.js";
import { importanceLines, scoreLines } from "./scores.js";
import { trialTable } from "./trials.js";

export const referenceOf = ({ name, version }: Pick<Dataset | Model, "name" | "version">): string =>
  `${name}@${version}`;

const when = (time: string): string => `${time.slice(0, 16).replace("T", " ")}Z`;
const sizeOf = ({ counts }: Dataset): string =>
  ["nodes", "edges", "molecules", "atoms"]
    .flatMap((noun) => (counts?.[noun] === undefined ? [] : `${counts[noun].toLocaleString("en")} ${noun}`))
    .join(", ");

function testScore(record: Job | Model, metrics: Model["metrics"] = {}): string {
  // A classification may stop by its loss, but its accuracy says more at a glance.
  const metric = metricOf(record) === "loss" && metrics.test?.acc !== undefined ? "acc" : metricOf(record);
  return metric && metrics.test ? `${metric} ${figure(metrics.test[metric])}` : "";
}

export const datasetRow = (dataset: Dataset): Record<string, string> => ({
  dataset: referenceOf(dataset),
  status: dataset.status,
  size: sizeOf(dataset),
  created: when(dataset.createdAt),
  id: dataset.id,
});

export const jobRow = (job: Job): Record<string, string> => ({
  job: job.id,
  type: job.type,
  name: ("name" in job.spec && job.spec.name) || "",
  status: job.status === "running" ? `running ${Math.floor(100 * (job.progress?.fraction ?? 0))}%` : job.status,
  test: testScore(job, job.result?.metrics),
  created: when(job.createdAt),
});

export const modelRow = (model: Model): Record<string, string> => ({
  model: referenceOf(model),
  aliases: model.aliases.join(","),
  kind: model.spec.model?.kind ?? "",
  task: model.spec.task?.kind ?? "",
  test: testScore(model, model.metrics),
  created: when(model.createdAt),
});

export const datasetLines = (dataset: Dataset): string[] => [
  `Dataset ${referenceOf(dataset)} (${dataset.id}): ${sizeOf(dataset) || dataset.status}`,
  ...dataset.warnings.map((warning) => `Warning: ${warning}`),
  ...(dataset.error ? problemLines(dataset.error) : []),
];

export function jobLines(job: Job): string[] {
  const { id, result, error } = job;
  const seconds = result?.timing.searchSeconds ?? result?.timing.trainSeconds;
  const facts = [
    jobRow(job).status,
    result?.members && counted(result.members.length, "member"),
    result?.trials && counted(result.trials.length, "trial"),
    result?.epochs !== undefined && counted(result.epochs, "epoch"),
    seconds !== undefined && duration(seconds),
    result && `on ${result.device ?? result.backend}`,
    result?.best && `best epoch ${result.best.epoch}`,
    result?.refit && `trained again on all ${counted(result.refit.examples, "example")}`,
    result?.rows !== undefined && `${result.rows} rows at /v1/jobs/${id}/output`,
  ];
  const scores = result ? scoreLines(result, metricOf(job)) : [];
  const trials = trialTable(result?.trials ?? [], metricOf(job) ?? "loss", result?.chosenTrials);
  return [
    `Job ${id}: ${facts.filter(Boolean).join(", ")}`,
    ...(trials.length > 0 ? ["", ...trials, "* is in the model"] : []),
    ...(scores.length > 0 ? ["", ...scores] : []),
    ...importanceLines(result ?? {}),
    ...(result?.comparison ? ["", result.comparison.detail] : []),
    ...(error ? problemLines(error) : []),
  ];
}

export function modelLines(model: Model): string[] {
  const { id, spec, aliases, classes, dataset, job } = model;
  const facts = {
    aliases: aliases.join(", "),
    target: [spec.task?.target ?? []].flat().join(", "),
    forecast: spec.task?.forecast && JSON.stringify(spec.task.forecast),
    classes: classes.join(", "),
    threshold:
      model.threshold && `${model.threshold.class} from a probability of ${model.threshold.probability.toPrecision(4)}`,
    members: (spec.ensemble ?? 1) > 1 && spec.ensemble,
    refit: spec.refit && "trained on all parts; the scores are of the held-out run",
    dataset,
    job,
  };
  return [
    `Model ${referenceOf(model)} (${id}): ${spec.model?.kind} for ${spec.task?.kind}`,
    ...Object.entries(facts).flatMap(([name, value]) => (value ? `  ${name}: ${value}` : [])),
    "",
    ...scoreLines(model, metricOf(model)),
  ];
}
