// A fixed number of feature rows in front of the store. When it is full, the least recently used row makes way.

import { type Indices, onHost } from "../graph/block.js";
import { zeroVariable } from "../ops/params.js";
import { rowWidth, takeRows } from "../ops/rows.js";
import { kernels } from "../tensor/active.js";
import type { CachedRows, RowCache } from "../tensor/device.js";
import { type Tensor, tidy, type Variable, variable } from "../tensor/tensor.js";

export interface Lookup {
  /** For each id, its slot before this lookup; 0 for a miss. */
  slots: Int32Array;
  /** Places among the ids. */
  misses: Int32Array;
  /** The slots given to the first misses; the others find no room. */
  admitted: Int32Array;
}

/** Which row each slot holds. */
class Residents {
  private readonly slotOf: Int32Array;
  private readonly rowOf: Int32Array;
  /** A ring through the slots, from least to most recently used, closed by the extra entry `size`. */
  private readonly older: Int32Array;
  private readonly newer: Int32Array;

  constructor(
    rows: number,
    private readonly size: number,
  ) {
    this.slotOf = new Int32Array(rows).fill(-1);
    this.rowOf = new Int32Array(size).fill(-1);
    this.older = new Int32Array(size + 1).map((_, slot) => (slot + size) % (size + 1));
    this.newer = new Int32Array(size + 1).map((_, slot) => (slot + 1) % (size + 1));
  }

  /** `ids` are distinct. A lookup never evicts its own rows. */
  lookUp(ids: Int32Array): Lookup {
    const [slots, misses] = [new Int32Array(ids.length), new Int32Array(ids.length)];
    let missed = 0;
    for (let i = 0; i < ids.length; i++) {
      const slot = this.slotOf[ids[i]];
      if (slot < 0) misses[missed++] = i;
      else slots[i] = this.use(slot);
    }
    const admitted = new Int32Array(Math.min(missed, this.size - (ids.length - missed)));
    for (let i = 0; i < admitted.length; i++) {
      const slot = this.use(this.newer[this.size]);
      if (this.rowOf[slot] >= 0) this.slotOf[this.rowOf[slot]] = -1;
      this.rowOf[slot] = ids[misses[i]];
      this.slotOf[ids[misses[i]]] = slot;
      admitted[i] = slot;
    }
    return { slots, misses: misses.subarray(0, missed), admitted };
  }

  private use(slot: number): number {
    const { older, newer, size } = this;
    newer[older[slot]] = newer[slot];
    older[newer[slot]] = older[slot];
    older[slot] = older[size];
    newer[slot] = size;
    newer[older[size]] = slot;
    older[size] = slot;
    return slot;
  }
}

/** Where missing rows come from. `read` is called once for each request, even if nothing is missing. */
export interface RowStore {
  count: number;
  width: number;
  read(ids: Int32Array): Tensor;
}

export const storeOf = (table: Tensor): RowStore => ({
  count: table.shape[0],
  width: rowWidth(table),
  read: (ids) => takeRows(table, ids),
});

export class FeatureCache implements RowCache {
  private readonly residents: Residents;
  private readonly rows: Variable;

  constructor(
    private readonly store: RowStore,
    size: number,
  ) {
    const slots = Math.min(size, store.count);
    this.residents = new Residents(store.count, slots);
    this.rows = zeroVariable([slots, store.width]);
  }

  request(wanted: Indices): () => CachedRows {
    const ids = onHost(wanted);
    const { slots, misses, admitted } = this.residents.lookUp(ids);
    const missing = this.store.read(misses.map((place) => ids[place]));
    return () => {
      const rows = tidy(() => variable(takeRows(this.rows, slots)));
      kernels().putRows(rows, misses, missing);
      kernels().putRows(this.rows, admitted, missing);
      missing.dispose();
      return { rows, missed: () => misses.length / ids.length };
    };
  }

  dispose(): void {
    this.rows.dispose();
  }
}
