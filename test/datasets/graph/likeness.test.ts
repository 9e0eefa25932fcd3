import { describe, expect, it } from "vitest";
import type { ColumnReport } from "../../../src/spec/report.js";
import { type Imported, imported } from "../uploads.js";

const table = (header: string, count: number, row: (i: number) => unknown[]): string =>
  [header, ...Array.from({ length: count }, (_, i) => row(i).join(",")), ""].join("\n");

const ring = (count: number): string => table("src,dst", count, (i) => [i, (i + 1) % count]);

const likenessIn = ({ report }: Imported, column: string, type = 0): ColumnReport["likeness"] =>
  report.nodeTypes[type].columns.find(({ name }) => name === column)?.likeness;

describe("likeness", () => {
  it.each([false, true])("follows its formulas on a ring, with undirected %s", async (undirected) => {
    const nodes = table("id,label,side,wave,tags", 120, (i) => [
      i,
      "abc"[Math.floor(i / 4) % 3],
      i % 2,
      1000 + Math.cos((2 * Math.PI * i) / 6 + 0.1),
      `${i % 2 ? "odd" : "even"}|${"xyz"[Math.floor(i / 4) % 3]}`,
    ]);
    const dataset = await imported({ nodes, edges: ring(120) }, { undirected });
    // Three edges in four join equal classes, and one in three would by chance.
    expect(likenessIn(dataset, "label")).toEqual({ value: (3 / 4 - 1 / 3) / (1 - 1 / 3), pairs: 120 });
    expect(likenessIn(dataset, "side")).toEqual({ value: -1, pairs: 120 });
    expect(likenessIn(dataset, "wave")?.value).toBeCloseTo(Math.cos((2 * Math.PI) / 6), 3);
    const byChance = 1 / 2 + 1 / 3;
    expect(likenessIn(dataset, "tags")?.value).toBeCloseTo((3 / 4 - byChance) / (2 - byChance), 3);
  });

  it("reads no value outside the training part, and pairs the nodes that share a neighbour", async () => {
    const withHeldOut = (cell: (i: number) => string): Promise<Imported> => {
      const nodes = table("id,label,split", 120, (i) =>
        i % 2 ? [i, cell(i), i % 4 === 1 ? "val" : "test"] : [i, "ab"[Math.floor(i / 20) % 2], "train"],
      );
      return imported({ nodes, edges: ring(120) }, { undirected: true });
    };
    for (const cell of [() => "a", (i: number) => "ab"[Math.floor(i / 2) % 2]])
      expect(likenessIn(await withHeldOut(cell), "label")).toEqual({ value: 0.8, pairs: 60 });
  });

  it("goes through another type where a type has no edges within itself", async () => {
    const dataset = await imported({
      "nodes.paper": table("id,label", 60, (i) => [i, "abc"[i % 3]]),
      "edges.author.writes.paper": table("src,dst", 60, (i) => [i % 6, i]),
    });
    const type = dataset.report.nodeTypes.findIndex(({ name }) => name === "paper");
    expect(likenessIn(dataset, "label", type)).toEqual({ value: 1, pairs: 54 });
  });

  it("samples a large graph, and passes over blanks and -1", async () => {
    const count = 48_000;
    const nodes = table("id,label", count, (i) => [i, i < 6000 ? ["", -1][i % 2] : Math.floor(i / 4) % 3]);
    const likeness = likenessIn(await imported({ nodes, edges: ring(count) }), "label");
    expect(likeness?.pairs).toBeLessThan(count / 2);
    expect(likeness?.value).toBeCloseTo(0.625, 1.5);
  });
});
