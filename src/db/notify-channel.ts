import { randomBytes } from "node:crypto";
import type pg from "pg";
import type { Logger } from "pino";
import type { DataSource } from "typeorm";
import type { Topic } from "./changes.js";
import type { Connections } from "./postgres/connections.js";

const CHANNEL = "nodewise";
const RECONNECT_MS = 1000;

/** Sends changes to the other processes on one Postgres, by LISTEN and NOTIFY. Polling finds any that are lost. */
export class NotifyChannel {
  /** Begins each payload, so that a process can ignore its own. */
  readonly #sender = randomBytes(8).toString("hex");
  readonly #unsent = new Set<Topic>();
  #sending = Promise.resolve();
  #listener?: pg.Client;
  #retry?: NodeJS.Timeout;
  #closed = false;

  constructor(
    private readonly source: DataSource,
    private readonly connections: Connections,
    private readonly log: Logger,
  ) {}

  /** On a connection of its own, which is made again whenever it is lost. */
  async listen(hear: (topic: Topic) => void): Promise<void> {
    const { Client, ...config } = this.connections.config;
    const client = new Client({ ...config, application_name: "nodewise listener" });
    this.#listener = client;
    client.on("error", (error) => this.log.warn(`The connection that listens for changes was lost: ${error}`));
    client.on("notification", ({ payload = "" }) => {
      const [sender, topic] = payload.split(" ");
      if (topic && sender !== this.#sender) hear(topic as Topic);
    });
    client.once("end", () => {
      if (!this.#closed) this.#retry = setTimeout(() => void this.listen(hear), RECONNECT_MS);
    });
    try {
      await client.connect();
      await client.query(`LISTEN ${CHANNEL}`);
    } catch (error) {
      this.log.warn(`Changes are found by polling alone, until LISTEN works: ${error}`);
      await client.end();
    }
  }

  /** One statement is under way at a time, and the next takes all that has gathered. */
  send(topics: Topic[]): void {
    if (this.#closed) return;
    if (this.#unsent.size === 0) this.#sending = this.#sending.then(() => this.#flush());
    for (const topic of topics) this.#unsent.add(topic);
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#retry);
    await Promise.all([this.#sending, this.#listener?.end()]);
  }

  async #flush(): Promise<void> {
    const payloads = [...this.#unsent].map((topic) => `${this.#sender} ${topic}`);
    this.#unsent.clear();
    await this.source
      .query("SELECT pg_notify($1, payload) FROM unnest($2::text[]) AS payload", [CHANNEL, payloads])
      .catch((error) => this.log.warn(`Other processes could not be told of a change: ${error}`));
  }
}
