// Where a model's input rows come from: stored features, the same behind a cache, or learned embeddings.
import type { Tensor } from "@tensorflow/tfjs-core";
import type { Scores } from "../../spec/job-result.js";
import { backend } from "../backends/active.js";
import type { Later } from "../backends/kernels.js";
import type { Indices } from "../graph/block.js";
import type { Graph } from "../graph/whole.js";
import type { State } from "../models/model.js";
import type { Params } from "../models/params.js";
import { asConstant, isSparse, type Rows, selectRows, takeRows } from "../ops/rows.js";
import { FeatureCache, type RowCache } from "./cache.js";
import { startFromGraph } from "./spectral.js";

/** A batch's input. It is fetched outside the tape, which would make an embedding table's gradient dense. */
export interface Fetched {
  input: State;
  /** By weight name: copies of some of its rows, which stand in for it on the tape. */
  learned: Map<string, { values: Tensor; rows: Indices }>;
  metrics: Later<Scores>;
  dispose(): void;
}

export interface Input {
  /** Every node's rows. */
  whole: Rows;
  /** Gives learned rows their starting values, before training. */
  start?(graph: Graph): void;
  /** Without `ids`, every node's. */
  fetch(ids?: Indices): Fetched;
  /** Starts on a later `fetch`. Those that were expected before a fetch, and not made, are dropped. */
  expect?(ids?: Indices): void;
  dispose(): void;
}

const plain = (type: string, rows: Rows): Fetched => ({
  input: { [type]: rows },
  learned: new Map(),
  metrics: () => ({}),
  dispose() {},
});

/** Takes over `whole`. Only dense rows are cached: sparse ones are small already. */
export function storedInput(type: string, whole: Rows, cacheSize?: number): Input {
  const table = isSparse(whole) ? undefined : asConstant(whole).table;
  const { device } = backend();
  const expected = new Map<Indices, () => Fetched>();
  const copied = (rows: Tensor): Fetched => ({ ...plain(type, { table: rows }), dispose: () => rows.dispose() });
  let cache: RowCache | undefined;

  function request(ids: Indices): () => Fetched {
    if (table && cacheSize) {
      cache ??=
        !device || device.placement === "host" ? new FeatureCache(table, cacheSize) : device.cache(table, cacheSize);
      const finish = cache.request(ids);
      return () => {
        const { rows, missed } = finish();
        return { ...copied(rows), metrics: () => ({ cache_miss: missed() }) };
      };
    }
    const fetched =
      table && device?.placement === "host" ? copied(takeRows(table, ids)) : plain(type, selectRows(whole, ids));
    return () => fetched;
  }

  return {
    whole,
    expect(ids) {
      if (ids) expected.set(ids, request(ids));
    },
    fetch(ids) {
      for (const [own, finish] of expected) {
        expected.delete(own);
        if (own === ids) return finish();
        finish().dispose();
      }
      return ids ? request(ids)() : plain(type, whole);
    },
    dispose() {
      for (const finish of expected.values()) finish().dispose();
      expected.clear();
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
