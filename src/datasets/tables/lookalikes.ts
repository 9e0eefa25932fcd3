// Labels are kept as typed. These warnings point out where that is probably not what was meant.
import { meansMissing } from "../../spec/cells.js";
import { listed, quoted } from "../refusals.js";

const MAX_CLASSES_COMPARED = 100_000;

export function totalRowWarnings(file: string, lastId: string): string[] {
  if (!/^(grand )?(totals?|sum):?$/i.test(lastId.trim())) return [];
  return [`${file}: the last row, ${quoted(lastId)}, became a node. If it is a row of sums, remove it.`];
}

export function labelWarnings(file: string, column: string, classes: string[]): string[] {
  const where = `${file}: in ${quoted(column)}`;
  const warnings: string[] = [];
  const words = classes.filter(meansMissing);
  if (words.length > 0) {
    warnings.push(`${where}, ${listed(words)} counts as a class. If it means "no label", leave those cells blank.`);
  }
  const spellings = new Map<string, string>();
  for (const value of classes.slice(0, MAX_CLASSES_COMPARED)) {
    const key = value.normalize("NFKC").trim().toLowerCase().replace(/\.0*$/, "");
    const twin = spellings.get(key);
    if (twin !== undefined) {
      return [...warnings, `${where}, ${quoted(twin)} and ${quoted(value)} are two classes. If one, spell them alike.`];
    }
    spellings.set(key, value);
  }
  return warnings;
}
