// A small shop as plain rows, and as the graph that linked tables become. Times are whole days, so that many rows tie.
import type { GraphData } from "../../../src/engine/graph/data.js";
import { random } from "../../jobs/runs/events.js";

export const DAY = 86_400;
export const FIRST_DAY = 19_000;
export const timeOf = (day: number): number => (FIRST_DAY + day) * DAY;
const CHANNELS = ["app", "store", "web"];

export function shop(seed: number, { customers = 12, orders = 150, days = 90 } = {}) {
  const next = random(seed);
  const orBlank = (value) => (next(12) === 0 ? undefined : value);
  const placed = Array.from({ length: orders }, (_, i) => ({
    customer: i < 2 ? 0 : orBlank(next(1 + next(customers))),
    day: i < 2 ? i * days : orBlank(next(days)),
  }));
  const line = (order) => ({
    order,
    day: placed[order]?.day,
    channel: orBlank(CHANNELS[next(3)]),
    amount: orBlank((next(40) - 8) / 4),
  });
  return {
    customers: Array.from({ length: customers }, (_, i) => ({ day: i === 0 ? 0 : orBlank(next(days)) })),
    orders: placed,
    lines: Array.from({ length: 2 * orders }, (_, i) => line(i < 2 ? i : orBlank(next(orders)))),
  };
}

function reference(src: string, name: string, dst: string, parents: (number | undefined)[], count: number) {
  const children = Array.from({ length: count }, (): number[] => []);
  for (const [child, parent] of parents.entries()) if (parent !== undefined) children[parent].push(child);
  const offsets = new Float64Array(count + 1);
  for (const [parent, { length }] of children.entries()) offsets[parent + 1] = offsets[parent] + length;
  const sources = Int32Array.from(children.flat());
  return { src, name, dst, reference: true, count: sources.length, offsets, sources, numbers: [], categories: [] };
}

export function graphOf({ customers, orders, lines }, customersHaveTimes = false): GraphData {
  const table = (name: string, rows, isTimed = true) => ({
    name,
    count: rows.length,
    numbers: [],
    categories: [],
    ...(isTimed && { time: "at", times: [{ name: "at", values: Float64Array.from(rows, ({ day }) => timeOf(day)) }] }),
  });
  const amounts = Float32Array.from(lines, ({ amount }) => amount ?? Number.NaN);
  const channels = Int32Array.from(lines, ({ channel }) => CHANNELS.indexOf(channel));
  return {
    nodeTypes: [
      table("customers", customers, customersHaveTimes),
      table("orders", orders),
      {
        ...table("lines", lines),
        numbers: [{ columns: [{ name: "amount", width: 1 }], matrix: { layout: "dense", values: amounts } }],
        categories: [{ name: "channel", values: CHANNELS, codes: channels }],
      },
    ],
    relations: [
      reference(
        "orders",
        "customer",
        "customers",
        orders.map(({ customer }) => customer),
        customers.length,
      ),
      reference(
        "lines",
        "order",
        "orders",
        lines.map(({ order }) => order),
        orders.length,
      ),
    ],
  };
}
