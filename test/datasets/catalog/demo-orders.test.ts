import { expect, test } from "vitest";
import { readTimes } from "../../../src/engine/graph/columns/times.js";
import { cellsOf, edgesOf, importSource } from "../uploads.js";

test("its tables link unaided, and an order of the poor supplier's goods is often the last", async () => {
  const data = await importSource({ catalog: "demo-orders" });
  expect(data.report.tables).toMatchObject([
    { name: "customers", id: "customer_id", time: "joined_at" },
    { name: "products", id: "product_id", time: null },
    { name: "orders", id: "order_id", time: "placed_at", references: { customer_id: "customers" } },
    { name: "lines", inheritsTime: true, references: { order_id: "orders", product_id: "products" } },
  ]);

  const [, products, orders] = data.graph.nodeTypes;
  const parents = (column: string): Map<string, string> => {
    const relation = data.graph.relations.findIndex(({ name }) => name === column);
    return new Map(edgesOf(data, relation).map((ends) => ends.split(">") as [string, string]));
  };
  const suppliers = cellsOf(products.categories.find(({ name }) => name === "supplier"));
  const poorProducts = suppliers.flatMap((name, v) => (name === "Elm" ? data.idsOfType("products").idOf(v) : []));
  const orderOf = parents("order_id");
  const poorLines = [...parents("product_id")].filter(([, product]) => poorProducts.includes(product));
  const poorOrders = new Set(poorLines.map(([line]) => orderOf.get(line)));
  const customerOf = parents("customer_id");
  const placed = [...readTimes(orders, "placed_at")]
    .map((time, v) => ({ time, id: data.idsOfType("orders").idOf(v) }))
    .sort((a, b) => a.time - b.time);
  const lastOf = new Map(placed.map(({ id }) => [customerOf.get(id), id]));
  const shareOfLast = (isPoor: boolean): number => {
    const early = placed.slice(0, placed.length / 2).filter(({ id }) => poorOrders.has(id) === isPoor);
    return early.filter(({ id }) => lastOf.get(customerOf.get(id)) === id).length / early.length;
  };
  expect(shareOfLast(true)).toBeGreaterThan(0.25);
  expect(shareOfLast(false)).toBeLessThan(0.03);
});
