// A task trains on sampled batches in one process. A driver replaces the pieces of it that another way of running changes.
import type { Task } from "../../tasks/task.js";
import { gasDriver } from "./gas.js";
import { replicaDriver, shardDriver } from "./ranks.js";

type Driver = Partial<Task> & { dispose?(): void };

function driverFor(task: Task): Driver {
  const { nodes } = task;
  if (!nodes) return {};
  const { ranks, shard } = nodes.group;
  if (nodes.partition) return gasDriver(nodes, nodes.partition);
  if (shard) return shardDriver(shard, nodes);
  return ranks.size > 1 ? replicaDriver(task, nodes) : {};
}

/** Lends `run` the task as its driver runs it. */
export async function drive<Result>(task: Task, run: (driven: Task) => Promise<Result>): Promise<Result> {
  const { dispose, ...replaced } = driverFor(task);
  try {
    return await run({ ...task, ...replaced });
  } finally {
    dispose?.();
  }
}
