// How figures, times and jobs are written.
import type { Dataset } from "../spec/dataset-reply.js";
import type { Job } from "../spec/job-reply.js";
import type { TrainRequest } from "../spec/job-request.js";

export function figure(value: number | null | undefined): string {
  if (value === null || value === undefined) return "–";
  if (Number.isInteger(value) || Math.abs(value) >= 1000) return Math.round(value).toLocaleString("en");
  return Math.abs(value) < 0.001 ? value.toExponential(2) : value.toPrecision(Math.abs(value) < 1 ? 3 : 4);
}

export function duration(seconds: number): string {
  if (seconds < 9.95) return `${seconds.toFixed(1)} s`;
  if (seconds < 120) return `${Math.round(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const moment = (time: string): string =>
  new Date(time).toLocaleString(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

export const versioned = ({ name, version }: { name: string; version: number }): string => `${name}@${version}`;

const SCORES = new Map(
  Object.entries({
    acc: "Accuracy",
    macro_f1: "Macro F1",
    auc: "AUC",
    ap: "Average precision",
    mae: "Mean absolute error",
    rmse: "RMSE",
    r2: "R²",
    log_mae: "Mean absolute error in log₁₀",
    log_r2: "R² in log₁₀",
    count: "Values",
    mrr: "MRR",
    hits_10: "Hits@10",
    recall_20: "Recall@20",
    ndcg_20: "NDCG@20",
    new_recall_20: "Recall@20, new links",
    new_ndcg_20: "NDCG@20, new links",
    repeated_recall_20: "Recall@20, repeated links",
    repeated_ndcg_20: "NDCG@20, repeated links",
    map_20: "MAP@20",
    loss: "Loss",
    ece: "Calibration error",
    brier: "Brier score",
  }),
);
export const scoreName = (metric: string): string => SCORES.get(metric) ?? metric;

/** Such as "node classification · sage · labor sampler". */
export const setUp = ({ task, model, sampler, ensemble = 1, refit }: TrainRequest): string =>
  [
    task?.kind?.replace("-", " "),
    model?.kind,
    sampler?.kind && sampler.kind !== "full" && `${sampler.kind} sampler`,
    ensemble > 1 && `ensemble of ${ensemble}`,
    refit && "refitted on all parts",
  ]
    .filter(Boolean)
    .join(" · ");

export const trainingOf = ({ type, spec }: Job): TrainRequest | undefined =>
  type === "train" ? (spec as TrainRequest) : undefined;

export const jobName = (job: Job): string => trainingOf(job)?.name ?? `${job.type} job`;

/** Jobs on one dataset share a name. */
export const jobTag = ({ id }: Pick<Job, "id">): string => id.slice("job_".length, "job_".length + 6);

export function testScore(metric: string | undefined, scores: Record<string, number | null> | undefined): string {
  // A classification may stop by its loss, but its accuracy says more at a glance.
  const shown = metric === "loss" && scores?.acc !== undefined ? "acc" : metric;
  return shown && scores ? `${scoreName(shown)} ${figure(scores[shown])}` : "–";
}

export const sizeOf = ({ counts }: Dataset): string =>
  Object.entries(counts ?? {})
    .filter(([what]) => what !== "addedEdges")
    .map(([what, count]) => `${figure(count)} ${what}`)
    .join(" · ");
