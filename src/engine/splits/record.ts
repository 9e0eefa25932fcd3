// What a model file says of the items that its weights have seen. A checkpoint also keeps what its job was told of them.
import type { HostTensor, TensorFile } from "../storage/safetensors.js";

export const SPLIT_KEY = "nodewise.split";
const EARLIER_KEY = "nodewise.state.earlier";
/** Two bits each, in the 24 that a float32 holds exactly. */
const PARTS_PER_VALUE = 12;

export interface SplitRecord {
  /** The count and a SHA-256 of the ids, for each node type that the items are made of. */
  nodes: Record<string, { count: number; sha256: string }>;
  /** A SHA-256 of a link task's edges, or of the molecules' atoms and bonds. */
  structure?: string;
  /** What a model before this one was trained on could not be told. */
  hasUnknownPast?: boolean;
  /** A model before this one was trained on items that this one's dataset lacks. */
  hasLostItems?: boolean;
}

function packParts(parts: Uint8Array): HostTensor {
  const values = new Float32Array(Math.ceil(parts.length / PARTS_PER_VALUE));
  for (let i = 0; i < parts.length; i++)
    values[Math.floor(i / PARTS_PER_VALUE)] += parts[i] << (2 * (i % PARTS_PER_VALUE));
  return { shape: [values.length], values };
}

function unpackParts({ values }: HostTensor, count: number): Uint8Array {
  const parts = new Uint8Array(count);
  for (let i = 0; i < count; i++)
    parts[i] = (values[Math.floor(i / PARTS_PER_VALUE)] >> (2 * (i % PARTS_PER_VALUE))) & 3;
  return parts;
}

/** To be merged into a model file. `parts` has one of SPLIT_CODES for each item. */
export const packSplitRecord = (record: SplitRecord, parts: Uint8Array): TensorFile => ({
  metadata: { [SPLIT_KEY]: JSON.stringify(record) },
  tensors: { [SPLIT_KEY]: packParts(parts) },
});

export const splitRecordOf = ({ metadata, tensors }: TensorFile): SplitRecord | undefined =>
  SPLIT_KEY in metadata && SPLIT_KEY in tensors ? JSON.parse(metadata[SPLIT_KEY]) : undefined;

export const recordedParts = ({ tensors }: TensorFile, count: number): Uint8Array =>
  unpackParts(tensors[SPLIT_KEY], count);

/** What a job with `from` knows, before it splits, of the items that its first weights have seen. */
export interface EarlierSplit extends Pick<SplitRecord, "hasUnknownPast" | "hasLostItems"> {
  /** For the job's own items. */
  parts?: Uint8Array;
  /** The stored model could not account for trained items, which may be back in this dataset. */
  mayHaveReturned?: boolean;
}

/** To be merged into a checkpoint, so that the job splits in the same way when it resumes. */
export const packEarlierSplit = ({ parts, ...facts }: EarlierSplit): TensorFile => ({
  metadata: { [EARLIER_KEY]: JSON.stringify(facts) },
  tensors: parts ? { [EARLIER_KEY]: packParts(parts) } : {},
});

export function unpackEarlierSplit({ metadata, tensors }: TensorFile, count: number): EarlierSplit {
  if (!(EARLIER_KEY in metadata)) return { hasUnknownPast: true };
  const packed = tensors[EARLIER_KEY];
  return { ...JSON.parse(metadata[EARLIER_KEY]), parts: packed && unpackParts(packed, count) };
}
