// Greedy choice of an ensemble's members by validation (Caruana et al., 2004), with equal weights and no member twice.

import type { Scores } from "../../../spec/job-result.js";
import { lowerIsBetter } from "../../../spec/metrics.js";
import { storedHead } from "../../network/ensemble-file.js";
import { ALONE } from "../../ranks/ranks.js";
import { answersOf, meanOutputs } from "../../targets/mean-answer.js";
import { needsRanking } from "../../targets/ranking.js";
import type { Examples } from "../../tasks/definition.js";
import { addRows, leadOf, rebuild } from "./mean-scoring.js";
import type { Member } from "./member.js";

/** Only the best few for each place are tried: the more there are, the likelier one of them fits by chance. */
const CANDIDATES_PER_PLACE = 2;
/** Two models' scores on the same examples differ by about this share of one score's standard error, by chance. */
const TIE_SHARE = 0.5;

interface Judged<T> {
  members: T[];
  /** The metric, signed so that more is better. */
  merit: number;
  loss: number;
}

/** Roughly, of a score on `count` examples. */
function standardError(metric: string, score: number, count: number): number {
  if (lowerIsBetter(metric)) return score / Math.sqrt(count);
  if (metric === "r2") return (1 - score) * Math.sqrt(2 / count);
  return Math.sqrt((score * (1 - score)) / count);
}

/** Scores within this of `score`, on `count` examples, nearly tie with it. */
export const tieMargin = (metric: string, score: number, count: number): number =>
  TIE_SHARE * standardError(metric, score, count) || 0;

/**
 * At most `most` of the candidates, the best first. `score` gives the scores of a mean of some, on `count` examples.
 * The metric decides where it differs by more than chance would, and otherwise the loss, which is far less noisy.
 */
export function chooseGreedily<T>(
  candidates: T[],
  score: (members: T[]) => Scores,
  { metric, most, count }: { metric: string; most: number; count: number },
): T[] {
  const sign = lowerIsBetter(metric) ? -1 : 1;
  const judge = (members: T[]): Judged<T> => {
    const scores = score(members);
    // A score that these examples cannot have, such as the AUC of one class, leaves it all to the loss.
    return { members, merit: sign * scores[metric] || 0, loss: scores.loss };
  };
  const ranked = candidates
    .map((candidate) => judge([candidate]))
    .filter(({ loss }) => Number.isFinite(loss))
    .sort((a, b) => b.merit - a.merit || a.loss - b.loss);
  if (ranked.length === 0) return candidates.slice(0, 1);
  const tie = tieMargin(metric, sign * ranked[0].merit, count);
  const bestOf = (options: Judged<T>[]): Judged<T> => {
    const top = Math.max(...options.map(({ merit }) => merit));
    return options.filter(({ merit }) => merit >= top - tie).reduce((a, b) => (b.loss < a.loss ? b : a));
  };
  // Validation cannot tell which of those that tie is truly best, so it starts from their mean, and not from the luckiest.
  const tied = ranked.filter(({ merit }) => merit >= ranked[0].merit - tie).sort((a, b) => a.loss - b.loss);
  const isClose = ({ loss }: Judged<T>): boolean => loss <= tied[0].loss + tieMargin("loss", tied[0].loss, count);
  const start = judge(
    tied
      .filter(isClose)
      .slice(0, most)
      .flatMap(({ members }) => members),
  );
  let chosen = start.merit >= ranked[0].merit - tie ? start : tied[0];
  // Ties are with the best mean so far, so that many small steps down cannot add up.
  let record = ranked[0].merit;
  const pool = ranked.slice(0, CANDIDATES_PER_PLACE * most).map(({ members }) => members[0]);
  while (chosen.members.length < most) {
    const { members } = chosen;
    const larger = pool
      .filter((candidate) => !members.includes(candidate))
      .map((candidate) => judge([...members, candidate]))
      .filter(({ merit }) => merit >= record - tie);
    const next = bestOf([chosen, ...larger]);
    if (next === chosen) break;
    chosen = next;
    record = Math.max(record, chosen.merit);
  }
  return chosen.members;
}

/** At most `most` of the candidates, the best first. It reads nothing of the test part. */
export function chooseMembers(examples: Examples, candidates: Member[], most: number): Member[] {
  if (candidates.length === 1 || candidates[0].validation.length === 0) return candidates.slice(0, most);
  const lead = leadOf(candidates);
  const task = rebuild(examples, lead, ALONE);
  task.dispose();
  const { targets, split } = task.board;
  const { metric } = lead.spec.task;
  const answers = new Map(candidates.map((member) => [member, answersOf(storedHead(member.model), member.validation)]));
  function score(members: Member[]): Scores {
    const outputs = meanOutputs(
      targets.head,
      members.map((member) => answers.get(member) ?? []),
    );
    if (!needsRanking(metric)) targets.chooseThreshold?.(addRows(targets.scorer(), split.val, outputs));
    return addRows(targets.scorer(), split.val, outputs).scores();
  }
  return chooseGreedily(candidates, score, { metric, most, count: split.val.length });
}
