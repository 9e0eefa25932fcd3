// A start for learned embeddings: the graph's smoothest patterns, by subspace iteration on a lazy random walk. From a
// random start, a node's row learns its own label by heart and says nothing about nodes that have none.
import * as tf from "@tensorflow/tfjs-core";
import { kernels } from "../backends/active.js";
import type { Shape } from "../backends/kernels.js";
import type { Graph } from "../graph/whole.js";
import { linearSum, type Term } from "../ops/linear-sum.js";
import { aggregate, destinations } from "../ops/rows.js";

const ROUNDS = 8;
const WALKS_PER_ROUND = 3;
/** Keeps the factorisation finite where the columns outnumber the graph's patterns. */
const RIDGE = 1e-4;

/** L⁻¹, where L·Lᵀ is the Gram matrix: multiplying by its transpose makes the columns orthonormal. */
function whitening(gram: Float32Array, size: number): Float32Array {
  const [lower, inverse] = [new Float64Array(size * size), new Float64Array(size * size)];
  for (let i = 0; i < size; i++) {
    const floor = RIDGE * gram[i * size + i] + 1e-20;
    inverse[i * size + i] = 1;
    for (let j = 0; j <= i; j++) {
      let rest = gram[i * size + j];
      for (let k = 0; k < j; k++) rest -= lower[i * size + k] * lower[j * size + k];
      lower[i * size + j] = j < i ? rest / lower[j * size + j] : Math.sqrt(Math.max(rest, 0) + floor);
      for (let k = 0; j < i && k <= j; k++) inverse[i * size + k] -= lower[i * size + j] * inverse[j * size + k];
    }
    for (let k = 0; k <= i; k++) inverse[i * size + k] /= lower[i * size + i];
  }
  return Float32Array.from(inverse);
}

function walkAndWhiten(graph: Graph, type: string, start: tf.Tensor): tf.Tensor {
  const within = graph.relations.filter(({ src, dst }) => src === type && dst === type);
  const width = (start.shape as Shape)[1];
  let rows = start;
  for (let walk = 0; walk < WALKS_PER_ROUND; walk++) {
    const means = within.map((relation): Term => [{}, aggregate(graph, relation, rows, "mean")]);
    const next = linearSum([[{}, destinations(graph, type, rows)], ...means]);
    if (rows !== start) rows.dispose();
    rows = next;
  }
  const [gram] = kernels().weightGradients({ gradient: rows, scale: 1 }, rows, [width]).weights;
  const weight = tf.tensor(whitening(gram.dataSync() as Float32Array, width), [width, width]);
  return linearSum([[{ weight }, destinations(graph, type, rows)]]);
}

/** Replaces `table`'s random rows. Each row ends with a mean square of 1. */
export function startFromGraph(graph: Graph, type: string, table: tf.Variable): void {
  for (let round = 0; round < ROUNDS; round++) tf.tidy(() => table.assign(walkAndWhiten(graph, type, table)));
  const [values, width] = [table.dataSync() as Float32Array, (table.shape as Shape)[1]];
  for (let at = 0; at < values.length; at += width) {
    const row = values.subarray(at, at + width);
    const size = Math.sqrt(row.reduce((sum, value) => sum + value * value, 0) / width);
    for (let i = 0; size > 0 && i < width; i++) row[i] /= size;
  }
  tf.tidy(() => table.assign(tf.tensor(values.slice(), table.shape)));
}
