// A learned embedding belongs to a row, so it fits another dataset only where the same id has that row.
import { createHash } from "node:crypto";
import type { ArrayFile, ArrayType, NumberArray } from "../../engine/storage/arrays.js";
import { openElements, readPieces } from "./array-files.js";
import { readManifest, type StoredNodes } from "./manifest.js";
import { withSegments } from "./splice.js";

/** By node type: how many nodes there were, and a SHA-256 of their ids in order. */
export type NodeDigests = Record<string, { count: number; sha256: string }>;

/** Of the first `count` ids. */
function digest({ ids }: StoredNodes, count: number): string {
  const hash = createHash("sha256");
  function update(array: ArrayFile, type: ArrayType<NumberArray>, length: number): void {
    let left = length;
    for (const piece of readPieces(array, type)) {
      hash.update(piece.subarray(0, Math.max(left, 0)));
      left -= piece.length;
    }
  }
  if (ids) {
    update(ids.offsets, Float64Array, count + 1);
    update(ids.bytes, Uint8Array, openElements(ids.offsets).at(count));
  }
  return hash.digest("hex");
}

/** Their arrays are only read in pieces, so they need no scratch folder. */
const nodeTypesIn = (folder: string): StoredNodes[] => withSegments(readManifest(folder), "").nodeTypes;

export async function digestNodes(folder: string, types: string[]): Promise<NodeDigests> {
  const wanted = nodeTypesIn(folder).filter(({ name }) => types.includes(name));
  const digests = wanted.map((nodes) => [nodes.name, { count: nodes.count, sha256: digest(nodes, nodes.count) }]);
  return Object.fromEntries(digests);
}

/** A type whose nodes in `folder` are not the known ones. With `mayGrow`, others may follow those. */
export async function findChangedType(
  folder: string,
  known: NodeDigests,
  mayGrow: boolean,
): Promise<string | undefined> {
  const nodeTypes = nodeTypesIn(folder);
  for (const [type, { count, sha256 }] of Object.entries(known)) {
    const nodes = nodeTypes.find(({ name }) => name === type);
    if (!nodes || nodes.count < count || (nodes.count > count && !mayGrow)) return type;
    if (digest(nodes, count) !== sha256) return type;
  }
  return undefined;
}
