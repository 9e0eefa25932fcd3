// Why a link job's scores are low, or missing.

import type { Scores } from "../../../spec/job-result.js";
import type { BaselineScores, LinkEvaluation } from "./evaluation.js";
import { errorFor } from "./evaluation.js";
import type { LinkSpec } from "./options.js";

/** Past this share of sources without a training link, they set the scores. */
const MOSTLY_COLD = 0.5;
const NOTABLE_SHARE = 0.1;

export function coldSourceWarnings(evaluation: LinkEvaluation): string[] {
  const part = evaluation.sources("test") > 0 ? "test" : "val";
  return coldShareWarnings(part, evaluation.coldShare(part));
}

export function coldShareWarnings(part: string, share: number): string[] {
  if (!(share > MOSTLY_COLD)) return [];
  const which =
    share === 1
      ? `No source in the "${part}" part has a`
      : `${Math.round(100 * share)}% of the sources in the "${part}" part have no`;
  return [
    `${which} training link, so the model knows them only by their columns and other relations, and its scores are low. Give them features, or split another way.`,
  ];
}

/** `share` is of the part's links. */
export function unofferedWarnings(part: string, share: number): string[] {
  if (!(share >= NOTABLE_SHARE)) return [];
  return [
    `${Math.round(100 * share)}% of the links in the "${part}" part lead to a node that did not exist at its start, and are not scored. To rank new nodes too, upload a table of them with their columns.`,
  ];
}

export function nullScoreWarnings(scores: Scores = {}): string[] {
  if (Number.isNaN(scores.mrr)) {
    return [
      "Every source is linked to every destination, so there is no non-link to rank a link above. The scores are null, and the last weights are kept. To predict a rating or a weight, keep only the edges that count as links.",
    ];
  }
  const missing = ["recall_20", "hits_10"].filter((name) => Number.isNaN(scores[name]));
  if (missing.length === 0) return [];
  return [
    `There are so few destinations to rank that any model would get a perfect ${missing.join(" and ")}, so null is reported. Compare ndcg_20, mrr or auc.`,
  ];
}

/** Both are test scores. A baseline has no loss, so a job that goes by that is compared by its mrr. */
export function neighborsBaselineWarnings(task: LinkSpec, model: Scores = {}, baseline: BaselineScores): string[] {
  const { scores, lead } = baseline;
  const metric = task.metric in scores ? task.metric : "mrr";
  if (!(model[metric] < scores[metric] && lead.isBehindIn(errorFor(metric)))) return [];
  const finding = `On the "test" part, the model's ${metric} of ${model[metric].toFixed(3)} does not reach the ${scores[metric].toFixed(3)} of the "neighbors" baseline, which needs no training.`;
  const advice =
    task.decoder === "neighbors"
      ? "More validation links would let the decoder weigh that baseline better."
      : 'Set task.decoder to "neighbors", which adds it to the model.';
  return [`${finding} ${advice}`];
}
