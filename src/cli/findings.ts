import type { Findings } from "../jobs/upkeep/backup/verify.js";

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const describeCounts = ({ datasets, models, checkpoints }: Findings): string =>
  `${counted(datasets, "dataset")}, ${counted(models, "model")} and ${counted(checkpoints, "checkpoint")}`;

export function warnOfDamage(damage: string[]): void {
  for (const sentence of damage) console.error(`Copied although damaged: ${sentence}`);
}
