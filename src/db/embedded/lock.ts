// PGlite takes no lock, and two openers corrupt its folder. The lock is a listening Unix socket: the kernel ends it
// with its process, so it cannot go stale as a pid file does, and it holds between containers that share a volume.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 30_000;

/** What the process behind a lock says of itself. One that is starting or leaving is worth waiting for. */
export type Standing = "serving" | "passing";

function ask(socketFile: string): Promise<Standing | "dead"> {
  return new Promise((resolve) => {
    const socket = net.connect(socketFile).setTimeout(2000, () => socket.destroy());
    socket.on("data", (answer) => resolve(answer.toString() === "serving" ? "serving" : "passing"));
    socket.on("error", ({ code }: NodeJS.ErrnoException) => {
      resolve(code === "ECONNREFUSED" || code === "ENOENT" ? "dead" : "passing");
    });
    socket.on("close", () => resolve("passing"));
  });
}

async function askRivals(own: string): Promise<Standing[]> {
  const rivals: Standing[] = [];
  for (const name of fs.readdirSync(".")) {
    if (!name.endsWith(".lock") || name === own) continue;
    const answer = await ask(name);
    if (answer === "dead") fs.rmSync(name, { force: true });
    else rivals.push(answer);
  }
  return rivals;
}

/**
 * Locks the working directory, in which paths are short enough for a socket, until the process ends; false if it is
 * taken. Each contender listens before it looks for others, so two can never both see none.
 */
export async function lockWorkingDirectory(standing: () => Standing): Promise<boolean> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const own = `${randomBytes(8).toString("hex")}.lock`;
    let held = false;
    const server = net.createServer((socket) => socket.on("error", () => {}).end(held ? standing() : "passing"));
    await once(server.listen(own), "listening");
    const rivals = await askRivals(own);
    // A rival that asked between our bind and our listen has taken our file for a dead one.
    held = rivals.length === 0 && fs.existsSync(own);
    if (held) return true;
    server.close();
    if (rivals.includes("serving") || Date.now() > deadline) return false;
    await sleep(50 + 100 * Math.random());
  }
}
