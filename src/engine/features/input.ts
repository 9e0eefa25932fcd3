// Where a model's input rows come from: stored features, the same behind a cache, learned embeddings, or several of those.

import type { Scores } from "../../spec/job-result.js";
import { type Block, type Indices, mapTypes } from "../graph/block.js";
import type { Graph } from "../graph/whole.js";
import type { Params } from "../ops/params.js";
import type { PlainRows, State } from "../ops/rows.js";
import { asConstant, isSparse, joinPieces, type Rows, selectRows, takeRows } from "../ops/rows.js";
import { backend } from "../tensor/active.js";
import type { RowCache } from "../tensor/device.js";
import type { Later } from "../tensor/kernels.js";
import type { Tensor, Variable } from "../tensor/tensor.js";
import { FeatureCache, storeOf } from "./cache.js";
import { startFromGraph } from "./spectral.js";

/** A batch's input. It is fetched outside the tape, which would make an embedding table's gradient dense. */
export interface Fetched {
  input: State;
  /** By weight name: copies of some of its rows, which stand in for it on the tape. */
  learned: Map<string, { values: Tensor; rows: Indices }>;
  metrics: Later<Scores>;
  dispose(): void;
}

/** Of all the types that a model reads. Its block is a batch's first; one without ids is the whole graph. */
export interface Input {
  whole: State;
  /** Gives learned rows their starting values, before training. */
  start?(graph: Graph): void;
  fetch(block: Block): Fetched;
  /** Starts on a later `fetch`. Those that were expected before a fetch, and not made, are dropped. */
  expect?(block: Block): void;
  dispose(): void;
}

/** The same for one type. */
export interface TypeInput {
  whole: Rows;
  /** A learned table that is to start from the graph's patterns. */
  smoothed?: Variable;
  /** Without `ids`, every node's. */
  fetch(ids?: Indices): Fetched;
  expect?(ids?: Indices): void;
  dispose(): void;
}

const EMBEDDINGS = "nodewise.embeddings.";
const START_DEVIATION = 0.1;

export const embeddingName = (type: string): string => EMBEDDINGS + type;

/** Whether the weight of this name has a row for each node, and so a gradient of some rows. */
export const isEmbedding = (name: string): boolean => name.startsWith(EMBEDDINGS);

export const fetchedRows = (type: string, rows: Rows): Fetched => ({
  input: { [type]: rows },
  learned: new Map(),
  metrics: () => ({}),
  dispose() {},
});

/** Takes over `whole`. Only dense rows are cached: sparse ones are small already. */
export function storedInput(type: string, whole: PlainRows, cacheSize?: number): TypeInput {
  const table = isSparse(whole) ? undefined : asConstant(whole).table;
  const { device } = backend();
  const expected = new Map<Indices, () => Fetched>();
  const copied = (rows: Tensor): Fetched => ({ ...fetchedRows(type, { table: rows }), dispose: () => rows.dispose() });
  let cache: RowCache | undefined;

  function request(ids: Indices): () => Fetched {
    if (table && cacheSize && ids.length > 0) {
      cache ??=
        !device || device.placement === "host"
          ? new FeatureCache(storeOf(table), cacheSize)
          : device.cache(table, cacheSize);
      const finish = cache.request(ids);
      return () => {
        const { rows, missed } = finish();
        return { ...copied(rows), metrics: () => ({ cache_miss: missed() }) };
      };
    }
    const fetched =
      table && device?.placement === "host" ? copied(takeRows(table, ids)) : fetchedRows(type, selectRows(whole, ids));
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
      return ids ? request(ids)() : fetchedRows(type, whole);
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
export function learnedInput(
  type: string,
  shape: [count: number, width: number],
  params: Params,
  start: "spectral" | "normal",
): TypeInput {
  const name = embeddingName(type);
  const table = start === "spectral" ? params.uniform(name, shape, 1) : params.normal(name, shape, START_DEVIATION);
  return {
    whole: { table },
    smoothed: start === "spectral" ? table : undefined,
    fetch(rows) {
      if (!rows) return fetchedRows(type, table);
      const values = takeRows(table, rows);
      return {
        ...fetchedRows(type, values),
        learned: new Map([[name, { values, rows }]]),
        dispose: () => values.dispose(),
      };
    },
    dispose() {},
  };
}

/** `rows` is how many each part has. The share of cache misses is taken over the rows of all the cached types. */
function joinFetched(parts: Fetched[], rows: number[]): Fetched {
  if (parts.length === 1) return parts[0];
  return {
    input: Object.assign({}, ...parts.map(({ input }) => input)),
    learned: new Map(parts.flatMap(({ learned }) => [...learned])),
    metrics(): Scores {
      let [missed, asked] = [0, 0];
      for (const [i, part] of parts.entries()) {
        const share: number | undefined = part.metrics().cache_miss;
        if (share !== undefined) [missed, asked] = [missed + share * rows[i], asked + rows[i]];
      }
      return asked > 0 ? { cache_miss: missed / asked } : {};
    },
    dispose() {
      for (const part of parts) part.dispose();
    },
  };
}

/** One type's input from several pieces, in this order. */
export function sideBySide(type: string, pieces: TypeInput[]): TypeInput {
  if (pieces.length === 1) return pieces[0];
  return {
    whole: joinPieces(pieces.map(({ whole }) => whole)),
    smoothed: pieces.find(({ smoothed }) => smoothed)?.smoothed,
    fetch(...asked) {
      const parts = pieces.map((piece) => piece.fetch(...asked));
      const rows = joinPieces(parts.map(({ input }) => input[type]));
      return { ...joinFetched(parts, Array<number>(parts.length).fill(1)), input: { [type]: rows } };
    },
    expect(ids) {
      for (const piece of pieces) piece.expect?.(ids);
    },
    dispose() {
      for (const piece of pieces) piece.dispose();
    },
  };
}

export function joinInputs(inputs: Record<string, TypeInput>): Input {
  const each = Object.entries(inputs);
  return {
    whole: mapTypes(inputs, ({ whole }) => whole),
    start: (graph) =>
      startFromGraph(graph, new Map(each.flatMap(([type, { smoothed }]) => (smoothed ? [[type, smoothed]] : [])))),
    fetch: ({ nodes }) =>
      joinFetched(
        each.map(([type, input]) => input.fetch(nodes[type].ids)),
        each.map(([type]) => nodes[type].sources),
      ),
    expect({ nodes }) {
      for (const [type, input] of each) input.expect?.(nodes[type].ids);
    },
    dispose() {
      for (const [, input] of each) input.dispose();
    },
  };
}
