// What an encoder makes of a column whose cell is typical: a number's mean in training, or the commonest category.

import { binEntries } from "./bins.js";
import type { Derivation, Entries } from "./derivations.js";
import { cellEntries } from "./derivations.js";
import { derivedName } from "./derive.js";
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

/** By the user's column: the value at each place among the encoded inputs that is made from it. */
export function typicalInputs(encoder: Encoder): Map<string, Map<number, number>> {
  const { columns, derivations, fill, shift, scale, perRow } = encoder;
  const derived = new Map(derivations.map((input) => [derivedName(input), input]));
  const means = fill.map((mean, place) => (mean - shift[place]) * scale[place]);
  const divisor = (perRow && means.reduce((total, mean) => total + Math.abs(mean), 0)) || 1;
  const found = new Map<string, Map<number, number>>();
  let start = 0;
  for (const { name, width } of columns) {
    const input = derived.get(name);
    const places = found.get(input?.column ?? name) ?? new Map<number, number>();
    found.set(input?.column ?? name, places);
    for (let place = start; place < start + width; place++) places.set(place, means[place] / divisor);
    for (const [place, value] of input ? typicalEntries(encoder, input) : [])
      places.set(start + place, value / divisor);
    start += width;
  }
  return found;
}
