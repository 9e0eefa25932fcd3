// Exact inference on a partitioned graph. Each rank computes a layer for its own nodes, a piece at a time, from rows of
// the layer below that it asks their owners for.

import { edgeCount, mapTypes, type NodeIds, nodeCount, sourcesOf } from "../graph/block.js";
import { forward, layerAlone } from "../models/forward.js";
import { zeroVariable } from "../ops/params.js";
import type { State } from "../ops/rows.js";
import { asConstant, isDense, rowWidth } from "../ops/rows.js";
import { gatherValues } from "../ranks/ranks.js";
import { pick } from "../ranks/share.js";
import { BlockBuilder } from "../samplers/block-builder.js";
import type { Shard } from "../samplers/shard.js";
import { backend, kernels } from "../tensor/active.js";
import { dispose, type Tensor, tidy, type Variable } from "../tensor/tensor.js";
import { withAllEdges } from "./layerwise.js";
import type { Network } from "./network.js";

/** A piece has about this many edges and nodes, which bounds the rows that it fetches. */
const PIECE = 2 ** 20;

type Tables = Record<string, Variable>;

/** `take` gets each piece's nodes and their outputs, equally often on every rank. They are freed when it returns. */
export function inferShard(
  shard: Shard,
  { model, graph, input }: Network,
  take: (ids: NodeIds, outputs: Record<string, Tensor>) => void,
  piece = PIECE,
): void {
  const { owned, places } = shard.book;
  const work = edgeCount(graph) + nodeCount(graph, "sources") / shard.ranks.size;
  const pieces = Math.max(...gatherValues(shard.ranks, Math.ceil(work / piece)));
  const builder = new BlockBuilder(graph);
  const first: Tables = {};
  const layers: Tables[] = model.layers.map(() => ({}));
  const keep = (tables: Tables, state: State, ids: NodeIds): void => {
    for (const [type, rows] of Object.entries(state)) {
      if (!isDense(rows)) continue;
      tables[type] ??= backend().spilling(() => zeroVariable([owned[type].length, rowWidth(rows)]));
      kernels().putRows(tables[type], pick(places[type], ids[type]), asConstant(rows).table);
    }
  };

  function compute(layer: number, ids: NodeIds): void {
    const block = withAllEdges(graph, builder, ids);
    const sources = sourcesOf(block);
    const fetched = layer === 0 ? input.fetch(block) : undefined;
    const below = mapTypes(layers[layer - 1] ?? {}, (table, type) => shard.rows(type, table, sources[type]));
    try {
      tidy(() => {
        const own = mapTypes(first, (table, type) => ({ table, ids: pick(places[type], ids[type]) }));
        const result = forward(layerAlone(model, layer), [block], fetched?.input ?? below, undefined, { first: own });
        if (layer === layers.length - 1) return take(ids, result.outputs);
        if (layer === 0 && model.input) keep(first, result.first, ids);
        keep(layers[layer], result.outputs, ids);
      });
    } finally {
      fetched?.dispose();
      dispose(below);
      backend().device?.release([block]);
    }
  }

  try {
    for (const layer of layers.keys()) {
      for (let i = 0; i < pieces; i++) {
        const at = (list: Int32Array, own: number): number => Math.floor((list.length * own) / pieces);
        compute(
          layer,
          mapTypes(owned, (list) => list.subarray(at(list, i), at(list, i + 1))),
        );
      }
      dispose(layers[layer - 1] ?? {});
    }
  } finally {
    dispose([first, layers]);
  }
}
