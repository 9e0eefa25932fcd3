// A task's train, validation and test sets give the split, and the labels of their nodes.
import { SPLIT_CODES } from "../../../engine/graph/data.js";
import { type NpyArray, readNpy, shapeOf, widthOf } from "../../arrays/npy.js";
import { quoted, refusal } from "../../refusals.js";
import type { OnDiskDataset, Task } from "./metadata.js";

const SETS = [
  ["train_set", SPLIT_CODES.train],
  ["validation_set", SPLIT_CODES.val],
  ["test_set", SPLIT_CODES.test],
] as const;

/** Row i of `array` is the label of node `nodes[i]`, or of node i. */
export interface LabelSource {
  array: NpyArray;
  nodes?: Int32Array;
}

export interface NodeTask {
  split: Uint8Array;
  labels: LabelSource[];
  classes?: number;
}

interface SetArrays {
  code: number;
  seeds: NpyArray;
  labels?: NpyArray;
}

/** Undefined unless every set holds single nodes; those of a link task hold pairs. */
function openSets(dataset: OnDiskDataset, task: Task): SetArrays[] | undefined {
  const sets: SetArrays[] = [];
  for (const [key, code] of SETS) {
    for (const { data } of task[key] ?? []) {
      const seedsItem = data.find(({ name }) => name === "seeds" || name === "seed_nodes");
      const seeds = seedsItem && dataset.array(seedsItem);
      if (!seeds || widthOf(seeds) !== 1) return undefined;
      const labels = data.find(({ name }) => name === "labels");
      sets.push({ code, seeds, labels: labels && dataset.array(labels) });
    }
  }
  return sets.length > 0 ? sets : undefined;
}

function placeSeeds({ code, seeds }: SetArrays, split: Uint8Array): Int32Array {
  const refuse = (node: number, fault: string): Error =>
    refusal("invalid-array", { file: seeds.file.name, value: String(node), detail: `Node ${node} ${fault}` });
  const nodes = readNpy(seeds);
  for (const node of nodes) {
    if (!Number.isInteger(node) || node < 0 || node >= split.length) {
      throw refuse(node, `is not among the nodes, 0 to ${split.length - 1}. Correct the set, or graph.nodes.`);
    }
    if (split[node] !== SPLIT_CODES.none && split[node] !== code) {
      throw refuse(node, "is in an earlier set too. Keep it in one of train, validation and test.");
    }
    split[node] = code;
  }
  return new Int32Array(nodes);
}

function readSets(sets: SetArrays[], nodeCount: number): NodeTask {
  const split = new Uint8Array(nodeCount);
  const labels = sets.flatMap((set): LabelSource[] => {
    const { seeds, labels: array } = set;
    const nodes = placeSeeds(set, split);
    if (!array) return [];
    if (array.shape[0] === nodes.length) return [{ array, nodes }];
    const detail = `Its shape is ${shapeOf(array)}, and ${seeds.file.name} has ${shapeOf(seeds)}. Give each seed a row.`;
    throw refusal("invalid-array", { file: array.file.name, detail });
  });
  return { split, labels };
}

/** The first task on nodes, with a warning for each of the others. */
export function readNodeTask(dataset: OnDiskDataset, nodeCount: number, warnings: string[]): NodeTask | undefined {
  let found: NodeTask | undefined;
  for (const [i, task] of (dataset.metadata.tasks ?? []).entries()) {
    const sets = found ? undefined : openSets(dataset, task);
    if (sets) found = { ...readSets(sets, nodeCount), classes: task.num_classes ?? undefined };
    else {
      const name = task.name ? quoted(task.name) : `number ${i + 1}`;
      warnings.push(`${dataset.file.name}: left out the task ${name}. Only the first task on nodes is read.`);
    }
  }
  return found;
}
