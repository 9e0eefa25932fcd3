// Adapts the batch size to a budget of input vertices (Balın and Çatalyürek, 2023).

/** Welford's: `squares` sums the squared distances from the mean. */
export interface RunningMoments {
  count: number;
  mean: number;
  squares: number;
}

export const NO_MOMENTS: RunningMoments = { count: 0, mean: 0, squares: 0 };

export function addSample({ count, mean, squares }: RunningMoments, value: number): RunningMoments {
  const next = mean + (value - mean) / (count + 1);
  return { count: count + 1, mean: next, squares: squares + (value - mean) * (value - next) };
}

/** The batch size for the next epoch; nothing while the mean is not clearly off the limit. */
export function adaptBatchSize(
  seen: RunningMoments,
  limit: number,
  batchSize: number,
  itemCount: number,
): number | undefined {
  const { count, mean, squares } = seen;
  if (count < 2 || Math.abs(limit - mean) * count < 3 * Math.sqrt(squares / (count - 1))) return undefined;
  return Math.max(1, Math.min(itemCount, Math.floor((Math.min(batchSize, itemCount) * limit) / mean)));
}
