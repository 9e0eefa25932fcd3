// Whether having a row in some table gives the target away, as a return does for "will this order be returned".

import type { LossTargets } from "../../../tensor/kernels.js";

const FEWEST_EACH_WAY = 10;
const MOST_OUTCOMES = 100;

/** Of each class, or of each target's having its commonest value, such as a refund of 0: which examples have it. */
export function outcomesOf(targets: LossTargets, count: number): Uint8Array[] {
  if ("classes" in targets) {
    const { classes } = targets;
    return [...new Set(classes)]
      .slice(0, MOST_OUTCOMES)
      .map((outcome) => Uint8Array.from(classes, (label) => Number(label === outcome)));
  }
  const width = targets.values.length / count;
  return Array.from({ length: Math.min(width, MOST_OUTCOMES) }, (_, t) => {
    const values = Array.from({ length: count }, (_, i) => targets.values[i * width + t]);
    const counts = new Map<number, number>();
    for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
    const [commonest] = [...counts].reduce((most, entry) => (entry[1] > most[1] ? entry : most));
    return Uint8Array.from(values, (value) => Number(value === commonest));
  });
}

/** It does where the two nearly coincide, or where the examples that have a row are many, and all have one outcome. */
export function presenceTells(rows: number[], isPresent: (row: number) => boolean, outcome: Uint8Array): boolean {
  const present = rows.filter(isPresent);
  if (Math.min(present.length, rows.length - present.length) < FEWEST_EACH_WAY) return false;
  const rate = (some: number[]): number => some.filter((row) => outcome[row]).length / some.length;
  const overall = rate(rows);
  const given = rate(present);
  // The share of the outcome's variance that presence explains: φ².
  const explained =
    ((given - overall) ** 2 * present.length) / (rows.length - present.length) / (overall * (1 - overall));
  const exceptions = given > overall ? (1 - given) / (1 - overall) : given / overall;
  return explained >= 0.8 || (explained >= 0.25 && exceptions <= 0.02);
}
