import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { canJudge, type Host, hostOf, lockName, thisHost } from "../../src/db/embedded/lock-name.js";
import { verify } from "../../src/jobs/upkeep/backup/verify.js";
import { digestsIn } from "../releases/stores.js";
import { freshStorage } from "./databases.js";

/** A socket file that does not answer, as a dead process's is, and as a live one's is from another host. */
async function leaveLock(folder: string, host: Host): Promise<string> {
  const file = path.join(folder, lockName(host));
  const server = net.createServer().listen(path.join(folder, "s"));
  await once(server, "listening");
  fs.renameSync(path.join(folder, "s"), file);
  server.close();
  return file;
}

it("refuses a database that another host holds, names the host, and leaves no lock after a clean stop", async () => {
  const storage = await freshStorage("embedded");
  onTestFinished(() => storage.dispose());
  const folder = path.join(storage.dataDir, "database");
  const lock = await leaveLock(folder, { name: "gpu-7.example.com", machine: "aa", boot: "bb" });
  const before = digestsIn(folder);
  await expect(storage.open()).rejects.toThrow(/another host, gpu-7\.example\.com\./);
  await expect(verify(storage)).rejects.toThrow(`delete ${lock}`);
  expect(digestsIn(folder)).toEqual(before);

  fs.rmSync(lock);
  // What a power cut leaves.
  await leaveLock(folder, { ...thisHost(), boot: "cc" });
  await (await storage.open()).close();
  expect(fs.readdirSync(folder).filter((name) => name.endsWith(".lock"))).toEqual([]);
});

it.each([
  ["another container on this kernel", { name: "b", machine: "", boot: "1" }, true],
  ["this machine before it restarted", { name: "a", machine: "e", boot: "2" }, true],
  ["another machine of the same name", { name: "a", machine: "f", boot: "2" }, false],
  ["a clone of this machine", { name: "b.example.com", machine: "e", boot: "2" }, false],
])("knows whether it can judge the lock of %s", (_, holder, expected) => {
  expect(hostOf(lockName(holder))).toEqual(holder);
  expect(canJudge({ name: "a", machine: "e", boot: "1" }, holder)).toBe(expected);
});
