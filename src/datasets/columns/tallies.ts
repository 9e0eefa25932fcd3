// A block's running totals, stored beside it so that later rows can carry on its columns' reports without reading it.
import type { ArrayFile } from "../../engine/storage/arrays.js";
import { readWhole } from "../store/array-files.js";
import type { Draft } from "../store/draft.js";
import { NumberWatch } from "./hints.js";

export function storeTallies(draft: Draft, watches: NumberWatch[]): ArrayFile {
  const writer = draft.writer<Float64Array>("tallies", Float64Array);
  for (const watch of watches) for (const number of watch.save()) writer.push(number);
  return writer.finish();
}

/** A watch for each column. */
export function readTallies(tallies: ArrayFile): NumberWatch[] {
  const numbers = readWhole<Float64Array>(tallies, Float64Array);
  const watches: NumberWatch[] = [];
  let at = 0;
  while (at < numbers.length) watches.push(NumberWatch.restore(() => numbers[at++]));
  return watches;
}
