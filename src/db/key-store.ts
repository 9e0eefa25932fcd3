import { createHash, createHmac, randomBytes } from "node:crypto";
import type { DataSource, Repository } from "typeorm";
import type { Page, PageRequest } from "../spec/list.js";
import { Problem } from "../spec/problem.js";
import { recordAction } from "./actions.js";
import type { Changes } from "./changes.js";
import { type Idempotency, keyReused } from "./idempotency.js";
import { isId, newId } from "./ids.js";
import { readPage } from "./pages.js";
import { QueryCache } from "./query-cache.js";
import { KeyEntity, type KeyRow } from "./team-entities.js";

/** Starts every secret, so that logs and secret scanners can tell one. */
export const SECRET_PREFIX = "nwk_";

type NewKey = Pick<KeyRow, "project" | "role" | "name">;

const hashOf = (secret: string): string => createHash("sha256").update(secret).digest("hex");
const sign = (key: string, ...parts: string[]): string =>
  createHmac("sha256", key).update(JSON.stringify(parts)).digest("hex");

export class KeyStore {
  readonly #rows: Repository<KeyRow>;
  readonly #cache: QueryCache<KeyRow | null>;

  constructor(
    private readonly source: DataSource,
    private readonly changes: Changes,
  ) {
    this.#rows = source.getRepository(KeyEntity);
    this.#cache = new QueryCache(changes, "rows:keys");
  }

  /**
   * The secret is random, unless the request may be repeated. Then it is derived from the sender's own secret and the
   * Idempotency-Key, neither of which is stored, so that the same sender alone can be given it again.
   */
  async create(key: NewKey, sender: string, idempotency?: Idempotency): Promise<{ row: KeyRow; secret: string }> {
    const secretOf = (id: string): string =>
      SECRET_PREFIX +
      (idempotency ? sign(sender, "secret", idempotency.idempotencyKey, id) : randomBytes(32).toString("hex"));
    const id = newId("key");
    const secret = secretOf(id);
    const idempotencyDigest = idempotency && sign(sender, "request", idempotency.idempotencyKey);
    const values = { ...key, id, hash: hashOf(secret), idempotencyDigest, fingerprint: idempotency?.fingerprint };
    return this.source.transaction(async (manager) => {
      await manager.createQueryBuilder().insert().into(KeyEntity).values(values).orIgnore().execute();
      const row = await manager.findOneByOrFail(KeyEntity, idempotencyDigest ? { idempotencyDigest } : { id });
      if (idempotency && row.fingerprint !== idempotency.fingerprint)
        throw keyReused(idempotency.idempotencyKey, row.id);
      await recordAction(manager, row);
      return { row, secret: row.id === id ? secret : secretOf(row.id) };
    });
  }

  /** The key that has this secret, unless it has been revoked. */
  find(secret: string): Promise<KeyRow | null> {
    const hash = hashOf(secret);
    return this.#cache.get(hash, () => this.#rows.findOneBy({ hash }));
  }

  /** Without a project, every project's. */
  list(project: string | undefined, page: PageRequest): Promise<Page<KeyRow>> {
    return readPage(this.#rows, { project }, page);
  }

  /** Without a project, any project's. */
  async revoke(project: string | undefined, id: string): Promise<KeyRow> {
    const row = isId(id, "key") && (await this.#rows.findOneBy({ id, ...(project && { project }) }));
    // What was sent is not repeated, since it may be the secret.
    if (!row)
      throw new Problem(404, "key-not-found", "No key has this id. GET /v1/keys lists the keys, with their ids.");
    await this.source.transaction(async (manager) => {
      // One at a time, or two keys that revoke each other would deadlock.
      await manager.query("LOCK TABLE keys IN SHARE ROW EXCLUSIVE MODE");
      // First, since a key may revoke itself.
      await recordAction(manager, row);
      await manager.delete(KeyEntity, id);
    });
    this.changes.announce("rows:keys");
    return row;
  }
}
