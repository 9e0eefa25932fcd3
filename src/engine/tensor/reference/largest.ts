import { tensor } from "@tensorflow/tfjs-core";
import type { Kernels } from "../kernels.js";
import { valuesOf, widthOf } from "./values.js";

export const largest: Kernels["largest"] = (rows, starts, gradient) => {
  const [values, width, upstream] = [valuesOf(rows), widthOf(rows), gradient && valuesOf(gradient)];
  const [tops, ofRows] = [new Float32Array((starts.length - 1) * width), new Float32Array(values.length)];
  for (let i = 0; i < tops.length; i++) {
    const run = Math.floor(i / width);
    const places = Array.from(
      { length: starts[run + 1] - starts[run] },
      (_, r) => (starts[run] + r) * width + (i % width),
    );
    tops[i] = places.reduce((top, at) => Math.max(top, values[at]), places.length > 0 ? -Infinity : 0);
    const tied = places.filter((at) => values[at] === tops[i]);
    for (const at of upstream ? tied : []) ofRows[at] = (upstream?.[i] ?? 0) / tied.length;
  }
  return upstream ? tensor(ofRows, rows.shape) : tensor(tops, [starts.length - 1, width]);
};
