import { expect, it } from "vitest";
import { respelled } from "../../../src/engine/graph/columns/vocabulary.js";

it.each([
  ["other spaces", ["Private", "new"], [" Private"], [" Private", "new"]],
  ["another case", ["FRAUD"], ["Fraud", "fine"], ["Fraud"]],
  ["two words that fit", ["AA"], ["Aa", "aa"], ["AA"]],
  ["both spellings in one column", ["Fraud", "fraud"], ["Fraud", "fine"], ["Fraud", "fraud"]],
])("respells with %s", (_, cells, known, expected) => {
  expect(respelled(cells, known)).toEqual(expected);
});
