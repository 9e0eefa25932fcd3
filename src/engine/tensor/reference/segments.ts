import { tensor } from "@tensorflow/tfjs-core";
import { hostEdges, onHost, rowsUpTo } from "../../graph/block.js";
import { hash } from "../../random.js";
import type { Aggregation, Kernels } from "../kernels.js";
import { keptFactor } from "./dropout.js";
import { addRun, valuesOf, widthOf } from "./values.js";

/** `factor` is what the edge counts for in its destination's sum. */
function forEachEdge(edges: Aggregation, visit: (e: number, v: number, factor: number) => void): void {
  const { offsets, weights } = hostEdges(edges);
  for (let v = 0; v + 1 < offsets.length; v++) {
    const divisor = edges.mean ? offsets[v + 1] - offsets[v] : 1;
    for (let e = offsets[v]; e < offsets[v + 1]; e++) visit(e, v, (weights?.[e] ?? 1) / divisor);
  }
}

/** Visits each edge and column, with its place among the edges' values and among the destinations'. */
function forEachValue(
  edges: Aggregation,
  width: number,
  visit: (at: number, to: number, factor: number) => void,
): void {
  forEachEdge(edges, (e, v, factor) => {
    for (let c = 0; c < width; c++) visit(e * width + c, v * width + c, factor);
  });
}

export const separateEdges: Kernels["separateEdges"] = ({ sources, sourceCount }) => ({
  offsets: rowsUpTo(sources.length + 1),
  sources,
  sourceCount,
  mean: false,
});

export const sumSegments: Kernels["sumSegments"] = (edges, rows, count) => {
  const values = valuesOf(rows);
  const width = widthOf(rows);
  const sums = new Float32Array(count * width);
  forEachEdge(edges, (e, v, factor) => addRun(sums, v * width, values, e * width, width, factor));
  return tensor(sums, [count, width]);
};

export const spreadSegments: Kernels["spreadSegments"] = (edges, rows) => {
  const values = valuesOf(rows);
  const width = widthOf(rows);
  const result = new Float32Array(edges.sources.length * width);
  forEachEdge(edges, (e, v, factor) => addRun(result, e * width, values, v * width, width, factor));
  return tensor(result, [edges.sources.length, width]);
};

export const segmentSoftmax: Kernels["segmentSoftmax"] = (edges, scores) => {
  const values = valuesOf(scores);
  const heads = widthOf(scores);
  const tops = new Float64Array((edges.offsets.length - 1) * heads).fill(-Infinity);
  const totals = new Float64Array(tops.length);
  const shares = new Float32Array(values.length);
  const forEachCounted = (visit: (at: number, to: number, weight: number) => void): void =>
    forEachValue(edges, heads, (at, to, weight) => {
      if (weight > 0 && values[at] !== -Infinity) visit(at, to, weight);
    });
  forEachCounted((at, to) => {
    tops[to] = Math.max(tops[to], values[at]);
  });
  forEachCounted((at, to, weight) => {
    totals[to] += weight * Math.exp(values[at] - tops[to]);
  });
  forEachCounted((at, to, weight) => {
    shares[at] = (weight * Math.exp(values[at] - tops[to])) / totals[to];
  });
  return tensor(shares, scores.shape);
};

export const segmentSoftmaxGradient: Kernels["segmentSoftmaxGradient"] = (edges, shares, gradient) => {
  const values = valuesOf(shares);
  const upstream = valuesOf(gradient);
  const heads = widthOf(shares);
  const expected = new Float64Array((edges.offsets.length - 1) * heads);
  const result = new Float32Array(values.length);
  forEachValue(edges, heads, (at, to) => {
    expected[to] += values[at] * upstream[at];
  });
  forEachValue(edges, heads, (at, to) => {
    result[at] = values[at] * (upstream[at] - expected[to]);
  });
  return tensor(result, shares.shape);
};

export const dropEdges: Kernels["dropEdges"] = (edges, rows, dropout) => {
  const sources = onHost(edges.sources);
  const ids = dropout.ids && onHost(dropout.ids);
  const idOf = (row: number): number => (ids ? ids[row] : row);
  const width = widthOf(rows);
  const result = valuesOf(rows).slice();
  forEachEdge(edges, (e, v) => {
    const key = hash(hash(dropout.key, idOf(v)), idOf(sources[e]));
    for (let c = 0; c < width; c++) result[e * width + c] *= keptFactor(dropout.rate, key, c);
  });
  return tensor(result, rows.shape);
};
