// Draws batches on a device without waiting for it. A draw has several stages, and each needs sizes from the one before.
// So as many batches are under way as a draw has stages, and a step takes each one stage further. The step's own wait,
// for its loss, brings all their sizes.
//
//   step 7 computes batch 7, and queues stage 3 of batch 8, stage 2 of batch 9 and stage 1 of batch 10
import type { Drawing } from "../samplers/kind.js";
import type { Batch, BatchRequest } from "../tasks/task.js";

/** Lists `count` batches from the one that is due, as they are now expected. */
export type Upcoming = (count: number) => BatchRequest[];

/** Beyond these, a very deep model's batches wait for their last stages. */
const MOST_AHEAD = 64;

export const requestKey = ({ epoch, from, to, index }: BatchRequest): string => `${epoch}:${from}:${to}:${index}`;

export class DrawPipeline {
  private readonly begun = new Map<string, Drawing<Batch>>();
  private stages = 0;

  constructor(private readonly begin: (request: BatchRequest) => Drawing<Batch>) {}

  take(request: BatchRequest): Batch {
    const key = requestKey(request);
    const drawing = this.begun.get(key) ?? this.begin(request);
    this.begun.delete(key);
    this.stages = drawing.stages;
    return drawing.finish();
  }

  /** To be called once between two waits, where a step takes `batchesPerStep`. */
  advance(upcoming: Upcoming, batchesPerStep: number): void {
    const requests = upcoming(Math.min(MOST_AHEAD, this.stages * batchesPerStep));
    const keys = requests.map(requestKey);
    this.cancel(keys);
    try {
      for (const [i, key] of keys.entries()) {
        const drawing = this.begun.get(key) ?? this.begin(requests[i]);
        this.begun.set(key, drawing);
        drawing.advance();
      }
    } catch (error) {
      this.cancel();
      throw error;
    }
  }

  /** Frees the batches that are under way, except those with the `wanted` keys. */
  cancel(wanted: string[] = []): void {
    for (const [key, drawing] of this.begun) {
      if (wanted.includes(key)) continue;
      drawing.cancel();
      this.begun.delete(key);
    }
  }
}
