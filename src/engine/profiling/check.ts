// Verifies a sampled batch against the graph that it was drawn from.
import type { SamplerSpec } from "../../spec/job-spec.js";
import type { HostBlock, HostNodes, NodeIds } from "../graph/block.js";
import type { Graph, StoredRelation } from "../graph/whole.js";

export interface Reference {
  stored: Graph;
  /** `stored` less the edges of weight zero. */
  drawable: Graph;
  sampler: SamplerSpec;
  idOf(nodeType: string, row: number): string;
}

/** The global id of a block's `i`th node. */
export const rowAt = ({ ids }: HostNodes, i: number): number => (ids ? ids[i] : i);

const inNeighbours = ({ offsets, sources }: StoredRelation, v: number): Int32Array =>
  sources.subarray(offsets[v], offsets[v + 1]);

/** The first of `drawn` that `allowed` lacks, or holds fewer times. Both are in rising order. */
function firstStray(drawn: Int32Array, allowed: Int32Array): number | undefined {
  let at = 0;
  for (const source of drawn) {
    while (at < allowed.length && allowed[at] < source) at++;
    if (allowed[at++] !== source) return source;
  }
  return undefined;
}

/** How many of its `degree` in-edges a destination must have, where the sampler fixes that. */
function edgesDue({ kind, fanouts, budgets }: SamplerSpec, layer: number, degree: number): number | undefined {
  const reach = (fanouts ?? budgets)?.[layer] ?? -1;
  if (reach < 0) return degree;
  return kind === "neighbor" || reach === 0 ? Math.min(reach, degree) : undefined;
}

function edgeFault(block: HostBlock, layer: number, r: number, reference: Reference): string | undefined {
  const { src, dst, offsets, sources, weights } = block.relations[r];
  const { stored, drawable, sampler, idOf } = reference;
  const [from, to] = [block.nodes[src], block.nodes[dst]];
  const count = to?.destinations ?? 0;
  if (offsets.length !== count + 1) return `it has ${count} destinations, and edges for ${offsets.length - 1}`;
  const used = offsets[count];
  if (sources.subarray(0, used).some((i) => !(i >= 0 && i < from.sources))) return "an edge has no source in the block";
  if (weights?.subarray(0, used).some((weight) => !(weight > 0 && weight < Infinity))) {
    return "an edge's weight is not a positive number";
  }
  for (let i = 0; i < count; i++) {
    const v = rowAt(to, i);
    const drawn = Int32Array.from(sources.subarray(offsets[i], offsets[i + 1]), (u) => rowAt(from, u)).sort();
    const allowed = inNeighbours(drawable.relations[r], v);
    const stray = firstStray(drawn, allowed);
    if (stray !== undefined) {
      const edge = `the edge from "${idOf(src, stray)}" to "${idOf(dst, v)}"`;
      if (allowed.includes(stray)) return `${edge} is drawn too often`;
      return `${edge} ${inNeighbours(stored.relations[r], v).includes(stray) ? "has weight zero" : "is not in the graph"}`;
    }
    const due = edgesDue(sampler, layer, allowed.length) ?? drawn.length;
    if (drawn.length !== due) return `"${idOf(dst, v)}" has ${drawn.length} in-edges where ${due} are due`;
  }
  return undefined;
}

function nodeFault(block: HostBlock, wanted: NodeIds): string | undefined {
  for (const [type, { ids, sources, destinations }] of Object.entries(block.nodes)) {
    // The whole graph's block holds every node, in order.
    if (!ids) continue;
    const first = wanted[type] ?? new Int32Array();
    if (destinations !== first.length || first.some((row, i) => ids[i] !== row)) {
      return "its first nodes are not the ones that the layer above needs";
    }
    if (ids.length !== sources || new Set(ids).size !== sources) return "it does not list each source once";
  }
  return undefined;
}

/** What is wrong with the batch, if anything. */
export function batchFault(seeds: NodeIds, blocks: HostBlock[], reference: Reference): string | undefined {
  let wanted = seeds;
  for (let layer = blocks.length - 1; layer >= 0; layer--) {
    const block = blocks[layer];
    let fault = nodeFault(block, wanted);
    for (let r = 0; r < block.relations.length; r++) fault ??= edgeFault(block, layer, r, reference);
    if (fault) return `in block ${layer}, ${fault}`;
    wanted = Object.fromEntries(Object.entries(block.nodes).flatMap(([type, { ids }]) => (ids ? [[type, ids]] : [])));
  }
  return undefined;
}
