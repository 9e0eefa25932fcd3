// The weights of D^−½ A D^−½ on a graph of any types. A node's degree counts its in-edges of every relation.

import type { Block, BlockRelation } from "../graph/block.js";
import { hostEdges, onHost } from "../graph/block.js";

/** A relation's in-degrees in the whole graph: by global id where the block has ids, and else by row. */
type DegreesOf = (relation: BlockRelation) => Float32Array;

/** 1/√degree for each of a type's rows in the block. A node without in-edges counts one. */
function rowNorms({ nodes, relations }: Block, type: string, degreesOf: DegreesOf): Float32Array {
  const ids = nodes[type].ids && onHost(nodes[type].ids);
  const norms = new Float32Array(nodes[type].sources);
  for (const relation of relations.filter(({ dst }) => dst === type)) {
    const degrees = degreesOf(relation);
    for (let row = 0; row < norms.length; row++) norms[row] += degrees[ids ? ids[row] : row];
  }
  for (let row = 0; row < norms.length; row++) norms[row] = 1 / Math.sqrt(norms[row] || 1);
  return norms;
}

function edgeWeights(relation: BlockRelation, ofSources: Float32Array, ofDestinations: Float32Array): Float32Array {
  const { offsets, sources, weights: drawn } = hostEdges(relation);
  const weights = new Float32Array(sources.length);
  for (let v = 0, e = 0; v + 1 < offsets.length; v++) {
    const norm = ofDestinations[v];
    for (const end = offsets[v + 1]; e < end; e++) weights[e] = norm * ofSources[sources[e]];
  }
  if (drawn) for (let e = 0; e < weights.length; e++) weights[e] *= drawn[e];
  return weights;
}

const known = new WeakMap<Block, { norms: Map<string, Float32Array>; weights: Map<BlockRelation, Float32Array> }>();

/** For each of the relation's edges u→v: its weight in the block / √(degree(u) · degree(v)). Layers on one block share them. */
export function symmetricWeights(block: Block, relation: BlockRelation, degreesOf: DegreesOf): Float32Array {
  const kept = known.get(block) ?? { norms: new Map<string, Float32Array>(), weights: new Map() };
  known.set(block, kept);
  function normsOf(type: string): Float32Array {
    const norms = kept.norms.get(type) ?? rowNorms(block, type, degreesOf);
    kept.norms.set(type, norms);
    return norms;
  }
  const weights = kept.weights.get(relation) ?? edgeWeights(relation, normsOf(relation.src), normsOf(relation.dst));
  kept.weights.set(relation, weights);
  return weights;
}
