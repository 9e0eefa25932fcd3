import fc from "fast-check";
import { expect, test } from "vitest";
import { type DecimalMark, spelledNumber } from "../../../src/datasets/tables/spelled-numbers.js";

test("an amount reads back however a locale prints it", () => {
  const locales: [string, DecimalMark, string][] = [
    ["en-US", ".", "USD"],
    ["en-IN", ".", "INR"],
    ["de-CH", ".", ""],
    ["de-DE", ",", "EUR"],
    ["fr-FR", ",", "EUR"],
    ["sv-SE", ",", ""],
  ];
  const formats = locales.flatMap(([locale, mark, currency]) =>
    [{}, ...(currency ? [{ style: "currency", currency, currencySign: "accounting" } as const] : [])].map((style) => ({
      format: new Intl.NumberFormat(locale, style),
      mark,
    })),
  );
  const property = fc.property(fc.integer(), fc.constantFrom(...formats), (cents, { format, mark }) => {
    expect(Number(spelledNumber(format.format(cents / 100), mark)?.plain)).toBe(cents / 100);
  });
  fc.assert(property, { seed: 4, numRuns: 1000 });
});

test("other text with digits is no number", () => {
  const others = ["10.0.0.1", "01.02.2024", "2024-01-02", "555 1234", "1,2,3", "A1", "1|2", "--1", "$3%", ">10", "."];
  expect(others.filter((cell) => spelledNumber(cell, ".") ?? spelledNumber(cell, ","))).toEqual([]);
});

test("full-width digits are digits, and a raised one is not", () => {
  expect(["－１２．５", "10²"].map((cell) => spelledNumber(cell, ".")?.plain)).toEqual(["-12.5", undefined]);
});
