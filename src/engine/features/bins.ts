// Piecewise-linear encoding (Gorishniy et al., 2022): an input for each bin between two quantiles, which rises by 1
// across that bin and is flat elsewhere. Ours are shifted to be zero at the median, which centres them and keeps most zero.
//
//   edges 0 10 20 40, middle 1:   x = 5 gives [−0.5, 0, 0]   x = 30 gives [0, 1, 0.5]

import type { Derivation, Entries } from "./derivations.js";

type Bins = Derivation & { kind: "bins" };

/** Quantiles are taken from at most this many rows. */
const MOST_ROWS = 2 ** 16;

/** Nothing where ties leave fewer than two bins. */
export function fitBins(column: string, values: Float64Array, rows: Int32Array, bins: number): Bins[] {
  const size = Math.min(rows.length, MOST_ROWS);
  const sorted = new Float64Array(size)
    .map((_, i) => values[rows[Math.floor((i * rows.length) / size)]])
    .filter((value) => !Number.isNaN(value))
    .sort();
  const quantiles = Array.from({ length: bins + 1 }, (_, q) => sorted[Math.round((q * (sorted.length - 1)) / bins)]);
  const edges = [...new Set(quantiles)];
  const middle = edges.indexOf(quantiles[bins >> 1]);
  return edges.length > 2 ? [{ kind: "bins", column, blanks: false, edges, middle }] : [];
}

export function binEntries({ edges, middle }: Bins, value: number): Entries {
  const entries: Entries = [];
  for (let bin = 0; bin + 1 < edges.length; bin++) {
    const risen = Math.max(0, Math.min(1, (value - edges[bin]) / (edges[bin + 1] - edges[bin])));
    const input = bin < middle ? risen - 1 : risen;
    if (input !== 0) entries.push([bin, input]);
  }
  return entries;
}
