// From columns' comparisons to an inference job's `drift`, and its warning.

import type { Drift } from "../../spec/job-result.js";
import type { Comparison } from "./distribution.js";

/** A normal column has it when its mean moves by half a deviation. */
const LARGE = 0.2;
/** The chance of a warning about rows that are drawn as the training rows were, over all the columns. */
const FALSE_ALARMS = 0.001;
const MOST_LISTED = 100;
const MOST_NAMED = 5;

export interface DriftReport {
  /** The largest first. */
  drift: Drift[];
  warnings: string[];
}

export interface ComparedColumn {
  name: Omit<Drift, "distance">;
  comparison: Comparison;
}

function inWords({ name: { column, nodeType, relation }, comparison }: ComparedColumn): string {
  const table = nodeType ?? relation;
  return `"${column}"${table === undefined ? "" : ` of "${table}"`} (distance ${comparison.distance.toFixed(2)})`;
}

export function driftReport(columns: ComparedColumn[]): DriftReport {
  const ranked = columns.toSorted((a, b) => b.comparison.distance - a.comparison.distance);
  // The Dvoretzky-Kiefer-Wolfowitz bound, shared among the columns.
  const chance = ({ variance, bias }: Comparison): number =>
    bias + Math.sqrt((variance * Math.log((2 * columns.length) / FALSE_ALARMS)) / 2);
  const moved = ranked.filter(({ comparison }) => comparison.distance > Math.max(LARGE, chance(comparison)));
  const named = moved.slice(0, MOST_NAMED).map(inWords).join(", ");
  const others = moved.length > MOST_NAMED ? ` and ${moved.length - MOST_NAMED} more` : "";
  const subject = moved.length > 1 ? `The columns ${named}${others} have` : `The column ${named} has`;
  return {
    drift: ranked
      .slice(0, MOST_LISTED)
      .map(({ name, comparison }) => ({ ...name, distance: Number(comparison.distance.toFixed(4)) })),
    warnings:
      moved.length > 0
        ? [
            `${subject} moved since the model was trained, so its answers may be worse than its scores. Check the data, or train on this dataset.`,
          ]
        : [],
  };
}
