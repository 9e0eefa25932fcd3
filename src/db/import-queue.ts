import type { ProblemBody } from "../spec/problem.js";
import { DatasetEntity, type DatasetRow } from "./entities.js";
import { countCrash, type Fence, HELD, LeasedQueue } from "./leased-queue.js";

export type Imported = Pick<DatasetRow, "kind" | "counts" | "warnings" | "report">;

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

  async succeed(fence: Fence, { kind, counts, warnings, report }: Imported): Promise<boolean> {
    const held = await this.endLease(fence, (manager, { id }) =>
      manager.update(DatasetEntity, id, { status: "ready", kind, counts, warnings, report, error: null }),
    );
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
