// Pairs of nodes of one relation, as a list and grouped by one end.

export interface Pair {
  source: number;
  destination: number;
}

/** Pair i leads from sources[i] to destinations[i]. */
export interface Pairs {
  sources: Int32Array;
  destinations: Int32Array;
}

/** Node v's partners are partners[offsets[v]] to partners[offsets[v + 1]], in rising order. */
export interface Partners {
  offsets: Int32Array;
  partners: Int32Array;
}

export const partnersOf = ({ offsets, partners }: Partners, node: number): Int32Array =>
  partners.subarray(offsets[node], offsets[node + 1]);

/** The first place from `from` to `to` of a rising list that holds `value` or more. */
export function lowerBound(sorted: Int32Array, value: number, from = 0, to = sorted.length): number {
  let low = from;
  let high = to;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const turnedRound = ({ sources, destinations }: Pairs): Pairs => ({
  sources: destinations,
  destinations: sources,
});

/** A relation's edges in their stored order. */
export function pairsOf({ offsets, sources }: { offsets: Int32Array | Float64Array; sources: Int32Array }): Pairs {
  const destinations = new Int32Array(sources.length);
  for (let v = 0; v + 1 < offsets.length; v++) destinations.fill(v, offsets[v], offsets[v + 1]);
  return { sources, destinations };
}

/** Each of `count` sources' distinct destinations, over all the lists. */
export function bySource(lists: Pairs[], count: number): Partners {
  const offsets = new Int32Array(count + 1);
  for (const { sources } of lists) for (let i = 0; i < sources.length; i++) offsets[sources[i] + 1]++;
  for (let u = 0; u < count; u++) offsets[u + 1] += offsets[u];
  const [partners, next] = [new Int32Array(offsets[count]), offsets.slice(0, count)];
  for (const { sources, destinations } of lists)
    for (let i = 0; i < sources.length; i++) partners[next[sources[i]]++] = destinations[i];

  let kept = 0;
  for (let u = 0, from = 0; u < count; from = next[u++]) {
    const to = next[u];
    let rising = true;
    for (let e = from + 1; rising && e < to; e++) rising = partners[e - 1] <= partners[e];
    if (!rising) partners.subarray(from, to).sort();
    for (let e = from; e < to; e++)
      if (e === from || partners[e] !== partners[kept - 1]) partners[kept++] = partners[e];
    offsets[u + 1] = kept;
  }
  return { offsets, partners: partners.subarray(0, kept) };
}
