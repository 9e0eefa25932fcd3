import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { cellsOf, edgesOf, importSource } from "../uploads.js";

test("the demo is the same every time, and its edges mostly join papers of one topic", async () => {
  const [data, again] = await Promise.all([1, 2].map(() => importSource({ catalog: "demo-citations" })));
  const [first, second] = [data, again].map(({ folder }) =>
    fs.readFileSync(path.join(folder, "manifest.json"), "utf8"),
  );
  expect(first).toBe(second);
  expect([data.ids.idOf(0), data.counts.nodes, data.warnings]).toEqual(["paper-0", 3000, []]);
  expect(data.report.nodeTypes[0]).toMatchObject({ label: "label", split: { train: 1800, val: 600, test: 600 } });

  const topics = cellsOf(data.nodes.categories[0]);
  const ends = edgesOf(data).map((edge) => edge.split(">").map((id) => topics[data.ids.rowOf(id)]));
  expect(ends.filter(([a, b]) => a === b).length / ends.length).toBeGreaterThan(0.8);
});
