// A thread that ends its process once the parent is gone. The main thread may be too busy to notice for minutes.
import { workerData } from "node:worker_threads";

const parent: number = workerData;

setInterval(() => {
  if (process.ppid !== parent) process.kill(process.pid, "SIGKILL");
}, 200);
