// A learned embedding belongs to a row, so it fits another dataset only where the same id has that row.
import { createHash } from "node:crypto";
import fs from "node:fs";
import { buffer } from "node:stream/consumers";
import { readManifest, type StoredNodes } from "./manifest.js";

/** By node type: how many nodes there were, and a SHA-256 of their ids in order. */
export type NodeDigests = Record<string, { count: number; sha256: string }>;

/** Of the first `count` ids. */
async function digest({ ids }: StoredNodes, count: number): Promise<string> {
  const hash = createHash("sha256");
  if (!ids) return hash.digest("hex");
  const last = await buffer(fs.createReadStream(ids.offsets.file, { start: 8 * count, end: 8 * count + 7 }));
  const lengths = { [ids.offsets.file]: 8 * (count + 1), [ids.bytes.file]: last.readDoubleLE() };
  for (const [file, bytes] of Object.entries(lengths))
    for await (const chunk of bytes > 0 ? fs.createReadStream(file, { end: bytes - 1 }) : []) hash.update(chunk);
  return hash.digest("hex");
}

export async function digestNodes(folder: string, types: string[]): Promise<NodeDigests> {
  const wanted = readManifest(folder).nodeTypes.filter(({ name }) => types.includes(name));
  const digests = wanted.map(async (nodes) => [
    nodes.name,
    { count: nodes.count, sha256: await digest(nodes, nodes.count) },
  ]);
  return Object.fromEntries(await Promise.all(digests));
}

/** A type whose nodes in `folder` are not the known ones. With `mayGrow`, others may follow those. */
export async function findChangedType(
  folder: string,
  known: NodeDigests,
  mayGrow: boolean,
): Promise<string | undefined> {
  const { nodeTypes } = readManifest(folder);
  for (const [type, { count, sha256 }] of Object.entries(known)) {
    const nodes = nodeTypes.find(({ name }) => name === type);
    if (!nodes || nodes.count < count || (nodes.count > count && !mayGrow)) return type;
    if ((await digest(nodes, count)) !== sha256) return type;
  }
  return undefined;
}
