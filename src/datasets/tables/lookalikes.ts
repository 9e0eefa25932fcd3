// Ids and labels are kept as typed. These warnings point out where that is probably not what was meant.
import { meansMissing } from "../../spec/cells.js";
import { counted, listed, quoted } from "../refusals.js";
import type { StringTable } from "../store/string-table.js";

const MAX_CLASSES_COMPARED = 100_000;

export function paddedIdWarnings(ids: StringTable): string[] {
  const { bytes, offsets } = ids.arrays();
  const isSpace = (at: number): boolean => bytes[at] === 0x20 || bytes[at] === 0x09;
  const isNoBreakSpace = (at: number): boolean => bytes[at] === 0xc2 && bytes[at + 1] === 0xa0;
  let count = 0;
  let example = 0;
  for (let row = 0; row < ids.count; row++) {
    const start = offsets[row];
    const end = offsets[row + 1];
    const padded = isSpace(start) || isSpace(end - 1) || isNoBreakSpace(start) || isNoBreakSpace(end - 2);
    if (padded && count++ === 0) example = row;
  }
  if (count === 0) return [];
  const finding = `Found ${counted(count, "node id")} with a space at one end, such as ${quoted(ids.text(example))}`;
  return [`${finding}. Ids are kept as typed, so the space is part of the id.`];
}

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
