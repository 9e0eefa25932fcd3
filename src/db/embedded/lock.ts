// PGlite takes no lock, and two openers corrupt its folder. The lock is a listening Unix socket: the kernel ends it
// with its process, so it cannot go stale as a pid file does, and it holds between containers that share a volume.
// Nothing can tell a dead host from one that is paused or cut off, so another host's lock is never taken over.
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { canJudge, type Host, hostOf, lockName, thisHost } from "./lock-name.js";

const PATIENCE_MS = 30_000;

/** What the process behind a lock says of itself. One that is starting or leaving is worth waiting for. */
export type HolderState = "serving" | "passing";

function ask(socketFile: string): Promise<HolderState | "dead"> {
  return new Promise((resolve) => {
    const socket = net.connect(socketFile).setTimeout(2000, () => socket.destroy());
    socket.on("data", (answer) => resolve(answer.toString() === "serving" ? "serving" : "passing"));
    socket.on("error", ({ code }: NodeJS.ErrnoException) => {
      resolve(code === "ECONNREFUSED" || code === "ENOENT" ? "dead" : "passing");
    });
    socket.on("close", () => resolve("passing"));
  });
}

interface Rival {
  lock: string;
  state: HolderState | "elsewhere";
}

async function askRivals(own: string, here: Host): Promise<Rival[]> {
  const rivals: Rival[] = [];
  for (const lock of fs.readdirSync(".")) {
    if (!lock.endsWith(".lock") || lock === own) continue;
    const state = await ask(lock);
    if (state !== "dead") rivals.push({ lock, state });
    else if (canJudge(here, hostOf(lock) ?? here)) fs.rmSync(lock, { force: true });
    else rivals.push({ lock, state: "elsewhere" });
  }
  return rivals;
}

function refusal({ lock, state }: Rival, here: Host): Error {
  const { name } = hostOf(lock) ?? here;
  const wayOut = "Stop it, set NODEWISE_DATA_DIR to another folder, or share a Postgres through DATABASE_URL.";
  if (state !== "elsewhere") return new Error(`it is in use by another nodewise process, on ${name}. ${wayOut}`);
  const ifGone = `If you are sure that it no longer runs there, delete ${path.resolve(lock)}.`;
  return new Error(`it is held by a nodewise process on another host, ${name}. ${wayOut} ${ifGone}`);
}

/** For a reader that takes no lock. Another host's writes may reach this one late, or out of order. */
export function assertNotHeldElsewhere(folder: string): void {
  const here = thisHost();
  for (const lock of fs.readdirSync(folder)) {
    const holder = hostOf(lock);
    if (!holder || canJudge(here, holder)) continue;
    throw new Error(
      `The embedded database in ${folder} is held by a nodewise process on another host, ${holder.name}. ` +
        `Run this command there. If you are sure that it no longer runs there, delete ${path.join(folder, lock)}.`,
    );
  }
}

/**
 * Locks the working directory, in which paths are short enough for a socket, until the process ends. Throws if it is
 * taken. Each contender listens before it looks for others, so two can never both see none.
 */
export async function lockWorkingDirectory(state: () => HolderState): Promise<void> {
  const here = thisHost();
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const own = lockName(here);
    let held = false;
    const server = net.createServer((socket) => socket.on("error", () => {}).end(held ? state() : "passing"));
    await once(server.listen(own), "listening");
    const rivals = await askRivals(own, here);
    // A rival that asked between our bind and our listen has taken our file for a dead one.
    held = rivals.length === 0 && fs.existsSync(own);
    if (held) {
      // So that the folder can move to another host.
      process.once("exit", () => fs.rmSync(own, { force: true }));
      return;
    }
    server.close();
    const holder = rivals.find((rival) => rival.state !== "passing" || Date.now() > deadline);
    if (holder) throw refusal(holder, here);
    await sleep(50 + 100 * Math.random());
  }
}
