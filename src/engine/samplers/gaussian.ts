// The standard normal distribution's CDF and its inverse, fast enough to call for every node of a layer.

const REACH = 9;
const STEPS = 256;
const density = (x: number): number => Math.exp((-x * x) / 2) / Math.sqrt(2 * Math.PI);

/** Φ at every 1/STEPS from −REACH to REACH, by Simpson's rule. */
const CDF = new Float64Array(2 * REACH * STEPS + 1);
for (let i = 1; i < CDF.length; i++) {
  const x = i / STEPS - REACH;
  const h = 1 / STEPS;
  CDF[i] = CDF[i - 1] + (h / 6) * (density(x - h) + 4 * density(x - h / 2) + density(x));
}

/** For each of as many equal spans of probability, the last knot of CDF at or before its start. */
const SPANS = 4096;
const STARTS = new Uint16Array(SPANS);
for (let span = 1, knot = 0; span < SPANS; span++) {
  while (CDF[knot + 1] <= span / SPANS) knot++;
  STARTS[span] = knot;
}

/** Φ(x) for |x| < 9, to within 10⁻⁶. */
export function normalCdf(x: number): number {
  const place = (x + REACH) * STEPS;
  const knot = place | 0;
  return CDF[knot] + (place - knot) * (CDF[knot + 1] - CDF[knot]);
}

/** The inverse of `normalCdf`, for p at least 2⁻³³ away from 0 and 1. */
export function normalQuantile(p: number): number {
  let knot = STARTS[(p * SPANS) | 0];
  while (CDF[knot + 1] <= p) knot++;
  return (knot + (p - CDF[knot]) / (CDF[knot + 1] - CDF[knot])) / STEPS - REACH;
}
