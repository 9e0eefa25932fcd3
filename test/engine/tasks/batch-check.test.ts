import { expect, it } from "vitest";
import type { Block } from "../../../src/engine/graph/block.js";
import type { Graph } from "../../../src/engine/graph/whole.js";
import { batchFault } from "../../../src/engine/tasks/batch-check.js";

const NAMES = { src: "n", name: "e", dst: "n" };

/** Six nodes, of which only node 0 has in-edges. */
const star = (sources: number[]): Graph => ({
  nodes: { n: { sources: 6, destinations: 6 } },
  relations: [{ ...NAMES, offsets: new Float64Array(7).fill(sources.length, 1), sources: Int32Array.from(sources) }],
});

function faultOf(ids: number[], sources: number[], weights?: number[]): string | undefined {
  const edges = { offsets: Int32Array.of(0, sources.length), sources: Int32Array.from(sources) };
  const block: Block = {
    nodes: { n: { ids: Int32Array.from(ids), sources: ids.length, destinations: 1 } },
    relations: [{ ...NAMES, ...edges, weights: weights && Float32Array.from(weights) }],
  };
  return batchFault({ n: Int32Array.of(0) }, [block], {
    stored: star([1, 2, 3, 5]),
    zeros: [Uint8Array.of(0, 0, 1, 0)],
    withheld: [Uint8Array.of(0, 0, 0, 1)],
    sampler: { kind: "neighbor", fanouts: [2], batchSize: 1, dropLast: false },
    idOf: (_, row) => `v${row}`,
  });
}

it("passes a sound batch", () => {
  expect(faultOf([0, 2, 1], [1, 2])).toBeUndefined();
});

it.each([
  ['from "v4" to "v0" is not in the graph', [0, 1, 4], [1, 2], undefined],
  ['from "v3" to "v0" has weight zero', [0, 1, 3], [1, 2], undefined],
  ['from "v5" to "v0" is withheld', [0, 1, 5], [1, 2], undefined],
  ["drawn too often", [0, 1], [1, 1], undefined],
  ["1 in-edges where 2 are due", [0, 1], [1], undefined],
  ["first nodes", [1, 0, 2], [0, 2], undefined],
  ["each source once", [0, 1, 2, 2], [1, 2], undefined],
  ["no source in the block", [0, 1], [1, 2], undefined],
  ["not a positive number", [0, 1, 2], [1, 2], [2, 0]],
])("finds: %s", (words, ids, sources, weights) => {
  expect(faultOf(ids, sources, weights)).toContain(words);
});
