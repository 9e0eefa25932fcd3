// A shop's database. Customers order at their own pace, mostly from one category and often what they had before, until
// they lapse. One supplier's goods disappoint and drive buyers away, which shows only three keys from a customer.
import { below, keyOf, normal, uniform } from "../../engine/random.js";
import type { ImportContext, ImportedGraph } from "../context.js";
import { importLinkedTables } from "../formats/linked-tables.js";
import { type Cells, range, writeTable } from "./generated.js";

const SEED = 1;
const CUSTOMERS = 700;
const DAYS = 365;
const START = Date.UTC(2024, 0, 1);
const CATEGORIES = ["books", "garden", "kitchen", "pets", "sports", "toys"];
const PRODUCTS_IN_CATEGORY = 25;
const SUPPLIERS = ["Acorn", "Birch", "Cedar", "Elm", "Hazel", "Maple", "Oak", "Willow"];
const POOR_SUPPLIER = "Elm";
const REGIONS = ["north", "east", "south", "west"];

interface Tables {
  customers: Cells[];
  products: Cells[];
  orders: Cells[];
  lines: Cells[];
}

const isoTime = (day: number): string => `${new Date(START + 86_400_000 * day).toISOString().slice(0, 19)}Z`;
const supplierOf = (product: number): string => SUPPLIERS[below(keyOf(SEED, "supplier"), product, SUPPLIERS.length)];
const priceOf = (product: number): number => Math.ceil(15 * Math.exp(0.6 * normal(keyOf(SEED, "price"), product)));

function productRow(product: number): Cells {
  const category = CATEGORIES[Math.floor(product / PRODUCTS_IN_CATEGORY)];
  return [`product-${product}`, category, supplierOf(product), priceOf(product)];
}

function chooseProduct(key: number, favourite: number, bought: number[]): number {
  if (bought.length > 0 && uniform(key, 0) < 0.3) return bought[below(key, 1, bought.length)];
  const category = uniform(key, 2) < 0.8 ? favourite : below(key, 3, CATEGORIES.length);
  return category * PRODUCTS_IN_CATEGORY + Math.floor(PRODUCTS_IN_CATEGORY * uniform(key, 4) ** 2);
}

function addCustomer({ customers, orders, lines }: Tables, customer: number): void {
  const key = keyOf(SEED, "customer", customer);
  const joined = 0.8 * DAYS * uniform(key, 0) ** 2;
  const isBusiness = uniform(key, 1) < 0.1;
  const region = REGIONS[below(key, 2, REGIONS.length)];
  customers.push([`customer-${customer}`, isoTime(joined), region, isBusiness ? "business" : "home"]);
  const favourite = below(key, 3, CATEGORIES.length);
  const daysApart = 20 * Math.exp(0.7 * normal(keyOf(key, "pace"), 0));
  const bought: number[] = [];
  for (let day = joined + uniform(key, 4); day < DAYS; ) {
    const order = `order-${orders.length}`;
    const orderKey = keyOf(SEED, order);
    orders.push([order, `customer-${customer}`, isoTime(day), uniform(orderKey, 0) < 0.6 ? "web" : "store"]);
    const basket = range(1 + below(orderKey, 1, 3)).map((line) => {
      const lineKey = keyOf(orderKey, "line", line);
      const product = chooseProduct(lineKey, favourite, bought);
      const quantity = 1 + below(lineKey, 5, isBusiness ? 8 : 2);
      lines.push([order, `product-${product}`, quantity, quantity * priceOf(product)]);
      return product;
    });
    const isDisappointed = basket.some((product) => supplierOf(product) === POOR_SUPPLIER);
    if (uniform(orderKey, 2) < (isDisappointed ? 0.35 : 0.01)) return;
    bought.push(...basket);
    day += daysApart * (0.3 - 0.7 * Math.log(uniform(orderKey, 3)));
  }
}

export function importDemoOrders(context: ImportContext): Promise<ImportedGraph> {
  const tables: Tables = {
    customers: [["customer_id", "joined_at", "region", "segment"]],
    products: [
      ["product_id", "category", "supplier", "price"],
      ...range(CATEGORIES.length * PRODUCTS_IN_CATEGORY).map(productRow),
    ],
    orders: [["order_id", "customer_id", "placed_at", "channel"]],
    lines: [["order_id", "product_id", "quantity", "amount"]],
  };
  for (const customer of range(CUSTOMERS)) addCustomer(tables, customer);
  const files = Object.entries(tables).map(([name, rows]) =>
    writeTable(context, `tables.${name}`, `${name}.csv`, rows),
  );
  return importLinkedTables(context, files);
}
