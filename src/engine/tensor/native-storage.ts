// TensorFlow.js's view of an addon: it keeps float32 tensors in the addon's memory and counts their references.
import * as tf from "@tensorflow/tfjs-core";
import type { Matrix } from "../native/binding.js";
import { sizeOf } from "../storage/safetensors.js";
import type { Allocation } from "./memory-pool.js";

export interface TensorMemory {
  allocate(bytes: number): Allocation;
  read(args: { matrix: Matrix; values: Float32Array }): void;
  write(args: { matrix: Matrix; values: Float32Array }): void;
  /** What the tape does where a tensor has several gradients. */
  add(a: Matrix, b: Matrix, sum: Matrix): void;
}

interface Held {
  matrix: Matrix;
  free(): void;
  /** The tensors that have its data id. */
  references: number;
  /** One while it has references, and one for each view of it. */
  users: number;
}

function release(held: Held): void {
  if (--held.users === 0) held.free();
}

export class NativeStorage extends tf.KernelBackend {
  private readonly held = new Map<object, Held>();

  /** Registers itself as `name`, with the three stock kernels that our ops call. */
  constructor(
    name: string,
    private readonly tensors: TensorMemory,
  ) {
    super();
    tf.registerBackend(name, () => this);
    const define = (
      kernelName: string,
      run: (inputs: Record<string, tf.TensorInfo>, attrs?: tf.NamedAttrMap) => tf.TensorInfo,
    ): void =>
      tf.registerKernel({
        kernelName,
        backendName: name,
        kernelFunc: ({ inputs, attrs }) => run(inputs as Record<string, tf.TensorInfo>, attrs),
      });
    define(tf.Identity, ({ x: { dataId, shape, dtype } }) => {
      this.incRef(dataId);
      return { dataId, shape, dtype };
    });
    define(tf.Reshape, ({ x: { dataId, dtype } }, attrs) => {
      this.incRef(dataId);
      return { dataId, shape: attrs?.shape as number[], dtype };
    });
    define(tf.Add, ({ a, b }) => {
      const sum = { dataId: this.allocate(a.shape), shape: a.shape, dtype: a.dtype };
      tensors.add(this.matrix(a), this.matrix(b), this.matrix(sum));
      return sum;
    });
  }

  /** Takes over `memory`, or by default fresh memory with any content, and returns its data id. */
  allocate(shape: number[], memory?: Allocation): object {
    const dataId = {};
    this.hold(dataId, shape, 1, memory);
    return dataId;
  }

  create(shape: number[], memory?: Allocation): tf.Tensor {
    return tf
      .engine()
      .makeTensorFromTensorInfo({ dataId: this.allocate(shape, memory), shape, dtype: "float32" }, this);
  }

  /** A tensor over `whole`'s values from `start` on. The memory lasts until both are disposed. */
  view(whole: tf.Tensor, start: number, shape: number[]): tf.Tensor {
    if (start < 0 || start + sizeOf(shape) > whole.size)
      throw new Error(`A tensor of ${whole.size} values has no [${shape}] from ${start} on.`);
    const held = this.find(whole.dataId);
    const { region, offset } = held.matrix;
    held.users++;
    return this.create(shape, { region, offset: offset + 4 * start, free: () => release(held) });
  }

  /** Vectors are one row. */
  matrix({ dataId, shape }: tf.TensorInfo): Matrix {
    const { matrix } = this.find(dataId);
    const columns = shape.at(-1) ?? 1;
    return columns === matrix.columns ? matrix : { ...matrix, rows: sizeOf(shape.slice(0, -1)), columns };
  }

  override write(values: tf.backend_util.BackendValues, shape: number[], dtype: tf.DataType): object {
    const dataId = {};
    this.move(dataId, values, shape, dtype, 1);
    return dataId;
  }

  override move(
    dataId: object,
    values: tf.backend_util.BackendValues,
    shape: number[],
    dtype: tf.DataType,
    references: number,
  ): void {
    if (!(values instanceof Float32Array)) throw new Error(`This backend holds float32 tensors, not ${dtype}.`);
    this.tensors.write({ matrix: this.hold(dataId, shape, references), values });
  }

  override readSync(dataId: object): Float32Array {
    const { matrix } = this.find(dataId);
    const values = new Float32Array(matrix.rows * matrix.columns);
    this.tensors.read({ matrix, values });
    return values;
  }

  override async read(dataId: object): Promise<Float32Array> {
    return this.readSync(dataId);
  }

  override incRef(dataId: object): void {
    this.find(dataId).references++;
  }

  override refCount(dataId: object): number {
    return this.held.get(dataId)?.references ?? 0;
  }

  override disposeData(dataId: object, force = false): boolean {
    const held = this.held.get(dataId);
    if (held && --held.references > 0 && !force) return false;
    if (held) release(held);
    this.held.delete(dataId);
    return true;
  }

  override numDataIds(): number {
    return this.held.size;
  }

  override memory(): { unreliable: boolean } {
    return { unreliable: false };
  }

  override floatPrecision(): 32 {
    return 32;
  }

  override dispose(): void {
    for (const dataId of this.held.keys()) this.disposeData(dataId, true);
  }

  private find(dataId: object): Held {
    const held = this.held.get(dataId);
    if (!held) throw new Error("This tensor is disposed, or belongs to another backend.");
    return held;
  }

  private hold(dataId: object, shape: number[], references: number, memory?: Allocation): Matrix {
    const { region, offset, free } = memory ?? this.tensors.allocate(4 * sizeOf(shape));
    const matrix = { region, offset, rows: sizeOf(shape.slice(0, -1)), columns: shape.at(-1) ?? 1 };
    this.held.set(dataId, { matrix, free, references, users: 1 });
    return matrix;
  }
}
