// A shop with planted habits and tastes. No column tells of either.

import { below, keyOf, uniform } from "../../../src/engine/random.js";
import { type Imported, imported } from "../../datasets/uploads.js";

export const DAY = 86_400;
const FIRST_DAY = Date.parse("2024-01-01") / 1000;
export const TASTES = 5;
/** Products 0 to 4 are bought by everybody. */
export const STAPLES = 5;

export interface Order {
  id: string;
  customer: string;
  day: number;
  lines: { product: string; quantity: number }[];
}

export interface Shop {
  customers: number;
  products: number;
  orders: Order[];
}

export const range = (length: number): number[] => Array.from({ length }, (_, i) => i);
export const dateOf = (day: number): string => new Date(1000 * (FIRST_DAY + day * DAY)).toISOString();
export const tasteOf = (id: string): number => Number(id.slice(1)) % TASTES;
export const habitsOf = (customer: number, products: number): string[] =>
  range(2).map((i) => `p${STAPLES + below(keyOf(0, "habits", customer), i, products - STAPLES)}`);

/** The orders of the days `from` to `to`, both included. The last day always has one. */
export function ordersOf(
  seed: number,
  { customers, products }: Omit<Shop, "orders">,
  from: number,
  to: number,
): Order[] {
  return range(to + 1 - from).flatMap((since) =>
    range(customers).flatMap((customer) => {
      const day = from + since;
      const key = keyOf(seed, "order", day, customer);
      if (uniform(key, 0) > 0.06 && !(day === to && customer === 0)) return [];
      const liked = (i: number): string => `p${TASTES * below(key, i, products / TASTES) + (customer % TASTES)}`;
      const bought = [
        ...habitsOf(customer, products).filter((_, i) => uniform(key, 1 + i) < 0.5),
        ...(uniform(key, 3) < 0.5 ? [`p${below(key, 4, STAPLES)}`] : []),
        liked(5),
        liked(6),
      ];
      const lines = bought.map((product, i) => ({ product, quantity: 1 + below(key, 10 + i, 3) }));
      return { id: `o${seed}-${day}-${customer}`, customer: `c${customer}`, day, lines };
    }),
  );
}

const csv = (header: string, rows: unknown[][]): string => [header, ...rows].join("\n");

/** Lines have no time of their own. `turned` lists the customers and products backwards. */
export function asTables({ customers, products, orders }: Shop, turned = false): Promise<Imported> {
  const listed = (count: number): number[] => (turned ? range(count).reverse() : range(count));
  return imported({
    "tables.customers": csv(
      "customer_id,age",
      listed(customers).map((c) => [`c${c}`, 20 + below(1, c, 50)]),
    ),
    "tables.products": csv(
      "product_id,price",
      listed(products).map((p) => [`p${p}`, 1 + below(2, p, 90)]),
    ),
    "tables.orders": csv(
      "order_id,customer_id,placed_at",
      orders.map(({ id, customer, day }) => [id, customer, dateOf(day)]),
    ),
    "tables.lines": csv(
      "line_id,order_id,product_id,quantity",
      orders.flatMap(({ id, lines }) => lines.map(({ product, quantity }, i) => [`${id}-${i}`, id, product, quantity])),
    ),
  });
}

/** The same as one timed relation, whose nodes are only ids. */
export const asGraph = ({ orders }: Shop): Promise<Imported> =>
  imported({
    "edges.customers.lines.products": csv(
      "src,dst,time,quantity",
      orders.flatMap(({ customer, day, lines }) =>
        lines.map(({ product, quantity }) => [customer, product, dateOf(day), quantity]),
      ),
    ),
  });

/** One for each of a customer's lines in the days (after, upTo]. */
export const boughtBy = (orders: Order[], id: string, after: number, upTo: number): string[] =>
  orders
    .filter(({ customer, day }) => customer === id && day > after && day <= upTo)
    .flatMap(({ lines }) => lines.map(({ product }) => product));
