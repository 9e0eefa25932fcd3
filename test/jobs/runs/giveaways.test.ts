// Linked tables with planted leaks, and planted honest signals that are nearly as strong.
import { beforeAll, expect, it } from "vitest";
import { below, keyOf } from "../../../src/engine/random.js";
import { sum } from "../../../src/spec/sums.js";
import { type Imported, imported } from "../../datasets/uploads.js";
import { specOf, start } from "./in-process.js";

const DAYS = 400;
const date = (day?: number): string =>
  day === undefined ? "" : new Date(Date.UTC(2024, 0, 1) + Math.floor(day * 24) * 3_600_000).toISOString();
const csv = (rows: object[]): string => [Object.keys(rows[0]), ...rows.map(Object.values)].join("\n");

function shop(seed: number): Promise<Imported> {
  let drawn = 0;
  const uniform = (): number => (below(keyOf(seed, "giveaway"), drawn++, 1e6) + 0.5) / 1e6;
  const tables: Record<string, object[]> = { customers: [], orders: [], lines: [], returns: [], coupons: [] };
  const sold = new Array(60).fill(0);
  for (let c = 0; c < 700; c++) {
    const joined = 150 * uniform();
    const isBusy = c % 2 === 0;
    const rate = (isBusy ? 0.05 : 0.006) * (0.5 + uniform());
    const left = uniform() < 0.4 ? joined + 300 * uniform() : Infinity;
    const orders: { day: number; total: number; units: number; isReturned: boolean }[] = [];
    for (let day = joined; day < Math.min(left, DAYS); day += Math.log(1 / uniform()) / rate) {
      const order_id = `o${tables.orders.length}`;
      const hasCoupon = uniform() < 0.3;
      const isReturned = uniform() < (hasCoupon ? 0.8 : 0.05);
      const quantities = [1, 2].slice(Number(uniform() < 0.5)).map(() => Math.ceil(5 * uniform()));
      for (const quantity of quantities) {
        const product = Math.floor(sold.length * uniform() ** 2);
        sold[product] += quantity;
        tables.lines.push({ order_id, product_id: `p${product}`, quantity });
      }
      const units = sum(quantities);
      const total = Math.round(units * (5 + 40 * uniform()));
      orders.push({ day, total, units, isReturned });
      tables.orders.push({
        order_id,
        customer_id: `c${c}`,
        placed_at: date(day),
        shipped_at: date(day + 1 + 3 * uniform()),
        total,
        units,
        state: isReturned ? "returned" : "complete",
        label: Number(isReturned),
      });
      if (hasCoupon) tables.coupons.push({ order_id, percent: Math.ceil(30 * uniform()) });
      if (isReturned) tables.returns.push({ order_id, reason: uniform() < 0.5 ? "size" : "damage" });
    }
    const last = orders[orders.length - 1].day;
    tables.customers.push({
      customer_id: `c${c}`,
      joined_at: date(joined),
      segment: isBusy ? "trade" : "home",
      employment_status: isBusy ? "employed" : "retired",
      expected_orders: (rate * DAYS).toFixed(1),
      second_order_at: date(orders[1]?.day),
      cancelled_at: date(left < DAYS ? left : undefined),
      last_order_at: date(last),
      bought_on: date(last).slice(0, 10),
      updated_at: date(last + 20 * uniform()),
      idle_days: Math.floor(DAYS - last),
      order_count: orders.length,
      lifetime_value: sum(orders.map(({ total }) => total)),
      net_value: sum(orders.map(({ total }) => total * (0.8 + 0.2 * uniform()))).toFixed(2),
      basket: (sum(orders.map(({ total }) => total)) / orders.length).toFixed(2),
      is_live: last > DAYS - 60,
      tier: orders.length >= 10 ? "gold" : "plain",
      status: left < DAYS ? "churned" : "current",
    });
  }
  tables.products = sold.map((units_sold, p) => ({
    product_id: `p${p}`,
    appeal: Math.sqrt(p + 1) - Math.sqrt(p),
    units_sold,
  }));
  const parts = Object.fromEntries(Object.entries(tables).map(([name, rows]) => [`tables.${name}`, csv(rows)]));
  return imported(parts, { "tables.customers": { time: "joined_at" }, "tables.orders": { time: "placed_at" } });
}

/** What a job warns of, as "table" or "table.column", and its validation AUC. */
async function run(dataset: Imported, request: object, steps = 1) {
  const spec = specOf(dataset, {
    model: { hidden: 8, layers: 1 },
    optimizer: { learningRate: 0.02 },
    stop: { steps },
    ...request,
  });
  const { warnings = [], result } = await start(spec, dataset).outcome;
  const named = (outcome: string): string[] =>
    warnings
      .filter((warning) => warning.includes(outcome))
      .map(
        (warning) =>
          /^(?:Column "(\w+)" of|Table) "(\w+)"/.exec(warning)?.slice(1).reverse().filter(Boolean).join(".") ?? warning,
      )
      .sort();
  return {
    omitted: named("It is left out."),
    kept: named("It is read as the request asks"),
    auc: result.metrics.val.auc,
  };
}

const CHURN = { nodeType: "customers", forecast: { of: "count", table: "orders", window: "60d", above: 0 } };
const COMPUTED = [
  "customers.basket",
  "customers.bought_on",
  "customers.idle_days",
  "customers.is_live",
  "customers.last_order_at",
  "customers.lifetime_value",
  "customers.net_value",
  "customers.order_count",
  "customers.status",
  "customers.tier",
  "customers.updated_at",
  "products.units_sold",
];

let dataset: Imported;
beforeAll(async () => {
  dataset = await shop(1);
});

it("leaves out the columns that were computed from all time, and no honest one", async () => {
  expect((await run(dataset, { task: CHURN })).omitted).toEqual(COMPUTED);
});

it("reads a listed column, with a warning", async () => {
  const { omitted, kept } = await run(dataset, { task: CHURN, features: { columns: ["segment", "order_count"] } });
  expect({ omitted, kept }).toEqual({ omitted: ["products.units_sold"], kept: ["customers.order_count"] });
});

it("leaves out returns and the state that mirrors them, and keeps lines and coupons", async () => {
  const task = { nodeType: "orders", target: "label" };
  const honest = await run(dataset, { task }, 40);
  expect(honest.omitted.filter((name) => !COMPUTED.includes(name))).toEqual(["orders.state", "returns"]);
  // A coupon alone has a sensitivity of 0.87 and a specificity of 0.92, and so an AUC of 0.9.
  expect(honest.auc).toBeGreaterThan(0.82);
  expect(honest.auc).toBeLessThan(0.96);
  const leaky = await run(dataset, { task, features: { types: { returns: { giveaways: "keep" } } } }, 40);
  expect(leaky.kept).toEqual(["returns"]);
  expect(leaky.auc).toBeGreaterThan(0.99);
});

it("keeps a loan's amount, which its payments add up to only in the end", async () => {
  const loans = Array.from({ length: 800 }, (_, l) => ({ day: l / 2, amount: 100 + ((l * 37) % 900) }));
  const paymentsOf = ({ day, amount }) =>
    [10, 20, 30, 40]
      .filter((wait) => day + wait < DAYS)
      .map((wait) => ({ paid_at: date(day + wait), paid: amount / 4 }));
  const bank = await imported({
    "tables.loans": csv(
      loans.map((loan, l) => ({
        loan_id: `l${l}`,
        opened_at: date(loan.day),
        amount: loan.amount,
        repaid: sum(paymentsOf(loan).map(({ paid }) => paid)),
        label: l % 2,
      })),
    ),
    "tables.payments": csv(loans.flatMap((loan, l) => paymentsOf(loan).map((row) => ({ loan_id: `l${l}`, ...row })))),
  });
  expect((await run(bank, { task: { nodeType: "loans", target: "label", after: "15d" } })).omitted).toEqual([
    "loans.repaid",
  ]);
});
