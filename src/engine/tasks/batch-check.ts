// Verifies a sampled batch against the stored graph, edge by edge and without the samplers' own code.

import type { ProfileSpec, SamplerSpec } from "../../spec/job-spec.js";
import type { HostBlock, HostNodes, NodeIds } from "../graph/block.js";
import type { GraphData } from "../graph/data.js";
import { edgeValues, type Withheld } from "../graph/drawable.js";
import type { Graph } from "../graph/whole.js";
import { wholeGraph } from "../graph/whole.js";
import { samplerKind } from "../samplers/kinds.js";
import type { GraphWithIds } from "./dataset.js";

export interface Reference {
  stored: Graph;
  /** By relation: 1 for each stored edge of weight zero. */
  zeros: (Uint8Array | undefined)[];
  withheld: Withheld;
  sampler: SamplerSpec;
  idOf(nodeType: string, row: number): string;
  /** Why relation `r` may show no edge from u to v in this batch, even if one was drawn. */
  forbids?(r: number, u: number, v: number): string | undefined;
}

export function zeroEdges(data: GraphData, sampler: SamplerSpec, seed: number): Reference["zeros"] {
  return data.relations.map(({ count }, r) => {
    const valueAt = edgeValues(data, r, sampler, seed);
    return valueAt && new Uint8Array(count).map((_, e) => Number(valueAt(e) === 0));
  });
}

/** The global id of a block's `i`th node. */
export const rowAt = ({ ids }: HostNodes, i: number): number => (ids ? ids[i] : i);

/** The sources of the edges into v that may be drawn. */
function drawableInto({ stored, zeros, withheld }: Reference, r: number, v: number): Int32Array {
  const { offsets, sources } = stored.relations[r];
  const first = offsets[v];
  const zero = zeros[r];
  const hidden = withheld[r];
  const all = sources.subarray(first, offsets[v + 1]);
  return zero || hidden ? all.filter((_, j) => !zero?.[first + j] && !hidden?.[first + j]) : all;
}

function whyUndrawable({ stored, withheld }: Reference, r: number, u: number, v: number): string {
  const { offsets, sources } = stored.relations[r];
  const place = sources.subarray(offsets[v], offsets[v + 1]).indexOf(u);
  if (place < 0) return "is not in the graph";
  return withheld[r]?.[offsets[v] + place] ? "is withheld" : "has weight zero";
}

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
function edgesDue(sampler: SamplerSpec, layer: number, degree: number): number | undefined {
  const reach = (sampler.fanouts ?? sampler.budgets)?.[layer] ?? -1;
  if (reach < 0) return degree;
  const kind = samplerKind(sampler);
  return (kind.blocks === "drawn" && kind.fixedDegree) || reach === 0 ? Math.min(reach, degree) : undefined;
}

function edgeFault(block: HostBlock, layer: number, r: number, reference: Reference): string | undefined {
  const { src, dst, offsets, sources, weights } = block.relations[r];
  const { sampler, idOf, forbids } = reference;
  const from = block.nodes[src];
  const to = block.nodes[dst];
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
    const edgeFrom = (u: number): string => `the edge from "${idOf(src, u)}" to "${idOf(dst, v)}"`;
    const forbidden = (u: number): string | undefined => forbids?.(r, u, v);
    const shown = drawn.find((u) => forbidden(u) !== undefined);
    if (shown !== undefined) return `${edgeFrom(shown)} ${forbidden(shown)}`;
    const allowed = drawableInto(reference, r, v);
    const stray = firstStray(drawn, allowed);
    if (stray !== undefined)
      return `${edgeFrom(stray)} ${allowed.includes(stray) ? "is drawn too often" : whyUndrawable(reference, r, stray, v)}`;
    const due = edgesDue(sampler, layer, allowed.length) ?? drawn.length;
    if (drawn.length === due) continue;
    // Forbidden edges go after drawing, and nothing takes their place.
    const fewest = due - allowed.filter(forbidden).length;
    if (drawn.length > due || drawn.length < fewest)
      return `"${idOf(dst, v)}" has ${drawn.length} in-edges where ${drawn.length > due ? due : fewest} are due`;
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

export function referenceOf({ sampler, seed }: ProfileSpec, dataset: GraphWithIds, withheld: Withheld = []): Reference {
  const { graph } = dataset;
  const idOf = (type: string, row: number): string => dataset.ids(type).idOf(row);
  return { stored: wholeGraph(graph), zeros: zeroEdges(graph, sampler, seed), withheld, sampler, idOf };
}
