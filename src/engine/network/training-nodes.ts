// The training nodes of a model that reads their targets when it answers. Its file names them by id, so it needs no
// other record of the dataset that it was trained on.

import type { HostTensor, TensorFile } from "../storage/safetensors.js";

const IDS = "nodewise.trainingNodes";
/** A float32 holds this many bytes exactly, as a whole number. */
const BYTES_EACH = 3;

/** The ids as JSON, in a tensor: a file's header is too small for millions of them. */
export function packTrainingIds(ids: string[]): TensorFile {
  const json = JSON.stringify(ids);
  const values = new Float32Array(Math.ceil(Buffer.byteLength(json) / BYTES_EACH));
  const bytes = Buffer.alloc(values.length * BYTES_EACH, " ");
  bytes.write(json);
  for (let i = 0; i < values.length; i++) values[i] = bytes.readUIntLE(i * BYTES_EACH, BYTES_EACH);
  return { metadata: {}, tensors: { [IDS]: { shape: [values.length], values } } };
}

export function unpackTrainingIds({ tensors }: TensorFile): string[] {
  try {
    const { values } = tensors[IDS];
    const bytes = Buffer.alloc(values.length * BYTES_EACH);
    for (let i = 0; i < values.length; i++) bytes.writeUIntLE(values[i], i * BYTES_EACH, BYTES_EACH);
    const ids: unknown = JSON.parse(bytes.toString());
    if (Array.isArray(ids) && ids.every((id) => typeof id === "string") && new Set(ids).size === ids.length) return ids;
  } catch {
    // Reported below.
  }
  throw new Error(`It has no tensor "${IDS}" that spells distinct ids.`);
}

/** A file's table with a row for each training node. */
export function trainingTable({ tensors }: TensorFile, name: string, count: number, width: number): Float32Array {
  const table: HostTensor | undefined = tensors[name];
  const fits = table?.shape.length === 2 && table.shape[0] === count && table.shape[1] === width;
  if (fits && table.values.every(Number.isFinite)) return table.values;
  throw new Error(`It has no tensor "${name}" of finite values and shape [${count},${width}].`);
}

/** For a node of the task's type, its row in the tables of training nodes, or −1. */
export type PlaceOf = (row: number) => number;

/** For each of `count` nodes, its place among `rows`, or −1. Rows of −1 are passed over. */
export function placesAmong(rows: Int32Array, count: number): Int32Array {
  const places = new Int32Array(count).fill(-1);
  for (const [place, row] of rows.entries()) if (row >= 0) places[row] = place;
  return places;
}
