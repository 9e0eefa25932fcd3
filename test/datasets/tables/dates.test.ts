import fc from "fast-check";
import { expect, test } from "vitest";
import { type DateOrder, dateOfNumber, readDate } from "../../../src/datasets/tables/dates.js";

test("a time reads back however a locale prints it", () => {
  const locales: [string, DateOrder, ("short" | "medium" | "long" | "full")[]][] = [
    ["en-US", "month-first", ["short", "medium", "long", "full"]],
    ["en-GB", "day-first", ["short", "medium", "long", "full"]],
    ["de-DE", "day-first", ["short", "medium"]],
    ["ja-JP", "day-first", ["short"]],
  ];
  const formats = locales.flatMap(([locale, order, styles]) =>
    styles.map((dateStyle) => ({
      format: new Intl.DateTimeFormat(locale, { dateStyle, timeStyle: "medium", timeZone: "UTC" }),
      order,
    })),
  );
  const property = fc.property(fc.nat(2e9), fc.constantFrom(...formats), (seconds, { format, order }) => {
    expect(readDate(format.format(1000 * seconds), order)).toBe(seconds);
  });
  fc.assert(property, { seed: 5, numRuns: 1000 });
});

test("other text is no date", () => {
  const others = ["1.2.10", "30/02/2024", "12-10-11", "2024", "3 Marble 2024", "1/2", "1/2/2024 13:00 PM", "10.0.0.1"];
  expect(others.filter((cell) => readDate(cell, "day-first") !== undefined)).toEqual([]);
});

test("a number that is said to be a date is read by its digits", () => {
  const day = Date.UTC(2024, 0, 1) / 1000;
  expect([2024, 45_292, 20_240_101, day, 1000 * day, 7].map(dateOfNumber)).toEqual([
    day,
    day,
    day,
    day,
    day,
    undefined,
  ]);
});
