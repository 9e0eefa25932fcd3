// Train, validation and test sets, as arrays of node numbers, give a node type's split and perhaps its labels.
import { SPLIT_CODES } from "../../../engine/graph/data.js";
import { type NpyArray, readNpy, shapeOf } from "../../arrays/npy.js";
import { refusal } from "../../refusals.js";

/** Row i of `array` is the label of node `nodes[i]`, or of node i. */
export interface LabelSource {
  array: NpyArray;
  nodes?: Int32Array;
}

export interface SetArrays {
  code: number;
  seeds: NpyArray;
  labels?: NpyArray;
}

function placeSeeds({ code, seeds }: SetArrays, split: Uint8Array): Int32Array {
  const refuse = (node: number, fault: string): Error =>
    refusal("invalid-array", { file: seeds.file.name, value: String(node), detail: `Node ${node} ${fault}` });
  const nodes = readNpy(seeds);
  for (const node of nodes) {
    if (!Number.isInteger(node) || node < 0 || node >= split.length) {
      throw refuse(node, `is not among the nodes, 0 to ${split.length - 1}. Correct the set, or the number of nodes.`);
    }
    if (split[node] !== SPLIT_CODES.none && split[node] !== code) {
      throw refuse(node, "is in an earlier set too. Keep it in one of train, validation and test.");
    }
    split[node] = code;
  }
  return new Int32Array(nodes);
}

export function readSets(sets: SetArrays[], nodeCount: number): { split: Uint8Array; labels: LabelSource[] } {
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
