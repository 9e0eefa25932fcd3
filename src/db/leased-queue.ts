import type { DataSource, EntityManager, EntitySchema } from "typeorm";
import { Problem, type ProblemBody } from "../spec/problem.js";
import type { Changes } from "./changes.js";
import { isPostgres } from "./connection.js";
import type { Checkpoint, WorkRow } from "./entities.js";

/** One attempt at one row. A write under a fence does nothing once that attempt has ended or been replaced. */
export type Fence = Pick<WorkRow, "id" | "attempt">;

/** The SQL condition for "this attempt still holds the row", with the fence as $1 and $2. */
export const HELD = "id = $1 AND attempt = $2 AND lease_until IS NOT NULL";

/** The state of a row's lease, for the code that clears up after its attempts. */
export interface LeaseState {
  attempt: number;
  /** That attempt is under way. */
  held: boolean;
  ended: boolean;
  checkpoint?: Checkpoint | null;
  /** Of a job. */
  succeeded?: boolean;
}

const NEW_LEASE = "now() + interval '10 seconds'";
const MAX_CRASHES = 3;

/** A table whose rows workers take in turn, each under a lease that lapses unless it is renewed. */
export abstract class LeasedQueue<Row extends WorkRow> {
  abstract readonly table: "jobs" | "datasets";
  protected abstract readonly entity: EntitySchema<Row>;
  /** The status of a row that waits for a worker, and of one that has a worker. */
  protected abstract readonly statuses: { waiting: string; held: string };
  /** SQL for which waiting row comes first. */
  protected readonly order: string = "ordinal";

  constructor(
    protected readonly source: DataSource,
    protected readonly changes: Changes,
  ) {}

  /** Starts an attempt at the first waiting row, if there is one. */
  abstract claim(): Promise<Row | undefined>;

  /** Ends an attempt that reached no verdict. `crash` says why it died; without it, it was handed back. */
  abstract release(fence: Fence, crash?: string): Promise<void>;

  /** The row with its lease renewed, or undefined when the attempt no longer holds it. */
  async renew({ id, attempt }: Fence): Promise<{ cancelRequested: boolean } | undefined> {
    const cancelRequested = this.table === "jobs" ? "cancel_requested" : "false";
    const [rows] = await this.source.query<[{ cancelRequested: boolean }[]]>(
      `UPDATE ${this.table} SET lease_until = ${NEW_LEASE} WHERE ${HELD}
       RETURNING ${cancelRequested} AS "cancelRequested"`,
      [id, attempt],
    );
    return rows[0];
  }

  /** The attempts under way, and whether each has missed its heartbeats. */
  attempts(): Promise<(Fence & { lapsed: boolean })[]> {
    return this.source.query(
      `SELECT id, attempt, lease_until < now() AS lapsed FROM ${this.table}
       WHERE status = $1 AND lease_until IS NOT NULL`,
      [this.statuses.held],
    );
  }

  /** Undefined if there is no such row. */
  async leaseState(id: string): Promise<LeaseState | undefined> {
    const { waiting, held } = this.statuses;
    const [leaseState] = await this.source.query<LeaseState[]>(
      `SELECT attempt, lease_until IS NOT NULL AS held, status NOT IN ($2, $3) AS ended
       ${this.table === "jobs" ? ", checkpoint, status = 'succeeded' AS succeeded" : ""} FROM ${this.table} WHERE id = $1`,
      [id, waiting, held],
    );
    return leaseState;
  }

  /** One that Postgres ends if this process freezes in it, since its locks would keep a successor from the row. */
  protected transaction<Value>(work: (manager: EntityManager) => Promise<Value>): Promise<Value> {
    return this.source.transaction(async (manager) => {
      if (isPostgres(this.source)) await manager.query("SET LOCAL idle_in_transaction_session_timeout = '5s'");
      return work(manager);
    });
  }

  /** `condition` is SQL whose `values` are $2 on. */
  protected async takeLease(
    manager: EntityManager,
    condition = "true",
    values: unknown[] = [],
  ): Promise<Row | undefined> {
    const [[taken]] = await manager.query<[{ id: string }[]]>(
      `UPDATE ${this.table} SET attempt = attempt + 1, lease_until = ${NEW_LEASE}
       WHERE id = (SELECT id FROM ${this.table} WHERE status = $1 AND lease_until IS NULL AND ${condition}
                   ORDER BY ${this.order} LIMIT 1 FOR UPDATE SKIP LOCKED)
       RETURNING id`,
      [this.statuses.waiting, ...values],
    );
    return taken && this.#read(manager, taken.id);
  }

  /** Gives up the lease and applies `conclude` in one transaction. False when the attempt no longer held the row. */
  protected async endLease(
    { id, attempt }: Fence,
    conclude: (manager: EntityManager, row: Row) => Promise<unknown>,
  ): Promise<boolean> {
    const held = await this.transaction(async (manager) => {
      const sql = `UPDATE ${this.table} SET lease_until = NULL WHERE ${HELD}`;
      const [, count] = await manager.query<[unknown, number]>(sql, [id, attempt]);
      if (count > 0) await conclude(manager, await this.#read(manager, id));
      return count > 0;
    });
    if (held) this.changes.announce(`status:${id}`, `events:${id}`, `queue:${this.table}`);
    return held;
  }

  #read(manager: EntityManager, id: string): Promise<Row> {
    return manager.createQueryBuilder(this.entity, "item").where({ id }).getOneOrFail();
  }
}

/** The row's count of crashes after this attempt, and the error to fail with when that is too many. */
export function countCrash(row: WorkRow, crash: string | undefined): { crashes: number; error: ProblemBody | null } {
  const crashes = row.crashes + (crash ? 1 : 0);
  if (crashes < MAX_CRASHES) return { crashes, error: null };
  const detail = `Given up after ${crashes} crashed attempts; the server's log has more. The last: ${crash}`;
  return { crashes, error: new Problem(500, "crashed", detail).toJSON() };
}
