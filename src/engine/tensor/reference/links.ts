import { tensor } from "@tensorflow/tfjs-core";
import { partnersOf } from "../../graph/pairs.js";
import type { Kernels } from "../kernels.js";
import { vacantLeaders } from "../top-k.js";
import { fillList } from "./leaders.js";
import { addRun, valuesOf, widthOf } from "./values.js";

const NOTHING = -1e30;

function dot(left: Float32Array, i: number, right: Float32Array, j: number, width: number): number {
  let sum = 0;
  for (let c = 0; c < width; c++) sum += left[i * width + c] * right[j * width + c];
  return sum;
}

export const unitRows: Kernels["unitRows"] = (rows, gradient) => {
  const [values, width, upstream] = [valuesOf(rows), widthOf(rows), gradient && valuesOf(gradient)];
  const result = new Float32Array(values.length);
  for (let r = 0; r < rows.shape[0]; r++) {
    const scale = 1 / Math.sqrt(dot(values, r, values, r, width) + 1e-12);
    const along = upstream ? dot(values, r, upstream, r, width) * scale * scale : 0;
    for (let i = r * width; i < (r + 1) * width; i++)
      result[i] = (upstream ? upstream[i] - along * values[i] : values[i]) * scale;
  }
  return tensor(result, rows.shape);
};

export const pairDots: Kernels["pairDots"] = (left, right, { sources, destinations }) => {
  const [from, to, width] = [valuesOf(left), valuesOf(right), widthOf(left)];
  const dots = Float32Array.from(sources, (u, i) => dot(from, u, to, destinations[i], width));
  return tensor(dots, [dots.length, 1]);
};

export const pairDotsGradient: Kernels["pairDotsGradient"] = (count, right, { sources, destinations }, gradient) => {
  const [values, width, upstream] = [valuesOf(right), widthOf(right), valuesOf(gradient)];
  const sums = new Float32Array(count * width);
  for (const [i, u] of sources.entries()) addRun(sums, u * width, values, destinations[i] * width, width, upstream[i]);
  return tensor(sums, [count, width]);
};

export const logSums: Kernels["logSums"] = (scores, masked) => {
  const [shares, width, sums] = [valuesOf(scores).slice(), widthOf(scores), new Float32Array(scores.shape[0])];
  for (let r = 0; r < sums.length; r++) {
    const row = shares.subarray(r * width, (r + 1) * width);
    for (const column of partnersOf(masked, r)) row[column] = -Infinity;
    const top = row.reduce((most, score) => Math.max(most, score), Math.fround(NOTHING));
    const sum = row.reduce((total, score) => total + Math.exp(score - top), 0);
    row.set(row.map((score) => (sum === 0 ? 0 : Math.exp(score - top) / sum)));
    sums[r] = sum === 0 ? NOTHING : top + Math.log(sum);
  }
  return { shares: tensor(shares, scores.shape), sums: tensor(sums, [sums.length, 1]) };
};

export const topK: Kernels["topK"] = (ranking) => {
  const { queries, catalogue } = ranking;
  const from = valuesOf(queries);
  const to = valuesOf(catalogue);
  const width = widthOf(queries);
  const leaders = vacantLeaders(ranking);
  const scores = new Float32Array(catalogue.shape[0]);
  for (let query = 0; query < queries.shape[0]; query++) {
    for (let item = 0; item < scores.length; item++)
      if (ranking.allowed?.[item] !== 0) scores[item] = dot(from, query, to, item, width);
    fillList(leaders, ranking, query, scores);
  }
  return leaders;
};
