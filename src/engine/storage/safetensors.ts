// The safetensors format: a 64-bit length, a JSON header of that length, then the tensors' little-endian bytes.

import fs from "node:fs";
import path from "node:path";
import { syncPath } from "./files.js";

export interface HostTensor {
  shape: number[];
  values: Float32Array;
}
export type HostTensors = Record<string, HostTensor>;

export interface TensorFile {
  metadata: Record<string, string>;
  tensors: HostTensors;
}

interface HeaderEntry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

/** The format's own limit. */
const MOST_HEADER_BYTES = 100_000_000;

export const sizeOf = (shape: number[]): number => shape.reduce((product, size) => product * size, 1);

/** Written aside, synced and renamed, so that `file` is whole or absent. */
export function writeTensorFile(file: string, { metadata, tensors }: TensorFile): void {
  const header: Record<string, unknown> = { __metadata__: metadata };
  let offset = 0;
  for (const [name, { shape, values }] of Object.entries(tensors)) {
    header[name] = { dtype: "F32", shape, data_offsets: [offset, offset + values.byteLength] };
    offset += values.byteLength;
  }
  const json = JSON.stringify(header);
  const start = Buffer.alloc(8 + Math.ceil(Buffer.byteLength(json) / 8) * 8, " ");
  start.writeBigUInt64LE(BigInt(start.length - 8));
  start.write(json, 8);

  const aside = `${file}.partial`;
  try {
    fs.writeFileSync(aside, start);
    for (const { values } of Object.values(tensors)) {
      const piece = 1 << 26;
      for (let at = 0; at < values.length; at += piece) {
        const { buffer, byteOffset, byteLength } = values.subarray(at, at + piece);
        fs.appendFileSync(aside, new Uint8Array(buffer, byteOffset, byteLength));
      }
    }
    syncPath(aside);
    fs.renameSync(aside, file);
    syncPath(path.dirname(file));
  } finally {
    fs.rmSync(aside, { force: true });
  }
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const areCounts = (value: unknown): value is number[] =>
  Array.isArray(value) && value.every((item) => Number.isSafeInteger(item) && item >= 0);

function isFloatEntry(entry: unknown): entry is HeaderEntry {
  if (!isRecord(entry)) return false;
  const { dtype, shape, data_offsets: offsets } = entry;
  return dtype === "F32" && areCounts(shape) && areCounts(offsets) && offsets[1] - offsets[0] === 4 * sizeOf(shape);
}

function parseHeader(file: string, text: string): { metadata: TensorFile["metadata"]; entries: object } {
  const damaged = (cause?: unknown): Error => new Error(`${file} has no valid safetensors header.`, { cause });
  let header: unknown;
  try {
    header = JSON.parse(text);
  } catch (error) {
    throw damaged(error);
  }
  if (!isRecord(header)) throw damaged();
  const { __metadata__: metadata = {}, ...entries } = header;
  if (!isRecord(metadata) || Object.values(metadata).some((value) => typeof value !== "string")) throw damaged();
  return { metadata: metadata as TensorFile["metadata"], entries };
}

/** With `metadataOnly`, no tensor is read. */
export function readTensorFile(file: string, { metadataOnly = false } = {}): TensorFile {
  const descriptor = fs.openSync(file, "r");
  try {
    const { size } = fs.fstatSync(descriptor);
    const read = (position: number, length: number): Buffer<ArrayBuffer> => {
      if (!(position >= 0 && length >= 0 && position + length <= size)) throw new Error(`${file} is cut short.`);
      const bytes = Buffer.allocUnsafeSlow(length);
      for (let at = 0; at < length; )
        at += fs.readSync(descriptor, bytes, at, Math.min(1 << 28, length - at), position + at);
      return bytes;
    };
    const headerBytes = Number(read(0, 8).readBigUInt64LE());
    if (headerBytes > MOST_HEADER_BYTES) throw new Error(`${file} has no valid safetensors header.`);
    const { metadata, entries } = parseHeader(file, read(8, headerBytes).toString());
    const tensors: HostTensors = {};
    for (const [name, entry] of metadataOnly ? [] : Object.entries(entries)) {
      if (!isFloatEntry(entry)) throw new Error(`Tensor "${name}" in ${file} is not float32 of its stated shape.`);
      const { shape } = entry;
      const [from, to] = entry.data_offsets;
      tensors[name] = { shape, values: new Float32Array(read(8 + headerBytes + from, to - from).buffer) };
    }
    return { metadata, tensors };
  } finally {
    fs.closeSync(descriptor);
  }
}

export const withPrefix = (prefix: string, tensors: HostTensors): HostTensors =>
  Object.fromEntries(Object.entries(tensors).map(([name, tensor]) => [prefix + name, tensor]));

/** The tensors whose names start with `prefix`, by the rest of their names. */
export const underPrefix = (prefix: string, tensors: HostTensors): HostTensors =>
  Object.fromEntries(
    Object.entries(tensors).flatMap(([name, tensor]) =>
      name.startsWith(prefix) ? [[name.slice(prefix.length), tensor]] : [],
    ),
  );
