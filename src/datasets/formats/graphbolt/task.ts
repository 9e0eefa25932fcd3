// A task's train, validation and test sets give the split, and the labels of their nodes.
import { SPLIT_CODES } from "../../../engine/graph/data.js";
import { widthOf } from "../../arrays/npy.js";
import { quoted } from "../../refusals.js";
import type { SetArrays } from "../numbered/sets.js";
import type { OnDiskDataset, Task } from "./metadata.js";

const SETS = [
  ["train_set", SPLIT_CODES.train],
  ["validation_set", SPLIT_CODES.val],
  ["test_set", SPLIT_CODES.test],
] as const;

export interface NodeTask {
  /** `nodeType` is a position in `graph.nodes`. */
  sets: (SetArrays & { nodeType: number })[];
  classes?: number;
}

/** Undefined unless every set holds single nodes; those of a link task hold pairs. */
function openSets(dataset: OnDiskDataset, task: Task): NodeTask["sets"] | undefined {
  const sets: NodeTask["sets"] = [];
  for (const [key, code] of SETS) {
    for (const { type, data } of task[key] ?? []) {
      if (type && dataset.metadata.graph.edges.some((edges) => edges.type === type)) return undefined;
      const seedsItem = data.find(({ name }) => name === "seeds" || name === "seed_nodes");
      const seeds = seedsItem && dataset.array(seedsItem);
      if (!seeds || widthOf(seeds) !== 1) return undefined;
      const labels = data.find(({ name }) => name === "labels");
      const nodeType = dataset.typeIndex("node", type, `A ${key}`);
      sets.push({ nodeType, code, seeds, labels: labels && dataset.array(labels) });
    }
  }
  return sets.length > 0 ? sets : undefined;
}

/** The first task on nodes, with a warning for each of the others. */
export function readNodeTask(dataset: OnDiskDataset, warnings: string[]): NodeTask | undefined {
  let found: NodeTask | undefined;
  for (const [i, task] of (dataset.metadata.tasks ?? []).entries()) {
    const sets = found ? undefined : openSets(dataset, task);
    if (sets) found = { sets, classes: task.num_classes ?? undefined };
    else {
      const name = task.name ? quoted(task.name) : `number ${i + 1}`;
      warnings.push(
        `${dataset.file.name}: left out the task ${name}. Only the first task on nodes is read; a link job splits the graph's own edges.`,
      );
    }
  }
  return found;
}
