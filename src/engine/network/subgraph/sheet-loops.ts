// The loops that write a subgraph's inputs. The addon repeats them but for the last bits, and is used where it is built.
import { firstLater } from "../../graph/timeline.js";
import { loadAddon } from "../../native/addon.js";
import type { Clock, SheetLoops } from "../../native/sheet-binding.js";

/** A timeline's running totals, [entries, width]. */
interface Totals {
  totals: Float32Array;
  width: number;
}

export const logAge = (age: number, { tick, span }: Clock): number => Math.log1p(Math.min(age, span) / tick);

/** As asinh, which is several times slower: about linear near 0, and a logarithm beyond. */
export const signedLog = (value: number): number => (value < 0 ? -Math.log1p(-value) : Math.log1p(value));

/** The total of value `c` over a node's entries from `first` up to `end`. */
const totalTo = ({ totals, width }: Totals, first: number, end: number, c: number): number =>
  end > first ? totals[(end - 1) * width + c] : 0;

/** How many targets are known, their sums, their means, and with `last` the latest ones. `from` is their place among the values. */
export function writeTargets(
  timeline: Totals,
  first: number,
  end: number,
  from: number,
  last: boolean,
  less: Float64Array,
  into: Float32Array,
  start: number,
): void {
  let at = start;
  const known = totalTo(timeline, first, end, from) - less[from];
  into[at++] = Math.log1p(known);
  for (let c = from + 1; c < timeline.width; c++) {
    const total = totalTo(timeline, first, end, c);
    into[at++] = signedLog(total - less[c]);
    into[at++] = known > 0 ? (total - less[c]) / known : Number.NaN;
    if (last) into[at++] = end > first ? total - totalTo(timeline, first, end - 1, c) : Number.NaN;
  }
}

const referenceLoops: SheetLoops = {
  writeHistories(args) {
    const { firsts, lasts, groups, groupTimes, knownBefore, times, summed, target, aged, timed, clock, sheet } = args;
    const width = summed + target;
    const timeline = { totals: args.totals, width };
    const windows = aged ? clock.windows : [];
    const none = args.hidden.subarray(0, width + 1);
    const into = sheet.values;
    for (let i = 0; i < firsts.length; i++) {
      const first = firsts[i];
      const end = lasts[i];
      const less = args.hiddenRows?.[i] ? args.hidden.subarray(args.hiddenRows[i] * (width + 1)) : none;
      const count = end - first - less[width];
      const time = groupTimes[groups[i]];
      let at = i * sheet.width + sheet.column;
      into[at++] = Math.log1p(count);
      if (aged) {
        into[at++] = logAge(count > 0 ? time - times[end - 1] : Infinity, clock);
        into[at++] = count > 0 ? logAge(time - times[first], clock) : 0;
      }
      for (let c = 0; c < summed; c++) {
        const total = count > 0 ? totalTo(timeline, first, end, c) - less[c] : 0;
        into[at++] = signedLog(total);
        into[at++] = count > 0 ? signedLog(total / count) : Number.NaN;
      }
      // The windows shrink, so each starts where the one before it did, or later.
      for (let w = 0, since = first; w < windows.length; w++, at += 1 + summed) {
        since = firstLater(times, time - windows[w], since, end);
        if (since === end) continue;
        into[at] = Math.log1p(end - since);
        for (let c = 0; c < summed; c++)
          into[at + 1 + c] = signedLog(totalTo(timeline, first, end, c) - totalTo(timeline, first, since, c));
      }
      if (target > 0) {
        const knownEnd = timed ? firstLater(times, knownBefore[groups[i]], first, end) : end;
        writeTargets(timeline, first, knownEnd, summed, timed, less, into, at);
      }
    }
  },

  writeAges({ dates, groups, groupTimes, clock, sheet: { values, width, column } }) {
    for (let i = 0; i < groups.length; i++) {
      const age = groupTimes[groups[i]] - dates[i];
      let at = i * width + column;
      values[at++] = logAge(age, clock);
      for (const window of clock.windows) values[at++] = window / (window + age);
    }
  },

  writeDates({ dates, groups, groupTimes, oldest, cycles, clock, sheet: { values, width, column } }) {
    for (let i = 0; i < groups.length; i++) {
      const age = Math.min(oldest, groupTimes[groups[i]] - dates[i]);
      let at = i * width + column;
      values[at++] = Number(age >= 0);
      values[at++] = age >= 0 ? Math.log1p(age / clock.tick) : Number.NaN;
      values[at++] = age >= 0 ? age / clock.span : Number.NaN;
      for (let c = 0; age >= 0 && c < cycles.length; c++) {
        const angle = (2 * Math.PI * (dates[i] % cycles[c])) / cycles[c];
        values[at++] = Math.sin(angle);
        values[at++] = Math.cos(angle);
      }
    }
  },

  scaleColumns({ values, width, means, factors, limit }) {
    for (let row = width - means.length; row < values.length; row += width)
      for (let c = 0; c < means.length; c++)
        values[row + c] = Math.max(-limit, Math.min(limit, (values[row + c] - means[c]) * factors[c])) || 0;
  },
};

export const sheetLoops = (): SheetLoops => loadAddon() ?? referenceLoops;
