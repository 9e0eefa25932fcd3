// Training nodes' targets as the last piece of their type's input. A network's own piece is blank, so nothing reads a
// target unless it is put there.

import type { TrainSpec } from "../../spec/job-spec.js";
import { type Fetched, storedInput, type TypeInput } from "../features/input.js";
import { joinPieces, piecesOf, type Rows, type State } from "../ops/rows.js";
import type { TensorFile } from "../storage/safetensors.js";
import { isRegression } from "../targets/defaults.js";
import { kernels } from "../tensor/active.js";
import type { LossTargets } from "../tensor/kernels.js";
import { trainingTable } from "./training-nodes.js";

const LABELS = "nodewise.labels";
/** In deviations, so that one wild target does not swamp its neighbours. */
const LARGEST_VALUE = 8;

/** Of a model with `outputs`. Each value has a second input, which says that it is known. */
export function labelWidth({ task, features }: Pick<TrainSpec, "task" | "features">, outputs = 0): number {
  if (!features.labels) return 0;
  return isRegression(task) ? 2 * outputs : outputs;
}

/** [rows, labelWidth]: a class as a one, labels as 1 or −1, and values with their marks. Zeros stand for unknown. */
export function encodeLabels(targets: LossTargets, outputs: number): Float32Array {
  if (targets.kind === "cross-entropy") {
    const inputs = new Float32Array(targets.classes.length * outputs);
    for (const [i, actual] of targets.classes.entries()) inputs[i * outputs + actual] = 1;
    return inputs;
  }
  const { kind, values } = targets;
  if (kind === "binary-cross-entropy") return values.map((value) => 2 * value - 1 || 0);
  const inputs = new Float32Array(2 * values.length);
  for (const [i, value] of values.entries()) {
    if (Number.isNaN(value)) continue;
    inputs[2 * i] = kind === "tweedie" ? Math.log1p(value) : Math.max(-LARGEST_VALUE, Math.min(LARGEST_VALUE, value));
    inputs[2 * i + 1] = 1;
  }
  return inputs;
}

/** The training nodes' encoded targets. */
export interface Labels {
  nodeType: string;
  width: number;
  /** Each training node's row in the graph, or −1 where it has none. */
  rows: Int32Array;
  /** [rows, width] */
  values: Float32Array;
}

/** The piece for `count` nodes. Without `rows` it is blank. */
export function labelInput(
  count: number,
  { nodeType, width, rows, values }: Pick<Labels, "nodeType" | "width"> & Partial<Labels>,
): TypeInput {
  const table = new Float32Array(count * width);
  for (const [i, row] of rows?.entries() ?? [])
    if (values && row >= 0) table.set(values.subarray(i * width, (i + 1) * width), row * width);
  return storedInput(nodeType, { table: kernels().table(table, [count, width]) });
}

/** The state with `labels` in place of its blank piece. */
export const stateWithLabels = (state: State, nodeType: string, labels: Rows): State => ({
  ...state,
  [nodeType]: joinPieces([...piecesOf(state[nodeType]).slice(0, -1), labels]),
});

/** The same for a batch's input. It takes over both. */
export const fetchedWithLabels = (fetched: Fetched, nodeType: string, labels: Fetched): Fetched => ({
  ...fetched,
  input: stateWithLabels(fetched.input, nodeType, labels.input[nodeType]),
  dispose() {
    fetched.dispose();
    labels.dispose();
  },
});

export const packLabels = ({ rows, width, values }: Labels): TensorFile => ({
  metadata: {},
  tensors: { [LABELS]: { shape: [rows.length, width], values } },
});

export const holdsLabels = ({ tensors }: TensorFile): boolean => LABELS in tensors;

/** Of a file with `count` training nodes. */
export function unpackLabels(file: TensorFile, count: number, width: number): Float32Array {
  if (width === 0) throw new Error(`It has the tensor "${LABELS}", and its spec has no features.labels.`);
  return trainingTable(file, LABELS, count, width);
}
