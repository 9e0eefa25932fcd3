// An Idempotency-Key is stored on the row that it created, so the two cannot part, and it lasts as long as the row.
import { QueryFailedError, type Repository } from "typeorm";
import { Problem } from "../spec/problem.js";
import type { WorkRow } from "./entities.js";

export interface Idempotency {
  idempotencyKey: string;
  fingerprint: string;
}

type Keyed = Pick<WorkRow, "id" | "idempotencyKey" | "fingerprint">;

const UNIQUE_VIOLATION = "23505";

export function keyReused(key: string, id: string): Problem {
  const detail = `Idempotency-Key "${key}" was used for ${id}, with a different request. Use a new key.`;
  return new Problem(422, "idempotency-key-reused", detail);
}

/** The row that this key has already created. A 422 if that was for another request. */
export async function findCreated<Row extends Keyed>(
  rows: Repository<Row>,
  project: string,
  { idempotencyKey, fingerprint }: Idempotency,
): Promise<Row | null> {
  const row = await rows.createQueryBuilder().where({ project, idempotencyKey }).getOne();
  if (!row || row.fingerprint === fingerprint) return row;
  throw keyReused(idempotencyKey, row.id);
}

/** The row that this key has already created, or else a new one from `create`, which must store the key on it. */
export async function createOnce<Row extends Keyed>(
  rows: Repository<Row>,
  project: string,
  idempotency: Idempotency | undefined,
  create: () => Promise<Row>,
): Promise<Row> {
  if (!idempotency) return create();
  const findEarlier = (): Promise<Row | null> => findCreated(rows, project, idempotency);
  try {
    return (await findEarlier()) ?? (await create());
  } catch (error) {
    const raced = error instanceof QueryFailedError && error.driverError.code === UNIQUE_VIOLATION;
    const winner = raced && (await findEarlier());
    if (!winner) throw error;
    return winner;
  }
}
