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
