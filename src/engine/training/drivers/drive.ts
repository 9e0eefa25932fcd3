// A task trains on sampled batches in one process. A driver replaces the pieces of it that another way of running changes.
import { type Evaluation, nodeEvaluation } from "../../tasks/node/evaluation.js";
import type { LabelledNodes, Task } from "../../tasks/task.js";
import { gasDriver } from "./gas.js";
import { labelsDriver } from "./labels.js";
import { replicaDriver, shardDriver } from "./ranks.js";

type Driver = Partial<Task> & { dispose?(): void };

function evaluationOf(nodes: LabelledNodes): Evaluation {
  const { network, split, board, group } = nodes;
  if (group.shard) return shardDriver(group.shard, nodes);
  const alone = nodeEvaluation(network, split, board);
  return group.ranks.size > 1 ? replicaDriver(alone, nodes) : alone;
}

function driverFor({ nodes }: Task): Driver {
  if (!nodes) return {};
  if (nodes.partition) return gasDriver(nodes, nodes.partition);
  if (nodes.labels) return labelsDriver(nodes, nodes.labels, evaluationOf);
  return nodes.group.shard || nodes.group.ranks.size > 1 ? evaluationOf(nodes) : {};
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
