// The safetensors format: a 64-bit length, a JSON header of that length, then the tensors' little-endian bytes.

import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { damagedData } from "../../spec/problem.js";
import { syncPath, withOpenFile } from "./files.js";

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

/** The metadata key of a file's checksum. Readers never see it, and a file without one is taken as it is. */
const CHECKSUM = "nodewise.sha256";

function* piecesOf(values: Float32Array): Generator<Uint8Array> {
  const piece = 1 << 26;
  for (let at = 0; at < values.length; at += piece) {
    const { buffer, byteOffset, byteLength } = values.subarray(at, at + piece);
    yield new Uint8Array(buffer, byteOffset, byteLength);
  }
}

/** Of the content in the order of its names, so that it survives another library's order in the file. */
function digestOf(metadata: TensorFile["metadata"], names: string[], tensorOf: (name: string) => HostTensor): string {
  const entries = Object.keys(metadata)
    .sort()
    .map((key) => [key, metadata[key]]);
  const hash = createHash("sha256").update(JSON.stringify(entries));
  for (const name of names.toSorted()) {
    const { shape, values } = tensorOf(name);
    hash.update(JSON.stringify([name, shape]));
    for (const piece of piecesOf(values)) hash.update(piece);
  }
  return hash.digest("hex");
}

/** Written aside, synced and renamed, so that `file` is whole or absent. */
export function writeTensorFile(file: string, { metadata, tensors }: TensorFile): void {
  const digest = digestOf(metadata, Object.keys(tensors), (name) => tensors[name]);
  const header: Record<string, unknown> = { __metadata__: { ...metadata, [CHECKSUM]: digest } };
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
    for (const { values } of Object.values(tensors))
      for (const piece of piecesOf(values)) fs.appendFileSync(aside, piece);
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

function parseHeader(
  file: string,
  text: string,
): { metadata: TensorFile["metadata"]; entries: Record<string, unknown> } {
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

/** `keep` is given each tensor in turn. Without it, none is read. */
function scan(
  file: string,
  keep?: (name: string, tensor: HostTensor) => void,
): { metadata: TensorFile["metadata"]; names: string[] } {
  return withOpenFile(file, (descriptor) => {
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
    const header = parseHeader(file, read(8, headerBytes).toString());
    const [{ [CHECKSUM]: stated, ...metadata }, names] = [header.metadata, Object.keys(header.entries)];
    if (!keep) return { metadata, names };

    let unread = size - 8 - headerBytes;
    const found = digestOf(metadata, names, (name) => {
      const entry = header.entries[name];
      if (!isFloatEntry(entry)) throw new Error(`Tensor "${name}" in ${file} is not float32 of its stated shape.`);
      const [{ shape }, [from, to]] = [entry, entry.data_offsets];
      // Tensors that overlap could make a small file fill the memory.
      unread -= to - from;
      if (unread < 0) throw new Error(`${file} is cut short.`);
      const tensor = { shape, values: new Float32Array(read(8 + headerBytes + from, to - from).buffer) };
      keep(name, tensor);
      return tensor;
    });
    if (stated === undefined || stated === found) return { metadata, names };
    throw new Error(
      `${file} does not match its checksum (if it was changed on purpose, remove "${CHECKSUM}" from its metadata).`,
    );
  });
}

/** With `metadataOnly`, no tensor is read and the checksum is not tried. */
export function readTensorFile(file: string, { metadataOnly = false } = {}): TensorFile {
  if (metadataOnly) return { metadata: scan(file).metadata, tensors: {} };
  const read = new Map<string, HostTensor>();
  const { metadata, names } = scan(file, (name, tensor) => read.set(name, tensor));
  return { metadata, tensors: Object.fromEntries(names.map((name) => [name, read.get(name) as HostTensor])) };
}

/** For a stored checkpoint. It holds one tensor at a time. */
export function verifyTensorFile(file: string): void {
  try {
    scan(file, () => {});
  } catch (error) {
    const fault = (error as Error).message.replace(file, "it").replace(/( \(if .*)?\.$/, "");
    throw damagedData(`The checkpoint ${file.split(path.sep).slice(-3).join("/")}`, fault, "submit the job again");
  }
}

export const mergeFiles = (...files: TensorFile[]): TensorFile => ({
  metadata: Object.assign({}, ...files.map(({ metadata }) => metadata)),
  tensors: Object.assign({}, ...files.map(({ tensors }) => tensors)),
});

export const withPrefix = <T>(prefix: string, entries: Record<string, T>): Record<string, T> =>
  Object.fromEntries(Object.entries(entries).map(([name, value]) => [prefix + name, value]));

/** The entries whose names start with `prefix`, by the rest of their names. */
export const underPrefix = <T>(prefix: string, entries: Record<string, T>): Record<string, T> =>
  Object.fromEntries(
    Object.entries(entries).flatMap(([name, value]) =>
      name.startsWith(prefix) ? [[name.slice(prefix.length), value]] : [],
    ),
  );

/** A whole file, metadata included, as a part of another. */
export const nestFile = (prefix: string, { metadata, tensors }: TensorFile): TensorFile => ({
  metadata: withPrefix(prefix, metadata),
  tensors: withPrefix(prefix, tensors),
});

export const nestedFile = (prefix: string, { metadata, tensors }: TensorFile): TensorFile => ({
  metadata: underPrefix(prefix, metadata),
  tensors: underPrefix(prefix, tensors),
});

/** Several files as parts of another, under `prefix` and their places. */
export const nestFiles = (prefix: string, files: TensorFile[]): TensorFile =>
  mergeFiles(...files.map((file, i) => nestFile(`${prefix}${i}.`, file)));

/** The entries under `prefix`, by the place that follows it and then by the rest of their names. */
function byPlace<T>(prefix: string, entries: Record<string, T>): Map<string, [string, T][]> {
  const places = new Map<string, [string, T][]>();
  for (const [name, value] of Object.entries(underPrefix(prefix, entries))) {
    const place = name.slice(0, name.indexOf(".") + 1);
    if (!places.has(place)) places.set(place, []);
    places.get(place)?.push([name.slice(place.length), value]);
  }
  return places;
}

/** Up to the first place that has no metadata. Each name is read once, since an uploaded file may claim any number. */
export function nestedFiles(prefix: string, file: TensorFile): TensorFile[] {
  const metadataAt = byPlace(prefix, file.metadata);
  const tensorsAt = byPlace(prefix, file.tensors);
  const files: TensorFile[] = [];
  for (;;) {
    const place = `${files.length}.`;
    const metadata = metadataAt.get(place);
    if (!metadata) return files;
    files.push({ metadata: Object.fromEntries(metadata), tensors: Object.fromEntries(tensorsAt.get(place) ?? []) });
  }
}
