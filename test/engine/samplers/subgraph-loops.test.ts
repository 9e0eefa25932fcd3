// The loops over the by-time index, natively and in their reference forms, against plain filters of the edges.
import fc from "fast-check";
import { afterEach, describe, expect, it, vi } from "vitest";
import { orderByTime } from "../../../src/engine/graph/sort-entries.js";
import type { TimedEntries } from "../../../src/engine/graph/timeline.js";
import { justAfter, Timeline } from "../../../src/engine/graph/timeline.js";
import * as native from "../../../src/engine/native/addon.js";
import type { Addon } from "../../../src/engine/native/binding.js";
import { sheetLoops } from "../../../src/engine/network/subgraph/sheet-loops.js";
import type { SubgraphRequest } from "../../../src/engine/samplers/subgraph.js";
import { pastOf, sampleSubgraph } from "../../../src/engine/samplers/subgraph.js";
import { Draws, range } from "../draws.js";

const addon = native.loadAddon() as Addon;
const NODES = 12;
/** Few, so that they tie. The one just after 0 is subnormal, which the addon's threads would read as 0. */
const TIMES = [-Infinity, -2, -0, 0, justAfter(0), 1, justAfter(1), 3, 5, 8, 1.7e9, Infinity];

afterEach(() => void vi.restoreAllMocks());

/** Without threads, it runs as where the addon is not built. */
function using<T>(threads: number, run: () => T): T {
  vi.spyOn(native, "loadAddon").mockReturnValue(threads > 0 ? addon : undefined);
  if (threads > 0) addon.configure({ threads, instructionSet: addon.instructionSets[0] });
  expect(sheetLoops() === addon).toBe(threads > 0);
  return run();
}

const timesOf = (draws: Draws, count: number): Float64Array =>
  Float64Array.from(draws.integers(count, TIMES.length), (place) => TIMES[place]);

const entriesOf = (draws: Draws, count: number, nodes: number, firstRow = 0): TimedEntries => ({
  destinations: draws.integers(count, nodes),
  sources: draws.integers(count, nodes),
  rows: range(count).map((row) => firstRow + row),
  times: timesOf(draws, count),
  ties: draws.integers(count, 3).map((tie) => tie - 1),
});

/** A node's edges by a time, oldest first. */
function filtered(lists: TimedEntries[], node: number, by: number) {
  return lists
    .flatMap(({ destinations, sources, rows, times, ties }) =>
      Array.from(rows, (row, i) => ({ row, node: destinations[i], source: sources[i], time: times[i], tie: ties[i] })),
    )
    .filter((edge) => edge.node === node && edge.time <= by && edge.time < Infinity)
    .sort((a, b) => a.time - b.time || a.tie - b.tie || a.row - b.row);
}

interface Case {
  seed: number;
  edges: number;
  fanouts: number[];
  spread: boolean;
  hides: boolean;
}

function sampled({ seed, edges, fanouts, spread, hides }: Case, nodes = NODES, groups = 4) {
  const draws = new Draws(seed);
  const lists = [entriesOf(draws, edges, nodes), entriesOf(draws, 5, nodes + 2, edges)];
  const timeline = new Timeline(nodes, lists[0]);
  timeline.extend(nodes + 2, lists[1]);
  const seeds = draws.integers(2 * groups, nodes + 3).map((node) => node - 1);
  const pairs = { sources: seeds.subarray(0, groups), destinations: seeds.subarray(groups) };
  const request: SubgraphRequest = {
    seeds: [{ type: "n", nodes: seeds, groups: range(2 * groups).map((i) => i % groups) }],
    times: timesOf(draws, groups),
    fanouts,
    hidden: hides ? { src: "n", dst: "n", ...pairs } : undefined,
    uniform: spread ? { key: seed, nodeKey: (_, node) => 7 * node } : undefined,
  };
  const subgraph = sampleSubgraph(["n"], [{ src: "n", name: "r", dst: "n", timeline }], request);
  return { lists, timeline, request, subgraph };
}

const cases = fc.record({
  seed: fc.integer(),
  edges: fc.nat(150),
  fanouts: fc.array(fc.integer({ min: -1, max: 6 }), { minLength: 1, maxLength: 3 }),
  spread: fc.boolean(),
  hides: fc.boolean(),
});

it("steps a time to the next number, as its bits count", () => {
  const carries = [1 + (2 ** 32 - 1) * 2 ** -52, -1, -Number.MIN_VALUE];
  const property = fc.property(fc.double({ noNaN: true, noDefaultInfinity: true }), (time) => {
    const bits = new BigInt64Array(Float64Array.of(time || 0).buffer);
    bits[0] += time >= 0 ? 1n : -1n;
    expect(justAfter(time)).toBe(new Float64Array(bits.buffer)[0]);
  });
  fc.assert(property, { seed: 1, examples: carries.map((time) => [time]) });
});

it.each(addon ? [0, 2] : [0])("draws what a filter of the edges gives, on %i native threads", (threads) => {
  const property = fc.property(cases, (given) => {
    const { lists, timeline, request, subgraph } = using(threads, () => sampled(given));
    const { nodes, groups } = subgraph.rows.n;
    expect(new Set(Array.from(nodes, (node, row) => `${node} ${groups[row]}`)).size).toBe(nodes.length);
    expect(subgraph.seedRows[0].map((row) => nodes[row])).toEqual(request.seeds[0].nodes);
    for (const [layer, { relations }] of subgraph.blocks.entries()) {
      const { offsets, sources } = relations[0];
      for (let row = 0; row + 1 < offsets.length; row++) {
        const group = groups[row];
        const past = filtered(lists, nodes[row], request.times[group]);
        const count = given.fanouts[layer] < 0 ? past.length : Math.min(past.length, given.fanouts[layer]);
        const pair = [request.hidden?.sources[group], request.hidden?.destinations[group]].sort().join();
        const isShown = ({ source, node }): boolean => [source, node].sort().join() !== pair;
        const drawn = Array.from(subgraph.entries[layer][0].subarray(offsets[row], offsets[row + 1]), (entry, j) => {
          const place = past.findIndex((edge) => edge.row === timeline.rows[entry]);
          const source = sources[offsets[row] + j];
          expect([nodes[source], groups[source], isShown(past[place])]).toEqual([past[place].source, group, true]);
          return place;
        });
        const last = [...past.keys()].slice(past.length - count).filter((place) => isShown(past[place]));
        if (!given.spread) expect(drawn).toEqual(last);
        else if (!given.hides) {
          // The jth pick comes from the jth of `count` equal stretches of the past.
          expect(new Set(drawn).size).toBe(count);
          for (const [j, place] of drawn.entries()) {
            expect(place).toBeGreaterThanOrEqual(Math.floor((j * past.length) / count));
            expect(place).toBeLessThan(((j + 1) * past.length) / count);
          }
        }
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

it.each(addon ? [0, 2] : [0])("orders examples by time, tie and place, on %i native threads", (threads) => {
  const times = Float64Array.of(5, Number.NaN, 2, 5, -1, 5);
  expect([...using(threads, () => orderByTime(times, Int32Array.of(3, 0, 0, -3, 9, 3)))]).toEqual([4, 2, 3, 0, 5, 1]);
});

const amountOf = (row: number): number => (row % 7) - 3;

/** Entries have one summed value, and a target that is known for even rows. */
function writing(seed: number, count: number, aged: boolean, timed: boolean) {
  const draws = new Draws(seed);
  const entries = entriesOf(draws, 100, NODES);
  const timeline = new Timeline(NODES, entries, 3, (row, into) => {
    into[0] += amountOf(row);
    into[1] += 1 - (row % 2);
    into[2] += Number(row % 4 === 0);
  });
  const rows = { nodes: draws.integers(count, NODES), groups: draws.integers(count, 9) };
  const groupTimes = timesOf(draws, 9);
  const past = pastOf(timeline, rows, groupTimes);
  return {
    ...rows,
    ...past,
    entries,
    groupTimes,
    knownBefore: groupTimes.map((time) => time - 1),
    times: timeline.times,
    totals: timeline.totals,
    summed: 1,
    target: 2,
    aged,
    timed,
    hidden: Float64Array.of(0, 0, 0, 0, 2, 0, 0, 1),
    hiddenRows: timed ? undefined : past.lasts.map((last, i) => Number(last > past.firsts[i] && i % 3 === 0)),
    dates: Float64Array.from(draws.floats(count), (value, i) => (i % 9 ? 1e6 * value : Number.NaN)),
    oldest: 9e5,
    cycles: [86_400, 604_800],
    clock: { tick: 0.5, span: 6, windows: [4, 1] },
    sheet: { values: new Float32Array(20 * count), width: 20, column: 1 },
  };
}

it.each(addon ? [0, 2] : [0])(
  "counts and sums a past as a filter of the edges does, on %i native threads",
  (threads) => {
    const args = using(threads, () => writing(1, 80, true, true));
    sheetLoops().writeHistories(args);
    for (const [i, node] of args.nodes.entries()) {
      const time = args.groupTimes[args.groups[i]];
      const past = filtered([args.entries], node, time);
      const recent = past.filter((edge) => edge.time > time - 4);
      const known = past.filter((edge) => edge.time <= time - 1 && edge.row % 2 === 0);
      const total = (edges: typeof past): number => edges.reduce((sum, { row }) => sum + amountOf(row), 0);
      const expected = { 1: past.length, 4: total(past), 6: recent.length, 7: total(recent), 10: known.length };
      for (const [column, value] of Object.entries(expected))
        expect(args.sheet.values[20 * i + Number(column)]).toBeCloseTo(
          Math.sign(value) * Math.log1p(Math.abs(value)),
          5,
        );
    }
  },
);

describe.skipIf(!addon)("the cpu addon", () => {
  it("indexes and samples as the reference loops do, bit for bit", () => {
    const property = fc.property(cases, (given) => {
      expect(using(2, () => sampled(given))).toMatchObject({ subgraph: using(0, () => sampled(given)).subgraph });
    });
    fc.assert(property, { seed: 2 });
  });

  it.each([false, true])("does so where threads share the work (spread: %s)", (spread) => {
    const bytesOn = (threads: number): Buffer => {
      const given = { seed: 3, edges: 50_000, fanouts: [3, 3], spread, hides: true };
      const { timeline, subgraph } = using(threads, () => sampled(given, 2000, 1500));
      const { offsets, sources } = subgraph.blocks[0].relations[0];
      const arrays = [timeline.times, timeline.rows, subgraph.rows.n.nodes, subgraph.entries[0][0], offsets, sources];
      return Buffer.concat(arrays.map((array) => new Uint8Array(array.slice().buffer)));
    };
    const expected = bytesOn(0);
    for (const threads of [1, 3]) expect(bytesOn(threads).equals(expected)).toBe(true);
  });

  it.each(["writeHistories", "writeAges", "writeDates"] as const)(
    "%s as the reference loop, on any threads",
    (name) => {
      for (const style of [0, 1, 2, 3]) {
        const [expected, alone, shared] = [0, 1, 3].map((threads) => {
          const args = using(threads, () => writing(style, 2500, style > 1, style % 2 === 1));
          sheetLoops()[name](args);
          const { values, width } = args.sheet;
          const unscaled = values.slice();
          const means = Float64Array.from(range(19), (c) => c / 10);
          sheetLoops().scaleColumns({ values, width, means, factors: means.map((mean) => 2 * mean), limit: 10 });
          return [...unscaled, ...values];
        });
        const isClose = (a: number, b: number): boolean =>
          Object.is(a, b) || Math.abs(a - b) < 1e-6 * (1 + Math.abs(b));
        expect(alone.findIndex((value, i) => !isClose(value, expected[i]))).toBe(-1);
        expect(alone.findIndex((value, i) => !Object.is(value, shared[i]))).toBe(-1);
      }
    },
  );

  const lists = (...names: string[]) => Object.fromEntries(names.map((name) => [name, new Int32Array(400)]));
  const calls = () => {
    const args = writing(1, 30, true, false);
    const { starts, ends, sources: stored } = new Timeline(NODES, args.entries);
    const picks = { ...lists("offsets", "entries", "sources", "sourceGroups"), stored, fanout: 3, key: 1 };
    const sorted = { ...lists("sources", "rows", "ties"), times: new Float64Array(100) };
    const entries = { ...args.entries, times: new Float64Array(100) };
    const table = { ...lists("into", "rowNodes", "rowGroups"), slots: new Int32Array(1024), count: 0 };
    return {
      sortEntries: { entries, sorted, offsets: new Int32Array(NODES + 1) },
      findPast: { ...args, starts, ends },
      pickEntries: { ...args, ...picks },
      numberRows: { ...args, ...table },
      writeHistories: args,
      writeAges: args,
      writeDates: args,
    };
  };

  it.each([
    ["sortEntries", ["destinations"]],
    ["findPast", ["nodes", "groups", "starts", "ends"]],
    ["pickEntries", ["firsts", "lasts"]],
    ["numberRows", ["slots"]],
    ["writeHistories", ["firsts", "lasts", "groups", "hiddenRows"]],
    ["writeAges", ["groups"]],
    ["writeDates", ["groups"]],
  ])("refuses an index of %s that has gone out of range since its last call", (name, fields) => {
    for (const field of fields)
      for (const wrong of [-2, 100_000, 2 ** 31 - 1, -(2 ** 31)]) {
        const args = calls()[name];
        addon[name](args);
        (args[field] ?? args.entries[field]).fill(wrong);
        expect(() => addon[name](args), `${field} of ${wrong}`).toThrow(/A kernel was given/);
      }
  });
});
