// A real Postgres is exported to a stand-in for the server, and what arrives is given to the real importer.
import { buffer } from "node:stream/consumers";
import Papa from "papaparse";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { type DatabaseSource, uploadDatabase } from "../../src/cli/postgres/upload.js";
import { Client, type DatasetOptions } from "../../src/client/index.js";
import { readTimes } from "../../src/engine/graph/columns/times.js";
import { startMirror } from "../datasets/catalog/mirror.js";
import { imported } from "../datasets/uploads.js";
import { freshStorage, type Storage } from "../db/databases.js";

const PASSWORD = "not-to-be-seen";

const SCHEMA = `
  CREATE DOMAIN cents AS integer;
  CREATE TYPE tier AS ENUM ('gold', 'tin');
  CREATE TABLE "Odd ""folk"".v2" (
    "select" int PRIMARY KEY, email text UNIQUE, "a,""b" text, tier tier, photo bytea, tags text[], is_new bool);
  INSERT INTO "Odd ""folk"".v2" VALUES
    (1, 'ann@example', E'# x,"y"\\nz', 'gold', '\\x00', '{a}', true), (2, 'bob@example', NULL, 'tin', NULL, NULL, false);
  CREATE TABLE orders (
    no int, placed timestamptz, buyer text REFERENCES "Odd ""folk"".v2" (email), product_id int, total cents,
    weight float8, due date, PRIMARY KEY (no, placed)) PARTITION BY RANGE (placed);
  CREATE TABLE orders_old PARTITION OF orders FOR VALUES FROM (MINVALUE) TO ('2024-01-01');
  CREATE TABLE orders_new PARTITION OF orders DEFAULT;
  INSERT INTO orders VALUES
    (1, '2023-06-01 12:00:00.123456+02', 'bob@example', 1, 250, 0.1, 'infinity'),
    (2, '2024-06-01 00:00:00-07', NULL, 2, NULL, 'Infinity', '2024-07-02');
  CREATE TABLE products (product_id int PRIMARY KEY, price numeric);
  INSERT INTO products VALUES (1, 1.50), (2, 20);
  CREATE TABLE lines (
    order_time timestamptz, order_no bigint, item numeric(5, 2), quantity int,
    FOREIGN KEY (order_time, order_no) REFERENCES orders (placed, no));
  INSERT INTO lines SELECT placed, no, 1, 7 FROM orders WHERE no = 2;
  CREATE TABLE unused (id int PRIMARY KEY);
  CREATE VIEW cheap AS SELECT * FROM products WHERE price < 2;

  CREATE SCHEMA loose;
  CREATE TABLE loose.users (user_id text, age int);
  CREATE TABLE loose.visits (user_id text, seen_at timestamp);
  INSERT INTO loose.users SELECT 'u' || v, 20 + v % 7 FROM generate_series(1, 30) v;
  INSERT INTO loose.visits SELECT 'u' || v % 30 + 1, date '2024-01-01' + v FROM generate_series(1, 90) v;

  CREATE SCHEMA kept;
  CREATE TABLE kept.calls (id numeric PRIMARY KEY, made date);
  CREATE TABLE kept.people (id int PRIMARY KEY, first_call int REFERENCES kept.calls, last_call int REFERENCES kept.calls);
  INSERT INTO kept.calls VALUES (1.00, '2024-01-01'), (2.00, '2024-02-01');
  INSERT INTO kept.people VALUES (7, 1, 2);

  CREATE SCHEMA busy;
  CREATE VIEW busy.bulk AS SELECT generate_series(1, 40000) AS id, repeat('x', 1000) AS filler;
  CREATE VIEW busy.broken AS SELECT 1 / (3 - v) AS share FROM generate_series(1, 5) v;
  CREATE SEQUENCE busy.counter;
  CREATE VIEW busy.writing AS SELECT nextval('busy.counter') AS id;
  CREATE TABLE busy.tally (id int PRIMARY KEY, n int);
  INSERT INTO busy.tally VALUES (1, 10), (2, 20)`;

describe.skipIf(!process.env.TEST_DATABASE_URL)("exporting Postgres (needs TEST_DATABASE_URL)", () => {
  let storage: Storage;
  let writer: pg.Client;
  let url: string;

  beforeAll(async () => {
    storage = await freshStorage("postgres");
    const address = new URL(storage.databaseUrl ?? "");
    address.password ||= PASSWORD;
    url = address.href;
    writer = new pg.Client(url);
    await writer.connect();
    await writer.query(SCHEMA);
    for (const setting of ["TimeZone = 'Asia/Kolkata'", "DateStyle = 'SQL, DMY'"])
      await writer.query(`ALTER DATABASE ${address.pathname.slice(1)} SET ${setting}`);
  });

  afterAll(async () => {
    await writer.end();
    await storage.dispose();
  });

  const exporters = async () => {
    const sql = `SELECT wait_event, query FROM pg_stat_activity
      WHERE datname = current_database() AND application_name = 'nodewise'`;
    return (await writer.query(sql)).rows;
  };

  /** `meanwhile` runs once the request has begun, before any of its body is read. */
  async function send(choice: Partial<DatabaseSource>, given: DatasetOptions = {}, meanwhile = async () => {}) {
    let request = Buffer.alloc(0);
    let form = new FormData();
    const server = await startMirror(async (incoming, reply) => {
      await meanwhile();
      request = await buffer(incoming).catch(() => request);
      if (!incoming.complete) return;
      form = await new Response(request, { headers: incoming.headers }).formData();
      reply.setHeader("content-type", "application/json").end('{"status": "ready"}');
    });
    const notes: string[] = [];
    const spy = vi.spyOn(console, "error").mockImplementation((line) => notes.push(line));
    const session = { client: new Client({ url: server }), signal: new AbortController().signal };
    await uploadDatabase(session, { database: { url, ...choice }, files: {}, options: given }).finally(() =>
      spy.mockRestore(),
    );
    expect(request.includes(new URL(url).password) || notes.join().includes(new URL(url).password)).toBe(false);
    const files: Record<string, string> = {};
    for (const [part, content] of form) if (content instanceof File) files[part] = await content.text();
    const rows = (table: string) =>
      Papa.parse(files[`tables.${table}`].replace("sep=,\n", ""), { header: true, skipEmptyLines: true }).data;
    return { files, rows, notes, options: JSON.parse(`${form.get("options")}`) };
  }

  it("sends each table once, with exact cells, and says what it left out", async () => {
    const { files, rows, notes } = await send({});
    expect(Object.keys(files)).toEqual(
      ["Odd _folk__v2", "lines", "orders", "products"].map((name) => `tables.${name}`),
    );
    expect(rows("Odd _folk__v2")).toEqual([
      { select: "1", email: "ann@example", 'a,"b': '# x,"y"\nz', tier: "gold", is_new: "true" },
      { select: "2", email: "bob@example", 'a,"b': "", tier: "tin", is_new: "false" },
    ]);
    expect(rows("orders")).toMatchObject([
      { placed: "2023-06-01 10:00:00.123456+00", buyer: "2", total: "250", weight: "0.1", due: "" },
      { placed: "2024-06-01 07:00:00+00", buyer: "", total: "", weight: "", due: "2024-07-02" },
    ]);
    expect(notes).toContain("Left out of Odd _folk__v2: photo (bytea), tags (text[]).");
    expect(notes).toContain("Left out public.unused: no rows.");
    await expect.poll(exporters).toEqual([]);
  });

  it("links the tables by their declared keys, and by no others", async () => {
    const { files, options } = await send({});
    const { report, graph } = await imported(files, options);
    const tables = Object.fromEntries(report.tables.map((table) => [table.name, table]));
    expect(tables.orders).toMatchObject({ id: ["no", "placed"], time: "placed" });
    expect(tables.orders.references).toEqual({ buyer: "Odd _folk__v2" });
    expect(tables.lines.references).toEqual({ "order_no+order_time": "orders" });
    expect(report.relations.map(({ count }) => count)).toEqual([1, 1]);
    const orders = graph.nodeTypes.find(({ name }) => name === "orders");
    expect([...readTimes(orders, "placed")]).toEqual([
      Date.UTC(2023, 5, 1, 10) / 1000 + 0.123456,
      Date.UTC(2024, 5, 1, 7) / 1000,
    ]);
  });

  it("spells a reference as its key, and leaves out one that is kept up to date", async () => {
    const { rows, notes } = await send({ schemas: ["kept"] });
    expect(rows("people")).toEqual([{ id: "7", first_call: "1.00" }]);
    expect(notes.join()).toContain("Left out people.last_call");
    const linked = await send({ schemas: ["kept"] }, { "tables.people": { references: { last_call: "calls" } } });
    expect(linked.rows("people")).toMatchObject([{ last_call: "2.00" }]);
  });

  it("guesses where no key is declared", async () => {
    const { files, options } = await send({ schemas: ["loose"] });
    expect((await imported(files, options)).report.tables).toMatchObject([
      { name: "users", id: "user_id" },
      { name: "visits", time: "seen_at", references: { user_id: "users" } },
    ]);
  });

  it("takes a choice of tables, and options over the declared keys", async () => {
    const given = { "tables.orders": { ignore: ["total"], references: { product_id: "products" } } };
    const { files, options, notes } = await send({ include: ["orders", "public.products", "cheap"] }, given);
    expect(Object.keys(files)).toEqual(["tables.orders", "tables.products", "tables.cheap"]);
    expect(files["tables.orders"]).not.toMatch(/total|250/);
    expect(notes.join()).toContain("orders.buyer links nothing");
    expect(options["tables.orders"].references).toMatchObject({ product_id: "products", buyer: null });
    expect(Object.keys((await send({ schemas: ["loose"], exclude: ["users"] })).files)).toEqual(["tables.visits"]);
    await expect(send({ include: ["order"] })).rejects.toThrow(/no table "order".*public\.orders/);
    await expect(send({ schemas: ["lose"] })).rejects.toThrow(/"lose" has no tables.*loose/);
    await expect(send({ entity: "folk" })).rejects.toThrow('--table "folk" is not among');
  });

  it("waits for a slow server, and sees no write that is made meanwhile", async () => {
    let waiting: unknown[] = [];
    const { rows } = await send({ include: ["busy.bulk", "busy.tally"] }, {}, async () => {
      // 40 MB do not fit in the sockets' buffers.
      await vi.waitUntil(async () => (await exporters())[0].wait_event === "ClientWrite", 20_000);
      await writer.query("UPDATE busy.tally SET n = 0; DELETE FROM busy.tally WHERE id = 2");
      await writer.query("INSERT INTO busy.tally VALUES (3, 30)");
      waiting = await exporters();
    });
    expect(waiting).toMatchObject([{ query: expect.stringContaining('"bulk"') }]);
    expect(rows("bulk")).toHaveLength(40_000);
    expect(rows("tally")).toEqual([
      { id: "1", n: "10" },
      { id: "2", n: "20" },
    ]);
  });

  it("breaks off the upload when a table fails, and cannot write", async () => {
    await expect(send({ include: ["busy.broken"] })).rejects.toThrow("broken could not be read: division by zero");
    await expect(send({ include: ["busy.writing"] })).rejects.toThrow("read-only transaction");
    await expect.poll(exporters).toEqual([]);
  });

  it("does not repeat the password when it cannot connect", async () => {
    const error = await send({ url: Object.assign(new URL(url), { pathname: "absent" }).href }).catch((error) => error);
    expect(error.message).toContain('database "absent" does not exist');
    expect(error.message).not.toContain(new URL(url).password);
  });
});
