// What the distinct cells of a column of words say about it.
import { holdsLabelSets, meansMissing, numberIn, truthIn } from "../../spec/cells.js";

const SAMPLE = 1000;
const SEVERAL_WORDS = 3;

/** The words for "missing" among the cells, less those that are plausibly values beside the others. */
export function blankWords(cells: string[]): Set<string> {
  const words = cells.filter(meansMissing);
  if (words.length === 0) return new Set();
  const others = cells.filter((cell) => !meansMissing(cell)).map((cell) => cell.trim());
  if (others.every((cell) => (truthIn(cell) ?? numberIn(cell)) !== undefined)) return new Set(words);
  const isValue = (word: string): boolean =>
    // No symptoms, sodium, and a name.
    /^([Nn]one|NONE|Na|Nan)$/.test(word) ||
    // Namibia or North America, among other codes.
    (word === "NA" &&
      others.every((cell) => /^[A-Z]{2,5}$/.test(cell)) &&
      others.some((cell) => /^(..|EMEA|APAC)$/.test(cell))) ||
    (word === "-" && others.includes("+"));
  return new Set(words.filter((word) => !isValue(word.trim())));
}

/** Text is several words a cell, and mostly distinct among the `filled` rows. */
export function wordType(cells: string[], filled: number): "category" | "boolean" | "text" {
  if (cells.length === 0) return "category";
  if (cells.every((cell) => truthIn(cell) !== undefined)) return "boolean";
  if (2 * cells.length <= filled) return "category";
  const sample = cells.slice(0, SAMPLE);
  const areLabelSets = 2 * sample.filter((cell) => holdsLabelSets([cell])).length > sample.length;
  const words = sample.reduce((sum, cell) => sum + cell.trim().split(/\s+/).length, 0);
  return !areLabelSets && words >= SEVERAL_WORDS * sample.length ? "text" : "category";
}
