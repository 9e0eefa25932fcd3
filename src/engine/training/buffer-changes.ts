// What a step does to a model's buffers, such as running means: the ranks average it, and a failed step takes it back.

import type { Params } from "../ops/params.js";
import { kernels } from "../tensor/active.js";
import type { Later } from "../tensor/kernels.js";
import { tensor, tidy, type Variable } from "../tensor/tensor.js";
import { FlatLayout } from "./flat-buffer.js";

export class BufferChanges {
  private readonly buffers: Map<string, Variable>;
  private readonly layout: FlatLayout;
  /** Their values when the step began; none for a model without buffers. */
  private readonly before?: Variable;

  constructor({ variables, buffers }: Params) {
    this.buffers = new Map([...variables].filter(([name]) => buffers.has(name)));
    this.layout = new FlatLayout(this.buffers);
    if (buffers.size > 0) this.before = this.layout.pack(this.buffers);
  }

  /** The buffers' values when the step began, and what has been added to them since, in the flat layout. */
  readLater(): Later<{ before: Float32Array; change: Float32Array }> {
    if (!this.before) return () => ({ before: new Float32Array(), change: new Float32Array() });
    const packed = this.layout.pack(this.buffers);
    const readBefore = kernels().readLater(this.before);
    const readNow = kernels().readLater(packed);
    packed.dispose();
    return () => {
      const before = readBefore();
      return { before, change: readNow().map((value, i) => value - before[i]) };
    };
  }

  /** Gives the buffers these values, in the flat layout. */
  assign(values: Float32Array): void {
    if (this.before) tidy(() => this.layout.unpack(tensor(values), this.buffers));
  }

  undo(): void {
    if (this.before) this.layout.unpack(this.before, this.buffers);
  }

  dispose(): void {
    this.before?.dispose();
  }
}
