// How far probabilities are from what happened.
import { sum } from "../../spec/sums.js";

const BINS = 10;

/** The expected calibration error: the gap between stated and observed frequency, in bins of equal width. */
export class Reliability {
  /** For each bin, Σ (probability − outcome). */
  private readonly gaps = new Float64Array(BINS);
  private count = 0;

  add(probability: number, happened: boolean): void {
    this.gaps[Math.min(BINS - 1, Math.floor(probability * BINS)) || 0] += probability - Number(happened);
    this.count++;
  }

  get ece(): number {
    return sum(this.gaps.map(Math.abs)) / this.count;
  }
}
