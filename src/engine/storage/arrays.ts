import fs from "node:fs";
import { loadAddon } from "../native/addon.js";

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

/** Throws unless the file has the size that its description promises: a short mapping would crash its reader. */
export function checkSize({ file, length }: ArrayFile, elementBytes: number): void {
  const { size } = fs.statSync(file);
  if (size !== length * elementBytes) {
    throw new Error(`${file} is damaged: it has ${size} bytes where ${length * elementBytes} were written.`);
  }
}

function readShared(file: string, bytes: number): SharedArrayBuffer {
  const buffer = new SharedArrayBuffer(bytes);
  const descriptor = fs.openSync(file, "r");
  try {
    for (let at = 0; at < bytes; ) {
      const read = fs.readSync(descriptor, new Uint8Array(buffer, at, Math.min(READ_BYTES, bytes - at)), {
        position: at,
      });
      if (read === 0) throw new Error(`${file} ended after ${at} of ${bytes} bytes.`);
      at += read;
    }
  } finally {
    fs.closeSync(descriptor);
  }
  return buffer;
}

/** A stored array, for reading only: mapped where the addon is built, and otherwise read into shared memory. */
export function viewArray<T extends NumberArray>(stored: Stored<T>, type: ArrayType<NoInfer<T>>): T {
  if (!("file" in stored)) return stored;
  checkSize(stored, type.BYTES_PER_ELEMENT);
  const bytes = stored.length * type.BYTES_PER_ELEMENT;
  const addon = bytes > 0 && loadAddon();
  return new type(addon ? addon.view(addon.mapFile(stored.file), 0, bytes) : readShared(stored.file, bytes));
}
