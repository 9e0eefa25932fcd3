// A segment holds what one addition changed in a dataset's arrays, by the name of each array's shared file:
//
//   the index's size (u32)   the index (JSON)   for each array: its steps and its recoding, deflated, and its values
import fs from "node:fs";
import zlib from "node:zlib";
import type { NumberArray } from "../../engine/storage/arrays.js";
import { withOpenFile } from "../../engine/storage/files.js";
import { allocate, readInto, typeOfFile } from "./array-files.js";

export const STEP_FIELDS = 4;

/** Turns one array into another. 7 8 9, with the step (1, 1, 2, 10) and the values 0 0, becomes 7 0 0 19. */
export interface Edits {
  /** [steps, 4]: so many elements are kept, so many dropped and so many of `values` put in. Those kept next rise by the fourth. */
  steps: Float64Array;
  values: NumberArray;
  /** Of a category's codes, as [changes, 2], rising: kept codes from the first number on rise by the second. */
  recoding: Float64Array;
}

/** Where an array's edits start after the index, and the sizes of their three parts. */
type Entry = [start: number, stepBytes: number, recodingBytes: number, valueBytes: number];

const INDEX_SIZE_BYTES = 4;

const bytesOf = (array: NumberArray): Uint8Array => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
const deflated = (numbers: Float64Array): Uint8Array => zlib.deflateSync(bytesOf(numbers), { level: 1 });
const inflated = (bytes: Uint8Array): Float64Array => new Float64Array(new Uint8Array(zlib.inflateSync(bytes)).buffer);

export function writeSegment(file: string, edits: Map<string, Edits>): void {
  const index: Record<string, Entry> = {};
  const parts: Uint8Array[] = [];
  let start = 0;
  for (const [name, edit] of edits) {
    const steps = deflated(edit.steps);
    const recoding = deflated(edit.recoding);
    const values = bytesOf(edit.values);
    index[name] = [start, steps.length, recoding.length, values.length];
    parts.push(steps, recoding, values);
    start += steps.length + recoding.length + values.length;
  }
  const text = Buffer.from(JSON.stringify(index));
  fs.writeFileSync(file, Buffer.concat([bytesOf(Int32Array.of(text.length)), text, ...parts]));
}

/** Reads a segment's index, and gives a reader of one array's edits. */
export function openSegment(file: string): (name: string) => Edits | undefined {
  function bytesAt(start: number, length: number): Buffer {
    const bytes = Buffer.alloc(length);
    withOpenFile(file, (descriptor) => readInto(descriptor, start, bytes));
    return bytes;
  }
  const indexBytes = bytesAt(0, INDEX_SIZE_BYTES).readUInt32LE();
  const index: Record<string, Entry | undefined> = JSON.parse(bytesAt(INDEX_SIZE_BYTES, indexBytes).toString());
  return (name) => {
    const entry = index[name];
    if (!entry) return undefined;
    const [offset, stepBytes, recodingBytes, valueBytes] = entry;
    const start = INDEX_SIZE_BYTES + indexBytes + offset;
    const packed = bytesAt(start, stepBytes + recodingBytes);
    const type = typeOfFile(name);
    const values = allocate(type, valueBytes / type.BYTES_PER_ELEMENT);
    withOpenFile(file, (descriptor) => readInto(descriptor, start + packed.length, values));
    return { steps: inflated(packed.subarray(0, stepBytes)), recoding: inflated(packed.subarray(stepBytes)), values };
  };
}
