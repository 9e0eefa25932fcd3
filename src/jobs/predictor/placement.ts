// The predictor processes, and which of them a model is loaded into.

import type { WorkerContext } from "../context.js";
import { PredictorProcess } from "./process.js";
import type { Slot } from "./slot.js";

/** A process costs some 70 MB. Once there is one for each such part of the budget, models up to that size pair up. */
const BYTES_PER_PROCESS = 256 * 2 ** 20;
const PAIRING_FROM = { least: 2, most: 8 };
const ISOLATION_MS = 10 * 60_000;

const isIsolated = ({ served }: Slot): boolean => served.isolatedUntil > Date.now();
const mayPair = (slot: Slot): boolean => !slot.isBackground && !isIsolated(slot) && slot.bytes <= BYTES_PER_PROCESS;

export class Placement {
  crashes = 0;
  readonly #processes = new Set<PredictorProcess>();
  /** Those for small models, by family or "background". They stay when empty. */
  readonly #shared = new Map<string, PredictorProcess>();
  readonly #pairingFrom: number;

  /** `slots` come least recently used first. */
  constructor(
    private readonly context: WorkerContext,
    budgetBytes: number,
    private readonly slots: ReadonlySet<Slot>,
    private readonly onEnded: () => void,
  ) {
    const affordable = Math.floor(budgetBytes / BYTES_PER_PROCESS);
    this.#pairingFrom = Math.min(PAIRING_FROM.most, Math.max(PAIRING_FROM.least, affordable));
  }

  get count(): number {
    return this.#processes.size;
  }

  /** Whether a process has been stopped, and still holds its memory. */
  get isFreeing(): boolean {
    return [...this.#processes].some(({ alive }) => !alive);
  }

  processFor(slot: Slot): PredictorProcess {
    if (!slot.isSmall || isIsolated(slot)) return this.#partnerFor(slot) ?? this.start(slot.isBackground);
    const name = slot.isBackground ? "background" : slot.served.family;
    const known = this.#shared.get(name);
    const process = known?.alive ? known : this.start(slot.isBackground);
    this.#shared.set(name, process);
    return process;
  }

  /** Whether its process is there for other models too. */
  hasCompany(slot: Slot): boolean {
    const { process } = slot;
    if (!process) return false;
    return this.#isShared(process) || [...this.slots].some((other) => other !== slot && other.process === process);
  }

  start(isBackground = false): PredictorProcess {
    const onCrash = (key: string | undefined): void => {
      this.crashes++;
      for (const slot of this.slots) if (slot.key === key) slot.served.isolatedUntil = Date.now() + ISOLATION_MS;
    };
    const process = new PredictorProcess(this.context.entries.predictor, this.context.log, { isBackground, onCrash });
    this.#processes.add(process);
    void process.ended.then(() => {
      this.#processes.delete(process);
      this.onEnded();
    });
    return process;
  }

  async stopAll(): Promise<void> {
    for (const process of this.#processes) process.stop();
    await Promise.all([...this.#processes].map(({ ended }) => ended));
  }

  #isShared(process: PredictorProcess): boolean {
    return [...this.#shared.values()].includes(process);
  }

  /** The process that has been left alone the longest, since a load will hold it up. */
  #partnerFor(slot: Slot): PredictorProcess | undefined {
    if (!mayPair(slot)) return undefined;
    const open = new Set<PredictorProcess>();
    for (const other of this.slots) {
      const { process } = other;
      if (!process?.alive || this.#isShared(process) || !mayPair(other)) continue;
      open.delete(process);
      open.add(process);
    }
    return open.size >= this.#pairingFrom ? [...open][0] : undefined;
  }
}
