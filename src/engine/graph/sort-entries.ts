// Sorts the by-time index. The addon repeats this bit for bit, on threads, and is used where it is built.
import { loadAddon } from "../native/addon.js";
import type { SortEntries } from "../native/timeline-binding.js";
import { rowsUpTo } from "./block.js";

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

/** The places of these times in rising order, with blanks last. Among equal ones, `ties` and then the places decide. */
export function orderByTime(given: Float64Array, ties: Int32Array): Int32Array {
  const times = given.map((time) => (time < Infinity ? time : Number.MAX_VALUE));
  const list = (): Int32Array => new Int32Array(times.length);
  const zeros = list();
  const entries = { destinations: zeros, sources: zeros, rows: rowsUpTo(times.length), times, ties };
  const sorted = { sources: list(), rows: list(), times: new Float64Array(times.length), ties: list() };
  sortEntries({ entries, sorted, offsets: new Int32Array(2) });
  return sorted.rows;
}
