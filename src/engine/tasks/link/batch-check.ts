// Verifies a batch of links. What it may not show is worked out again here, from the task and the split's own pairs.

import type { HostBlock, NodeIds } from "../../graph/block.js";
import type { Pairs } from "../../graph/pairs.js";
import { batchFault, type Reference, rowAt } from "../batch-check.js";
import type { Links } from "./batches.js";
import type { LinkSampling } from "./options.js";

export type HasPair = (source: number, destination: number) => boolean;

export interface LinkReference extends Reference {
  task: LinkSampling;
  /** The name of the reverse of the task's relation. */
  reverse?: string;
  /** Validation and test pairs. */
  isHeldOut: HasPair;
}

export function pairSet(lists: Pairs[]): HasPair {
  const partners = new Map<number, Set<number>>();
  for (const { sources, destinations } of lists)
    for (const [i, u] of sources.entries())
      partners.set(u, (partners.get(u) ?? new Set<number>()).add(destinations[i]));
  return (u, v) => partners.get(u)?.has(v) ?? false;
}

function forbidding(isPositive: HasPair, { stored, task, reverse, isHeldOut }: LinkReference): Reference["forbids"] {
  const [from, own, to] = task.relation;
  const every = stored.relations.map(({ name }) => name);
  // The relations that hide a positive u→v, and those that hide v→u.
  const [hidingForth, hidingBack]: (string | undefined)[][] = {
    none: [[], []],
    self: [[own], []],
    "reverse-id": [[own], [own]],
    "reverse-types": [[own], [reverse]],
    pair: [every, every],
  }[task.exclude];
  return (r, u, v) => {
    const { src, name, dst } = stored.relations[r];
    const forth = src === from && dst === to;
    const back = src === to && dst === from;
    if ((forth && isHeldOut(u, v)) || (back && isHeldOut(v, u))) return "joins a held-out pair";
    const excluded =
      (forth && hidingForth.includes(name) && isPositive(u, v)) ||
      (back && hidingBack.includes(name) && isPositive(v, u));
    return excluded ? "is excluded" : undefined;
  };
}

/** What is wrong with the batch, if anything. */
export function linkFault(
  { ids, rows, hidden = ids }: { ids: Links; rows: Links; hidden?: Pairs },
  blocks: HostBlock[],
  reference: LinkReference,
): string | undefined {
  const [from, , to] = reference.task.relation;
  if (ids.sources.some((u, i) => reference.isHeldOut(u, ids.destinations[i]))) return "a positive is a held-out pair";
  const { nodes } = blocks[blocks.length - 1];
  const seeds: NodeIds = { [from]: new Int32Array(), [to]: new Int32Array() };
  for (const end of ["sources", "destinations", "negatives", "shared"] as const) {
    const type = end === "sources" ? from : to;
    if (ids[end].some((id, i) => rowAt(nodes[type], rows[end][i]) !== id))
      return `a row of its ${end} is another node's`;
    seeds[type] = Int32Array.from(new Set([...seeds[type], ...ids[end]]));
  }
  return batchFault(seeds, blocks, { ...reference, forbids: forbidding(pairSet([hidden]), reference) });
}
