import { expect, test } from "vitest";
import { cellsOf, edgesOf, importSource } from "../uploads.js";

test("the shop is the same every time, and has tastes and best-sellers", async () => {
  const [shop, again] = await Promise.all([1, 2].map(() => importSource({ catalog: "demo-shop" })));
  const purchases = edgesOf(shop);
  expect(edgesOf(again).join()).toBe(purchases.join());
  expect(shop.warnings).toEqual([]);
  expect(shop.report.nodeTypes).toMatchObject([{ count: 1500, label: "label" }, { count: 800 }, { count: 24 }]);
  const [buys] = shop.report.relations;
  expect(buys).toMatchObject({ name: "buys", time: "time", columns: [{ name: "time" }, { name: "weight" }] });
  expect(buys.inDegree.max).toBeGreaterThan(4 * buys.inDegree.median);

  const labels = cellsOf(shop.nodes.categories[0]);
  const buyers = purchases.filter((edge) => edge.endsWith(">item-0")).map((edge) => shop.ids.rowOf(edge.split(">")[0]));
  expect(buyers.filter((user) => labels[user] === "books").length / buyers.length).toBeGreaterThan(0.6);
});
