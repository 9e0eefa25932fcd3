// Where a model's input rows come from: stored features, the same behind a cache, or learned embeddings.
import type { Tensor } from "@tensorflow/tfjs-core";
import type { Scores } from "../../spec/job-result.js";
import type { Graph } from "../graph/whole.js";
import type { State } from "../models/model.js";
import type { Params } from "../models/params.js";
import { asConstant, isSparse, type Rows, selectRows, takeRows } from "../ops/rows.js";
import { FeatureCache } from "./cache.js";
import { startFromGraph } from "./spectral.js";

/** A batch's input. It is fetched outside the tape, which would make an embedding table's gradient dense. */
export interface Fetched {
  input: State;
  /** By weight name: copies of some of its rows, which stand in for it on the tape. */
  learned: Map<string, { values: Tensor; rows: Int32Array }>;
  metrics: Scores;
  dispose(): void;
}

export interface Input {
  /** Every node's rows. */
  whole: Rows;
  /** Gives learned rows their starting values, before training. */
  start?(graph: Graph): void;
  /** Without `ids`, every node's. */
  fetch(ids?: Int32Array): Fetched;
  dispose(): void;
}

const plain = (type: string, rows: Rows): Fetched => ({
  input: { [type]: rows },
  learned: new Map(),
  metrics: {},
  dispose() {},
});

/** Takes over `whole`. Only dense rows are cached: sparse ones are small already. */
export function storedInput(type: string, whole: Rows, cacheSize?: number): Input {
  const table = isSparse(whole) ? undefined : asConstant(whole).table;
  let cache: FeatureCache | undefined;
  return {
    whole,
    fetch(ids) {
      if (!ids) return plain(type, whole);
      if (!table || !cacheSize) return plain(type, selectRows(whole, ids));
      cache ??= new FeatureCache(table, cacheSize);
      const { rows, missed } = cache.fetch(ids);
      return { ...plain(type, { table: rows }), metrics: { cache_miss: missed }, dispose: () => rows.dispose() };
    },
    dispose() {
      cache?.dispose();
      table?.dispose();
    },
  };
}

/** Adds a table of one row for each node to `params`. */
export function learnedInput(type: string, count: number, width: number, params: Params): Input {
  const name = `nodewise.embeddings.${type}`;
  const table = params.uniform(name, [count, width], 1);
  return {
    whole: { table },
    start: (graph) => startFromGraph(graph, type, table),
    fetch(rows) {
      if (!rows) return plain(type, table);
      const values = takeRows(table, rows);
      return { ...plain(type, values), learned: new Map([[name, { values, rows }]]), dispose: () => values.dispose() };
    },
    dispose() {},
  };
}
