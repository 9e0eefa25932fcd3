import { LRUCache } from "lru-cache";
import type { Changes, Topic } from "./changes.js";

/** How long another process's change can go unseen, when its announcement is lost. */
const FRESH_MS = 1000;
const MOST_ROWS = 10_000;

/** Remembers what a frequent query found, so that a prediction need not wait for the database. */
export class QueryCache<Row> {
  readonly #rows = new LRUCache<string, Promise<Row>>({ max: MOST_ROWS, ttl: FRESH_MS, ttlResolution: 0 });

  /** Whoever changes the rows must announce `topic` once that is committed. */
  constructor(changes: Changes, topic: Topic) {
    changes.on(topic, () => this.#rows.clear());
  }

  /** Callers share the row, and must not change it. A `read` that throws is not remembered. */
  get(key: string, read: () => Promise<Row>): Promise<Row> {
    const known = this.#rows.get(key);
    if (known) return known;
    const row = read();
    this.#rows.set(key, row);
    row.catch(() => this.#rows.peek(key) === row && this.#rows.delete(key));
    return row;
  }
}
