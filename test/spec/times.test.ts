import fc from "fast-check";
import { expect, test } from "vitest";
import { parseTime, timeFormatter } from "../../src/spec/times.js";

test.each([
  ["1700000000001", 1700000000001],
  [" -2.5e1 ", -25],
  ["1970-01-02", 86400],
  ["1970-01-01 01:00", 3600],
  ["1970-01-01T01:00:00.5+01:00", 0.5],
  ["1970-01-01T00:00:00-0130", 5400],
  ...["", "1e999", "0x10", "2023-02-29", "2023-13-01", "2023-01-01T25:00", "03/04/2023"].map(
    (text): [string, undefined] => [text, undefined],
  ),
])("%j is %s", (text, seconds) => expect(parseTime(text)).toBe(seconds));

test("it reads what a Date writes", () => {
  const property = fc.property(fc.integer({ min: -6e10, max: 2e11 }), (seconds) => {
    expect(parseTime(new Date(1000 * seconds).toISOString())).toBe(seconds);
  });
  fc.assert(property, { seed: 1 });
});

test("many times are written as a Date writes each", () => {
  const format = timeFormatter(true);
  const near = fc.integer({ min: -200_000, max: 200_000 });
  const seconds = fc.oneof(
    near,
    near.map((time) => time / 8),
    fc.integer({ min: -2e11, max: 2e11 }),
  );
  const property = fc.property(seconds, (time) => format(time) === new Date(1000 * time).toISOString());
  fc.assert(property, { seed: 1, numRuns: 500 });
  expect(timeFormatter(false)(86_400)).toBe("86400");
});
