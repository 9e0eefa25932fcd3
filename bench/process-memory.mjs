// The resident memory of a process and its descendants, from Linux's /proc. It includes the mapped files' pages.
import fs from "node:fs";

const LOOK_MS = 100;

/** Empty for a process that has just ended. */
function read(file) {
  try {
    return fs.readFileSync(file, "utf8");
  } catch {
    return "";
  }
}

function withDescendants(pid) {
  const children = read(`/proc/${pid}/task/${pid}/children`).split(" ").filter(Boolean);
  return [pid, ...children.flatMap(withDescendants)];
}

function nameOf(pid) {
  const command = read(`/proc/${pid}/cmdline`);
  return command.includes("/db/embedded/") ? "database" : (/([\w-]+)\.js/.exec(command)?.[1] ?? pid);
}

const bytesOf = (status, field) => 1024 * Number(new RegExp(`^${field}:\\s+(\\d+)`, "m").exec(status)?.[1] ?? 0);

/** Returns a function that stops watching, and gives each process's peak so far, and the most that all held at once. */
export function watchMemory(root) {
  const peaks = new Map();
  let together = 0;
  function look() {
    let resident = 0;
    for (const pid of withDescendants(root)) {
      const status = read(`/proc/${pid}/status`);
      const bytes = bytesOf(status, "VmHWM");
      if (bytes > 0) peaks.set(pid, { name: pid === root ? "server" : nameOf(pid), bytes });
      resident += bytesOf(status, "VmRSS");
    }
    together = Math.max(together, resident);
  }
  const timer = setInterval(look, LOOK_MS);
  return () => {
    clearInterval(timer);
    look();
    return { processes: [...peaks.values()], together };
  };
}

/** The sum over a server's predictors, in bytes. RSS counts the pages that they share once for each. */
export function predictorMemory(root) {
  const pids = withDescendants(root).filter((pid) => nameOf(pid) === "predictor");
  return pids.reduce((sum, pid) => sum + bytesOf(read(`/proc/${pid}/status`), "VmRSS"), 0);
}
