// A base may hold rows that an upload would be refused for, and that must come through an addition as they are.
import path from "node:path";
import { expect, test } from "vitest";
import { holdBase } from "../../../src/datasets/base/base.js";
import { rowWriter } from "../../../src/datasets/tables/sources/source.js";
import type { DatasetOptions } from "../../../src/spec/dataset-options.js";
import {
  cellsOf,
  type Imported,
  idsOf,
  importSource,
  lines,
  newFolder,
  type Parts,
  saved,
  sourceOf,
} from "../uploads.js";

/** Adds `later` to a base that holds the rows of `stored` unchecked, and that hands down no options. */
async function added(
  stored: Record<"nodes" | "edges", string>,
  later: Parts,
  options: DatasetOptions = {},
): Promise<Imported> {
  const files = (["nodes", "edges"] as const).map((part) => {
    const [names, ...cells] = stored[part].split(" / ").map((row) => row.split(","));
    const write = rowWriter();
    const rows = async (visit: (row: ReturnType<typeof write>) => void): Promise<void> => {
      for (const row of cells) visit(write(0, row));
    };
    return { part, ...saved(part, ""), source: { names, rows } };
  });
  const { folder, report } = await importSource({ files, options });
  const held = path.join(newFolder(), "base");
  await holdBase(folder, report, held);
  const base = { id: "ds_1", name: "g", version: 1, path: held, options: {}, parts: ["nodes", "edges"] };
  return importSource({ ...sourceOf(later), base });
}

test.each(["Total,3", "Total,9", "#N/A,1"])("the node %s stays", async (last) => {
  const [id] = last.split(",");
  const stored = { nodes: `id,x / a,1 / b,2 / ${last}`, edges: `src,dst / a,${id}` };
  const data = await added(stored, { edges: lines("src,dst / a,b") });
  expect([idsOf(data), data.counts.edges]).toEqual([["a", "b", id], 2]);
});

test("a new row of sums is that of the new rows", async () => {
  const stored = { nodes: "id,x / a,1 / b,2", edges: "src,dst / a,b" };
  const data = await added(stored, { nodes: lines("id,x / c,4 / d,5 / Total,9") });
  expect(idsOf(data)).toEqual(["a", "b", "c", "d"]);
});

test("edges of both of Gephi's types stay directed", async () => {
  const stored = { nodes: "id / a / b / c", edges: "src,dst,Type / a,b,Undirected / b,c,Directed" };
  const data = await added(stored, { edges: lines("src,dst,Type / c,a,Undirected") });
  expect(data.counts.edges).toBe(3);
});

test.each([
  ["Aa", "aa"],
  ["ok", "OK"],
])("the classes %s and %s stay apart", async (one, other) => {
  const stored = { nodes: `id,label / a,${one} / b,${other}`, edges: "src,dst / a,b" };
  const data = await added(stored, { edges: lines("src,dst / b,a") }, { nodes: { types: { label: "category" } } });
  expect(cellsOf(data.nodes.categories[0])).toEqual([one, other]);
});
