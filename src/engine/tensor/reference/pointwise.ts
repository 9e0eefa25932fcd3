import { tensor } from "@tensorflow/tfjs-core";
import { totalCount, totalWidth } from "../../../spec/sums.js";
import { onHost } from "../../graph/block.js";
import type { Kernels } from "../kernels.js";
import { dropoutFactors } from "./dropout.js";
import { valuesOf, widthOf } from "./values.js";

export const pointwise: Kernels["pointwise"] = (pieces, { elu, scale, dropout }) => {
  const [width, total] = [widthOf(pieces[0].table), totalCount(pieces)];
  const [result, factorOf] = [new Float32Array(total * width), dropoutFactors(dropout)];
  let r = 0;
  for (const piece of pieces) {
    const [values, ids] = [valuesOf(piece.table), piece.ids && onHost(piece.ids)];
    for (let i = 0; i < piece.count; i++, r++) {
      for (let c = 0; c < width; c++) {
        const value = values[(ids ? ids[i] : i) * width + c];
        result[r * width + c] = (elu && value < 0 ? Math.expm1(value) : value) * scale * factorOf(r, c);
      }
    }
  }
  return tensor(result, [total, width]);
};

export const pointwiseGradient: Kernels["pointwiseGradient"] = (gradient, output, count, { elu, scale, dropout }) => {
  const [width, outputs, factorOf] = [widthOf(gradient), valuesOf(output), dropoutFactors(dropout)];
  const result = valuesOf(gradient)
    .slice(0, count * width)
    .map((value, i) => {
      const factor = scale * factorOf(Math.floor(i / width), i % width);
      // Below zero, an ELU's slope is its value plus one.
      return value * (elu && outputs[i] * factor < 0 ? outputs[i] + factor : factor);
    });
  return tensor(result, [count, width]);
};

export const joinColumns: Kernels["joinColumns"] = (pieces, count) => {
  const total = totalWidth(pieces);
  const result = new Float32Array(count * total);
  let to = 0;
  for (const { table, from, width } of pieces) {
    const [values, stride] = table ? [valuesOf(table), widthOf(table)] : [undefined, 0];
    for (let r = 0; values && r < count; r++)
      result.set(values.subarray(r * stride + from, r * stride + from + width), r * total + to);
    to += width;
  }
  return tensor(result, [count, total]);
};
