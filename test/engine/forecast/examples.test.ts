import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { forecastExamples } from "../../../src/engine/forecast/examples.js";
import { forecastLabels } from "../../../src/engine/forecast/labels.js";
import { periodOf } from "../../../src/engine/forecast/period.js";
import { resolveForecastSplit } from "../../../src/engine/forecast/resolve.js";
import { SPLIT_CODES } from "../../../src/engine/graph/data.js";
import { refusal } from "../../planning/defaults/specs.js";
import { DAY, FIRST_DAY, graphOf, shop, timeOf } from "./shop.js";

const DAYS = 90;
const idOf = (entity: number): string => `c${entity}`;
const dayOf = (time: number): number => time / DAY - FIRST_DAY;

function specOf({ window, every = window, active, ...fields }, split = {}) {
  const durations = { window: `${window}d`, every: `${every}d`, active: active && `${active}d` };
  const column = fields.of === "count" ? undefined : "amount";
  const forecast = { table: "lines", path: ["order", "customer"], column, ...durations, ...fields };
  return { task: { nodeType: "customers", forecast }, split: resolveForecastSplit(split) };
}

/** Each example as plain values. A blank is NaN. */
function examplesOf(graph, spec) {
  const { labels, previous } = forecastLabels(graph, spec, idOf);
  const targetsIn = ({ exact, categories }) =>
    categories.length > 0 ? Array.from(categories[0].codes, (code) => (code < 0 ? Number.NaN : code)) : exact[0].values;
  const targets = targetsIn(labels);
  const lasts = targetsIn(previous);
  return Array.from(labels.nodes, (customer, i) => ({
    customer,
    day: dayOf(labels.times[0].values[i]),
    part: labels.split[i],
    target: targets[i],
    last: lasts[i],
  }));
}

/** Some random forecasts have the same target throughout training, and are refused. */
function learnable(graph, spec) {
  try {
    return examplesOf(graph, spec);
  } catch (error) {
    fc.pre(error.code !== "unusable-target");
    throw error;
  }
}

const daysIn = (examples, name: string): number[] =>
  [...new Set<number>(examples.filter(({ part }) => part === SPLIT_CODES[name]).map(({ day }) => day))].sort(
    (a, b) => a - b,
  );

const WHERES = [
  [undefined, () => true],
  [{ channel: "web" }, ({ channel }) => channel === "web"],
  [{ channel: { not: ["web", null] } }, ({ channel }) => channel === "app" || channel === "store"],
  [
    { channel: { not: "app" }, amount: { above: 0.5, below: 7 } },
    (row) => row.channel !== "app" && row.amount > 0.5 && row.amount < 7,
  ],
];

const FORMULAS = {
  count: (rows) => rows.length,
  sum: (_, amounts) => amounts.reduce((a, b) => a + b, 0),
  mean: (_, amounts) => amounts.reduce((a, b) => a + b, 0) / amounts.length,
  min: (_, amounts) => (amounts.length > 0 ? Math.min(...amounts) : Number.NaN),
  max: (_, amounts) => (amounts.length > 0 ? Math.max(...amounts) : Number.NaN),
};

const settings = fc.record({
  seed: fc.nat(1e6),
  of: fc.constantFrom(...Object.keys(FORMULAS)),
  window: fc.integer({ min: 5, max: 12 }),
  every: fc.integer({ min: 1, max: 12 }),
  active: fc.option(fc.integer({ min: 5, max: 30 }), { nil: undefined }),
  above: fc.option(fc.constantFrom(2, 3.25), { nil: undefined }),
  filter: fc.constantFrom(...WHERES),
  timed: fc.boolean(),
  split: fc.constantFrom(
    {},
    { test: { count: 4 } },
    { val: { fraction: 0.2 }, test: { fraction: 0.15 } },
    { val: { from: timeOf(42) }, test: { from: timeOf(70) } },
  ),
});

describe("a forecast's examples", () => {
  it("are those of the definition, with its targets, and no part's windows reach into the next", () => {
    const holds = ({ seed, filter: [where, passes], timed, split, ...fields }) => {
      const { of, window, every, active = Infinity, above } = fields;
      const tables = shop(seed, { orders: 250 });
      const examples = learnable(graphOf(tables, timed), specOf({ ...fields, where }, split));
      const [train, val, test] = ["train", "val", "test"].map((name) => daysIn(examples, name));
      expect(train.at(-1) + window).toBeLessThanOrEqual(val[0]);
      expect(val.at(-1) + window).toBeLessThanOrEqual(test[0]);
      expect(test.at(-1) + window).toBeLessThanOrEqual(DAYS);

      const expected = [];
      for (const [customer, joined] of tables.customers.entries()) {
        const lines = tables.lines.filter(({ order }) => tables.orders[order]?.customer === customer);
        const within = (from, to) => lines.filter(({ day }) => day > from && day <= to);
        const targetAt = (day) => {
          const rows = within(day, day + window).filter(passes);
          const value = FORMULAS[of](
            rows,
            rows.flatMap(({ amount }) => amount ?? []),
          );
          return above === undefined || Number.isNaN(value) ? value : Number(value > above);
        };
        for (let day = (DAYS - window) % every; day + window <= DAYS; day += every) {
          const exists = timed ? joined.day <= day : within(-Infinity, day).length > 0;
          const isActive = active === Infinity || within(day - active, day).length > 0;
          const reachesOver = [val[0], test[0]].some((first) => day < first && day + window > first);
          if (exists && isActive && !reachesOver && !Number.isNaN(targetAt(day)))
            expected.push({ customer, day, target: targetAt(day), last: targetAt(day - window) });
        }
      }
      expect(examples.map(({ part: _, ...example }) => example)).toEqual(expected);
    };
    fc.assert(fc.property(settings, holds), { seed: 22, numRuns: 120, maxSkipsPerRun: 1 });
  });

  it("do not change with rows after their windows", () => {
    const holds = ({ seed, filter: [where], timed, split: _, ...fields }) => {
      const tables = shop(seed, { orders: 250 });
      const other = shop(seed + 1, { orders: 250 });
      const isLater = ({ day }) => day > 50;
      const changed = {
        customers: [...tables.customers, { day: 51 }],
        orders: [...tables.orders, ...other.orders.map((order, i) => ({ ...order, customer: i % 13 }))],
        lines: [
          ...other.lines.filter(isLater).map((line) => ({ ...line, order: 250 + line.order })),
          ...tables.lines.filter((line) => !isLater(line)),
        ],
      };
      const spec = specOf({ ...fields, where }, { val: { fraction: 0 }, test: { fraction: 0 } });
      const [before, after] = [tables, changed].map((rows) => examplesOf(graphOf(rows, timed), spec));
      const early = (examples) => examples.filter(({ day }) => day + fields.window <= 50);
      expect(early(before).length).toBeGreaterThan(0);
      expect(early(after)).toEqual(early(before));
      expect(after).not.toEqual(before);
    };
    fc.assert(fc.property(settings, holds), { seed: 23, numRuns: 30 });
  });

  it("begin with an entity's first row where it only inherits a time, unless each has one row at most", () => {
    const spec = specOf({ of: "count", window: 10 });
    const inheriting = (tables) => {
      const graph = graphOf({ ...tables, customers: tables.customers.map(() => ({ day: 0 })) }, true);
      graph.nodeTypes[0].inheritsTime = true;
      return examplesOf(graph, spec);
    };
    const tables = shop(5, { customers: 40 });
    expect(inheriting(tables)).toEqual(examplesOf(graphOf(tables), spec));

    const orders = Array.from({ length: 10 }, (_, customer) => ({ customer, day: 10 * customer }));
    const once = { customers: orders, orders, lines: orders.map(({ day }, order) => ({ order, day })) };
    expect(inheriting(once).filter(({ target }) => target === 1)).toHaveLength(9);
  });

  it("start each part at the first time from its date on, and take a count in whole times", () => {
    const graph = graphOf(shop(1));
    const days = (split) => {
      const examples = examplesOf(graph, specOf({ of: "count", window: 10, every: 5 }, split));
      return ["train", "val", "test"].map((name) => daysIn(examples, name));
    };
    const dated = { train: { from: timeOf(21) }, val: { from: timeOf(50) }, test: { from: timeOf(68) } };
    expect(days(dated)).toEqual([
      [25, 30, 35, 40],
      [50, 55, 60],
      [70, 75, 80],
    ]);
    expect(days({ train: { count: 1 }, val: { count: 0 }, test: { count: 1 } })).toEqual([[70], [], [80]]);
    expect(() => days({ test: { from: timeOf(81) } })).toThrow(
      refusal("unusable-split", "/split", "its last time is 2022-03-29"),
    );
    expect(() => days({ val: { from: timeOf(5) } })).toThrow(
      refusal("unusable-split", "/split", '"train" part would have no'),
    );
  });

  it("are thinned evenly, by id, without a walk over every entity and time", () => {
    const tables = shop(2);
    const customers = 20_000;
    const graph = graphOf({ ...tables, customers: Array(customers).fill({ day: 0 }) }, true);
    // 2.3 billion pairs.
    const spec = specOf({ of: "count", window: 10, every: 1 / 1440 });
    spec.task.forecast.every = "1m";
    const most = { train: 30_000, val: 3000, test: 3000 };
    const { entities, times, split } = forecastExamples(graph, spec, idOf, most);
    for (const [name, size] of Object.entries(most)) {
      const kept = times.filter((_, i) => split[i] === SPLIT_CODES[name]).sort();
      expect(Math.abs(kept.length / size - 1)).toBeLessThan(0.08);
      expect((kept[kept.length >> 1] - kept[0]) / (kept.at(-1) - kept[0])).toBeCloseTo(0.5, 1);
    }
    expect(new Set(entities).size).toBeGreaterThan(0.8 * customers);
    const turned = forecastExamples(graph, spec, (entity) => idOf(customers - 1 - entity), most);
    const pairs = (nodes, at) => Array.from(nodes, (entity, i) => `${entity} ${at[i]}`).sort();
    expect(
      pairs(
        turned.entities.map((entity) => customers - 1 - entity),
        turned.times,
      ),
    ).toEqual(pairs(entities, times));
  });

  it.each([-40_000, -300, 400, 2_900_000])("are the same with a stray row on day %d, which gets a warning", (day) => {
    const tables = shop(3);
    const spec = specOf({ of: "sum", window: 10 });
    const strayed = graphOf({ ...tables, lines: [...tables.lines, { order: 0, day, amount: 1 }] });
    expect(examplesOf(strayed, spec)).toEqual(examplesOf(graphOf(tables), spec));
    const where = day < 0 ? "start at 2022-01-08" : "end at 2022-04-08";
    expect(forecastLabels(strayed, spec, idOf).warnings).toEqual([expect.stringContaining(where)]);
    expect(forecastLabels(graphOf(tables), spec, idOf).warnings).toEqual([]);
  });

  it("take a new season's first rows for data, and many rows dated 'never' for none", () => {
    const seasons = Array.from({ length: 1000 }, (_, i) => 365 * Math.floor(i / 200) + (i % 200));
    expect(periodOf(Float64Array.from([...seasons, 1825]), 7)).toEqual({ start: 0, end: 1825, early: 0, late: 0 });
    const never = Float64Array.from([...seasons, ...Array(80).fill(3e6), Number.NaN]);
    expect(periodOf(never, 7)).toEqual({ start: 0, end: 1659, early: 0, late: 80 });
  });

  it.each([
    [{ of: "count", window: 31 }, "too-little-history", "/task/forecast/window", "from 2022-01-08 to 2022-04-08"],
    [{ of: "count", window: 9, where: { channel: "post" } }, "no-examples", "/task/forecast/where", '"post"'],
    [{ of: "max", window: 9, above: 100 }, "unusable-target", "/task/forecast", "at most 100 in every"],
    [{ of: "count", window: 9, every: 0.00001 }, "too-many-times", "/task/forecast/every", "Lengthen"],
  ])("refuse %j", (fields, code, pointer, words) => {
    expect(() => examplesOf(graphOf(shop(4)), specOf(fields))).toThrow(refusal(code, pointer, words));
  });
});
