import { describe, expect, it } from "vitest";
import { below, keyOf } from "../../../src/engine/random.js";
import type { DatasetOptions } from "../../../src/spec/dataset-options.js";
import { parseTime } from "../../../src/spec/times.js";
import { zip } from "../packing.js";
import { text, workbook } from "../tables/workbooks.js";
import { imported, lines, refused } from "../uploads.js";
import { daysOf, linked, linksOf, partsOf, SHOP, type Tables, tableOf } from "./databases.js";

const refusalOf = async (tables: Tables, options?: DatasetOptions): Promise<string> =>
  (await refused(partsOf(tables), options)).message;

describe("keys and references", () => {
  it("makes a node of each row, and a relation of each reference", async () => {
    const shop = await linked({
      ...SHOP,
      "labels.customers": "date,customer_id,left / 2024-02-01,c2,1 / 2024-02-01, c1,0",
    });
    expect(shop.report.tables).toEqual([
      { name: "customers", id: "customer_id", time: null, references: {} },
      { name: "orders", id: "order_id", time: "placed_at", references: { customer_id: "customers" } },
      {
        name: "lines",
        id: null,
        time: "inherited_time",
        inheritsTime: true,
        timeFrom: ["order_id"],
        references: { order_id: "orders" },
      },
    ]);
    expect(shop.graph.relations.map(({ reference, reverse }) => [reference, reverse])).toEqual([
      [true, undefined],
      [true, undefined],
    ]);
    expect(linksOf(shop, "orders", "customer_id")).toEqual(["1>c1", "2>c2", "3>c1"]);
    expect(linksOf(shop, "lines", "order_id")).toEqual(["0>1", "1>3", "2>3"]);
    expect(shop.report.nodeTypes[1].columns.map(({ name }) => name)).toEqual(["placed_at", "total"]);
    expect(shop.report.nodeTypes[0].labels).toMatchObject({ count: 2, label: "left" });
  });

  it.each([
    ["customers", "id", "customer_id"],
    ["Customer", "CustomerID", "CustomerID"],
    ["customers", "customerId", "customerid"],
    ["companies", "id", "company"],
    ["addresses", "id", "billing_address_id"],
    ["dim_people", "id", "id_person"],
    ["olist_customers_dataset", "customer_id", "customer_id"],
    ["clients", "cust_no", "cust_no"],
  ])("links %s by its %s from %s", async (parent, key, column) => {
    const found = await linked({ [parent]: `${key},age / 1,30 / 2,41`, orders: `id,${column} / 1,2 / 2,2 / 3,1` });
    expect(tableOf(found, parent)?.id).toBe(key);
    expect(linksOf(found, "orders", column)).toEqual(["1>2", "2>2", "3>1"]);
  });

  it("takes words that are all keys for a reference, and small numbers for none", async () => {
    const found = await linked({
      customers: "id,orders / ann,1 / bob,2",
      products: "id,price / 1,5 / 2,6 / 3,7",
      orders: "id,buyer,payer,quantity,statusId,sort_order / 1,bob,ann,1,2,2 / 2,ann,ann,3,1,1",
    });
    expect(found.report.tables?.map(({ references }) => references)).toEqual([
      {},
      {},
      { buyer: "customers", payer: "customers" },
    ]);
    expect(found.report.nodeTypes[2].columns.map(({ type }) => type)).toEqual(["number", "category", "number"]);
  });

  it("asks which table an ambiguous column refers to", async () => {
    const tables = {
      customers: "id,age / ann,3 / bob,4",
      sellers: "id,rank / bob,1 / ann,2",
      orders: "id,party / 1,ann / 2,bob",
    };
    expect(await refusalOf(tables)).toMatch(
      /"party" could refer to any of "customers", "sellers".*options.tables.orders.references/,
    );
    const settled = await linked(tables, { "tables.orders": { references: { party: "sellers" } } });
    expect(tableOf(settled, "orders")?.references).toEqual({ party: "sellers" });
    const none = await linked(tables, { "tables.orders": { id: null, references: { party: null } } });
    expect(tableOf(none, "orders")).toMatchObject({ id: null });
    expect(none.graph.relations).toEqual([]);
  });

  it("finds references to the same table, and a key that is a reference", async () => {
    const found = await linked({
      employees: "id,manager_id / 1, / 2,1 / 3,1",
      profiles: "employee_id,desk / 3,north / 1,south",
    });
    expect(linksOf(found, "employees", "manager_id")).toEqual(["2>1", "3>1"]);
    expect(linksOf(found, "profiles", "employee_id")).toEqual(["1>1", "3>3"]);
  });

  it("reads keys as they were saved, and counts those that name no row", async () => {
    const found = await linked({
      customers: "customer_id,age / 007,30 / 8.0,41 /  9 ,25",
      orders: "id,customer_id / a,7.0 / b,008 / c,9 / d,NULL / e,10 / f,10",
    });
    expect(linksOf(found, "orders", "customer_id")).toEqual(["a>007", "b>8", "c>9"]);
    expect(tableOf(found, "orders")?.dangling).toEqual({ customer_id: 2 });
    expect(found.warnings.join()).toMatch(/line 6: Left 2 rows unlinked.*"10"/);
  });

  it("refuses a repeated key by line, or skips its row", async () => {
    const tables = { ...SHOP, customers: "customer_id,age / c1,30 / c1,31 / c3,25,9 / c2,41" };
    expect(await refusalOf(tables)).toMatch(/line 3: The key "c1" in "customer_id" is also on line 2/);
    expect(linksOf(await linked(tables, { invalidRows: "skip" }), "orders", "customer_id")).toEqual([
      "1>c1",
      "2>c2",
      "3>c1",
    ]);
  });

  it("links by a key of several columns", async () => {
    const tables = {
      orders: "shop,no,date / a,1,2024-01-01 / a,2,2024-01-02 / b|c,1,2024-01-03",
      lines: "no,shop,quantity / 1,b|c,5 / 2,a,6",
      "labels.orders": "shop,no,late / a,2,yes / a,1,no",
    };
    const found = await linked(tables, { "tables.orders": { id: ["shop", "no"] }, "tables.lines": { id: null } });
    expect(linksOf(found, "lines", "shop+no")).toEqual(["0>b\\|c|1", "1>a|2"]);
    expect(found.report.nodeTypes[0].label).toBe("late");
  });

  it.each<[DatasetOptions, RegExp]>([
    [{ "tables.orders": { references: { customer_id: "customer" } } }, /not a table. Did you mean "customers"/],
    [{ "tables.orders": { references: { total: "lines" } } }, /has no key.*options.tables.lines.id/],
    [{ "tables.orders": { references: { "total+order_id": "customers" } } }, /whose key is "customer_id"/],
    [{ "tables.orders": { id: "order" } }, /Did you mean "order_id"/],
    [{ "tables.order": { time: null } }, /was not sent/],
    [{ "tables.customers": { id: "age" } }, /No cell of "customer_id", such as "c1", is a key/],
  ])("refuses %j", async (options, message) => {
    expect(await refusalOf(SHOP, options)).toMatch(message);
  });
});

describe("times", () => {
  it("are read as the calendar has them", () => {
    for (let second = 1_700_000_000; second < 1_740_000_000; second += 80_021) {
      expect(parseTime(new Date(1000 * second).toISOString())).toBe(second);
    }
    expect(["2023-02-29", "2024-04-31", "2024-01-00"].map(parseTime)).toEqual([undefined, undefined, undefined]);
  });

  it.each([
    ["orders", "updated_at,shipped_at,created_at", "created_at"],
    ["orders", "invoiced,seen,quoted", "seen"],
    ["customers", "birth_date,last_login,cancelled_at", null],
    ["customers", "born,most_recent_order,renewal_date", null],
    ["complaints", "due_date,updated_at,completed_at", null],
    ["shipments", "due_date,delivered_at,shipped_at", "shipped_at"],
    ["returns", "due_date,updated_at,returned_at", "returned_at"],
  ])("of %s with %s are in %s", async (name, header, time) => {
    const found = await linked({
      [name]: `id,${header} / 1,2024-02-01,2024-01-01,2024-03-01 / 2,2024-05-01,2024-04-01,2024-06-01`,
    });
    expect(tableOf(found, name)?.time).toBe(time);
  });

  it("are a date of completion before they are a parent's", async () => {
    const tables = {
      customers: "id,joined_at / c1,2024-01-01 / c2,2024-01-02",
      orders: "id,customer_id,updated_at,paid_at / 1,c1,2024-06-01,2024-03-01 / 2,c1,2024-06-01,2024-04-01",
      accounts: "id,customer_id,closed_at,last_paid / 1,c1,2024-05-01,2024-04-01 / 2,c2,,2024-04-02",
    };
    const found = await linked(tables);
    expect(daysOf(found, "orders")).toEqual(["2024-03-01", "2024-04-01"]);
    expect(daysOf(found, "accounts")).toEqual(["2024-01-01", "2024-01-02"]);
    expect(tableOf(await linked(tables, { "tables.orders": { time: null } }), "orders")?.inheritsTime).toBe(true);
  });

  it("are a date of shipping or of change where the parent is no event", async () => {
    const found = await linked({
      customers: "id,joined_at / c1,2024-01-01 / c2,2024-01-02",
      orders: "id,customer_id,shipped_at / o1,c1,2024-03-01 / o2,c1,2024-04-01",
      lines: "order_id,quantity,delivered_at / o1,1,2024-05-01 / o2,2,2024-05-02",
      notes: "id,customer_id,updated_at / n1,c1,2024-06-01 / n2,c2,2024-06-02",
    });
    expect(daysOf(found, "orders")).toEqual(["2024-03-01", "2024-04-01"]);
    expect(daysOf(found, "lines")).toEqual(["2024-03-01", "2024-04-01"]);
    expect(daysOf(found, "notes")).toEqual(["2024-06-01", "2024-06-02"]);
  });

  it("may be seconds or milliseconds, or turned off", async () => {
    const tables = {
      orders: "id,timestamp / 1,1704067200000 / 2,1704153600000",
      lines: "order_id,quantity / 2,1 / 2,3",
    };
    expect(daysOf(await linked(tables), "lines")).toEqual(["2024-01-02", "2024-01-02"]);
    const timeless = await linked(tables, { "tables.orders": { time: null, types: { timestamp: "date" } } });
    expect(timeless.graph.nodeTypes.map(({ time }) => time)).toEqual([undefined, undefined]);
    expect(daysOf(await linked(tables, { "tables.lines": { inheritsTime: false } }), "lines")).toEqual([]);
  });

  it("are unknown where a parent's is, and the first where there is no parent", async () => {
    const found = await linked({
      orders: "id,date / 1,2024-01-05 / 2, / 3,2024-03-01",
      lines: "order_id,quantity / 3,1 / 2,1 / 9,1 / ,1",
    });
    expect(daysOf(found, "lines")).toEqual(["2024-03-01", null, null, "2024-01-05"]);
  });

  it("refuse a cell that is no date", async () => {
    expect(await refusalOf({ orders: "id,date / 1,2024-01-05 / 2,soon / 3,2024-03-01" })).toMatch(/line 3: "soon"/);
  });

  it("are not taken from a customer's last order", async () => {
    const found = await linked({ ...SHOP, customers: "customer_id,last_order_id / c1,3 / c2,2" });
    expect(tableOf(found, "customers")).toEqual({ name: "customers", id: "customer_id", time: null, references: {} });
    expect(found.report.nodeTypes[0].columns).toEqual([]);
  });

  it.each([1, 2, 3])("are the latest that a row can reach, through cycles (seed %i)", async (seed) => {
    const rows = [...Array(28).keys()];
    const draw = (purpose: string): number[] => rows.map((row) => below(keyOf(seed, purpose), row, rows.length));
    const eventOf = draw("event");
    const noteOf = draw("note");
    const postOf = draw("post");
    const day = (event: number): string => `2024-01-${String(event + 1).padStart(2, "0")}`;
    const table = (header: string, cells: (row: number) => unknown[]): string =>
      [header, ...rows.map((row) => [row, ...cells(row)].join())].join(" / ");
    const found = await linked({
      notes: table("id,post_id", (row) => [postOf[row]]),
      posts: table("id,event_id,note_id", (row) => [eventOf[row], noteOf[row]]),
      events: table("id,date", (row) => [day(row)]),
    });
    const latest = (post: number, steps = rows.length): number =>
      steps === 0 ? 0 : Math.max(eventOf[post], latest(postOf[noteOf[post]], steps - 1));
    expect(daysOf(found, "posts")).toEqual(rows.map((post) => day(latest(post))));
    expect(daysOf(found, "notes")).toEqual(postOf.map((post) => day(latest(post))));
  });
});

describe("tables in one file", () => {
  const sheets = (tables: Tables): Buffer =>
    workbook(
      Object.fromEntries(
        Object.entries(tables).map(([name, rows]) => [name, rows.split(" / ").map((row) => row.split(",").map(text))]),
      ),
    );
  const packed = zip(Object.fromEntries(Object.entries(SHOP).map(([name, rows]) => [`shop/${name}.csv`, lines(rows)])));

  it.each([
    ["a zip", "archive", packed],
    ["a zip", "tables", packed],
    ["a workbook", "archive", sheets(SHOP)],
    ["a workbook", "tables", sheets(SHOP)],
  ])("reads %s sent as %s", async (_, part, file) => {
    const found = await imported({ [part]: file });
    expect(linksOf(found, "orders", "customer_id")).toEqual(["1>c1", "2>c2", "3>c1"]);
    expect(daysOf(found, "lines")).toEqual(["2024-01-05", "2024-03-09", "2024-03-09"]);
  });

  it("still reads a workbook of nodes and edges as a graph", async () => {
    const found = await imported({ archive: sheets({ people: "id,age / a,1 / b,2", links: "source,target / a,b" }) });
    expect(found.report.tables).toBeUndefined();
    expect(found.counts).toEqual({ nodes: 2, edges: 1 });
  });
});
