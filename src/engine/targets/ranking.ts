// How well scores rank one class above the rest, whatever the threshold. Equal scores stand or fall together.

import { mean } from "../../spec/sums.js";
import { beatsChanceRanking } from "./skill.js";
import type { Cut } from "./uncertainty/cuts.js";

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
    const positives = this.positives.length;
    const negatives = this.negatives.length;
    let wins = 0;
    let precisions = 0;
    let bestF1 = 0;
    let cut = Number.NaN;
    this.descend(({ margin, hits, alarms }, gained, tied) => {
      wins += gained * (negatives - (alarms - hits) + tied / 2);
      precisions += (gained * hits) / alarms;
      const f1 = (2 * hits) / (alarms + positives);
      if (f1 > bestF1) [bestF1, cut] = [f1, margin];
    });
    if (bestF1 === 0) return { auc: Number.NaN, ap: Number.NaN, cut };
    return { auc: wins / (positives * negatives), ap: precisions / positives, cut };
  }

  /** One just below each score that a positive has, by rising recall. None unless both sides occur. */
  cuts(): Cut[] {
    const cuts: Cut[] = [];
    this.descend((cut) => cuts.push(cut));
    return cuts.filter(({ margin }) => Number.isFinite(margin));
  }

  /** `gained` positives and `tied` negatives have the score that the cut is just below. */
  private descend(visit: (cut: Cut, gained: number, tied: number) => void): void {
    const [high, low] = [this.positives, this.negatives].map((side) => Float64Array.from(side).sort().reverse());
    if (!(high.length * low.length > 0) || Number.isNaN(high[0] + low[0])) return;
    let hits = 0;
    let above = 0;
    while (hits < high.length) {
      const score = high[hits];
      const before = hits;
      while (high[hits] === score) hits++;
      while (low[above] > score) above++;
      const beatenBy = above;
      while (low[above] === score) above++;
      const next = Math.max(high[hits] ?? -Infinity, low[above] ?? -Infinity);
      const margin = next > -Infinity ? (score + next) / 2 : score - 1;
      visit({ margin, hits, alarms: hits + above }, hits - before, above - beatenBy);
    }
  }
}

/** Means over the classes that can be scored. */
export function meanRanking(rankings: Ranking[]): { auc: number; ap: number } {
  const scored = rankings.map((own) => own.scores()).filter(({ auc }) => !Number.isNaN(auc));
  return { auc: mean(scored.map(({ auc }) => auc)), ap: mean(scored.map(({ ap }) => ap)) };
}

/** Keeping every output is worth it only for these. */
export const needsRanking = (metric: string): boolean => metric === "ap" || metric === "auc";
