// How far probabilities are from what happened.

import { sum } from "../../spec/sums.js";
import type { Curves } from "../../spec/uncertainty.js";
import { rounded } from "./head.js";

const BINS = 10;

/** The expected calibration error: the gap between stated and observed frequency, in bins of equal width. */
export class Reliability {
  /** For each bin: Σ (probability − outcome), the outcomes that happened, and all. */
  private readonly gaps = new Float64Array(BINS);
  private readonly hits = new Float64Array(BINS);
  private readonly counts = new Float64Array(BINS);

  add(probability: number, happened: boolean): void {
    const bin = Math.min(BINS - 1, Math.floor(probability * BINS)) || 0;
    this.gaps[bin] += probability - Number(happened);
    this.hits[bin] += Number(happened);
    this.counts[bin]++;
  }

  get ece(): number {
    return sum(this.gaps.map(Math.abs)) / sum(this.counts);
  }

  /** Of the bins that are not empty. */
  points(): Curves["reliability"] {
    return Array.from(this.counts, (count, bin) => ({
      probability: rounded(Math.max(0, this.gaps[bin] + this.hits[bin]) / count),
      frequency: rounded(this.hits[bin] / count),
      count,
    })).filter(({ probability }) => Number.isFinite(probability));
  }
}
