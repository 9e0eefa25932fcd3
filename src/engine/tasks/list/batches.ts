// Batches of entities. All of a batch's are of one window, so they share their items' rows.

import { rowsUpTo } from "../../graph/block.js";
import { keyOf, shuffled } from "../../random.js";
import type { BatchRequest } from "../task.js";
import type { ListWindow } from "./snapshot.js";

export class ListBatches {
  private order = { epoch: 0, batches: [] as ListWindow[] };

  constructor(
    private readonly windows: ListWindow[],
    private readonly batchSize: number,
    private readonly seed: number,
  ) {}

  /** An epoch's length, as if every batch were full. */
  get itemCount(): number {
    return this.batchesIn(1).length * this.batchSize;
  }

  batchOf({ epoch, from }: BatchRequest): ListWindow {
    return this.batchesIn(epoch)[Math.floor(from / this.batchSize)];
  }

  /** Each window is dealt out anew, in batches of even sizes. */
  batchesIn(epoch: number): ListWindow[] {
    if (this.order.epoch === epoch) return this.order.batches;
    const batches = this.windows.flatMap(({ snapshot, entities }, w) => {
      const dealt = shuffled(entities, keyOf(this.seed, "entities", epoch, w));
      const length = Math.ceil(dealt.length / this.batchSize);
      const startOf = (batch: number): number => Math.floor((batch * dealt.length) / length);
      return Array.from({ length }, (_, b) => ({ snapshot, entities: dealt.subarray(startOf(b), startOf(b + 1)) }));
    });
    const order = shuffled(rowsUpTo(batches.length), keyOf(this.seed, "order", epoch));
    this.order = { epoch, batches: Array.from(order, (place) => batches[place]) };
    return this.order.batches;
  }
}
