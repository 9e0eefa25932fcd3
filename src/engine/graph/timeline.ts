// The by-time index: each node's in-edges in the order in which they may be read, with running totals of their values.
//
//   node 0 has entries starts[0] = 0 to ends[0] = 3      times: 2, 5, 9      totals of one value: 10, 30, 31
//   as of time 6 it has the entries 0 and 1, whose values sum to 30, and "the last edge" is entry 1
import { sum } from "../../spec/sums.js";
import type { TimedEntries } from "../native/timeline-binding.js";
import { sortEntries } from "./sort-entries.js";

export type { TimedEntries };

/** Adds a row's values to `into`. */
export type AddValues = (row: number, into: Float64Array) => void;

/** The entries from `start` up to `end`. */
type Run = [start: number, end: number];

export const newEntries = (count: number): TimedEntries => ({
  destinations: new Int32Array(count),
  sources: new Int32Array(count),
  rows: new Int32Array(count),
  times: new Float64Array(count),
  ties: new Int32Array(count),
});

const bits = new DataView(new ArrayBuffer(8));

/** The next number after a finite time, which turns "before" into "at or before". */
export function justAfter(time: number): number {
  if (!Number.isFinite(time)) return time;
  if (time === 0) return Number.MIN_VALUE;
  bits.setFloat64(0, time);
  // The bits count up away from zero. They are stepped as two words, since a BigInt is many times slower.
  const low = bits.getUint32(4) + Math.sign(time);
  bits.setUint32(0, bits.getUint32(0) + Math.floor(low / 2 ** 32));
  bits.setUint32(4, low);
  return bits.getFloat64(0);
}

/** The first place from `from` to `to` of a rising list that holds more than `time`. */
export function firstLater(times: Float64Array, time: number, from: number, to: number): number {
  let low = from;
  let high = to;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (times[middle] <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

function withRoom<T extends Int32Array | Float32Array | Float64Array>(array: T, length: number): T {
  if (array.length >= length) return array;
  const longer = new (array.constructor as new (length: number) => T)(Math.ceil(1.1 * length));
  longer.set(array);
  return longer;
}

export class Timeline {
  starts: Int32Array;
  ends: Int32Array;
  times = new Float64Array();
  sources = new Int32Array();
  rows = new Int32Array();
  /** [entries, width]: the sum of the values of a node's entries, up to and including each. */
  totals = new Float32Array();
  /** By group of examples, and then by node: the entries that the group reads in place of the node's. */
  readonly cuts = new Map<number, Map<number, Run>>();
  /** The groups that read no entry at all. */
  readonly silenced = new Set<number>();
  private ties = new Int32Array();
  private readonly length: number;
  /** Where the entries end that are in use, those of `extend` and the copies included. */
  private top: number;

  constructor(
    count: number,
    entries: TimedEntries,
    readonly width = 0,
    private readonly addValues: AddValues = () => {},
  ) {
    const offsets = this.write(entries, count, 0);
    this.starts = offsets.slice(0, count);
    this.ends = offsets.slice(1);
    this.length = offsets[count];
    this.top = this.length;
  }

  get bytes(): number {
    const { starts, ends, times, sources, rows, totals, ties } = this;
    return sum([starts, ends, times, sources, rows, totals, ties].map(({ byteLength }) => byteLength));
  }

  /** Adds entries, and nodes up to `count`, until what it returns is called. A node that gains any moves to the arrays' end. */
  extend(count: number, added: TimedEntries): () => void {
    this.starts = withRoom(this.starts, count);
    this.ends = withRoom(this.ends, count);
    const { starts, ends } = this;
    const nodes = [...new Set(added.destinations)];
    const before = nodes.map((v) => [starts[v], ends[v]]);
    const joined = newEntries(added.rows.length + sum(before.map(([start, end]) => end - start)));
    for (const field of ["sources", "rows", "times", "ties"] as const) {
      joined[field].set(added[field]);
      let at = added.rows.length;
      for (const [start, end] of before) {
        joined[field].set(this[field].subarray(start, end), at);
        at += end - start;
      }
    }
    const places = new Map(nodes.map((v, place) => [v, place]));
    joined.destinations.set(added.destinations.map((v) => places.get(v) ?? 0));
    let at = added.rows.length;
    for (const [place, [start, end]] of before.entries()) {
      joined.destinations.fill(place, at, at + end - start);
      at += end - start;
    }

    const offsets = this.write(joined, nodes.length, this.length);
    const moveTo = (ranges: number[][]): void => {
      for (const [place, v] of nodes.entries()) [starts[v], ends[v]] = ranges[place];
    };
    moveTo(nodes.map((_, place) => [this.length + offsets[place], this.length + offsets[place + 1]]));
    this.top = this.length + offsets[nodes.length];
    return () => {
      moveTo(before);
      this.top = this.length;
    };
  }

  /** Hides some of a node's entries from one group that reads at `time`, until what it returns is called. */
  cutFor(group: number, node: number, time: number, isCut: (entry: number) => boolean): () => void {
    const { top, cuts } = this;
    cuts.set(group, (cuts.get(group) ?? new Map()).set(node, this.copyWithout(node, time, isCut)));
    return () => {
      cuts.delete(group);
      this.top = Math.min(this.top, top);
    };
  }

  /** As `cutFor`, from every reader. */
  cut(node: number, isCut: (entry: number) => boolean): () => void {
    const { top, starts, ends } = this;
    const before: Run = [starts[node], ends[node]];
    [starts[node], ends[node]] = this.copyWithout(node, Infinity, isCut);
    return () => {
      [starts[node], ends[node]] = before;
      this.top = Math.min(this.top, top);
    };
  }

  /** Copies a node's entries up to a time to the arrays' end, without those that are cut, and totals them anew. */
  private copyWithout(node: number, time: number, isCut: (entry: number) => boolean): Run {
    const { width, top: start } = this;
    const first = this.starts[node];
    const last = firstLater(this.times, time, first, this.ends[node]);
    this.reserve(start + last - first);
    const { times, sources, rows, totals } = this;
    const lost = new Float64Array(width);
    let at = start;
    for (let entry = first; entry < last; entry++) {
      if (isCut(entry)) {
        if (width > 0) this.addValues(rows[entry], lost);
        continue;
      }
      times[at] = times[entry];
      sources[at] = sources[entry];
      rows[at] = rows[entry];
      for (let c = 0; c < width; c++) totals[at * width + c] = totals[entry * width + c] - lost[c];
      at++;
    }
    this.top = at;
    return [start, at];
  }

  private reserve(length: number): void {
    this.times = withRoom(this.times, length);
    this.sources = withRoom(this.sources, length);
    this.rows = withRoom(this.rows, length);
    this.ties = withRoom(this.ties, length);
    this.totals = withRoom(this.totals, length * this.width);
  }

  /** Writes the entries of `count` nodes from `first` on, and gives where each node's run starts after that. */
  private write(entries: TimedEntries, count: number, first: number): Int32Array {
    const { width } = this;
    this.reserve(first + entries.times.length);
    const { times, sources, rows, ties, totals } = this;
    const offsets = new Int32Array(count + 1);
    const sorted = {
      times: times.subarray(first),
      sources: sources.subarray(first),
      rows: rows.subarray(first),
      ties: ties.subarray(first),
    };
    sortEntries({ entries, sorted, offsets });
    const running = new Float64Array(width);
    for (let run = 0; width > 0 && run + 1 < offsets.length; run++) {
      running.fill(0);
      for (let at = first + offsets[run]; at < first + offsets[run + 1]; at++) {
        this.addValues(rows[at], running);
        for (let c = 0; c < width; c++) totals[at * width + c] = running[c];
      }
    }
    return offsets;
  }
}
