// TensorFlow.js's view of the addon: it keeps float32 tensors in the arena and counts their references.
import * as tf from "@tensorflow/tfjs-core";
import type { Addon, Matrix } from "../../native/binding.js";
import { sizeOf } from "../../storage/safetensors.js";
import { type Allocation, Arena } from "./arena.js";

interface Held {
  matrix: Matrix;
  free(): void;
  references: number;
}

export class NativeStorage extends tf.KernelBackend {
  readonly arena: Arena;
  private readonly held = new Map<object, Held>();

  constructor(private readonly addon: Addon) {
    super();
    this.arena = new Arena(addon);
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

  /** Vectors are one row. */
  matrix({ dataId }: tf.TensorInfo): Matrix {
    return this.find(dataId).matrix;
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
    if (!(values instanceof Float32Array)) throw new Error(`The cpu backend holds float32 tensors, not ${dtype}.`);
    this.addon.write({ matrix: this.hold(dataId, shape, references), values });
  }

  override readSync(dataId: object): Float32Array {
    const { matrix } = this.find(dataId);
    const values = new Float32Array(matrix.rows * matrix.columns);
    this.addon.read({ matrix, values });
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
    held?.free();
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
    const { region, offset, free } = memory ?? this.arena.allocate(4 * sizeOf(shape));
    const matrix = { region, offset, rows: sizeOf(shape.slice(0, -1)), columns: shape.at(-1) ?? 1 };
    this.held.set(dataId, { matrix, free, references });
    return matrix;
  }
}
