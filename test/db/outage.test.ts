import fs from "node:fs";
import path from "node:path";
import pg from "pg";
import { QueryFailedError } from "typeorm";
import { expect, it } from "vitest";
import { isOutage, persist } from "../../src/db/outage.js";
import { isDiskFull } from "../../src/spec/disk-full.js";
import { Problem } from "../../src/spec/problem.js";
import { freshStorage } from "./databases.js";

const errorOf = (message: string, fields = {}): Error => Object.assign(new Error(message), fields);
const inQuery = (message: string, fields = {}): Error => new QueryFailedError("SELECT 1", [], errorOf(message, fields));

it.each([
  ["a shutdown", inQuery("terminating connection", { code: "57P01" }), true, false],
  ["a recovery", errorOf("the database system is starting up", { code: "57P03" }), true, false],
  ["a broken connection", inQuery("Connection terminated unexpectedly"), true, false],
  ["a reset", inQuery("read ECONNRESET", { code: "ECONNRESET", syscall: "read" }), true, false],
  ["a duplicate", inQuery("duplicate key", { code: "23505" }), false, false],
  ["a client that left", errorOf("aborted", { code: "ECONNRESET" }), false, false],
  ["a missing file", errorOf("no such file", { code: "ENOENT", syscall: "open" }), false, false],
  ["a full table", inQuery("could not extend file", { code: "53100" }), false, true],
  ["a wrapped write", new Error("failed", { cause: errorOf("", { code: "EDQUOT", syscall: "write" }) }), false, true],
  ["a native write", errorOf("ftruncate: No space left on device"), false, true],
  ["a user's words", new Problem(422, "invalid-cell", '"No space left on device" is no number'), false, false],
])("tells what %s is", (_, error, outage, full) => {
  expect([isOutage(error), isDiskFull(error)]).toEqual([outage, full]);
});

it("takes the driver's failure to connect for an outage", async () => {
  const error = await new pg.Client({ host: import.meta.dirname }).connect().catch((cause) => cause);
  expect(isOutage(error)).toBe(true);
});

it("repeats an action through an outage, but not after another error or once given up", async () => {
  const [away, refused] = [inQuery("Connection terminated"), inQuery("duplicate key", { code: "23505" })];
  const failing =
    (...errors: Error[]) =>
    async (): Promise<string> =>
      errors.length > 0 ? Promise.reject(errors.shift()) : "stored";
  const { signal } = new AbortController();
  expect(await persist(failing(away), signal)).toBe("stored");
  await expect(persist(failing(refused), signal)).rejects.toBe(refused);
  await expect(persist(failing(away), AbortSignal.abort())).rejects.toBe(away);
});

it("starts the embedded database again, with all that it had stored, when its log cannot be written", async () => {
  const storage = await freshStorage("embedded");
  const database = await storage.open();
  const query = (sql: string): Promise<unknown> => database.source.query(sql);
  await query("CREATE TABLE kept AS SELECT 1 AS n");
  // In the way of the next segment, as a full disk would be. PGlite's process id is always 42.
  const obstacle = path.join(storage.dataDir, "database/data/pg_wal/xlogtemp.42");
  fs.mkdirSync(obstacle);
  await query("SELECT pg_switch_wal()");
  await expect(query("INSERT INTO kept VALUES (2)")).rejects.toThrow();
  fs.rmdirSync(obstacle);
  expect(await persist(() => query("SELECT n FROM kept"), AbortSignal.timeout(100_000))).toEqual([{ n: 1 }]);
  await database.close();
  await storage.dispose();
});
