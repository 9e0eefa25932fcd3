// Random histories of uploads: a first one, and then a day at a time.
import type { DatasetOptions } from "../../../src/spec/dataset-options.js";
import type { Parts } from "../uploads.js";

export class Dice {
  constructor(private state: number) {}

  below(count: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((((this.state ^ (this.state >>> 15)) >>> 0) / 2 ** 32) * count);
  }

  pick<T>(...choices: T[]): T {
    return choices[this.below(choices.length)];
  }

  /** On the first day `first` rows, and later a few. */
  rows(day: number, first: number, row: () => unknown[]): string[] {
    return Array.from({ length: day === 0 ? first : 1 + this.below(6) }, () => row().join(","));
  }
}

export interface History {
  options: DatasetOptions;
  day(day: number): Parts;
}

const table = (header: string, rows: string[]): string => [header, ...rows, ""].join("\n");
const date = (days: number): string => new Date(Date.UTC(2024, 0, 1 + days)).toISOString().slice(0, 10);
/** One row for each id, which is its first cell. */
const distinct = (rows: string[]): string[] => [...new Map(rows.map((row) => [row.split(",")[0], row])).values()];
/** After the first day, only some of the parts are sent. */
function someOf(dice: Dice, day: number, parts: Parts): Parts {
  const entries = Object.entries(parts);
  const kept = dice.below(entries.length);
  return Object.fromEntries(entries.filter((_, i) => day === 0 || i === kept || dice.below(2)));
}

/** Numbers, words and dates, of which later days bring new values. */
function cells(dice: Dice, day: number): unknown[] {
  const word = dice.pick(
    "",
    "red",
    "green",
    "green",
    "blue",
    ...(day > 0 ? [`${"amz"[dice.below(3)]}tone`, "NA"] : []),
  );
  const amount = dice.pick("", "0", "1", dice.below(900) / 8, -dice.below(5));
  return [amount, dice.below(7), word, `c${dice.below(400 + 50 * day)}`, dice.pick("", date(dice.below(30)))];
}
const CELLS = "amount,stars,colour,code,seen";

/** One type, with any way of storing its edges. Rows of nodes and of labels may correct the base's. */
function plain(dice: Dice): History {
  const isTimed = dice.below(2) === 1;
  const merges = dice.below(4) === 0;
  const undirected = !merges && dice.below(2) === 1;
  const createsNodes = dice.below(2) === 1;
  const isNumeric = dice.below(2) === 1;
  const time = (days: number): unknown => (isNumeric ? days : date(days));
  let count = 0;
  const known = (): string => `n${dice.pick(dice.below(count), count - 1 - dice.below(5))}`;
  const label = (day: number): unknown =>
    isNumeric ? dice.pick("", dice.below(2000) / 4) : dice.pick("", "yes", "no", day > 1 ? "maybe" : "");
  return {
    options: {
      undirected,
      ...(merges && { duplicateEdges: "merge" }),
      ...(createsNodes && { unknownNodes: "create" }),
    },
    day(day) {
      const sendsNodes = day === 0 || dice.below(2) === 1;
      const id = (): string => (day === 0 || dice.below(2) ? `n${count++}` : known());
      const node = (): unknown[] => [
        id(),
        label(day),
        dice.pick("", "train", "test"),
        ...cells(dice, day),
        ...(isTimed ? [time(dice.below(40))] : []),
      ];
      const nodes =
        sendsNodes &&
        table(
          `id,label,split,${CELLS}${isTimed ? ",time" : ""}`,
          distinct(dice.rows(day, 126 + dice.below(100), node)),
        );
      const end = (): string => (createsNodes && dice.below(9) === 0 ? `m${dice.below(10 + 5 * day)}` : known());
      const edge = (): unknown[] => [
        end(),
        end(),
        dice.pick(1, 2.5),
        ...(merges ? [] : [time(day + dice.below(2)), dice.pick("call", "mail", day > 1 ? "fax" : "")]),
      ];
      const edges = table(merges ? "src,dst,weight" : "src,dst,weight,time,via", dice.rows(day, 400, edge));
      const labels = table("id,label", distinct(dice.rows(1, 0, () => [known(), label(day)])));
      return nodes ? { nodes, edges } : dice.pick<Parts>({ edges }, { labels }, { edges, labels });
    },
  };
}

/** Two types, with added reverses, sparse numbers, a vector, exact numbers and timed labels. */
function typed(dice: Dice): History {
  let users = 0;
  const flags = (): unknown[] => Array.from({ length: 6 }, () => (dice.below(30) === 0 ? dice.pick(1, 3, "") : 0));
  return {
    options: {},
    day(day) {
      const id = (): string => `u${day === 0 || dice.below(2) ? users++ : dice.below(users)}`;
      const nodes = table("id,a,b,c,d,e,f", distinct(dice.rows(day, 90, () => [id(), ...flags()])));
      const user = (): string => `u${dice.pick(dice.below(users), users - 1)}`;
      const bought = (): unknown[] => [
        user(),
        `i${dice.below(40 + 3 * day)}`,
        date(day),
        1_700_000_000 + dice.below(999),
        ...cells(dice, day),
        `"[${dice.below(3)}, 0.5]"`,
      ];
      return {
        "nodes.user": nodes,
        ...someOf(dice, day, {
          "edges.user.buys.item": table(`src,dst,time,stamp,${CELLS},vec`, dice.rows(day, 200, bought)),
          "edges.user.follows.user": table(
            "src,dst",
            dice.rows(day, 60, () => [user(), user()]),
          ),
          "labels.user": table(
            "id,time,label,split",
            dice.rows(day, 70, () => [user(), date(day + 1), dice.pick("stays", "leaves"), dice.pick("train", "val")]),
          ),
        }),
      };
    },
  };
}

/** A shop's tables: late and missing parents, corrected rows, other spellings of keys, and lines that inherit their time. */
function linked(dice: Dice): History {
  const isPadded = dice.below(2) === 1;
  const key = (number: number): string => String(number).padStart(isPadded ? 5 : 0, "0");
  let customers = 0;
  let orders = 0;
  let lines = 0;
  return {
    options: {},
    day(day) {
      const sent = someOf(dice, day, {
        "tables.customers": "",
        "tables.orders": "",
        "tables.lines": "",
        "labels.customers": "",
      });
      const isNew = (): boolean => day === 0 || dice.below(4) > 0;
      const customer = (): unknown[] => [
        key(1 + (isNew() ? customers++ : dice.below(customers))),
        date(dice.below(20)),
        ...cells(dice, day),
      ];
      const buyer = (): string =>
        dice.pick(key, key, String, (number: number) => `0${key(number)}`)(1 + dice.below(customers + 3));
      const order = (): unknown[] => [
        `o${isNew() ? orders++ : dice.below(orders)}`,
        buyer(),
        date(10 + day),
        dice.below(9000) / 100,
      ];
      const line = (): unknown[] => [`o${dice.below(orders + 2)}`, 1 + (lines++ % 3)];
      const label = (): unknown[] => [key(1 + dice.below(customers)), date(12 + day), dice.pick("stays", "leaves")];
      const tables: Record<string, () => string> = {
        "tables.customers": () => table(`customer_id,created_at,${CELLS}`, distinct(dice.rows(day, 110, customer))),
        "tables.orders": () => table("order_id,customer_id,order_date,total", distinct(dice.rows(day, 200, order))),
        "tables.lines": () => table("order_id,quantity", dice.rows(day, 250, line)),
        "labels.customers": () => table("customer_id,time,label", dice.rows(day, 60, label)),
      };
      return Object.fromEntries(Object.keys(sent).map((part) => [part, tables[part]()]));
    },
  };
}

export const HISTORIES = { plain, typed, linked };
