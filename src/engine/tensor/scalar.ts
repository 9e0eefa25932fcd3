// Functions of one output row, on the host, written not to overflow.

/** The first of the largest. */
export function argMax(values: ArrayLike<number>): number {
  let top = 0;
  for (let i = 1; i < values.length; i++) if (values[i] > values[top]) top = i;
  return top;
}

export function logSumExp(values: ArrayLike<number>): number {
  const top = argMax(values);
  let sum = 1;
  for (let i = 0; i < values.length; i++) if (i !== top) sum += Math.exp(values[i] - values[top]);
  return values[top] + Math.log(sum);
}

export const sigmoid = (x: number): number => 1 / (1 + Math.exp(-x));

/** ln(1 + eˣ) */
export const softPlus = (x: number): number => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));

const TWEEDIE_REACH = Math.log(10_000);

/**
 * The Tweedie deviance of power 1.5, 4(√μ + y/√μ − 2√y), of the mean μ = exp(output), and its slope in the output. Where
 * μ is off by a factor of over 10,000 it goes on as a straight line, so that no target can overflow it.
 */
export function tweedie(output: number, target: number): { loss: number; slope: number } {
  const highest = Math.log(Math.max(target, 1)) + TWEEDIE_REACH;
  const held = Math.min(Math.max(output, Math.log(target) - TWEEDIE_REACH), highest);
  const root = Math.exp(held / 2);
  const pull = target > 0 ? target / root : 0;
  const slope = 2 * (root - pull);
  return { loss: 4 * (root + pull - 2 * Math.sqrt(target)) + slope * (output - held), slope };
}
