// Many tensors in one, so that one kernel call serves them all.
//
//   a: [3, 40], b: [3]      a a a … a 0 … 0 b b b 0 … 0
//                           0       120     128          192

import { kernels } from "../tensor/active.js";
import { type Tensor, tidy, type Variable, variable } from "../tensor/tensor.js";

/** In values. A tensor starts on a multiple of 256 bytes, as it would in memory of its own. */
const ALIGNMENT = 64;

/** Where each of some named tensors lies in a flat buffer. */
export class FlatLayout {
  /** A slot ends where the next one starts. */
  readonly slots = new Map<string, { start: number; end: number }>();
  readonly size: number = 0;

  constructor(tensors: Map<string, Tensor>) {
    for (const [name, { size }] of tensors) {
      const start = this.size;
      this.size += Math.ceil(size / ALIGNMENT) * ALIGNMENT;
      this.slots.set(name, { start, end: this.size });
    }
  }

  /** A new flat buffer, with zeros for the tensors that are not given. */
  pack(tensors: Map<string, Tensor>): Variable {
    const pieces = [...this.slots].flatMap(([name, { start }]) => {
      const values = tensors.get(name);
      return values ? { start, values } : [];
    });
    return tidy(() => variable(kernels().pack(pieces, this.size)));
  }

  /** Makes each variable its part of `flat`. */
  unpack(flat: Tensor, variables: Map<string, Variable>): void {
    tidy(() => {
      for (const [name, { start }] of this.slots) {
        const target = variables.get(name);
        target?.assign(kernels().unpack(flat, start, target.shape));
      }
    });
  }
}

/** Variables that are parts of one flat buffer. They outlive it. */
export class FlatBuffer {
  private flat: Variable;
  /** A variable's data id changes when it is assigned to. These are the buffer's and its parts', when they last agreed. */
  private agreed: { flat: object; parts: object[] };

  constructor(
    private readonly layout: FlatLayout,
    private readonly variables: Map<string, Variable>,
  ) {
    this.flat = layout.pack(variables);
    this.agreed = this.unpack();
  }

  /** The buffer, for a kernel to change. It is packed again if a variable has been given new values. */
  open(): Variable {
    if ([...this.variables.values()].some(({ dataId }, i) => dataId !== this.agreed.parts[i])) {
      const packed = this.layout.pack(this.variables);
      this.flat.dispose();
      this.flat = packed;
      this.agreed = this.unpack();
    }
    return this.flat;
  }

  /** Passes that change on to the variables, on the backends whose kernels do not work in place. */
  close(): void {
    if (this.flat.dataId !== this.agreed.flat) this.agreed = this.unpack();
  }

  dispose(): void {
    this.flat.dispose();
  }

  private unpack(): FlatBuffer["agreed"] {
    this.layout.unpack(this.flat, this.variables);
    return { flat: this.flat.dataId, parts: Array.from(this.variables.values(), ({ dataId }) => dataId) };
  }
}
