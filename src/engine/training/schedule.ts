// Where a run stands in its epochs, and which batch comes next.
import type { BatchRequest } from "../tasks/task.js";

export interface Cursor {
  /** Whole epochs done. */
  epochs: number;
  /** Items of the current epoch that are done. */
  position: number;
  /** Batches drawn in the whole run. */
  batches: number;
  batchSize: number;
}

export const startCursor = (batchSize: number): Cursor => ({ epochs: 0, position: 0, batches: 0, batchSize });

/** The epoch that the latest batch belongs to, counted from 1. */
export const currentEpoch = ({ epochs, position }: Cursor): number => epochs + Number(position > 0);

export class EpochPlan {
  constructor(
    readonly itemCount: number,
    private readonly dropLast: boolean,
    /** Batches of none are skipped. An epoch must have another. */
    readonly lossItems = ({ from, to }: BatchRequest): number => to - from,
  ) {}

  /** The items that an epoch visits. An epoch's only batch is never dropped. */
  itemsUsed(batchSize: number): number {
    const { itemCount } = this;
    return this.dropLast && itemCount > batchSize ? itemCount - (itemCount % batchSize) : itemCount;
  }

  /** The next batch that is not skipped; it starts at the epoch's end if there is none. */
  request({ epochs, position, batches, batchSize }: Cursor): BatchRequest {
    for (let from = position; ; from += batchSize) {
      const request = { epoch: epochs + 1, from, to: Math.min(from + batchSize, this.itemCount), index: batches };
      if (from >= this.itemCount || this.lossItems(request) > 0) return request;
    }
  }

  /** The cursor after its batch. A position of 0 means that the batch ended an epoch. */
  advance(cursor: Cursor): Cursor {
    const { to } = this.request(cursor);
    const ended = this.request({ ...cursor, position: to }).from >= this.itemsUsed(cursor.batchSize);
    return { ...cursor, epochs: cursor.epochs + Number(ended), position: ended ? 0 : to, batches: cursor.batches + 1 };
  }

  /** The next `count` batches. With `withinEpoch`, fewer if the epoch ends first. */
  ahead(cursor: Cursor, count: number, withinEpoch = false): BatchRequest[] {
    const requests: BatchRequest[] = [];
    let after = cursor;
    while (requests.length < count && !(withinEpoch && after.epochs > cursor.epochs)) {
      requests.push(this.request(after));
      after = this.advance(after);
    }
    return requests;
  }

  /** With the current epoch as a fraction. */
  epochsDone(cursor: Cursor): number {
    return cursor.epochs + cursor.position / this.itemsUsed(cursor.batchSize);
  }
}
