import fs from "node:fs";
import { loadAddon, memoryBytes } from "../native/addon.js";
import type { Region } from "../native/binding.js";

export type NumberArray = Float32Array | Float64Array | Int32Array | Uint8Array;

export interface ArrayType<T extends NumberArray> {
  new (buffer: ArrayBufferLike, byteOffset?: number, length?: number): T;
  BYTES_PER_ELEMENT: number;
}

/** A file that holds `length` little-endian elements and nothing else. */
export interface ArrayFile {
  file: string;
  length: number;
}

export type Stored<T extends NumberArray> = T | ArrayFile;

const READ_BYTES = 1 << 28;

// Views of a file share one mapping while any of them lives. Each mapping's pages would count as resident again.
const mappings = new WeakMap<ArrayFile, WeakRef<Region>>();
const viewed = new WeakMap<ArrayBufferLike, Region>();

/** Throws unless the file has the size that its description promises: a short mapping would crash its reader. */
export function checkSize({ file, length }: ArrayFile, elementBytes: number): void {
  const { size } = fs.statSync(file);
  if (size !== length * elementBytes) {
    throw new Error(`${file} is damaged: it has ${size} bytes where ${length * elementBytes} were written.`);
  }
}

function readShared(file: string, start: number, bytes: number): SharedArrayBuffer {
  const buffer = new SharedArrayBuffer(bytes);
  const descriptor = fs.openSync(file, "r");
  try {
    for (let at = 0; at < bytes; ) {
      const piece = new Uint8Array(buffer, at, Math.min(READ_BYTES, bytes - at));
      const read = fs.readSync(descriptor, piece, { position: start + at });
      if (read === 0) throw new Error(`${file} ended after ${start + at} of ${start + bytes} bytes.`);
      at += read;
    }
  } finally {
    fs.closeSync(descriptor);
  }
  return buffer;
}

/** Elements `from` to `to` of a stored array, for reading only: mapped where the addon is built, and otherwise read. */
export function viewArray<T extends NumberArray>(
  stored: Stored<T>,
  type: ArrayType<NoInfer<T>>,
  from = 0,
  to = stored.length,
): T {
  if (!("file" in stored)) return to - from === stored.length ? stored : (stored.subarray(from, to) as T);
  const size = type.BYTES_PER_ELEMENT;
  checkSize(stored, size);
  const [offset, bytes] = [from * size, (to - from) * size];
  const addon = bytes > 0 && loadAddon();
  if (!addon) return new type(readShared(stored.file, offset, bytes));
  const region = mappings.get(stored)?.deref() ?? addon.mapFile({ file: stored.file, memoryBytes });
  const buffer = addon.view({ region, offset, bytes });
  mappings.set(stored, new WeakRef(region));
  viewed.set(buffer, region);
  return new type(buffer);
}
