// The oracle is a plain list of the stored rows, turned round and filtered.

import fc from "fast-check";
import { expect, it } from "vitest";
import { messageRelations } from "../../../src/engine/graph/direction.js";
import { drawableGraph } from "../../../src/engine/graph/drawable.js";
import { pairsOf } from "../../../src/engine/graph/pairs.js";
import { messageEdges } from "../../../src/engine/graph/turned.js";
import { dataOf, graphOf } from "../samplers/graphs.js";

const NODES = 6;
const lists = fc.array(
  fc.array(fc.nat(NODES - 1), { maxLength: 5 }).map((list) => list.sort()),
  { minLength: NODES, maxLength: NODES },
);
const rowsOf = (sources: number[][]) =>
  sources.flatMap((list, v) => list.map((u) => ({ u, v }))).map((ends, row) => ({ ...ends, row }));
const turned = ({ u, v, row }) => ({ u: v, v: u, row });

function edgesOf(relation) {
  const { sources, destinations } = pairsOf(relation);
  return Array.from(sources, (u, e) => ({ u, v: destinations[e], row: relation.edgeIds?.[e] ?? e }));
}
const sorted = (edges) => edges.toSorted((a, b) => a.v - b.v || a.u - b.u || a.row - b.row);

it.each(["both", "undirected"] as const)(
  "gives %s every row's id and weight, less withheld rows and other ranks' nodes",
  (direction) => {
    const property = fc.property(lists, fc.subarray([...Array(NODES).keys()]), (sources, owned) => {
      const rows = rowsOf(sources);
      const data = dataOf(
        graphOf(sources, NODES),
        rows.map(({ row }) => row % 4),
      );
      if (rows.length === 0) return;
      const destinations = { a: Int32Array.from(owned) };
      const messages = messageEdges(data, messageRelations(data.relations, direction), destinations);
      const withheld = [Uint8Array.from(rows, ({ row }) => Number(row % 5 === 1))];
      const { relations } = drawableGraph(data, { prob: "w" }, 0, { messages, withheld, destinations, edgeIds: true });
      const all =
        direction === "both"
          ? [rows, rows.map(turned)]
          : [[...rows, ...rows.filter(({ u, v }) => u !== v).map(turned)]];
      const expected = all.map((edges) =>
        edges.filter(({ v, row }) => owned.includes(v) && row % 4 > 0 && row % 5 !== 1),
      );
      expect(relations.map(edgesOf).map(sorted)).toEqual(expected.map(sorted));
      for (const relation of relations)
        expect([...(relation.weights ?? [])]).toEqual(edgesOf(relation).map(({ row }) => row % 4));
    });
    fc.assert(property, { seed: 3 });
  },
);

it("makes one edge of a row without columns and its mirror image", () => {
  const property = fc.property(lists, (sources) => {
    const data = dataOf(graphOf(sources, NODES));
    const [{ edges }] = messageEdges(data, messageRelations(data.relations, "undirected"));
    const count = (u: number, v: number) => sources[v].filter((source) => source === u).length;
    const expected = sources.flatMap((_, v) =>
      sources.flatMap((__, u) => Array(Math.max(count(u, v), count(v, u))).fill([u, v])),
    );
    expect(edgesOf(edges).map(({ u, v }) => [u, v])).toEqual(expected);
  });
  fc.assert(property, { seed: 4 });
});
