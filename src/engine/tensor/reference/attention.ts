import { tensor } from "@tensorflow/tfjs-core";
import { hostEdges, onHost } from "../../graph/block.js";
import { hash } from "../../random.js";
import type { Kernels } from "../kernels.js";
import type { Attention } from "../portable.js";
import { keptFactor } from "./dropout.js";
import { addRun, valuesOf, widthOf } from "./values.js";

const NEGATIVE_SLOPE = 0.2;

interface Share {
  /** The source's place among the scores: source · heads + head. */
  from: number;
  share: number;
  /** Dropout's factor, and the leaky ReLU's slope. */
  kept: number;
  slope: number;
}

/** Visits each destination and head, by its place among the scores. */
function forEachHead(attention: Attention, visit: (to: number, shares: Share[], logSum: number) => void): void {
  const { dropout, sourceScores, destinationScores } = attention;
  const [{ offsets, sources, weights }, heads] = [hostEdges(attention.edges), widthOf(sourceScores)];
  const [ofSource, ofDestination, ids] = [
    valuesOf(sourceScores),
    valuesOf(destinationScores),
    dropout?.ids && onHost(dropout.ids),
  ];
  const idOf = (row: number): number => (ids ? ids[row] : row);
  for (let to = 0; to < ofDestination.length; to++) {
    const [v, head] = [Math.floor(to / heads), to % heads];
    const edges = [];
    for (let e = offsets[v]; e < offsets[v + 1]; e++) {
      const from = sources[e] * heads + head;
      const sum = ofSource[from] + ofDestination[to];
      const slope = sum < 0 ? NEGATIVE_SLOPE : 1;
      const kept = dropout ? keptFactor(dropout.rate, hash(hash(dropout.key, idOf(v)), idOf(sources[e])), head) : 1;
      if (!weights || weights[e] > 0)
        edges.push({ from, slope, kept, score: sum * slope + Math.log(weights?.[e] ?? 1) });
    }
    const top = edges.reduce((most, { score }) => Math.max(most, score), -Infinity);
    const logSum = top + Math.log(edges.reduce((sum, { score }) => sum + Math.exp(score - top), 0));
    visit(
      to,
      edges.map(({ from, slope, kept, score }) => ({ from, slope, kept, share: Math.exp(score - logSum) })),
      logSum,
    );
  }
}

export const attend: Kernels["attend"] = (attention) => {
  const { shape, size } = attention.destinationScores;
  const [values, width] = [valuesOf(attention.values), widthOf(attention.values)];
  const channels = width / widthOf(attention.sourceScores);
  const [output, logSums] = [new Float32Array(size * channels), new Float32Array(size)];
  forEachHead(attention, (to, shares, logSum) => {
    logSums[to] = logSum;
    for (const { from, share, kept } of shares)
      addRun(output, to * channels, values, from * channels, channels, share * kept);
  });
  return { output: tensor(output, [shape[0], width]), logSums: tensor(logSums, shape) };
};

export const attendGradient: Kernels["attendGradient"] = (attention, _, gradient) => {
  const inputs = [attention.values, attention.sourceScores, attention.destinationScores];
  const results = inputs.map(({ size }) => new Float32Array(size));
  const [ofValues, ofSources, ofDestinations] = results;
  const [values, upstream, channels] = [
    valuesOf(inputs[0]),
    valuesOf(gradient),
    widthOf(inputs[0]) / widthOf(inputs[1]),
  ];
  forEachHead(attention, (to, shares) => {
    const ofShares = shares.map(({ from, kept }) => {
      let dot = 0;
      for (let c = 0; c < channels; c++) dot += upstream[to * channels + c] * values[from * channels + c];
      return kept * dot;
    });
    const expected = shares.reduce((sum, { share }, i) => sum + share * ofShares[i], 0);
    shares.forEach(({ from, share, kept, slope }, i) => {
      addRun(ofValues, from * channels, upstream, to * channels, channels, share * kept);
      ofSources[from] += share * (ofShares[i] - expected) * slope;
      ofDestinations[to] += share * (ofShares[i] - expected) * slope;
    });
  });
  return results.map((result, i) => tensor(result, inputs[i].shape));
};
