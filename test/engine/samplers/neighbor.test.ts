import { expect, it } from "vitest";
import { rowsUpTo } from "../../../src/engine/graph/block.js";
import { drawNeighbors } from "../../../src/engine/samplers/neighbor.js";
import { graphOf } from "./graphs.js";

const NODES = 40_000;

/** The chance that `count` successive draws, each in proportion to weight, include edge `wanted`. */
function chanceOf(wanted: number, weights: number[], count: number): number {
  if (count === 0) return 0;
  const total = weights.reduce((sum, weight) => sum + weight);
  const after = (edge: number) => (edge === wanted ? 1 : chanceOf(wanted, weights.with(edge, 0), count - 1));
  return weights.reduce((sum, weight, edge) => sum + (weight > 0 ? (weight / total) * after(edge) : 0), 0);
}

// The first is mostly settled by trials, the last by the race, and the second by both.
it.each([[[3, 4, 5, 6, 7, 8]], [[1, 2, 3, 4, 8, 20]], [[1, 2, 3, 4, 5, 1e6]]])(
  "draws three of %j as successive weighted draws do",
  (own) => {
    const [relation] = graphOf(Array(NODES).fill([0, 1, 2, 3, 4, 5]), NODES).relations;
    const weights = Float32Array.from(relation.sources, (source) => own[source]);
    const { sources } = drawNeighbors({ ...relation, weights }, rowsUpTo(NODES), 3, 7);
    for (const edge of own.keys()) {
      const share = sources.filter((source) => source === edge).length / NODES;
      expect(Math.abs(share - chanceOf(edge, own, 3))).toBeLessThan(0.009);
    }
  },
);
