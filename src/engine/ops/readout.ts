// The weights that a model's outputs are linear in, so that a correction of the outputs can be stored in them.

import { type Tensor, tensor, tidy, type Variable } from "../tensor/tensor.js";
import type { Linear } from "./linear-sum.js";

function update(variable: Tensor, change: (value: number, place: number) => number): void {
  const values = (variable.dataSync() as Float32Array).map(change);
  tidy(() => (variable as Variable).assign(tensor(values, variable.shape)));
}

export class Readout {
  /** Whether the bias reaches some outputs more than others, as when it is spread over the graph. */
  isUneven = false;
  private readonly weights = new Set<Tensor>();
  private readonly inverses = new Set<Tensor>();
  /** The first of them takes the shift. */
  private readonly biases = new Set<Tensor>();

  add({ weight, bias }: Linear): void {
    if (weight) this.weights.add(weight);
    if (bias) this.biases.add(bias);
  }

  /** A weight that reads what the others make, and whose result must not change with them. */
  addInverse(weight: Tensor): void {
    this.inverses.add(weight);
  }

  /** Makes the outputs scale·outputs + shift. */
  correct({ scale, shift }: { scale: number; shift: number[] }): void {
    for (const weight of this.weights) update(weight, (value) => value * scale);
    for (const weight of this.inverses) update(weight, (value) => value / scale);
    const shifted = this.firstBias();
    for (const bias of this.biases) update(bias, (value, c) => value * scale + (bias === shifted ? shift[c] : 0));
  }

  /** Runs `use` with the bias raised. */
  withShift<T>(shift: number, use: () => T): T {
    const bias = this.firstBias();
    const before = (bias.dataSync() as Float32Array).slice();
    update(bias, (value) => value + shift);
    const result = use();
    update(bias, (_, c) => before[c]);
    return result;
  }

  private firstBias(): Tensor {
    const [bias] = this.biases;
    if (!bias) throw new Error("The model names no bias of its output layer.");
    return bias;
  }
}
