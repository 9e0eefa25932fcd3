// The process's one GPU: its memory, and the operands that kernels are given.
import type * as tf from "@tensorflow/tfjs-core";
import type { Edges, OnDevice } from "../../graph/block.js";
import type { Addon, Matrix, Region } from "../../native/binding.js";
import type { CudaAddon, GpuInfo, SpanEdges } from "../../native/cuda-binding.js";
import type { Placement } from "../device.js";
import type { Allocation, MemoryPool } from "../memory-pool.js";
import { NativeStorage } from "../native-storage.js";
import { Copies } from "./copies.js";
import { DeviceArray, type HostArray, type HostArrayType } from "./device-array.js";
import { DeviceMemory } from "./memory.js";
import { Transfers } from "./transfers.js";

export const BACKEND_NAME = "nodewise-cuda";

export class Gpu {
  readonly memory: DeviceMemory;
  readonly transfers: Transfers;
  readonly copies: Copies;
  readonly storage: NativeStorage;
  /** Of tables that only the host can read. */
  readonly hostRegions = new WeakSet<Region>();
  /** Of tables that kernels read across the bus. */
  readonly pinnedRegions = new WeakSet<Region>();
  placement: Placement = "device";
  /** While a batch is drawn: the arrays that have been made for it. */
  private madeForDraw?: DeviceArray[];

  constructor(
    readonly addon: CudaAddon,
    readonly host: Addon,
    readonly info: GpuInfo,
  ) {
    this.memory = new DeviceMemory(addon);
    this.transfers = new Transfers(addon, host, this.memory);
    this.copies = new Copies(info.memoryBytes / 32);
    this.storage = new NativeStorage(BACKEND_NAME, {
      allocate: (bytes) => this.allocate(this.memory.tensors, bytes),
      read: (args) =>
        this.isOnHost(args.matrix) ? host.read(args) : this.transfers.readLater(args.matrix, args.values)(),
      write: ({ matrix, values }) => this.transfers.write(matrix, values),
      add: (a, b, into) => {
        for (const [i, table] of [a, b].entries()) addon.gather({ table, into, first: 0, column: 0, add: i > 0 });
      },
    });
  }

  matrix(tensor: tf.Tensor): Matrix {
    return this.transfers.claim(this.storage.matrix(tensor));
  }

  isOnHost({ region }: Matrix): boolean {
    return this.hostRegions.has(region);
  }

  /** With any content, for the caller to free. */
  array<T extends HostArray>(type: HostArrayType<T>, length: number, pool = this.memory.arrays): DeviceArray<T> {
    const memory = this.allocate(this.madeForDraw ? this.memory.drawn : pool, length * type.BYTES_PER_ELEMENT);
    const array = new DeviceArray(this.transfers, type, length, memory);
    this.madeForDraw?.push(array);
    return array;
  }

  /**
   * Runs `work` on the stream that draws, and adds the arrays that it makes to `made`. It may read only those, and what
   * was complete at the last wait. Other kernels may read them after the next.
   */
  drawing<R>(made: DeviceArray[], work: () => R): R {
    this.madeForDraw = made;
    try {
      return this.transfers.drawing(work);
    } finally {
      this.madeForDraw = undefined;
    }
  }

  /** Integers whose every byte is `byte`. */
  filled(length: number, byte: number): DeviceArray<Int32Array> {
    const to = this.array(Int32Array, length);
    this.addon.fill({ to, byte, bytes: to.bytes });
    return to;
  }

  /** Starts copying an array unless it is there. One to `keep` stays for the job, where the placement says. */
  send(array: HostArray | OnDevice<HostArray>, keep = false): DeviceArray {
    if (!ArrayBuffer.isView(array)) return array as DeviceArray;
    const pool = keep && this.placement === "pinned" ? this.memory.pinned : this.memory.arrays;
    const copy = (): DeviceArray[] => {
      const bound = array instanceof Int32Array ? this.host.indexBound({ indices: array }) : undefined;
      return [Object.assign(this.upload(array, pool), { bound })];
    };
    return this.copies.get(array, [], copy, keep)[0];
  }

  /** A copy for the caller to free, of an array that will not come again. */
  upload(array: HostArray, pool = this.memory.arrays): DeviceArray {
    const copy = this.array(array.constructor as HostArrayType<HostArray>, array.length, pool);
    this.transfers.write(copy, array);
    return copy;
  }

  /** For the next kernel. */
  span(array: HostArray | OnDevice<HostArray>, keep = false): DeviceArray {
    return this.transfers.claim(this.send(array, keep));
  }

  edges({ offsets, sources, weights }: Edges, keep = false): SpanEdges {
    return {
      offsets: this.span(offsets, keep),
      sources: this.span(sources, keep),
      weights: weights && this.span(weights, keep),
    };
  }

  /** Runs `work`, and frees the arrays that it passes to `temporary`. */
  scoped<R>(work: (temporary: <A extends { free(): void }>(array: A) => A) => R): R {
    const held: { free(): void }[] = [];
    try {
      return work((array) => {
        held.push(array);
        return array;
      });
    } finally {
      for (const array of held) array.free();
    }
  }

  private allocate(pool: MemoryPool, bytes: number): Allocation {
    const allocation = this.memory.allocate(pool, bytes);
    let live = true;
    const free = (): void => {
      if (live && pool === this.memory.drawn) this.transfers.whenIdle(allocation.free);
      else if (live) this.transfers.reclaim(allocation).free();
      live = false;
    };
    return { region: allocation.region, offset: allocation.offset, free };
  }
}
