// The inner loops of LABOR and LADIES, which decide by source node. native/cpu/sampling_layers.cc repeats them bit for
// bit: all arithmetic is in doubles, and no product feeds a sum, which a compiler might fuse.
import type { InEdges, LayerLoops, Odds, Variates } from "../native/sampling-binding.js";
import { hash } from "../random.js";

const WORDS = 2 ** 32;

const wordOf = ({ key, words }: Variates, node: number): number => (words ? words[node] : hash(key, node)) >>> 0;
const weightOf = ({ weights }: InEdges, edge: number): number => (weights ? weights[edge] : 1);
const importanceOf = (args: InEdges & Odds, edge: number): number =>
  args.importance ? args.importance[args.stored[edge]] : weightOf(args, edge);
const edgesOf = ({ firsts, degrees }: InEdges, i: number): number[] =>
  Array.from({ length: degrees[i] }, (_, j) => firsts[i] + j);

/** Solves as if no further edge were certain, until that holds. The scale only rises, so this ends. */
function solveScale(args: InEdges & Odds, edges: number[], target: number): number {
  for (let scale = 0, before = -1; ; ) {
    let open = 0;
    let closed = 0;
    let certain = 0;
    for (const e of edges) {
      const square = weightOf(args, e) * weightOf(args, e);
      const importance = importanceOf(args, e);
      if (scale * importance < 1) open += square / importance;
      else {
        closed += square;
        certain++;
      }
    }
    if (certain <= before || certain === edges.length) return scale;
    before = certain;
    scale = open / (target - closed);
  }
}

export const referenceLayerLoops: LayerLoops = {
  keepUniformly(args) {
    const { firsts, degrees, stored, fanout, offsets, sources, positions } = args;
    let kept = 0;
    degrees.forEach((degree, i) => {
      const limit = (fanout * WORDS) / degree;
      for (let e = firsts[i]; e < firsts[i] + degree; e++) {
        if (wordOf(args, stored[e]) > limit) continue;
        if (positions) positions[kept] = e;
        sources[kept++] = stored[e];
      }
      offsets[i + 1] = kept;
    });
  },

  keepByOdds(args) {
    const { degrees, stored, scales, offsets, sources, positions, shares } = args;
    for (let i = 0; i < degrees.length; i++) {
      const odds = (e: number): number => scales[i] * importanceOf(args, e);
      const kept = edgesOf(args, i).filter((e) => wordOf(args, stored[e]) / WORDS < odds(e));
      const raw = kept.map((e) => weightOf(args, e) / Math.min(1, odds(e)));
      const mean = raw.reduce((sum, share) => sum + share, 0) / kept.length;
      kept.forEach((e, j) => {
        sources[offsets[i] + j] = stored[e];
        shares[offsets[i] + j] = raw[j] / mean;
      });
      positions?.set(kept, offsets[i]);
      offsets[i + 1] = offsets[i] + kept.length;
    }
  },

  spread(args) {
    const { firsts, degrees, stored, scales, squares, values, ids } = args;
    let count = 0;
    degrees.forEach((degree, i) => {
      for (let e = firsts[i]; e < firsts[i] + degree; e++) {
        const node = stored[e];
        const weight = weightOf(args, e);
        const old = values[node];
        values[node] = squares ? old + (weight * weight) / scales[i] : Math.max(old, weight * scales[i]);
        if (ids && old === 0 && values[node] > 0) ids[count++] = node;
      }
    });
    return count;
  },

  solveScales(args) {
    const { degrees, scales, targets, fanout } = args;
    degrees.forEach((degree, i) => {
      const edges = edgesOf(args, i);
      if (degree > fanout) scales[i] = solveScale(args, edges, targets[i]);
      else for (const e of edges) scales[i] = Math.max(scales[i], 1 / importanceOf(args, e));
    });
  },
};
