// Which models are loaded, within a memory budget, and which is loaded next.

import os from "node:os";
import { LRUCache } from "lru-cache";
import type { ModelRow } from "../../db/entities.js";
import { missing } from "../../db/versions.js";
import { Problem } from "../../spec/problem.js";
import type { WorkerContext } from "../context.js";
import { remove } from "../upkeep/data-folder.js";
import { overBudget } from "./budget.js";
import { Placement } from "./placement.js";
import { type ServedModel, Slot } from "./slot.js";
import { loadSize, type Workload } from "./workload.js";

export interface PoolSettings {
  budgetBytes: number;
  /** How long a load at first goes on while nobody waits for it. */
  lingerMs: number;
}

/** Each uses every core, but with two a brief load need not wait for a long one. */
const LARGE_LOADS_AT_ONCE = Math.max(2, Math.floor(os.availableParallelism() / 4));

const nameOf = (model: ModelRow, datasetId: string | null): string => `${model.id}.${datasetId}`;

const shuttingDown = (): Problem =>
  new Problem(503, "shutting-down", "The server is shutting down. Ask again once it is back.");

export class ModelPool {
  readonly placement: Placement;
  loads = 0;
  /** Least recently used first. */
  readonly #slots = new Set<Slot>();
  readonly #served = new LRUCache<string, ServedModel>({ max: 1000 });
  readonly #removals = new Set<Promise<void>>();
  #slotsMade = 0;
  /** Nothing waits for a request to end: no load, and no eviction. */
  #isSettled = true;
  /** In the way of an awaited load. They take no new long request, or overlapping ones would keep them for ever. */
  #draining: Slot[] = [];
  #isClosed = false;

  constructor(
    private readonly context: WorkerContext,
    private readonly settings: PoolSettings,
  ) {
    this.placement = new Placement(context, settings.budgetBytes, this.#slots, () => this.#rebalance());
  }

  get loaded(): Slot[] {
    return [...this.#slots].filter(({ state, process }) => state === "loaded" && process?.alive);
  }

  findLoaded(model: ModelRow, datasetId: string | null): ServedModel | undefined {
    const slot = this.#find(nameOf(model, datasetId), false);
    return slot?.state === "loaded" ? slot.served : undefined;
  }

  async describe(model: ModelRow, datasetId: string | null): Promise<ServedModel> {
    const name = nameOf(model, datasetId);
    const known = this.#served.get(name);
    if (known) return known;
    const dataset = datasetId ? await this.context.database.datasets.get(model.project, datasetId) : undefined;
    const history = { lingerMs: this.settings.lingerMs, isolatedUntil: 0 };
    const served = this.#served.get(name) ?? {
      name,
      model,
      datasetId,
      ...history,
      ...loadSize(model, dataset?.report),
    };
    this.#served.set(name, served);
    return served;
  }

  /** The copy that is to do this work, which may have yet to load. It stays until `release` is called, once. */
  acquire(served: ServedModel, kind: Workload["kind"]): { slot: Slot; release(): void } {
    this.assertOpen();
    const isBackground = kind === "blocking" && this.#hasRoomInBackground(served);
    const found = this.#find(served.name, isBackground, kind === "short" ? [] : this.#draining);
    const slot = found ?? new Slot(`${served.name}.${this.#slotsMade++}`, served, isBackground);
    const longUsers = kind === "short" ? 0 : 1;
    slot.users++;
    slot.longUsers += longUsers;
    clearTimeout(slot.linger);
    this.#touch(slot);
    if (!found) this.#rebalance();
    const release = (): void => {
      slot.users--;
      slot.longUsers -= longUsers;
      if (slot.users === 0 && slot.state !== "loaded" && !slot.isRetired) this.#linger(slot);
      if (!this.#isSettled) this.#rebalance();
    };
    return { slot, release };
  }

  /** Whether somebody waits for a load that needs this copy's room. */
  isDraining(slot: Slot): boolean {
    return this.#draining.includes(slot);
  }

  /**
   * Keeps a model that is being replaced, beyond the budget if need be, until the returned function is first called.
   * Then it is the first to go if it was replaced, and otherwise the last.
   */
  spare(modelId: string): (wasReplaced: boolean) => void {
    const spared = this.loaded.filter(({ served }) => served.model.id === modelId);
    for (const slot of spared) slot.successors++;
    return (wasReplaced) => {
      if (spared.length === 0) return;
      const favored = [...this.#slots].filter((slot) => spared.includes(slot) !== wasReplaced);
      for (const slot of favored) this.#touch(slot);
      for (const slot of spared.splice(0)) slot.successors--;
      this.#rebalance();
    };
  }

  /** A process started after `close` would keep the server from exiting. */
  assertOpen(): void {
    if (this.#isClosed) throw shuttingDown();
  }

  async forget(id: string): Promise<void> {
    const slots = [...this.#slots].filter(({ served }) => served.model.id === id || served.datasetId === id);
    for (const slot of slots) this.#cancel(slot, missing(slot.served.model.id === id ? "model" : "dataset", id));
    await Promise.all(slots.map(({ loading }) => loading));
    this.#rebalance();
    await Promise.all(this.#removals);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const slot of this.#slots) slot.retire(shuttingDown());
    await Promise.all([this.placement.stopAll(), ...[...this.#slots].map(({ loading }) => loading)]);
    for (const slot of this.#slots) this.#evict(slot);
    await Promise.all(this.#removals);
  }

  #touch(slot: Slot): void {
    this.#slots.delete(slot);
    this.#slots.add(slot);
  }

  /** A loaded copy goes before one that waits to take its place. */
  #find(name: string, isBackground: boolean, except: Slot[] = []): Slot | undefined {
    let waiting: Slot | undefined;
    for (const slot of this.#slots) {
      if (slot.served.name !== name || slot.isBackground !== isBackground) continue;
      if (!slot.isUsable || except.includes(slot)) continue;
      if (slot.state === "loaded") return slot;
      waiting ??= slot;
    }
    return waiting;
  }

  /** A large model without room for a second copy does blocking work in its first, where it holds up only itself. */
  #hasRoomInBackground(served: ServedModel): boolean {
    if (served.isSmall || this.#find(served.name, true)) return true;
    const first = this.#find(served.name, false);
    if (first && this.placement.hasCompany(first)) return true;
    const heldBytes = [...this.#slots].reduce((sum, { bytes }) => sum + bytes, 0);
    return heldBytes + served.bytes <= this.settings.budgetBytes;
  }

  /** A client that gives up may ask again. The wait doubles whenever it was in vain, so the slowest retries succeed too. */
  #linger(slot: Slot): void {
    slot.linger = setTimeout(() => {
      slot.served.lingerMs = Math.min(2 * slot.served.lingerMs, 2 ** 31 - 1);
      this.#cancel(slot);
      this.#rebalance();
    }, slot.served.lingerMs);
  }

  #cancel(slot: Slot, reason?: Problem): void {
    slot.retire(reason);
    if (slot.state === "loading" && !this.placement.hasCompany(slot)) slot.process?.stop();
  }

  /** Those that must go for the budget's sake, if `incoming` is to be loaded. Second copies go first, and busy ones last. */
  #surplus(incoming?: Slot): Slot[] {
    const held = [...this.#slots].filter(({ state, successors }) => state !== "queued" && successors === 0).reverse();
    const byClaim = held.sort(
      (a, b) => Number(a.isBackground) - Number(b.isBackground) || Number(b.users > 0) - Number(a.users > 0),
    );
    return overBudget(incoming ? [incoming, ...byClaim] : byClaim, this.settings.budgetBytes);
  }

  /** Evicts those that nobody uses, and gives the others. */
  #evictIdle(slots: Slot[]): Slot[] {
    for (const slot of slots) if (slot.users === 0 && slot.state !== "loading") this.#evict(slot);
    return slots.filter((slot) => this.#slots.has(slot));
  }

  #rebalance(): void {
    if (this.#isClosed) return;
    this.#draining = [];
    const leaving = [
      ...this.#evictIdle([...this.#slots].filter(({ isUsable }) => !isUsable)),
      ...this.#evictIdle(this.#surplus()),
    ];
    const queued = [...this.#slots].filter(({ state, isUsable }) => state === "queued" && isUsable);
    for (const slot of queued) if (slot.isSmall) this.#load(slot);
    // In order of arrival, but those that somebody waits for go first.
    const line = queued
      .filter(({ isSmall }) => !isSmall)
      .sort((a, b) => Number(b.users > 0) - Number(a.users > 0) || a.queuedAt - b.queuedAt);
    const waiting: Slot[] = [];
    for (const slot of line) {
      if ((waiting.length === 0 || this.#mayOvertake(slot, waiting)) && this.#makeRoom(slot)) this.#load(slot);
      else waiting.push(slot);
    }
    this.#isSettled = leaving.length === 0 && waiting.length === 0;
  }

  /** Whether it fits beside the busy models now, and beside those `ahead` later, so that it holds up none of them. */
  #mayOvertake(incoming: Slot, ahead: Slot[]): boolean {
    const staying = [...this.#slots].filter(
      ({ state, users, isSmall, successors }) =>
        state !== "queued" && successors === 0 && (users > 0 || isSmall || state === "loading"),
    );
    const { budgetBytes } = this.settings;
    const fitsNow = overBudget([...staying, incoming], budgetBytes).length === 0;
    return fitsNow && !overBudget([...ahead, ...staying, incoming], budgetBytes).includes(incoming);
  }

  /** Whether a large model can be loaded now. Memory is freed first, so that the peak keeps to the budget too. */
  #makeRoom(incoming: Slot): boolean {
    const loading = [...this.#slots].filter(({ state, isSmall }) => state === "loading" && !isSmall);
    if (loading.length >= LARGE_LOADS_AT_ONCE) return false;
    const inTheWay = this.#evictIdle(this.#surplus(incoming).filter(({ isSmall }) => !isSmall));
    // A stream of short requests would never leave it idle.
    for (const slot of inTheWay) if (slot.state === "loaded" && slot.longUsers === 0) slot.retire();
    if (incoming.users > 0) this.#draining.push(...inTheWay.filter(({ state }) => state === "loaded"));
    return inTheWay.length === 0 && !this.placement.isFreeing;
  }

  #load(slot: Slot): void {
    this.loads++;
    slot.loading = slot.load(this.context, this.placement.processFor(slot)).then(() => this.#rebalance());
  }

  #evict(slot: Slot): void {
    const { key, process, folder } = slot;
    slot.retire();
    // Only the end of a process gives its tensors' memory back to the system. If the call fails, that has come.
    if (this.placement.hasCompany(slot)) process?.call({ kind: "unload", key }).catch(() => {});
    else process?.stop();
    this.#slots.delete(slot);
    if (!folder) return;
    const removal: Promise<void> = Promise.resolve(process?.alive ? undefined : process?.ended)
      .then(() => remove(folder))
      .catch((err) => this.context.log.warn({ err }, "An evicted model's files could not be removed"))
      .then(() => void this.#removals.delete(removal));
    this.#removals.add(removal);
  }
}
