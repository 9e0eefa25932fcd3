import fs from "node:fs";
import path from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { openDurably } from "../../src/db/embedded/durable.js";
import { freshStorage } from "./databases.js";

it("reaches the operating system's fsync before a commit is acknowledged", async () => {
  const storage = await freshStorage("embedded");
  onTestFinished(storage.dispose);
  const database = await openDurably(path.join(storage.dataDir, "database"));
  await database.exec("CREATE TABLE t (n integer)");
  const fsync = vi.spyOn(fs, "fsyncSync");
  await database.exec("BEGIN; INSERT INTO t VALUES (1)");
  expect(fsync).not.toHaveBeenCalled();
  await database.exec("COMMIT");
  expect(fsync).toHaveBeenCalled();
  await database.close();
});
