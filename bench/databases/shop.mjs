// Customers order at their own pace, more before Christmas, and mostly from a favourite category, until they lapse.
// Two suppliers' goods disappoint and drive buyers away, which shows only three keys from a customer.
import { DAYS, timestamp } from "./calendar.mjs";

const CATEGORIES = ["books", "garden", "kitchen", "music", "pets", "sports", "tools", "toys"];
const REGIONS = ["north", "east", "south", "west"];
const SUPPLIERS = 12;
const POOR_SUPPLIERS = 2;
const BUSIEST_SEASON = 1.35;

const season = (day) => 1 + (BUSIEST_SEASON - 1) * Math.cos((2 * Math.PI * (day - 345)) / 365);

function addProducts(table, draws, perCategory) {
  return CATEGORIES.map((category) =>
    Array.from({ length: perCategory }, () => {
      const supplier = draws.below(SUPPLIERS);
      const price = Math.ceil(draws.logNormal(20, 0.9)) - 0.01;
      const id = `p${table.rows + 1}`;
      table.add(id, category, `supplier ${supplier + 1}`, price.toFixed(2));
      return { id, price, isPoor: supplier < POOR_SUPPLIERS };
    }),
  );
}

/** Returns whether the order had a poor product. */
function addLines(table, draws, order, shelves, { favourite, bulk, liked }) {
  let isDisappointed = false;
  for (let left = 1 + draws.poisson(1.2); left > 0; left--) {
    const shelf = draws.chance(0.7) ? shelves[favourite] : draws.oneOf(shelves);
    const isRepeat = liked.length > 0 && draws.chance(0.3);
    const product = isRepeat ? draws.oneOf(liked) : shelf[draws.skewed(shelf.length)];
    const quantity = 1 + draws.poisson(bulk);
    table.add(order, product.id, quantity, (quantity * product.price).toFixed(2));
    if (product.isPoor) isDisappointed = true;
    else liked.push(product);
  }
  return isDisappointed;
}

function addCustomer({ customers, stores, orders, lines }, draws, shelves) {
  const id = `c${customers.rows + 1}`;
  const joined = Math.max(draws.uniform(), (1.2 * draws.uniform() - 0.2) * DAYS);
  const isBusiness = draws.chance(0.08);
  customers.add(id, timestamp(joined), 18 + draws.below(60), draws.oneOf(REGIONS), isBusiness ? "business" : "home");
  const habits = {
    favourite: draws.below(CATEGORIES.length),
    bulk: draws.logNormal(isBusiness ? 4 : 0.3, 0.8),
    liked: [],
  };
  const daysApart = draws.logNormal(isBusiness ? 12 : 22, 0.7);
  const nearest = draws.below(stores.rows);
  // Orders are drawn at the busiest season's pace, and thinned to the day's.
  for (let day = joined + draws.exponential(2); day < DAYS; day += draws.exponential(daysApart / BUSIEST_SEASON)) {
    if (!draws.chance(season(day) / BUSIEST_SEASON)) continue;
    const order = `o${orders.rows + 1}`;
    const store = draws.chance(0.8) ? nearest : draws.below(stores.rows);
    orders.add(order, id, `s${store + 1}`, timestamp(day), draws.chance(0.6) ? "web" : "counter");
    const isDisappointed = addLines(lines, draws, order, shelves, habits);
    if (draws.chance(isDisappointed ? 0.3 : 0.01)) return;
  }
}

const ofCustomers = (forecast) => ({ nodeType: "customers", forecast: { window: "30d", ...forecast } });

export const shop = {
  headers: {
    customers: "customer_id,joined_at,age,region,segment",
    products: "product_id,category,supplier,price",
    stores: "store_id,region,floor_area",
    orders: "order_id,customer_id,store_id,placed_at,channel",
    lines: "order_id,product_id,quantity,amount",
  },
  tasks: {
    churn: ofCustomers({ of: "count", table: "orders", above: 0, active: "60d" }),
    spend: ofCustomers({ of: "sum", table: "lines", column: "amount" }),
    purchases: ofCustomers({ of: "list", table: "lines", column: "product_id" }),
    sales: { nodeType: "products", forecast: { of: "sum", table: "lines", column: "quantity", window: "30d" } },
  },
  fill(tables, { draws, rows, isFull }) {
    const shelves = addProducts(tables.products, draws, Math.ceil(Math.sqrt(rows) / CATEGORIES.length));
    for (let store = 1; store <= 5 + Math.sqrt(rows) / 20; store++)
      tables.stores.add(`s${store}`, draws.oneOf(REGIONS), Math.round(draws.logNormal(400, 0.5)));
    while (!isFull()) addCustomer(tables, draws, shelves);
  },
};
