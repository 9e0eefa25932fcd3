// Sorts the by-time index. The addon repeats this bit for bit, on threads, and is used where it is built.
import { loadAddon } from "../native/addon.js";
import type { SortEntries } from "../native/timeline-binding.js";

const referenceSort: SortEntries = ({ entries, sorted, offsets }) => {
  const { destinations, sources, times, ties, rows } = entries;
  const count = offsets.length - 1;
  offsets.fill(0);
  for (let i = 0; i < times.length; i++) if (times[i] < Infinity) offsets[destinations[i] + 1]++;
  for (let v = 0; v < count; v++) offsets[v + 1] += offsets[v];
  const next = offsets.slice();
  const order = new Int32Array(offsets[count]);
  for (let i = 0; i < times.length; i++) if (times[i] < Infinity) order[next[destinations[i]]++] = i;
  const compare = (a: number, b: number): number => times[a] - times[b] || ties[a] - ties[b] || rows[a] - rows[b];
  for (let v = 0; v < count; v++)
    if (offsets[v + 1] - offsets[v] > 1) order.subarray(offsets[v], offsets[v + 1]).sort(compare);
  for (let i = 0; i < order.length; i++) {
    sorted.times[i] = times[order[i]];
    sorted.sources[i] = sources[order[i]];
    sorted.rows[i] = rows[order[i]];
    sorted.ties[i] = ties[order[i]];
  }
};

export const sortEntries: SortEntries = (args) => (loadAddon()?.sortEntries ?? referenceSort)(args);
