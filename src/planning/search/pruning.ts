// Stops a trial that is behind the best ones at the same epoch, and gains too slowly to catch them.

import { byMerit, type Curve, type Finished, marginOf, meritOf } from "./trials.js";

const RIVALS = { fewest: 3, most: 5 };
/** A deep model may sit on a plateau before it learns what a shallow one cannot. */
const GRACE = { epochs: 3, stepsPerLayer: 25 };
/** A trial is credited with gaining this many times what it gained in the last half of its epochs. */
const OPTIMISM = 2;
/** Each point of a curve is this much later than the last. */
const SPACING = 1.2;

export interface Rivals {
  curves: Curve[];
  /** The least merit that nearly ties with the best trial's. */
  goal: number;
}

/** Nothing while too few trials have ended to judge by. */
export function rivalsOf(trials: Finished[], metric: string): Rivals | undefined {
  const best = byMerit(trials, metric).slice(0, RIVALS.most);
  if (best.length < RIVALS.fewest) return undefined;
  return {
    curves: best.map(({ run }) => run?.curve ?? []),
    goal: meritOf(best[0].val, metric) - marginOf(best[0], metric),
  };
}

export const isPointDue = (curve: Curve, epoch: number): boolean => epoch >= SPACING * (curve.at(-1)?.[0] ?? 0);

const meritAt = (curve: Curve, epoch: number): number => curve.findLast(([at]) => at <= epoch)?.[1] ?? -Infinity;

/** At the last point of its curve, after `steps`. */
export function isHopeless(curve: Curve, steps: number, layers: number, { curves, goal }: Rivals): boolean {
  const [epoch, merit] = curve[curve.length - 1];
  if (epoch < GRACE.epochs || steps < GRACE.stepsPerLayer * layers) return false;
  const ahead = curves.filter((rival) => meritAt(rival, epoch) > merit).length;
  const gain = merit - meritAt(curve, epoch / 2);
  return ahead > curves.length / 2 && merit + OPTIMISM * gain < goal;
}
