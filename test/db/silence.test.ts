import { once } from "node:events";
import net, { type AddressInfo } from "node:net";
import pg from "pg";
import { pino } from "pino";
import { describe, expect, it, type TestContext } from "vitest";
import { Database } from "../../src/db/database.js";
import { isOutage } from "../../src/db/outage.js";
import type { Job } from "../../src/spec/job-reply.js";
import { communities, form } from "../api/client.js";
import { ServerProcess, WorkerProcess } from "../e2e/process.js";
import { freshStorage, type Storage } from "./databases.js";

/** A relay in front of a test's Postgres, whose connections can stay open and carry nothing. */
class SilentRelay {
  /** Whether new connections are silent too. */
  isDeaf = false;
  readonly #sockets: net.Socket[] = [];
  readonly #server = net.createServer({ allowHalfOpen: true }, (near) => {
    this.#sockets.push(near.on("error", () => {}));
    if (this.isDeaf) return;
    const { host, port } = this.target;
    const far = host.startsWith("/") ? net.connect(`${host}/.s.PGSQL.${port}`) : net.connect(port, host);
    this.#sockets.push(far.on("error", () => {}));
    near.pipe(far).pipe(near);
  });

  constructor(private readonly target: pg.Client) {}

  /** Gives the URL through the relay. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    const { user, password, database } = this.target;
    const { port } = this.#server.address() as AddressInfo;
    return `postgres://${user}:${encodeURIComponent(password ?? "")}@127.0.0.1:${port}/${database}`;
  }

  silenceOpenConnections(): void {
    for (const socket of this.#sockets) socket.unpipe().pause();
  }

  close(): void {
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
  }
}

async function behindRelay({
  onTestFinished,
}: TestContext): Promise<{ relay: SilentRelay; direct: Storage; url: string }> {
  const direct = await freshStorage("postgres");
  const relay = new SilentRelay(new pg.Client(direct.databaseUrl));
  onTestFinished(() => direct.dispose().finally(() => relay.close()));
  return { relay, direct, url: await relay.listen() };
}

describe.skipIf(!process.env.TEST_DATABASE_URL).concurrent("Silent connections (needs TEST_DATABASE_URL)", () => {
  it("are logged and replaced all at once, and their locks are freed", async (context) => {
    const { relay, url } = await behindRelay(context);
    const logged: string[] = [];
    const log = pino({}, { write: (line: string) => void logged.push(line) });
    const database = await Database.open({ url }, log);
    context.onTestFinished(() => database.close());
    const { source } = database;
    await Promise.all(Array.from({ length: 10 }, () => source.query("SELECT pg_sleep(0.1)")));
    const failure = await source
      .transaction(async (manager) => {
        await manager.query("LOCK TABLE jobs");
        relay.silenceOpenConnections();
        await manager.query("SELECT 1");
      })
      .catch((error) => error);
    expect(isOutage(failure)).toBe(true);
    expect(logged.join()).toContain("gone silent");
    expect(await source.query("SELECT count(*)::int FROM jobs")).toEqual([{ count: 0 }]);
  }, 40_000);

  it("are told from a query that is only slow", async (context) => {
    const database = await Database.open({ url: (await behindRelay(context)).url }, pino({ level: "silent" }));
    context.onTestFinished(() => database.close());
    expect(await database.source.query("SELECT 1 AS n FROM pg_sleep(12)")).toEqual([{ n: 1 }]);
  });

  it("hold up a worker's next job for under 30 s", async (context) => {
    const { relay, direct, url } = await behindRelay(context);
    const server = await ServerProcess.start(direct, { NODEWISE_CONCURRENCY: "0" });
    context.onTestFinished(async () => void (await server.stop()));
    const worker = await WorkerProcess.start({ ...direct, databaseUrl: url });
    context.onTestFinished(async () => void (await worker.stop("SIGKILL")));
    const { client } = server;
    await client.ok("POST", "/v1/datasets", { body: form({ name: "g", ...communities(30) }) });
    relay.silenceOpenConnections();
    const silentFrom = Date.now();
    const job: Job = await client.run({ dataset: "g", stop: { epochs: 1 } });
    expect(job).toMatchObject({ status: "succeeded", attempts: 1 });
    expect(Date.parse(job.startedAt ?? "") - silentFrom).toBeLessThan(30_000);
  });

  it("do not keep a server from heeding SIGTERM, though no new one is answered either", async (context) => {
    const { relay, direct, url } = await behindRelay(context);
    const server = await ServerProcess.start({ ...direct, databaseUrl: url });
    context.onTestFinished(async () => void (await server.stop("SIGKILL")));
    relay.isDeaf = true;
    relay.silenceOpenConnections();
    const silentFrom = Date.now();
    expect(await server.stop()).toBe(0);
    expect(Date.now() - silentFrom).toBeLessThan(30_000);
  });
});
