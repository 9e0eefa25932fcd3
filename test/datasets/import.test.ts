import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import type { DatasetFile } from "../../src/datasets/import.js";
import { viewArray } from "../../src/engine/storage/arrays.js";
import { tarball } from "./packing.js";
import { cellsOf, edgesOf, type Imported, imported, importSource, refused, splitOf } from "./uploads.js";

const data = fileURLToPath(new URL("../../../shared/data", import.meta.url));

test("parts that cannot make a dataset are named", async () => {
  expect((await refused({ nodes: "id\na" })).message).toContain('no "edges" part');
  expect((await refused({ edges: "src,dst", archive: "" })).message).toContain("Send it alone");
  expect(
    (await refused({ archive: await tarball({ "metadata.yaml": "" }) }, { nodes: { id: "a" } })).message,
  ).toContain("options.nodes is for tables");
  await expect(importSource({ catalog: "absent" })).rejects.toThrow('It has "demo-citations"');
});

describe.skipIf(!fs.existsSync(data))("public datasets in ../shared/data", () => {
  function importFolder(name: string): Promise<Imported> {
    const folder = path.join(data, name, "csv");
    const files = fs.readdirSync(folder).map((file) => {
      return {
        part: file.split(".")[0].replaceAll("-", ".") as DatasetFile["part"],
        name: file,
        path: path.join(folder, file),
      };
    });
    return importSource({ files, options: { undirected: true } });
  }

  test("Cora is the same from tables and from a GraphBolt archive", async () => {
    const tables = await importFolder("cora");
    const bolt = await imported({ archive: fs.readFileSync(path.join(data, "formats/graphbolt-cora.zip")) });
    expect(tables.counts).toEqual({ nodes: 2708, edges: 10556 });
    expect(tables.report.nodeTypes[0].split).toEqual({ train: 140, val: 500, test: 1000 });
    const content = (cora: Imported): unknown[] => {
      const { matrix } = cora.nodes.numbers[0];
      const split = splitOf(cora);
      const labels = cellsOf(cora.nodes.categories[0]).filter((_, v) => split[v] > 0);
      return [matrix.layout === "sparse" && [...viewArray(matrix.indices, Int32Array)], edgesOf(cora), split, labels];
    };
    expect(content(tables)[0]).toHaveLength(49216);
    expect(content(bolt)).toEqual(content(tables));
  });

  test("ACM is the same from typed tables and from an OGB archive", async () => {
    const tables = await importFolder("acm");
    const ogb = await imported({ archive: fs.readFileSync(path.join(data, "formats/ogb-hetero-acm.zip")) });
    expect(ogb.counts).toEqual({ nodes: 11246, edges: 34852, addedEdges: 17426 });
    const content = (acm: Imported): unknown[] => [
      acm.report.nodeTypes.map(({ name, count, label, split }) => [name, count, label, split]),
      acm.graph.relations.map((_, i) => edgesOf(acm, i).join()),
      cellsOf(acm.graph.nodeTypes[1].categories[0]),
    ];
    expect(content(ogb)).toEqual(content(tables));
  });

  test.each([
    ["humloc", 3106, 2 * 15978, 32, 14],
    ["blogcatalog", 10312, 2 * 333983, 0, 39],
  ])("%s has its published counts", async (name, nodes, edges, features, labels) => {
    const graph = await importFolder(name);
    expect(graph.counts).toEqual({ nodes, edges });
    expect(graph.nodes.numbers.flatMap(({ columns }) => columns)).toHaveLength(features);
    expect(new Set(graph.nodes.categories[0].values.flatMap((cell) => cell.split("|"))).size).toBe(labels);
  });
});

test.each(["__proto__", "constructor"])("refuses a node type called %s", async (type) => {
  expect((await refused({ [`edges.user.buys.${type}`]: "src,dst\n1,2" })).message).toContain("Rename it");
});
