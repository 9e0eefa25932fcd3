import path from "node:path";
import { describe, expect, it } from "vitest";
import { holdBase } from "../../../src/datasets/base/base.js";
import { growthRules } from "../../../src/datasets/base/growth-rules.js";
import { openDataset } from "../../../src/datasets/store/open.js";
import { GrownDataset } from "../../../src/jobs/runs/additions.js";
import type { DatasetOptions } from "../../../src/spec/dataset-options.js";
import type { Additions } from "../../../src/spec/prediction.js";
import { type Imported, importSource, newFolder, sourceOf } from "../uploads.js";
import { daysOf, linked, linksOf, partsOf, SHOP, type Tables, tableOf } from "./databases.js";

async function onto({ folder, report }: Imported, tables: Tables, options: DatasetOptions = {}): Promise<Imported> {
  const held = path.join(newFolder(), "base");
  await holdBase(folder, report, held);
  const base = { id: "ds_1", name: "shop", version: 1, path: held, options, parts: [] };
  return importSource({ ...sourceOf(partsOf(tables)), base });
}

describe("rows added to a base", () => {
  it("give what one upload of them all gives", async () => {
    const first: Tables = {
      ...SHOP,
      lines: `${SHOP.lines} / 4,8`,
      "labels.customers": "customer_id,date,left / c1,2024-02-01,no",
    };
    const later: Tables = {
      orders: "order_id,customer_id,placed_at,total / 4,c3,2024-04-01,2",
      lines: "order_id,quantity / 2,5",
      "labels.customers": "customer_id,date,left / c2,2024-03-01,yes",
      returns: "id,order_id / r1,1",
    };
    const joined = Object.entries(later).map(([name, rows]) => [
      name,
      first[name] ? rows.replace(/^\S+/, first[name]) : rows,
    ]);
    const whole = await linked({ ...first, ...Object.fromEntries(joined) });
    const grown = await onto(await linked(first), later);
    expect({ ...grown.report, files: [] }).toEqual({ ...whole.report, files: [] });
    expect(grown.report.files.map(({ kept }) => kept)).toEqual([1, 1, 1, 1]);
    expect(linksOf(grown, "lines", "order_id")).toEqual(["0>1", "1>3", "2>3", "3>4", "4>2"]);
    expect(daysOf(grown, "lines").slice(3)).toEqual(["2024-04-01", "2024-02-01"]);
  });

  it("replace the cells of a row with the same key", async () => {
    const grown = await onto(await linked(SHOP), { orders: "order_id,customer_id / 2.0,c3" });
    expect(linksOf(grown, "orders", "customer_id")).toEqual(["1>c1", "2>c3", "3>c1"]);
    expect(daysOf(grown, "orders")).toEqual(["2024-01-05", "2024-02-01", "2024-03-09"]);
  });

  it("keep keys of several columns, a date among them", async () => {
    const options = { "tables.shifts": { id: ["shop", "date"] }, "tables.sales": { id: null, time: null } };
    const base = await linked(
      { shifts: "shop,date,staff / aa,2024-01-01,3 / aa,2024-01-02,4", sales: "shop,date,sum / aa,2024-01-02,9" },
      options,
    );
    const grown = await onto(base, { sales: "shop,date,sum / aa,2024-01-01,7" }, options);
    expect(tableOf(grown, "shifts")?.time).toBe("date");
    expect(linksOf(grown, "sales", "shop+date")).toEqual(["0>aa|2024-01-02", "1>aa|2024-01-01"]);
  });

  it("need the base's references and time", async () => {
    await expect(onto(await linked(SHOP), { orders: "order_id,total / 9,1" })).rejects.toThrow(
      /"customer_id", "placed_at"/,
    );
  });
});

describe("rows added to a prediction", () => {
  async function grow(nodes: Additions["nodes"], tables = SHOP): Promise<GrownDataset> {
    const { folder, report } = await linked(tables);
    const rules = growthRules({ files: [{ part: "tables.orders" }] }, report);
    return new GrownDataset(openDataset(folder), { nodes }, rules, { nodeType: "orders" });
  }

  it("are linked by their cells, and inherit times", async () => {
    const { growth } = await grow([
      { id: "new", type: "lines", values: { order_id: 4, quantity: 1 } },
      { id: "late", type: "lines", values: { order_id: "2" } },
      { id: "4", values: { order_id: 4, customer_id: "c3", placed_at: "2024-04-01" } },
      { id: "1", values: { customer_id: "c1", total: 5 } },
    ]);
    const pairs = growth.edges.map((edges) =>
      [...edges].flatMap(([parent, list]) => list.map(({ source }) => `${source}>${parent}`)),
    );
    expect(pairs).toEqual([["3>2"], ["3>3", "4>1"]]);
    const times = [...growth.nodes.lines.values()].map(({ values }) => values.inherited_time);
    expect(times).toEqual([Date.UTC(2024, 3, 1) / 1000, Date.UTC(2024, 1, 1) / 1000]);
  });

  it("may leave out a reference that is called constructor", async () => {
    const tables = { constructors: "id,staff / aa,3 / bb,4", orders: "id,constructor,total / 1,aa,5 / 2,aa,6" };
    const rows = [
      { id: "1", values: { total: 7 } },
      { id: "3", values: { total: 7 } },
      { id: "4", values: { constructor: "bb" } },
    ];
    const { growth } = await grow(rows, tables);
    expect([...growth.edges[0]].map(([parent, [{ source }]]) => [source, parent])).toEqual([[3, 1]]);
  });

  it("cannot name an unknown parent, or move a stored row", async () => {
    await expect(grow([{ id: "4", values: { customer_id: "c9" } }])).rejects.toThrow(
      /"c9", which is not in "customers"/,
    );
    await expect(grow([{ id: "1", values: { customer_id: "c2" } }])).rejects.toThrow(/cannot change here/);
  });
});
