// Runs other programs.
import { spawn, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** What a program prints, or nothing if it is missing or fails. Loading cuBLAS from a cold disk is slow. */
export function outputOf(program, ...args) {
  const { status, stdout } = spawnSync(program, args, { encoding: "utf8", timeout: 90_000 });
  return status === 0 ? stdout.trim() : undefined;
}

/** Shows and keeps the output, and gives `onOutput` all of it so far. `failure` says how it ended, unless that was well. */
export function run([program, ...args], { seconds, onOutput }) {
  // In a group of its own, so that its children can be ended with it.
  const child = spawn(program, args, { cwd: ROOT, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  let failure;
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (text) => {
      output += text;
      process.stdout.write(text);
      onOutput?.(output);
    });
  const stop = (reason) => {
    failure = reason;
    try {
      process.kill(-child.pid, "SIGKILL");
    } catch {
      // It has just ended.
    }
  };
  const onExit = () => stop("the check ended");
  const timer = setTimeout(stop, seconds * 1000, `it was stopped after ${seconds} s`);
  process.prependListener("exit", onExit);
  child.on("error", ({ message }) => {
    failure = message;
  });
  return new Promise((resolve) =>
    child.on("close", (status, signal) => {
      clearTimeout(timer);
      process.off("exit", onExit);
      resolve({ output, failure: failure ?? (status === 0 ? undefined : `it ended with ${signal ?? status}`) });
    }),
  );
}
