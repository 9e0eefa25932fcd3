// A start for learned embeddings: the graph's smoothest patterns, by subspace iteration on a lazy random walk. From a
// random start, a node's row learns its own label by heart and says nothing about nodes that have none.

import { mapTypes } from "../graph/block.js";
import type { Graph } from "../graph/whole.js";
import { linearSum, type Term } from "../ops/linear-sum.js";
import { MANY_RELATIONS, mergeRelations } from "../ops/merged-relations.js";
import { zeroVariable } from "../ops/params.js";
import { aggregate, destinations, rowWidth } from "../ops/rows.js";
import { kernels } from "../tensor/active.js";
import { dispose, type Tensor, tensor, tidy, type Variable } from "../tensor/tensor.js";

const ROUNDS = 8;
const WALKS_PER_ROUND = 3;
/** Keeps the factorisation finite where the columns outnumber the graph's patterns. */
const RIDGE = 1e-4;
/** Columns are made orthonormal in groups of this many, since the cost is cubic: 4,096 at once would take minutes. */
const GROUP = 256;

/** L⁻¹, where L·Lᵀ is the Gram matrix: multiplying by its transpose makes the columns orthonormal. */
function whitening(gram: Float32Array, size: number): Float32Array {
  const [lower, inverse] = [new Float64Array(size * size), new Float64Array(size * size)];
  for (let i = 0; i < size; i++) {
    const first = i - (i % GROUP);
    const floor = RIDGE * gram[i * size + i] + 1e-20;
    inverse[i * size + i] = 1;
    for (let j = first; j <= i; j++) {
      let rest = gram[i * size + j];
      for (let k = first; k < j; k++) rest -= lower[i * size + k] * lower[j * size + k];
      lower[i * size + j] = j < i ? rest / lower[j * size + j] : Math.sqrt(Math.max(rest, 0) + floor);
      for (let k = first; j < i && k <= j; k++) inverse[i * size + k] -= lower[i * size + j] * inverse[j * size + k];
    }
    for (let k = first; k <= i; k++) inverse[i * size + k] /= lower[i * size + i];
  }
  return Float32Array.from(inverse);
}

type Walk = (state: Record<string, Tensor>) => Term;

/** The terms that a step of the walk brings to a type: each relation's mean. */
function walksInto(graph: Graph, type: string): Walk[] {
  const into = graph.relations.filter(({ dst }) => dst === type);
  if (into.length < MANY_RELATIONS) {
    return into.map((relation) => (state) => [{}, aggregate(graph, relation, state[relation.src], "mean")]);
  }
  const count = graph.nodes[type].destinations;
  return [...new Set(into.map(({ src }) => src))].flatMap((src): Walk[] => {
    const group = into.filter((relation) => relation.src === src);
    const { toSlots, toDestinations, slots } = mergeRelations(group, graph.nodes[src].sources, count);
    const means = (rows: Tensor): Tensor => linearSum([[{}, { rows, count: slots, edges: toSlots }]]);
    return slots === 0 ? [] : [(state) => [{}, { rows: means(state[src]), count, edges: toDestinations }]];
  });
}

/** The walk follows every relation, and the columns are made orthonormal over all the types together. */
function walkAndWhiten(
  graph: Graph,
  walks: Record<string, Walk[]>,
  tables: Record<string, Variable>,
  width: number,
): void {
  let state: Record<string, Tensor> = tables;
  for (let walk = 0; walk < WALKS_PER_ROUND; walk++) {
    const before = state;
    state = mapTypes(before, (rows, type) => {
      const means = walks[type].map((walk) => walk(before));
      return linearSum([[{}, destinations(graph, type, rows)], ...means]);
    });
    if (before !== tables) dispose(before);
  }
  const gram = new Float32Array(width * width);
  for (const rows of Object.values(state)) {
    const own = kernels().weightGradients({ gradient: rows, scale: 1 }, rows, [width]).weights[0].dataSync();
    for (let i = 0; i < gram.length; i++) gram[i] += own[i];
  }
  const weight = tensor(whitening(gram, width), [width, width]);
  for (const [type, rows] of Object.entries(state))
    tables[type].assign(linearSum([[{ weight }, destinations(graph, type, rows)]]));
}

function normaliseRows(table: Variable): void {
  const [values, width] = [table.dataSync() as Float32Array, rowWidth(table)];
  for (let at = 0; at < values.length; at += width) {
    const row = values.subarray(at, at + width);
    const size = Math.sqrt(row.reduce((sum, value) => sum + value * value, 0) / width);
    for (let i = 0; size > 0 && i < width; i++) row[i] /= size;
  }
  tidy(() => table.assign(tensor(values.slice(), table.shape)));
}

/** Replaces the random rows of these types' tables. Each row ends with a mean square of 1. */
export function startFromGraph(graph: Graph, learned: Map<string, Variable>): void {
  const walks = mapTypes(graph.nodes, (_, type) => walksInto(graph, type));
  for (const width of new Set([...learned.values()].map(rowWidth))) {
    // A type without a table of this width is lent one, since walks pass through it.
    const tables = mapTypes(graph.nodes, ({ sources }, type) => {
      const own = learned.get(type);
      return own && rowWidth(own) === width ? own : zeroVariable([sources, width]);
    });
    for (let round = 0; round < ROUNDS; round++) tidy(() => walkAndWhiten(graph, walks, tables, width));
    for (const [type, table] of Object.entries(tables)) {
      if (table === learned.get(type)) normaliseRows(table);
      else table.dispose();
    }
  }
}
