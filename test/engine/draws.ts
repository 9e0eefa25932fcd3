// Seeded inputs for kernels, ops and models.
import * as tf from "@tensorflow/tfjs-core";
import type { Graph, StoredRelation } from "../../src/engine/graph/whole.js";
import { below, uniform } from "../../src/engine/random.js";
import type { Aggregation, SparseRows } from "../../src/engine/tensor/kernels.js";

export interface EdgeStyle {
  mean?: boolean;
  weighted?: boolean;
  /** Offsets as doubles, like a stored graph's. */
  wide?: boolean;
  /** The in-degree of the first destination. */
  hub?: number;
  /** The others have up to this many edges. */
  degree?: number;
}

export const range = (count: number): Int32Array => Int32Array.from({ length: count }, (_, i) => i);

function offsetsOf(sizes: ArrayLike<number>): Float64Array {
  const offsets = new Float64Array(sizes.length + 1);
  for (let i = 0; i < sizes.length; i++) offsets[i + 1] = offsets[i] + sizes[i];
  return offsets;
}

export class Draws {
  private next = 0;

  constructor(private readonly key = 1) {}

  /** Within ±1. */
  floats(count: number): Float32Array {
    const values = new Float32Array(count);
    for (let i = 0; i < count; i++) values[i] = 2 * uniform(this.key, this.next++) - 1;
    return values;
  }

  integers(count: number, bound: number): Int32Array {
    return new Int32Array(count).map(() => below(this.key, this.next++, bound));
  }

  tensor(...shape: number[]): tf.Tensor {
    return tf.tensor(this.floats(tf.util.sizeFromShape(shape)), shape);
  }

  /** Some destinations have no edges, and some edges come twice. */
  edges(count: number, sourceCount: number, { mean = false, weighted, wide, hub, degree = 4 }: EdgeStyle): Aggregation {
    const degrees = this.integers(count, sourceCount > 0 ? degree + 1 : 1);
    if (hub) degrees[0] = hub;
    const offsets = offsetsOf(degrees);
    const sources = this.integers(offsets[count], sourceCount);
    for (let e = 1; e < sources.length; e += 7) sources[e] = sources[e - 1];
    const weights = weighted ? this.floats(sources.length) : undefined;
    return { offsets: wide ? offsets : Int32Array.from(offsets), sources, weights, sourceCount, mean };
  }

  /** Some rows are empty. */
  sparse(count: number, width: number): SparseRows {
    const rows = Array.from(this.integers(count, 6), (size) => [...new Set(this.integers(size, width).sort())]);
    const indices = Int32Array.from(rows.flat());
    return { width, offsets: offsetsOf(rows.map((row) => row.length)), indices, values: this.floats(indices.length) };
  }

  graph(counts: Record<string, number>, relations: string[][], style: EdgeStyle = {}): Graph {
    return {
      nodes: Object.fromEntries(Object.entries(counts).map(([type, n]) => [type, { sources: n, destinations: n }])),
      relations: relations.map(([src, name, dst]): StoredRelation => {
        const { offsets, sources } = this.edges(counts[dst], counts[src], style);
        return { src, name, dst, offsets: Float64Array.from(offsets), sources };
      }),
    };
  }
}

/** The first `count` rows, with their zeros. */
export function densified({ width, offsets, indices, values, ids }: SparseRows, count: number): Float32Array {
  const dense = new Float32Array(count * width);
  for (let r = 0; r < count; r++) {
    const id = ids ? ids[r] : r;
    for (let e = offsets[id]; e < offsets[id + 1]; e++) dense[r * width + indices[e]] += values[e];
  }
  return dense;
}

/** Either side of each vector width, register tile and panel. */
export const WIDTHS = [1, 3, 7, 8, 9, 15, 16, 17, 47, 63, 64, 65, 100, 105, 257, 602];
const ROWS = [0, 1, 5, 6, 7, 23, 24, 25, 63, 64, 65];

/** [rows, inputs, outputs]: each width on each side, each row count, and counts that are summed in several chunks. */
export const SHAPES: [number, number, number][] = [
  ...WIDTHS.map((width, i): [number, number, number] => [ROWS[(i % 10) + 1], width, WIDTHS[(5 * i + 3) % 16]]),
  ...ROWS.map((rows, i): [number, number, number] => [rows, WIDTHS[(i + 7) % 14], WIDTHS[(3 * i + 8) % 14]]),
  [2049, 17, 9],
  [4099, 7, 17],
];
