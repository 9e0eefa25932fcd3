// How well scores rank one class above the rest, whatever the threshold. Equal scores stand or fall together.

import { mean } from "../../spec/sums.js";
import { beatsChanceRanking } from "./skill.js";

export interface RankingScores {
  /** NaN unless both sides occur. */
  auc: number;
  ap: number;
  /** Between two scores, where F1 is best. */
  cut: number;
}

export class Ranking {
  private readonly positives: number[] = [];
  private readonly negatives: number[] = [];

  add(score: number, positive: boolean): void {
    (positive ? this.positives : this.negatives).push(score);
  }

  get count(): number {
    return this.positives.length + this.negatives.length;
  }

  beatsChance(): boolean {
    return beatsChanceRanking(this.scores().auc, this.positives.length, this.negatives.length);
  }

  scores(): RankingScores {
    const [high, low] = [this.positives, this.negatives].map((own) => Float64Array.from(own).sort().reverse());
    if (!(high.length * low.length > 0) || Number.isNaN(high[0] + low[0]))
      return { auc: Number.NaN, ap: Number.NaN, cut: Number.NaN };
    let hits = 0;
    let above = 0;
    let wins = 0;
    let precisions = 0;
    let bestF1 = 0;
    let cut = 0;
    while (hits < high.length) {
      const score = high[hits];
      const before = hits;
      while (high[hits] === score) hits++;
      while (low[above] > score) above++;
      const beatenBy = above;
      while (low[above] === score) above++;
      wins += (hits - before) * (low.length - (above + beatenBy) / 2);
      precisions += ((hits - before) * hits) / (hits + above);
      const f1 = (2 * hits) / (hits + above + high.length);
      const next = Math.max(high[hits] ?? -Infinity, low[above] ?? -Infinity);
      if (f1 > bestF1) [bestF1, cut] = [f1, next > -Infinity ? (score + next) / 2 : score - 1];
    }
    return { auc: wins / (high.length * low.length), ap: precisions / high.length, cut };
  }
}

/** Means over the classes that can be scored. */
export function meanRanking(rankings: Ranking[]): { auc: number; ap: number } {
  const scored = rankings.map((own) => own.scores()).filter(({ auc }) => !Number.isNaN(auc));
  return { auc: mean(scored.map(({ auc }) => auc)), ap: mean(scored.map(({ ap }) => ap)) };
}

/** Keeping every output is worth it only for these. */
export const needsRanking = (metric: string): boolean => metric === "ap" || metric === "auc";
