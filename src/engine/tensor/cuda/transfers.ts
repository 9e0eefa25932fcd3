// Copies between host and device. They pass through pinned buffers, since a copy of pageable memory makes the host wait.
import type { Addon, Matrix, Place } from "../../native/binding.js";
import type { CudaAddon } from "../../native/cuda-binding.js";
import type { Later } from "../kernels.js";
import type { Allocation } from "../memory-pool.js";
import type { DeviceMemory } from "./memory.js";

/** The streams: for a step's kernels, for copies to the device and from it, and for drawing batches. */
export const COMPUTE = 0;
const AHEAD = 1;
const BEHIND = 2;
export const DRAW = 3;
/** A larger array is copied from where it lies. */
export const LARGEST_STAGED = 32 * 2 ** 20;
/** Buffers are reused only after a wait, which is forced once they hold this much. */
const MOST_STAGED = 2 ** 30;

/** Any bytes as the one row of floats that the cpu addon copies. */
function asRow(
  { region, offset }: Place,
  { buffer, byteOffset, byteLength }: ArrayBufferView,
): { matrix: Matrix; values: Float32Array } {
  const values = new Float32Array(buffer, byteOffset, byteLength / 4);
  return { matrix: { region, offset, rows: 1, columns: values.length }, values };
}

export class Transfers {
  /** Where kernels and copies are queued. */
  stream = COMPUTE;
  private sendingAhead = false;
  /** Whether the next wait must take in the stream that draws. */
  private drew = false;
  /** The copies on the second stream that kernels do not yet wait for. */
  private readonly travelling: (Place & { bytes: number; done(): void })[] = [];
  /** The sources of the copies on the third stream. */
  private readonly leaving: Place[] = [];
  private readonly afterWait: (() => void)[] = [];

  constructor(
    private readonly addon: CudaAddon,
    private readonly host: Addon,
    private readonly memory: DeviceMemory,
  ) {}

  /** Returns once all queued kernels have run, and all that was sent behind them has arrived. */
  wait(): void {
    this.seeOff();
    if (this.drew) this.addon.follow({ stream: COMPUTE, leader: DRAW });
    this.drew = this.stream === DRAW;
    this.addon.synchronize({ stream: COMPUTE });
    for (const finish of this.afterWait.splice(0)) finish();
  }

  /** Calls `finish` once all that is queued so far has run. */
  whenIdle(finish: () => void): void {
    this.afterWait.push(finish);
  }

  /** What `work` queues runs beside the step's kernels, in no order with them until the next wait. */
  drawing<R>(work: () => R): R {
    this.drew = true;
    this.use(DRAW);
    try {
      return work();
    } finally {
      this.use(COMPUTE);
    }
  }

  /** To be called before memory is freed. */
  reclaim<P extends Place>(place: P): P {
    if (this.leaving.some(({ region, offset }) => region === place.region && offset === place.offset)) this.seeOff();
    return this.claim(place);
  }

  /** To be called before a kernel uses this memory. */
  claim<P extends Place>(place: P): P {
    const { region, offset } = place;
    if (this.travelling.some((own) => own.region === region && offset >= own.offset && offset < own.offset + own.bytes))
      this.settle();
    return place;
  }

  /** What `work` writes travels on the second stream, beside the kernels that are queued next. */
  ahead(work: () => void): void {
    // Otherwise the kernels that read the batch before would have to wait for this one too.
    this.settle();
    this.sendingAhead = true;
    try {
      work();
    } finally {
      this.sendingAhead = false;
    }
  }

  write(to: Place, values: ArrayBufferView): void {
    const bytes = values.byteLength;
    if (bytes > LARGEST_STAGED) this.addon.copy({ to, from: values, bytes, stream: this.stream });
    else this.stage(to, bytes, (buffer) => this.host.write(asRow(buffer, values)));
  }

  /** Copies what `fill` puts in a pinned buffer. `whole` is the start of the operand that `to` is a piece of. */
  stage(to: Place, bytes: number, fill: (buffer: Place) => void, whole = to, mostStaged?: number): void {
    if (bytes === 0) return;
    const from = this.buffer(bytes, mostStaged);
    const stream = this.sendingAhead ? AHEAD : this.stream;
    if (stream === AHEAD)
      this.travelling.push({
        region: to.region,
        offset: whole.offset,
        bytes: to.offset + bytes - whole.offset,
        done: from.free,
      });
    else this.afterWait.push(from.free);
    fill(from);
    // Queued kernels may still use the memory's last content.
    if (stream === AHEAD) this.addon.follow({ stream, leader: COMPUTE });
    this.addon.copy({ to, from, bytes, stream });
  }

  /** A pinned buffer, to be freed after a wait. One is forced first if the buffers would hold more than `mostStaged`. */
  buffer(bytes: number, mostStaged = MOST_STAGED): Allocation {
    if (this.memory.staging.liveBytes + bytes > mostStaged) {
      this.settle();
      this.wait();
    }
    return this.memory.staging.allocate(bytes);
  }

  /** A pinned buffer for a kernel that is queued before the next wait, which frees it. */
  lend(bytes: number): Place {
    const buffer = this.buffer(bytes);
    this.afterWait.push(buffer.free);
    return buffer;
  }

  /** Copies part of `source` to pinned memory on the third stream, beside the kernels that are queued next. */
  sendBehind(to: Place, source: Place, start: number, bytes: number, arrived: () => void): void {
    this.addon.follow({ stream: BEHIND, leader: COMPUTE });
    this.addon.copy({ to, from: { region: source.region, offset: source.offset + start }, bytes, stream: BEHIND });
    this.leaving.push(source);
    this.afterWait.push(arrived);
  }

  readLater<T extends ArrayBufferView>(from: Place, values: T): Later<T> {
    const bytes = values.byteLength;
    const to = bytes > LARGEST_STAGED ? undefined : this.memory.staging.allocate(bytes);
    let arrived = false;
    this.addon.copy({ to: to ?? values, from: this.claim(from), bytes, stream: this.stream });
    this.afterWait.push(() => {
      if (to) this.host.read(asRow(to, values));
      to?.free();
      arrived = true;
    });
    return () => {
      if (!arrived) this.wait();
      return values;
    };
  }

  private use(stream: number): void {
    this.stream = stream;
    this.addon.useStream({ stream });
  }

  private seeOff(): void {
    if (this.leaving.splice(0).length > 0) this.addon.follow({ stream: COMPUTE, leader: BEHIND });
  }

  private settle(): void {
    if (this.travelling.length > 0) this.addon.follow({ stream: COMPUTE, leader: AHEAD });
    for (const { done } of this.travelling.splice(0)) this.afterWait.push(done);
  }
}
