// A search's trials in words.
import type { Trial } from "../../spec/job-result.js";
import { lowerIsBetter } from "../../spec/metrics.js";
import { duration, figure, table } from "../terminal.js";

/** The rest of a long search is in its job's result. */
const SHOWN = 8;

/** Such as "gcn hidden=64". */
function changesOf({ changes, error }: Trial): string {
  const words = Object.entries(changes).map(([path, value]) => {
    const shown = typeof value === "string" ? value : JSON.stringify(value);
    return path === "model.kind" ? shown : `${path.replace(".kind", "").split(".").at(-1)}=${shown}`;
  });
  return `${words.join(" ") || "the default"}${error ? `: ${error}` : ""}`;
}

export const trialLine = (trial: Trial, metric: string): string =>
  `trial ${trial.number}  ${trial.status}  val_${metric} ${figure(trial.val[metric])}  ${duration(trial.seconds)}  ${changesOf(trial)}`;

/** The best first. `chosen` are the numbers of those in the model, which are marked and always shown. */
export function trialTable(trials: Trial[], metric: string, chosen: number[] = []): string[] {
  const sign = lowerIsBetter(metric) ? -1 : 1;
  const merit = ({ val }: Trial): number => (val[metric] == null ? -Number.MAX_VALUE : sign * val[metric]);
  const rows = trials
    .toSorted((a, b) => merit(b) - merit(a) || a.number - b.number)
    .filter(({ number }, place) => place < SHOWN || chosen.includes(number))
    .map((trial) => [
      `${trial.number}${chosen.includes(trial.number) ? "*" : ""}`,
      figure(trial.val[metric]),
      duration(trial.seconds),
      trial.status,
      changesOf(trial),
    ]);
  return rows.length > 0 ? table([["trial", `val_${metric}`, "took", "status", "changes"], ...rows]) : [];
}
