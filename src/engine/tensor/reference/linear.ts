import { type Tensor, tensor } from "@tensorflow/tfjs-core";
import { hostEdges, onHost } from "../../graph/block.js";
import type { Activation, Kernels, KernelTerm, Upstream } from "../kernels.js";
import { dropoutFactors } from "./dropout.js";
import { addRun, valuesOf, widthOf } from "./values.js";

/** [count, the table's width] */
function termRows(term: KernelTerm, count: number): Float32Array {
  const { table, edges, reversed } = term;
  const [values, width, ids] = [valuesOf(table), widthOf(table), term.ids && onHost(term.ids)];
  const rows = new Float32Array(count * width);
  const send = (from: number, to: number, scale: number): void =>
    addRun(rows, to * width, values, (ids ? ids[from] : from) * width, width, scale);
  if (!edges) {
    for (let r = 0; r < (ids ? count : Math.min(count, table.shape[0])); r++) send(r, r, 1);
    return rows;
  }
  const [{ offsets, sources, weights }, { mean }] = [hostEdges(edges), edges];
  for (let v = 0; v + 1 < offsets.length; v++) {
    for (let e = offsets[v]; e < offsets[v + 1]; e++) {
      const scale = (weights ? weights[e] : 1) / (mean ? offsets[v + 1] - offsets[v] : 1);
      if (reversed) send(v, sources[e], scale);
      else send(sources[e], v, scale);
    }
  }
  return rows;
}

function activate(values: Float32Array, width: number, activation: Activation): void {
  if (!activation.relu) return;
  for (let i = 0; i < values.length; i++) values[i] = Math.max(values[i], 0);
  if (!activation.dropout) return;
  const factorOf = dropoutFactors(activation.dropout);
  for (let i = 0; i < values.length; i++) {
    const factor = factorOf(Math.floor(i / width), i % width);
    values[i] = factor === 0 ? 0 : values[i] * factor;
  }
}

function addProduct(sums: Float32Array, rows: Float32Array, weight: Tensor): void {
  const [weights, outputs, inputs] = [valuesOf(weight), weight.shape[0], widthOf(weight)];
  for (let r = 0; r * outputs < sums.length; r++) {
    for (let o = 0; o < outputs; o++) {
      let sum = 0;
      for (let k = 0; k < inputs; k++) sum += rows[r * inputs + k] * weights[o * inputs + k];
      sums[r * outputs + o] += sum;
    }
  }
}

export const linearSum: Kernels["linearSum"] = (terms, [count, outputs], activation, join) => {
  const depth = terms.reduce((sum, { weight }) => sum + (weight ? widthOf(weight) : 0), 0);
  const sums = new Float32Array(count * outputs);
  const joined = join ? new Float32Array(count * depth) : undefined;
  let column = 0;
  for (const term of terms) {
    const [rows, width] = [termRows(term, count), widthOf(term.table)];
    const bias = term.bias && valuesOf(term.bias);
    for (let r = 0; bias && r < count; r++) addRun(sums, r * outputs, bias, 0, outputs, 1);
    if (!term.weight) {
      addRun(sums, 0, rows, 0, sums.length, 1);
      continue;
    }
    addProduct(sums, rows, term.weight);
    for (let r = 0; joined && r < count; r++) addRun(joined, r * depth + column, rows, r * width, width, 1);
    column += width;
  }
  activate(sums, outputs, activation);
  return { output: tensor(sums, [count, outputs]), joined: joined && tensor(joined, [count, depth]) };
};

function upstreamValues({ gradient, output, scale }: Upstream): Float32Array {
  const outputs = output && valuesOf(output);
  return valuesOf(gradient).map((value, i) => (!outputs ? value : outputs[i] === 0 ? 0 : value * scale));
}

export const activationGradient: Kernels["activationGradient"] = (upstream) =>
  tensor(upstreamValues(upstream), upstream.gradient.shape);

export const weightGradients: Kernels["weightGradients"] = (upstream, joined, widths) => {
  const [gradient, count, outputs] = [upstreamValues(upstream), upstream.gradient.shape[0], widthOf(upstream.gradient)];
  const [rows, depth] = joined ? [valuesOf(joined), widthOf(joined)] : [new Float32Array(), 0];
  const bias = new Float32Array(outputs);
  for (let r = 0; r < count; r++) addRun(bias, 0, gradient, r * outputs, outputs, 1);
  let column = 0;
  const weights = widths.map((width) => {
    const sums = new Float32Array(outputs * width);
    for (let r = 0; r < count; r++) {
      for (let o = 0; o < outputs; o++) {
        const scale = gradient[r * outputs + o];
        if (scale !== 0) addRun(sums, o * width, rows, r * depth + column, width, scale);
      }
    }
    column += width;
    return tensor(sums, [outputs, width]);
  });
  return { weights, bias: tensor(bias, [outputs]) };
};

export const inputGradients: Kernels["inputGradients"] = (upstream, weights) => {
  const [gradient, count, outputs] = [upstreamValues(upstream), upstream.gradient.shape[0], widthOf(upstream.gradient)];
  return weights.map((weight) => {
    const [values, width] = [valuesOf(weight), widthOf(weight)];
    const sums = new Float32Array(count * width);
    for (let r = 0; r < count; r++) {
      for (let o = 0; o < outputs; o++) {
        const scale = gradient[r * outputs + o];
        if (scale !== 0) addRun(sums, r * width, values, o * width, width, scale);
      }
    }
    return tensor(sums, [count, width]);
  });
};
