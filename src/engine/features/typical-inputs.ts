// What an encoder makes of a column whose cell is typical: a number's mean in training, or the commonest category.

import { binEntries } from "./bins.js";
import { cellEntries, type Derivation, derivedWidth, type Entries } from "./derivations.js";
import { derivedName } from "./derive.js";
import { normalise } from "./encode.js";
import type { Encoder } from "./encoder.js";

/** Of a column of one number, in its own unit. NaN for any other. */
export function typicalNumber({ columns, derivations, fill, knee }: Encoder, column: string): number {
  let place = 0;
  for (const { name, width } of columns) {
    if (name === column) return knee[place] > 0 ? Math.sinh(fill[place]) * knee[place] : fill[place];
    place += width;
  }
  for (const input of derivations) if (input.kind === "number" && input.column === column) return input.mean;
  return Number.NaN;
}

/** The other kinds are centred, or are flags and words that a typical cell lacks. */
function typicalEntries(encoder: Encoder, input: Derivation): Entries {
  if (input.kind === "bins") return binEntries(input, typicalNumber(encoder, input.column));
  return input.kind === "category" && input.values.length > 0 ? cellEntries(input, input.values[0]) : [];
}

/** Each derivation with the place of its first input. */
export function placedDerivations({ derivations, shift }: Encoder): { derivation: Derivation; from: number }[] {
  let from = derivations.reduce((rest, derivation) => rest - derivedWidth(derivation), shift.length);
  return derivations.map((derivation) => {
    from += derivedWidth(derivation);
    return { derivation, from: from - derivedWidth(derivation) };
  });
}

/** The inputs of a row of typical cells, before any scaling of the whole row. A number's cell is its `fill`. */
export function typicalRow(encoder: Encoder): Float32Array {
  const { fill, shift, scale } = encoder;
  const row = fill.map((mean, place) => (mean - shift[place]) * scale[place]);
  for (const { derivation, from } of placedDerivations(encoder))
    for (const [place, value] of typicalEntries(encoder, derivation)) row[from + place] = value;
  return row;
}

/** By the user's column: the value at each place among the encoded inputs that is made from it. */
export function typicalInputs(encoder: Encoder): Map<string, Map<number, number>> {
  const sources = new Map(encoder.derivations.map((input) => [derivedName(input), input.column]));
  const row = typicalRow(encoder);
  if (encoder.perRow) normalise(row, 0, row.length);
  const found = new Map<string, Map<number, number>>();
  let start = 0;
  for (const { name, width } of encoder.columns) {
    const column = sources.get(name) ?? name;
    const places = found.get(column) ?? new Map<number, number>();
    found.set(column, places);
    for (let place = start; place < start + width; place++) places.set(place, row[place]);
    start += width;
  }
  return found;
}
