import { expect } from "vitest";

/** There are `kinds` distinct outcomes, and their χ² is within five deviations of an even spread's. */
export function expectUniform(outcomes: (string | number)[], kinds: number): void {
  const counts = new Map<string | number, number>();
  for (const outcome of outcomes) counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  expect(counts.size).toBe(kinds);
  const each = outcomes.length / kinds;
  const chiSquared = [...counts.values()].reduce((sum, count) => sum + (count - each) ** 2 / each, 0);
  expect(chiSquared).toBeLessThan(kinds - 1 + 5 * Math.sqrt(2 * (kinds - 1)));
}
