// A linear map with a weight for each run of rows. The runs are cut and joined on the host.

import { kernels } from "../tensor/active.js";
import { differentiable } from "../tensor/tape.js";
import { type Tensor, tensor, tidy } from "../tensor/tensor.js";
import { rowWidth } from "./rows.js";

const rowsOf = (values: Float32Array, width: number, from: number, to: number): Tensor =>
  tensor(values.slice(from * width, to * width), [to - from, width]);

/** Rows starts[g] to starts[g + 1] of [count, inputs] are multiplied by weights[g]ᵀ, which is [outputs, inputs]. */
export function groupedLinear(rows: Tensor, starts: Int32Array, weights: Tensor[]): Tensor {
  const count = rows.shape[0];
  const inputs = rowWidth(rows);
  const outputs = weights[0].shape[0];

  function gradients(upstream: Tensor): Tensor[] {
    const values = rows.dataSync() as Float32Array;
    const received = upstream.dataSync() as Float32Array;
    const ofRows = new Float32Array(count * inputs);
    const ofWeights = weights.map((weight, g) =>
      tidy(() => {
        if (starts[g] === starts[g + 1]) return tensor(new Float32Array(weight.size), weight.shape);
        const own = { gradient: rowsOf(received, outputs, starts[g], starts[g + 1]), scale: 1 };
        ofRows.set(kernels().inputGradients(own, [weight])[0].dataSync(), starts[g] * inputs);
        return kernels().weightGradients(own, rowsOf(values, inputs, starts[g], starts[g + 1]), [inputs]).weights[0];
      }),
    );
    return [tensor(ofRows, [count, inputs]), ...ofWeights];
  }

  return differentiable([rows, ...weights], () => {
    const values = rows.dataSync() as Float32Array;
    const result = new Float32Array(count * outputs);
    for (const [g, weight] of weights.entries()) {
      if (starts[g] === starts[g + 1]) continue;
      tidy(() => {
        const table = rowsOf(values, inputs, starts[g], starts[g + 1]);
        const { output } = kernels().linearSum([{ table, weight }], [table.shape[0], outputs], { relu: false });
        result.set(output.dataSync(), starts[g] * outputs);
      });
    }
    return { value: tensor(result, [count, outputs]), gradients };
  });
}
