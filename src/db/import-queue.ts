import type { ProblemBody } from "../spec/problem.js";
import { namesakesOf, settleUpload } from "./dataset-naming.js";
import { DatasetEntity, type DatasetRow } from "./entities.js";
import { countCrash, type Fence, HELD, LeasedQueue } from "./leased-queue.js";

export interface Imported extends Pick<DatasetRow, "kind" | "counts" | "warnings" | "report"> {
  /** The id of the namesake of which this is a later state. */
  continues?: string;
  /** Its segments are worth merging. */
  isMergeDue?: boolean;
}

const LONGEST_PAUSE_MS = 5 * 60_000;

/** Datasets that are still importing. They queue as jobs do, so an acknowledged upload outlives a restart. */
export class ImportQueue extends LeasedQueue<DatasetRow> {
  readonly table = "datasets";
  protected readonly entity = DatasetEntity;
  protected readonly statuses = { waiting: "importing", held: "importing" };
  /** When this process may try each postponed import again. */
  readonly #postponed = new Map<string, number>();

  claim(): Promise<DatasetRow | undefined> {
    for (const [id, until] of this.#postponed) if (until <= Date.now()) this.#postponed.delete(id);
    return this.takeLease(this.source.manager, "id <> ALL($2)", [[...this.#postponed.keys()]]);
  }

  /** Leaves a dataset importing, with the `error` that holds it up. The pause doubles with each attempt. */
  async postpone(fence: Fence, error: ProblemBody): Promise<void> {
    const pauseMs = Math.min(500 * 2 ** fence.attempt, LONGEST_PAUSE_MS);
    this.#postponed.set(fence.id, Date.now() + pauseMs);
    setTimeout(() => this.changes.wake("queue:datasets"), pauseMs + 10).unref();
    await this.endLease(fence, (manager, { id }) => manager.update(DatasetEntity, id, { error }));
  }

  async recordProgress({ id, attempt }: Fence, progress: DatasetRow["progress"]): Promise<void> {
    await this.source.query(`UPDATE datasets SET progress = $3 WHERE ${HELD}`, [id, attempt, JSON.stringify(progress)]);
  }

  /** The ids of the datasets that an upload without a name may be a new version of. */
  namesakes(dataset: DatasetRow): Promise<string[]> {
    return namesakesOf(this.source.manager, dataset);
  }

  /** Whether a later version has been built on a dataset, or is being. */
  async isBase(id: string): Promise<boolean> {
    const later = "SELECT 1 FROM datasets WHERE source->'base'->>'id' = $1 AND status <> 'failed' LIMIT 1";
    return (await this.source.query<unknown[]>(later, [id])).length > 0;
  }

  async succeed(fence: Fence, imported: Imported): Promise<boolean> {
    const { kind, counts, report } = imported;
    const held = await this.endLease(fence, async (manager, dataset) => {
      const settled = await settleUpload(manager, dataset, imported);
      await manager.update(DatasetEntity, dataset.id, {
        status: "ready",
        kind,
        counts,
        report,
        error: null,
        ...settled,
      });
    });
    if (held) this.changes.announce("rows:datasets");
    return held;
  }

  fail(fence: Fence, error: ProblemBody): Promise<boolean> {
    return this.endLease(fence, (manager, { id }) => manager.update(DatasetEntity, id, { status: "failed", error }));
  }

  async release(fence: Fence, crash?: string): Promise<void> {
    await this.endLease(fence, (manager, dataset) => {
      const { crashes, error } = countCrash(dataset, crash);
      return manager.update(DatasetEntity, dataset.id, { status: error ? "failed" : "importing", crashes, error });
    });
  }
}
