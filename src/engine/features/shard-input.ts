// A type's features, where each rank holds the rows of its own nodes.

import type { DrawnEdges } from "../graph/block.js";
import { NO_NODES, onHost } from "../graph/block.js";
import type { PlainRows } from "../ops/rows.js";
import { asConstant, isSparse, rowWidth } from "../ops/rows.js";
import { pick } from "../ranks/share.js";
import type { Shard } from "../samplers/shard.js";
import type { SparseRows } from "../tensor/kernels.js";
import { FeatureCache } from "./cache.js";
import { fetchedRows, type TypeInput } from "./input.js";

/** Some sparse rows in the form of edges: their indices as sources, and their values as weights. */
function sparseLists({ offsets: starts, indices, values }: SparseRows, rows: Int32Array): DrawnEdges {
  const offsets = new Int32Array(rows.length + 1);
  for (let i = 0; i < rows.length; i++) offsets[i + 1] = offsets[i] + starts[rows[i] + 1] - starts[rows[i]];
  const [sources, weights] = [new Int32Array(offsets[rows.length]), new Float32Array(offsets[rows.length])];
  for (let i = 0; i < rows.length; i++) {
    sources.set(indices.subarray(starts[rows[i]], starts[rows[i] + 1]), offsets[i]);
    weights.set(values.subarray(starts[rows[i]], starts[rows[i] + 1]), offsets[i]);
  }
  return { offsets, sources, weights };
}

function sparseInput(shard: Shard, type: string, own: SparseRows): TypeInput {
  return {
    whole: own,
    fetch(ids = NO_NODES) {
      const lists = shard.lists(type, onHost(ids), (asked) => sparseLists(own, pick(shard.book.places[type], asked)));
      const { offsets, sources: indices, weights: values = new Float32Array() } = lists;
      return fetchedRows(type, { width: own.width, offsets: Float64Array.from(offsets), indices, values });
    },
    dispose() {},
  };
}

/** Takes over `own`, which is also the input's `whole`. The cache keeps other ranks' rows, if they are dense. */
export function shardInput(shard: Shard, type: string, own: PlainRows, cacheSize?: number): TypeInput {
  if (isSparse(own)) return sparseInput(shard, type, own);
  const { table } = asConstant(own);
  const read = (ids: Int32Array) => shard.remoteRows(type, table, ids);
  const store = { count: shard.book.owners[type].length, width: rowWidth(table), read };
  const cache = cacheSize ? new FeatureCache(store, cacheSize) : undefined;
  return {
    whole: own,
    fetch(ids = NO_NODES) {
      let missed = 0;
      const rows = shard.rows(type, table, onHost(ids), (remote) => {
        const cached = cache?.request(remote)();
        missed = cached?.missed() || 0;
        return cached?.rows ?? read(remote);
      });
      const metrics = (): Record<string, number> => (cache ? { cache_miss: missed } : {});
      return { ...fetchedRows(type, { table: rows }), metrics, dispose: () => rows.dispose() };
    },
    dispose() {
      cache?.dispose();
      table.dispose();
    },
  };
}
