// Arrays on disk, written and read in pieces so that memory does not follow their size.

import fs from "node:fs";
import path from "node:path";
import {
  type ArrayFile,
  type ArrayType,
  checkSize,
  type NumberArray,
  type Stored,
  viewArray,
} from "../../engine/storage/arrays.js";
import { withOpenFile } from "../../engine/storage/files.js";

/** Written in aligned pieces of this size, a file is cached in huge pages, which makes training on it faster. */
const BUFFER_BYTES = 1 << 21;
const IO_BYTES = 1 << 28;
const MAPPED_FROM_BYTES = 1 << 20;
export const RESIDENT_BYTES = 1 << 29;

/** An array that segments have changed is put together in memory up to this size, and beyond it in a file. */
const SPLICED_IN_MEMORY_BYTES = 1 << 27;

const TYPES = new Map<string, ArrayType<NumberArray>>([
  [".f32", Float32Array],
  [".f64", Float64Array],
  [".i32", Int32Array],
  [".u8", Uint8Array],
]);

export const extensionOf = (type: ArrayType<NumberArray>): string =>
  [...TYPES].filter(([, known]) => known === type)[0][0];
export const typeOfFile = (file: string): ArrayType<NumberArray> =>
  TYPES.get(path.extname(file)) as ArrayType<NumberArray>;

/** An array of which only the parts that are asked for are read. */
export interface Elements {
  readonly length: number;
  readonly type: ArrayType<NumberArray>;
  at(index: number): number;
  /** Fills `target` with the elements from `start` on. */
  read(start: number, target: NumberArray): void;
}

/** Its `file` is written when it is first asked for, so the readers here go to its `elements` instead. */
export interface LazyFile extends ArrayFile {
  elements(): Elements;
}

const isLazy = (array: ArrayFile): array is LazyFile => "elements" in array;
const spliced = new WeakMap<LazyFile, NumberArray>();

export const allocate = <T extends NumberArray>(type: ArrayType<T>, length: number): T =>
  new type(new ArrayBuffer(length * type.BYTES_PER_ELEMENT));

/** Fills `target` from a byte position of a file. */
export function readInto(descriptor: number, position: number, target: ArrayBufferView): void {
  for (let at = 0; at < target.byteLength; ) {
    const piece = new Uint8Array(target.buffer, target.byteOffset + at, Math.min(IO_BYTES, target.byteLength - at));
    const read = fs.readSync(descriptor, piece, 0, piece.length, position + at);
    if (read === 0) throw new Error(`A file ended at byte ${position + at}, inside an array.`);
    at += read;
  }
}

function readRange(array: ArrayFile, start: number, target: NumberArray): void {
  if (isLazy(array)) array.elements().read(start, target);
  else withOpenFile(array.file, (descriptor) => readInto(descriptor, start * target.BYTES_PER_ELEMENT, target));
}

export function readWhole<T extends NumberArray>(array: ArrayFile, type: ArrayType<T>): T {
  const values = allocate(type, array.length);
  readRange(array, 0, values);
  return values;
}

/** A whole array, for reading. A small one is not mapped, as a process may hold only so many mappings. */
export function openArray<T extends NumberArray>(array: Stored<T>, type: ArrayType<NoInfer<T>>): T {
  if ("file" in array && isLazy(array) && array.length * type.BYTES_PER_ELEMENT <= SPLICED_IN_MEMORY_BYTES) {
    if (!spliced.has(array)) spliced.set(array, readWhole(array, type));
    return spliced.get(array) as T;
  }
  if (!("file" in array) || array.length * type.BYTES_PER_ELEMENT >= MAPPED_FROM_BYTES) return viewArray(array, type);
  checkSize(array, type.BYTES_PER_ELEMENT);
  return readWhole(array, type);
}

class WholeElements implements Elements {
  readonly length: number;

  constructor(
    private readonly values: NumberArray,
    readonly type: ArrayType<NumberArray>,
  ) {
    this.length = values.length;
  }

  at(index: number): number {
    return this.values[index];
  }

  read(start: number, target: NumberArray): void {
    target.set(this.values.subarray(start, start + target.length));
  }
}

export function openElements(array: ArrayFile): Elements {
  if (isLazy(array)) return array.elements();
  const type = typeOfFile(array.file);
  return new WholeElements(openArray(array, type), type);
}

/** The first place from `from` to `to` at which `isPast` holds, as it then does for all the later ones. */
export function firstPlace(from: number, to: number, isPast: (place: number) => boolean): number {
  let low = from;
  let high = to;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Appends to a file. It holds no descriptor and its buffer starts small, as a table may need thousands at once. */
export class ArrayWriter<T extends NumberArray> {
  private buffer: T;
  private used = 0;
  private flushed = 0;

  constructor(
    private readonly file: string,
    private readonly type: ArrayType<T>,
  ) {
    this.buffer = allocate(type, 1024);
    fs.writeFileSync(file, "");
  }

  get length(): number {
    return this.flushed + this.used;
  }

  push(value: number): void {
    if (this.used === this.buffer.length) this.flush();
    this.buffer[this.used++] = value;
  }

  append(values: NumberArray): void {
    for (let at = 0; at < values.length; ) {
      if (this.used === this.buffer.length) this.flush();
      const count = Math.min(values.length - at, this.buffer.length - this.used);
      this.buffer.set(count === values.length ? values : values.subarray(at, at + count), this.used);
      this.used += count;
      at += count;
    }
  }

  /** Writes past the buffer, which then stays small. */
  appendNow(values: T): void {
    if (values.length === 0) return;
    if (this.used > 0) this.flush();
    fs.appendFileSync(this.file, new Uint8Array(values.buffer, values.byteOffset, values.byteLength));
    this.flushed += values.length;
  }

  finish(): ArrayFile {
    this.flush();
    return { file: this.file, length: this.flushed };
  }

  private flush(): void {
    fs.appendFileSync(this.file, new Uint8Array(this.buffer.buffer, 0, this.used * this.type.BYTES_PER_ELEMENT));
    this.flushed += this.used;
    this.used = 0;
    const { length, byteLength } = this.buffer;
    if (byteLength < BUFFER_BYTES && this.flushed % (2 * length) === 0) this.buffer = allocate(this.type, 2 * length);
  }
}

/** A file's elements in order, in pieces of whole records. Each piece overwrites the one before. */
export function* readPieces<T extends NumberArray>(array: ArrayFile, type: ArrayType<T>, record = 1): Generator<T> {
  const step = record << 16;
  const buffer = allocate(type, Math.min(step, array.length));
  for (let at = 0; at < array.length; at += step) {
    const piece = new type(buffer.buffer, 0, Math.min(step, array.length - at));
    readRange(array, at, piece);
    yield piece;
  }
}

/** Fills `target[0, count)` with the elements from `start` on. */
export type RangeReader<T> = (start: number, count: number, target: T) => void;

/** Random access to a file: from memory when it is small enough, and otherwise by a read for each range. */
export function withRanges<T extends NumberArray, R>(
  array: ArrayFile,
  type: ArrayType<T>,
  use: (read: RangeReader<T>) => R,
  residentBytes = RESIDENT_BYTES,
): R {
  const size = type.BYTES_PER_ELEMENT;
  return withOpenFile(array.file, (descriptor) => {
    if (array.length * size > residentBytes) {
      return use((start, count, target) => readInto(descriptor, start * size, target.subarray(0, count)));
    }
    const all = readWhole(array, type);
    return use((start, count, target) => {
      for (let i = 0; i < count; i++) target[i] = all[start + i];
    });
  });
}
