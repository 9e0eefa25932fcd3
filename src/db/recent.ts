import type { Changes, Topic } from "./changes.js";

/** How long another process's change can go unseen, when its announcement is lost. */
const FRESH_MS = 1000;
const MOST_ROWS = 10_000;

/** Remembers what a frequent query found, so that a prediction need not wait for the database. */
export class Recent<Row> {
  readonly #rows = new Map<string, { row: Promise<Row>; until: number }>();

  /** Whoever changes the rows must announce `topic` once that is committed. */
  constructor(changes: Changes, topic: Topic) {
    changes.on(topic, () => this.#rows.clear());
  }

  /** Callers share the row, and must not change it. A `read` that throws is not remembered. */
  get(key: string, read: () => Promise<Row>): Promise<Row> {
    const now = performance.now();
    const known = this.#rows.get(key);
    if (known && now < known.until) return known.row;
    if (this.#rows.size >= MOST_ROWS) this.#rows.clear();
    const row = read();
    this.#rows.set(key, { row, until: now + FRESH_MS });
    row.catch(() => this.#rows.get(key)?.row === row && this.#rows.delete(key));
    return row;
  }
}
