// Users mostly buy within their taste, and a few items sell far more than the rest. So the best-sellers make a fair
// recommendation, and a model that finds the tastes makes a better one.
import { below, keyOf, normal, uniform } from "../../engine/random.js";
import type { ImportContext, ImportedGraph } from "../context.js";
import { importTables } from "../formats/tables.js";
import { type Cells, range, writeTable } from "./generated.js";

const SEED = 1;
const USERS = 1500;
const ITEMS = 800;
const TASTES = ["books", "cooking", "games", "garden", "music", "outdoors", "sport", "tools"];
const CATEGORIES = 3 * TASTES.length;
const FEATURES = 2 * TASTES.length;
const PURCHASES = { least: 6, most: 24 };
const OWN_TASTE = 0.85;
/** A rank is a uniform draw to this power: the first tenth of the items get about a third of the sales. */
const SKEW = 2;
const YEAR = { start: Date.UTC(2024, 0, 1) / 1000, seconds: 366 * 86_400 };

const userTaste = (user: number): number => below(keyOf(SEED, "taste"), user, TASTES.length);
const itemTaste = (item: number): number => item % TASTES.length;

function userRow(user: number): Cells {
  return [`user-${user}`, TASTES[userTaste(user)], ["test", "val", "train", "train", "train"][user % 5]];
}

function itemRow(item: number): Cells {
  const key = keyOf(SEED, "features", item);
  const feature = (i: number): string =>
    (Number(i % TASTES.length === itemTaste(item)) + normal(key, i) / 2).toFixed(3);
  return [`item-${item}`, ...range(FEATURES).map(feature)];
}

function purchaseRows(user: number): Cells[] {
  const count = PURCHASES.least + below(keyOf(SEED, "purchases"), user, PURCHASES.most - PURCHASES.least + 1);
  const rows = new Map<number, Cells>();
  for (let draw = 0; rows.size < count; draw++) {
    const key = keyOf(SEED, "purchase", user, draw);
    const taste = uniform(key, 0) < OWN_TASTE ? userTaste(user) : below(key, 1, TASTES.length);
    const rank = Math.floor((uniform(key, 2) ** SKEW * ITEMS) / TASTES.length);
    const item = rank * TASTES.length + taste;
    rows.set(item, [`user-${user}`, `item-${item}`, YEAR.start + below(key, 3, YEAR.seconds), 1 + below(key, 4, 5)]);
  }
  return [...rows.values()];
}

export function importDemoShop(context: ImportContext): Promise<ImportedGraph> {
  const users = [["id", "label", "split"], ...range(USERS).map(userRow)];
  const items = [["id", ...range(FEATURES).map((i) => `f${i}`)], ...range(ITEMS).map(itemRow)];
  const purchases = [["src", "dst", "time", "weight"], ...range(USERS).flatMap(purchaseRows)];
  const shelves = [["src", "dst"], ...range(ITEMS).map((item) => [`item-${item}`, `category-${item % CATEGORIES}`])];
  return importTables(context, [
    writeTable(context, "nodes.user", "users.csv", users),
    writeTable(context, "nodes.item", "items.csv", items),
    writeTable(context, "edges.user.buys.item", "purchases.csv", purchases),
    writeTable(context, "edges.item.belongs_to.category", "categories.csv", shelves),
  ]);
}
