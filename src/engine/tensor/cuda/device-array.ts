import type { OnDevice } from "../../graph/block.js";
import type { Region } from "../../native/binding.js";
import type { Span } from "../../native/cuda-binding.js";
import type { Later } from "../kernels.js";
import type { Allocation } from "../memory-pool.js";
import type { Transfers } from "./transfers.js";

export type HostArray = Int32Array | Float32Array | Float64Array;

export interface HostArrayType<T extends HostArray> {
  new (length: number): T;
  BYTES_PER_ELEMENT: number;
}

export class DeviceArray<T extends HostArray = HostArray> implements Span, OnDevice<T> {
  readonly region: Region;
  readonly offset: number;
  readonly elementBytes: number;
  private values?: T;

  constructor(
    private readonly transfers: Transfers,
    private readonly type: HostArrayType<T>,
    readonly length: number,
    private readonly memory: Allocation,
    start = 0,
  ) {
    this.elementBytes = type.BYTES_PER_ELEMENT;
    this.region = memory.region;
    this.offset = memory.offset + start * this.elementBytes;
  }

  get bytes(): number {
    return this.length * this.elementBytes;
  }

  /** It shares this array's memory: freeing either frees both. */
  slice(from: number, length: number): DeviceArray<T> {
    const start = (this.offset - this.memory.offset) / this.elementBytes + from;
    return new DeviceArray(this.transfers, this.type, length, this.memory, start);
  }

  readLater(): Later<T> {
    return this.transfers.readLater(this, new this.type(this.length));
  }

  /** Once: it must be complete by then. */
  read(): T {
    this.values ??= this.readLater()();
    return this.values;
  }

  /** A scan leaves its total there. */
  lastLater(): Later<number> {
    const values = this.slice(this.length - 1, 1).readLater();
    return () => values()[0];
  }

  /** It may be called again. */
  free(): void {
    this.memory.free();
  }
}
