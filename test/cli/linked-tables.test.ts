import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, expect, it } from "vitest";
import { readArguments } from "../../src/cli/arguments.js";
import { parseForecast, parseWhere } from "../../src/cli/forecast-flags.js";
import { withoutPasswords } from "../../src/cli/postgres/address.js";
import { linkLines } from "../../src/cli/reports/links.js";
import { flagHints } from "../../src/cli/request-flags.js";
import { UsageError } from "../../src/cli/settings.js";
import { planTraining } from "../../src/cli/training-plan.js";
import { tableParts } from "../../src/cli/update/new-rows.js";

const root = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-linked-"));
afterAll(() => fs.rmSync(root, { recursive: true }));

function file(name: string): string {
  const whole = path.join(root, name);
  fs.mkdirSync(path.dirname(whole), { recursive: true });
  fs.writeFileSync(whole, "a,b\n");
  return whole;
}

async function plan(...args: string[]) {
  const { operands, flags } = (await readArguments(["train", ...args])) ?? expect.unreachable();
  return planTraining(operands, flags);
}

const partsOf = async (...args: string[]) => Object.entries((await plan(...args)).data.parts);

it.each([
  ["count orders 30d", { of: "count", table: "orders", window: "30d" }],
  [" SUM lines.amount  1.5w ", { of: "sum", table: "lines", column: "amount", window: "1.5w" }],
  ["max order lines.Qty. 2 12h", { of: "max", table: "order lines", column: "Qty. 2", window: "12h" }],
])("reads the forecast %j", (text, forecast) => {
  expect(parseForecast(text)).toEqual(forecast);
});

it.each([
  ["channel=web, app", { channel: { in: ["web", "app"] } }],
  ["zip != 007,7 and coupon=", { zip: { not: ["007", 7] }, coupon: { in: [null] } }],
  ["amount>10 AND amount < 20.5", { amount: { above: 10, below: 20.5 } }],
  ["aisle=home and garden and due>2024-03-01", { aisle: { in: ["home and garden"] }, due: { above: "2024-03-01" } }],
])("reads the condition %j", (text, where) => {
  expect(parseWhere(text)).toEqual(where);
});

it("makes one forecast of its flags, from words or from JSON", async () => {
  const flags = "--table users --above 0 --active 90d --every 7d --where kind=up --path post,author".split(" ");
  const forecast = { of: "count", table: "votes", window: "30d" };
  const details = { above: 0, active: "90d", every: "7d", where: { kind: { in: ["up"] } }, path: ["post", "author"] };
  for (const given of ["count votes 30d", JSON.stringify({ ...forecast, above: 5 })]) {
    const { job } = await plan("forum", ...flags, "--forecast", given);
    expect(job).toEqual({ task: { nodeType: "users", forecast: { ...forecast, ...details } } });
  }
});

it("gives a day's files to the tables whose names they hold", () => {
  const tables = ["orders", "order_lines", "lines"];
  const [orders, lines, labels, other] = [
    "Orders-today.csv",
    "2025-03-01 order_lines.csv",
    "labels-today.csv",
    "reorders.csv",
  ].map(file);
  expect(tableParts([orders, lines, labels], tables, "orders")).toEqual({
    "tables.orders": orders,
    "tables.order_lines": lines,
    "labels.orders": labels,
  });
  expect(() => tableParts([other], tables)).toThrow("tables.orders=");
});

it("names tables after their files, with the one to predict first", async () => {
  const [lines, users, labels] = ["shop/lines.v2.csv.gz", "shop/users.parquet", "shop/labels.csv"].map(file);
  for (const name of ["shop/README.md", "shop/.hidden.csv", "shop/~$open.xlsx"]) file(name);
  const expected = Object.entries({ "tables.users": users, "tables.lines_v2": lines, "labels.users": labels });
  expect(await partsOf(labels, lines, users, "--table", "users")).toEqual(expected);
  expect(await partsOf(path.dirname(lines), "--table", "users")).toEqual(expected);
  expect(await partsOf(`tables.a=${users}`, lines)).toEqual([
    ["tables.a", users],
    ["tables.lines_v2", lines],
  ]);
  for (const packed of ["shop.zip", "shop.xlsx"].map(file))
    expect((await partsOf(packed, labels, "--table", "users"))[0]).toEqual(["tables", packed]);
});

it("still takes a graph's files as a graph, in a folder or with a forecast", async () => {
  const [nodes, edges] = ["graph/nodes.csv", "graph/edges.csv"].map(file);
  const forecast = ["--forecast", "count edge 7d"];
  expect(await partsOf(path.dirname(nodes))).toEqual(Object.entries({ nodes, edges }));
  expect(await partsOf(nodes, edges, ...forecast)).toEqual(Object.entries({ nodes, edges }));
  expect(await partsOf(`edges.a.r.b=${nodes}`, ...forecast)).toEqual([["edges.a.r.b", nodes]]);
});

it.each([
  [["shop", "--forecast", "count"], '"count orders 30d"'],
  [["shop", "--forecast", "count orders 30days"], "window"],
  [["shop", "--above", "0"], "--above is a part of a --forecast"],
  [["shop", "--forecast", "count orders 30d", "--where", "amount>=3"], 'cannot read "amount>=3"'],
  [["shop", "--forecast", "count orders 30d", "--where", "a=1 and a=2"], "a= twice"],
  [["shop", "--table", "a", "--node-type", "b"], "mean the same"],
  [["shop", "--schema", "sales"], "postgres://"],
  [[file("a/users.csv"), file("b/users.csv"), "--table", "users"], "tables.NAME=FILE"],
  [[`tables.a=${file("a.csv")}`, file("labels.csv")], "with --table"],
  [["postgres:///shop", file("a.csv")], "Only labels"],
  [["postgres://ann:12/34@localhost/shop"], "write / as %2F"],
])("refuses train %j as a mistake of usage", async (args, words) => {
  const error = await plan(...args).catch((error) => error);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toContain(words);
});

it("takes passwords out of a message that quotes the command line", () => {
  for (const url of ["mysql://ann:secret@localhost/shop", "postgres:///shop?password=secret"])
    expect(withoutPasswords(`There is no file ${url}.`, ["train", `edges=${url}`])).toMatch(/file \w+:\/\/…\.$/);
});

it("names the flags of the fields in the server's advice", () => {
  expect(flagHints("Set task.forecast.path, or task.nodeType.")).toEqual([
    "task.nodeType is --node-type or --table",
    "task.forecast.path is --path",
  ]);
});

it("shows how the tables link", () => {
  const tables = [
    { name: "orders", id: ["shop", "no"], time: "placed", references: {} },
    { name: "lines", id: null, time: "time", timeFrom: ["shop+no"], references: { "shop+no": "orders" } },
  ];
  const nodeTypes = [
    { name: "lines", count: 2500 },
    { name: "orders", count: 900 },
  ];
  expect(linkLines({ tables, nodeTypes })).toEqual([
    "  table   rows   key      time             references",
    "  orders  900    shop+no  placed",
    "  lines   2,500  -        through shop+no  shop+no → orders",
  ]);
});
