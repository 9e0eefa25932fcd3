// Which of a model's inputs each of the user's columns became, and what they are for a typical cell.

import { derivedWidth } from "../../features/derivations.js";
import type { Features } from "../../features/encode.js";
import type { Encoder } from "../../features/encoder.js";
import { placedDerivations, typicalRow } from "../../features/typical-inputs.js";
import { viewArray } from "../../storage/arrays.js";

/** Values for the inputs from the place `from` on. */
export interface Span {
  from: number;
  values: Float32Array;
}

export interface TypicalColumn {
  column: string;
  /** Of one place in a vector column. */
  index?: number;
  spans: Span[];
}

const SAMPLED_ROWS = 4096;

/** For each input, whether most rows of a sparse matrix lack it. */
function mostlyAbsent({ count, width, matrix }: Features): (place: number) => boolean {
  if (matrix.layout === "dense") return () => false;
  const offsets = viewArray(matrix.offsets, Float64Array);
  const indices = viewArray(matrix.indices, Int32Array);
  const sampled = Math.min(count, SAMPLED_ROWS);
  const holders = new Int32Array(width);
  for (let i = 0; i < sampled; i++) {
    const row = Math.floor((i * count) / sampled);
    for (let at = offsets[row]; at < offsets[row + 1]; at++) holders[indices[at]]++;
  }
  return (place) => 2 * holders[place] <= sampled;
}

/** A number's typical value is its training mean, or zero in a bag of words. Degrees are no columns. */
export function typicalColumns(encoder: Encoder, features: Features, splitsVectors: boolean): TypicalColumn[] {
  const { columns, derivations, fill, perRow } = encoder;
  const isAbsent = mostlyAbsent(features);
  const typical = typicalRow({ ...encoder, fill: fill.map((mean, place) => (perRow || isAbsent(place) ? 0 : mean)) });
  const span = (start: number, length: number): Span[] => [
    { from: start, values: typical.subarray(start, start + length) },
  ];
  const whole = new Map<string, TypicalColumn>();
  const places: TypicalColumn[] = [];
  let from = 0;
  for (const { name: column, width } of columns.slice(0, columns.length - derivations.length)) {
    if (width === 1 || !splitsVectors) whole.set(column, { column, spans: span(from, width) });
    else for (let index = 0; index < width; index++) places.push({ column, index, spans: span(from + index, 1) });
    from += width;
  }
  const split = new Set(places.map(({ column }) => column));
  for (const { derivation, from: start } of placedDerivations(encoder)) {
    const { kind, column } = derivation;
    if (kind === "degree" || split.has(column)) continue;
    const spans = [...(whole.get(column)?.spans ?? []), ...span(start, derivedWidth(derivation))];
    whole.set(column, { column, spans });
  }
  return [...whole.values(), ...places];
}
