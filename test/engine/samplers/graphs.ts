import type { Block } from "../../../src/engine/graph/block.js";
import type { GraphData } from "../../../src/engine/graph/data.js";
import type { Graph } from "../../../src/engine/graph/whole.js";
import { layersOf, resolveSampler } from "../../../src/engine/samplers/defaults.js";
import { nodeBatches } from "../../../src/engine/tasks/node/batches.js";
import type { SamplerRequest } from "../../../src/spec/requests/sampler.js";

/** Node v hears from rows[v]; later nodes, up to `count`, from none. */
export function graphOf(rows: number[][], count: number): Graph {
  const offsets = new Float64Array(count + 1);
  for (let v = 0; v < count; v++) offsets[v + 1] = offsets[v] + (rows[v]?.length ?? 0);
  return {
    nodes: { a: { sources: count, destinations: count } },
    relations: [{ src: "a", name: "aa", dst: "a", offsets, sources: Int32Array.from(rows.flat()) }],
  };
}

/** `column` becomes the edge column "w". */
export function dataOf({ nodes, relations }: Graph, column?: number[]): GraphData {
  const matrix = { layout: "dense", values: Float32Array.from(column ?? []) } as const;
  const numbers = column ? [{ columns: [{ name: "w", width: 1 }], matrix }] : [];
  return {
    nodeTypes: Object.entries(nodes).map(([name, { sources }]) => ({
      name,
      count: sources,
      numbers: [],
      categories: [],
    })),
    relations: relations.map((relation) => ({ ...relation, count: relation.sources.length, numbers, categories: [] })),
  };
}

export function specFor({ prob, mask, ...request }: SamplerRequest) {
  const report = { nodeTypes: [], relations: [], files: [] };
  return { ...resolveSampler(request, { layers: layersOf(request) ?? 2, trainCount: 1, report }), prob, mask };
}

/** The blocks of each batch, when every batch holds all of `seeds`, in an order that stays the same. */
export function batchesOf(data: GraphData, request: SamplerRequest, seeds: number[]): (index: number) => Block[] {
  const trainRows = Int32Array.from(seeds);
  const batches = nodeBatches(data, { nodeType: "a", trainRows, sampler: specFor(request), layers: 2, seed: 1 });
  return (index) => batches({ epoch: 1, from: 0, to: seeds.length, index }).blocks;
}

/** The edges drawn into a node, by global ids. */
export function edgesInto({ nodes, relations }: Block, node: number): { source: number; weight?: number }[] {
  const [ids, { offsets, sources, weights }] = [nodes.a.ids ?? new Int32Array(), relations[0]];
  const v = ids.indexOf(node);
  const run = [...sources.subarray(offsets[v], offsets[v + 1])];
  return run.map((source, j) => ({ source: ids[source], weight: weights?.[offsets[v] + j] }));
}
