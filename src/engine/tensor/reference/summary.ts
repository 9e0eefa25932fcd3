import { tensor } from "@tensorflow/tfjs-core";
import { hostEdges, onHost } from "../../graph/block.js";
import type { Kernels } from "../kernels.js";
import type { Summary } from "../portable.js";
import { valuesOf, widthOf } from "./values.js";

const SMALLEST_VARIANCE = 1e-5;

interface Cell {
  /** Its place in `own`, and that of its mean in the result. */
  at: number;
  first: number;
  /** Each with its place in `sent`, and its share of the mean. */
  messages: { from: number; value: number; share: number }[];
  /** Of the senders' values: mean, minimum, maximum, deviation. */
  parts: number[];
  scalers: number[];
}

/** Visits each column of each destination that has an edge. */
function forEachCell(summary: Summary, visit: (cell: Cell) => void): void {
  const [{ offsets, sources, weights }, ids] = [hostEdges(summary.edges), summary.ids && onHost(summary.ids)];
  const [sent, width, [meanLogDegree]] = [
    valuesOf(summary.sent),
    widthOf(summary.sent),
    valuesOf(summary.meanLogDegree),
  ];
  for (let v = 0; v + 1 < offsets.length; v++) {
    const count = offsets[v + 1] - offsets[v];
    const amplification = Math.log(Math.max(summary.degrees[ids ? ids[v] : v], 1) + 1) / meanLogDegree;
    for (let c = 0; count > 0 && c < width; c++) {
      const messages = [];
      let [mean, lowest, highest] = [0, Infinity, -Infinity];
      for (let e = offsets[v]; e < offsets[v + 1]; e++) {
        const from = sources[e] * width + c;
        const [value, share] = [sent[from], (weights?.[e] ?? 1) / count];
        messages.push({ from, value, share });
        [mean, lowest, highest] = [mean + share * value, Math.min(lowest, value), Math.max(highest, value)];
      }
      const variance = messages.reduce((sum, { value, share }) => sum + share * (value - mean) ** 2, 0);
      const parts = [mean, lowest, highest, variance > SMALLEST_VARIANCE ? Math.sqrt(variance) : 0];
      visit({
        at: v * width + c,
        first: 12 * v * width + c,
        messages,
        parts,
        scalers: [1, amplification, 1 / amplification],
      });
    }
  }
}

export const summarize: Kernels["summarize"] = (summary) => {
  const [own, width] = [valuesOf(summary.own), widthOf(summary.own)];
  const result = new Float32Array(12 * own.length);
  forEachCell(summary, ({ at, first, parts, scalers }) => {
    for (let i = 0; i < 12; i++)
      result[first + i * width] = (parts[i % 4] + (i % 4 < 3 ? own[at] : 0)) * scalers[i >> 2];
  });
  return tensor(result, [summary.own.shape[0], 12 * width]);
};

/** Messages that tie for an extreme share its gradient. */
export const summarizeGradient: Kernels["summarizeGradient"] = (summary, gradient) => {
  const [upstream, width] = [valuesOf(gradient), widthOf(summary.own)];
  const [ofSent, ofOwn] = [new Float32Array(summary.sent.size), new Float32Array(summary.own.size)];
  forEachCell(summary, ({ at, first, messages, parts, scalers }) => {
    const ofParts = parts.map((_, i) =>
      scalers.reduce((sum, scaler, s) => sum + scaler * upstream[first + (4 * s + i) * width], 0),
    );
    const [mean, , , deviation] = parts;
    ofOwn[at] = ofParts[0] + ofParts[1] + ofParts[2];
    for (const { from, value, share } of messages)
      ofSent[from] += share * (ofParts[0] + (deviation > 0 ? (ofParts[3] * (value - mean)) / deviation : 0));
    for (const extreme of [1, 2]) {
      const tied = messages.filter(({ value }) => value === parts[extreme]);
      for (const { from } of tied) ofSent[from] += ofParts[extreme] / tied.length;
    }
  });
  return [tensor(ofSent, summary.sent.shape), tensor(ofOwn, summary.own.shape)];
};
