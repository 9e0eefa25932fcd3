// Where a search's trials run: in the job's own process, and in further ones while its worker has cores and memory idle.
// Small models use several threads poorly, so trials side by side are faster than each in turn on every core.

import { setTimeout as sleep } from "node:timers/promises";
import type { TensorFile } from "../../engine/storage/safetensors.js";
import type { Examples } from "../../engine/tasks/definition.js";
import { backend } from "../../engine/tensor/active.js";
import type { Proposal } from "../../planning/search/trials.js";
import { sum } from "../../spec/sums.js";
import type { Share } from "../runs/context.js";
import { runTrial, type TrialOrder } from "./trial.js";
import { TrialProcess, type TrialSetting } from "./trial-process.js";

/** Between looks at the share and reports of progress, when nothing ends. */
const TICK_MS = 250;

/** Without a process, it is the job's own. */
interface Slot {
  process?: TrialProcess;
  /** The estimate of its largest trial, since tensor memory is never given back. */
  bytes: number;
  threads: number;
  work?: { done: Promise<void>; proposal?: Proposal };
}

/** A string says how the trial's process died. */
export type Ended = { proposal: Proposal; result: TensorFile | string };

export class TrialPool {
  private readonly local: Slot = { bytes: 0, threads: 1 };
  private further: Slot[] = [];
  private readonly ended: Ended[] = [];
  private readonly closing = new AbortController();
  private failure?: unknown;
  private share: Share = { cores: 1, memoryBytes: 0 };

  constructor(
    private readonly examples: Examples,
    private readonly setting: TrialSetting,
    private readonly mostAtOnce: number,
    /** The estimate for the default trial. */
    private readonly usualBytes: number,
  ) {}

  private get slots(): Slot[] {
    return [this.local, ...this.further];
  }

  private get width(): number {
    const { cores, memoryBytes } = this.share;
    return Math.max(1, Math.min(this.mostAtOnce, cores, Math.floor(memoryBytes / this.usualBytes)));
  }

  private get bytes(): number {
    return sum(this.slots.map(({ bytes }) => bytes));
  }

  /** The numbers of the trials that have started, and that `wait` has not handed back. */
  get running(): number[] {
    const started = this.slots.flatMap(({ work }) => work?.proposal ?? []);
    return [...started, ...this.ended.map(({ proposal }) => proposal)].map(({ number }) => number);
  }

  get isIdle(): boolean {
    return this.slots.every(({ work }) => !work) && this.ended.length === 0 && !this.failure;
  }

  get hasRoom(): boolean {
    return this.slots.some(({ work }) => !work) || this.slots.length < this.width;
  }

  /** Ends the processes that the share has no room for. Their trials are forgotten, and so start again. */
  async keepWithin(share: Share): Promise<void> {
    this.share = share;
    const dead = this.further.filter(({ process, work }) => !process?.isAlive && !work);
    for (const slot of dead) await this.retire(slot);
    while (this.further.length > 0 && (this.slots.length > this.width || this.bytes > share.memoryBytes))
      await this.retire(this.further.find(({ work }) => !work) ?? this.further[this.further.length - 1]);
  }

  /** False if no process is free that has the memory. The job's own always has, since the others make way for it. */
  start(proposal: Proposal, order: Omit<TrialOrder, "threads">, bytes: number): boolean {
    const slot = this.slots.find(({ work }) => !work) ?? { bytes: 0, threads: 1 };
    const isLocal = slot === this.local;
    if (!isLocal && this.bytes + Math.max(0, bytes - slot.bytes) > this.share.memoryBytes) return false;
    if (!isLocal && !slot.process) {
      slot.process = new TrialProcess(this.setting);
      this.further.push(slot);
    }
    slot.bytes = Math.max(slot.bytes, bytes);
    slot.threads = Math.floor(this.share.cores / this.width);
    const whole = { ...order, threads: slot.threads };
    this.occupy(slot, proposal, async (signal) => {
      const result = await (slot.process?.run(whole) ?? runTrial(this.examples, whole, signal));
      if (this.slots.includes(slot)) this.ended.push({ proposal, result });
    });
    return true;
  }

  /** Starts other work on the examples, if the job's own process is free. */
  startLocally(work: (signal: AbortSignal) => Promise<void>): void {
    if (!this.local.work) this.occupy(this.local, undefined, work);
  }

  /** For some work to end, or for a moment. Meanwhile the job's own process has all the cores that the others leave. */
  async wait(): Promise<Ended[]> {
    const busy = this.further.filter(({ work }) => work);
    backend().setThreads?.(Math.max(1, this.share.cores - sum(busy.map(({ threads }) => threads))));
    if (this.ended.length === 0 && !this.failure)
      await Promise.race([sleep(TICK_MS), ...this.slots.flatMap(({ work }) => work?.done ?? [])]);
    if (this.failure) throw this.failure;
    return this.ended.splice(0);
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.all([this.local.work?.done, ...this.further.map((slot) => this.retire(slot))]);
    backend().setThreads?.(this.share.cores);
  }

  private occupy(slot: Slot, proposal: Proposal | undefined, work: (signal: AbortSignal) => Promise<void>): void {
    // The job's own process begins a turn later, so that the others have their trials before it is busy.
    const done = (slot.process ? Promise.resolve() : sleep(0))
      .then(() => work(this.closing.signal))
      .catch((error) => {
        if (this.slots.includes(slot)) this.failure ??= error;
      })
      .finally(() => {
        slot.work = undefined;
      });
    slot.work = { done, proposal };
  }

  private async retire(slot: Slot): Promise<void> {
    this.further = this.further.filter((other) => other !== slot);
    await slot.process?.close();
  }
}
