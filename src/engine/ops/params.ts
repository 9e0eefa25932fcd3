// A model's weights, by the names that PyTorch would give them.

import { isDeepStrictEqual } from "node:util";
import { keyOf, normal, uniform } from "../random.js";
import { type HostTensor, type HostTensors, sizeOf } from "../storage/safetensors.js";
import { kernels } from "../tensor/active.js";
import { keep, type Tensor, tensor, tidy, type Variable, variable } from "../tensor/tensor.js";
import type { Linear } from "./linear-sum.js";
import { Readout } from "./readout.js";

export function variableOf({ values, shape }: HostTensor): Variable {
  return tidy(() => variable(tensor(values, shape)));
}

function storedTensor(stored: HostTensors, name: string, shape: number[]): HostTensor {
  const found: HostTensor | undefined = stored[name];
  if (found && isDeepStrictEqual(found.shape, shape)) return found;
  throw new Error(`The stored weights have no tensor "${name}" of shape [${shape}].`);
}

/** Gives each variable the stored tensor of its name. */
export function assignAll(variables: Map<string, Variable>, stored: HostTensors): void {
  for (const [name, variable] of variables) {
    const found = storedTensor(stored, name, variable.shape);
    tidy(() => variable.assign(tensor(found.values, found.shape)));
  }
}

/** With one wait for a device. */
export function copyAll(variables: Map<string, Variable>): HostTensors {
  const reads = [...variables].map(([name, values]) => ({ name, values, read: kernels().readLater(values) }));
  return Object.fromEntries(reads.map(({ name, values, read }) => [name, { shape: values.shape, values: read() }]));
}

export const zeroVariable = (shape: number[]): Variable =>
  variableOf({ shape, values: new Float32Array(sizeOf(shape)) });

type Blank = (shape: number[]) => Tensor;
type Draw = (key: number, place: number) => number;

export class Params {
  constructor(
    /**
     * The seed that the weights are drawn from; or the weights themselves, so that none is made larger than it is
     * stored; or what makes tensors of a shape alone, for an estimate.
     */
    private readonly source: number | HostTensors | Blank,
    readonly variables = new Map<string, Variable>(),
    /** The names in the second weight-decay group. */
    readonly others = new Set<string>(),
    /** The names of the variables that are not trained. */
    readonly buffers = new Set<string>(),
    private readonly prefix = "",
    private readonly other = false,
    private readonly constants: Tensor[] = [],
    /** Of the layer that gives the model's outputs. Other layers get one that nothing reads. */
    readonly readout = new Readout(),
  ) {}

  /**
   * The same weights, with new names put under `name`, and with `other` in the second weight-decay group. With `inner`,
   * the scope's outputs are not the model's.
   */
  scope(name: string, { other = this.other, inner = false } = {}): Params {
    const { source, variables, others, buffers, constants } = this;
    const prefix = name ? `${this.prefix}${name}.` : this.prefix;
    const readout = inner ? new Readout() : this.readout;
    return new Params(source, variables, others, buffers, prefix, other, constants, readout);
  }

  /** The variables that are not buffers. */
  trained(): Map<string, Variable> {
    return new Map([...this.variables].filter(([name]) => !this.buffers.has(name)));
  }

  /** Marks a map that the scope's outputs are a sum of. */
  output<Map extends Linear>(linear: Map): Map {
    this.readout.add(linear);
    return linear;
  }

  /** Uniform within ±bound. */
  uniform(name: string, shape: number[], bound: number): Variable {
    return this.add(name, shape, (key, i) => bound * (2 * uniform(key, i) - 1));
  }

  /** Uniform within ±√(6 / the sum of the last two sizes). */
  glorot(name: string, shape: number[]): Variable {
    return this.uniform(name, shape, Math.sqrt(6 / (shape[shape.length - 2] + shape[shape.length - 1])));
  }

  normal(name: string, shape: number[], deviation: number): Variable {
    return this.add(name, shape, (key, i) => deviation * normal(key, i));
  }

  /** A channel mixer [outputs, inputs]: normal, with variance 1 / inputs. */
  mixer(name: string, outputs: number, inputs: number): Variable {
    return this.normal(name, [outputs, inputs], 1 / Math.sqrt(inputs));
  }

  filled(name: string, shape: number[], value: number): Variable {
    return this.add(name, shape, () => value);
  }

  /**
   * A variable that is stored with the weights but never trained, such as a running mean. An op may change it during a
   * training step; the ranks then average their changes, and a step that fails takes them back.
   */
  buffer(name: string, shape: number[], value: number): Variable {
    this.buffers.add(this.prefix + name);
    return this.filled(name, shape, value);
  }

  /** A matrix that is neither trained nor stored. */
  constant([rows, columns]: [number, number], valueAt: (row: number, column: number) => number): Tensor {
    if (typeof this.source === "function") return this.source([rows, columns]);
    const values = new Float32Array(rows * columns).map((_, i) => valueAt(Math.floor(i / columns), i % columns));
    const matrix = keep(tensor(values, [rows, columns]));
    this.constants.push(matrix);
    return matrix;
  }

  /** Starts within ±1/√inputs, as PyTorch's does. DGL's wider Xavier start costs three points on Cora. */
  linear(name: string, inputs: number, outputs: number, { bias = true } = {}): Linear & { weight: Tensor } {
    const prefix = name && `${name}.`;
    const bound = 1 / Math.sqrt(inputs);
    return {
      weight: this.uniform(`${prefix}weight`, [outputs, inputs], bound),
      bias: bias ? this.uniform(`${prefix}bias`, [outputs], bound) : undefined,
    };
  }

  dispose(): void {
    for (const tensor of [...this.variables.values(), ...this.constants]) tensor.dispose();
  }

  private start(name: string, shape: number[], draw: Draw): Variable {
    const { source } = this;
    if (typeof source === "function") return tidy(() => variable(source(shape)));
    if (typeof source !== "number") return variableOf(storedTensor(source, name, shape));
    const key = keyOf(source, "weights", name);
    const values = new Float32Array(sizeOf(shape));
    for (let i = 0; i < values.length; i++) values[i] = draw(key, i);
    return variableOf({ values, shape });
  }

  private add(name: string, shape: number[], draw: Draw): Variable {
    const variable = this.start(this.prefix + name, shape, draw);
    this.variables.set(this.prefix + name, variable);
    if (this.other) this.others.add(this.prefix + name);
    return variable;
  }
}
