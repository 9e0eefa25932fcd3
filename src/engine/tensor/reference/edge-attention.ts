import { tensor } from "@tensorflow/tfjs-core";
import { sum } from "../../../spec/sums.js";
import { hostEdges } from "../../graph/block.js";
import type { EdgeAttention } from "../equivariant.js";
import type { Kernels } from "../kernels.js";
import { valuesOf, widthOf } from "./values.js";

/** One of an edge's values for one head: its places in the messages, and in the queries and the output. */
interface Cell {
  value: number;
  key?: number;
  place: number;
}

/** Visits each atom and head with its in-edges, whose `at` is their place among the shares. */
function forEachHead(
  { queries, degrees, keyed, heads, incoming }: EdgeAttention,
  visit: (edges: { at: number; cells: Cell[] }[], scale: number) => void,
): void {
  const { offsets, sources } = hostEdges(incoming);
  const width = widthOf(queries);
  const channels = width / heads;
  const cellsOf = (v: number, head: number, e: number): Cell[] =>
    Array.from({ length: degrees ** 2 * channels }, (_, i) => {
      const component = Math.floor(i / channels);
      const l = Math.floor(Math.sqrt(component));
      const b = component - l * l;
      const c = head * channels + (i % channels);
      const start = incoming.sourceCount * (l * l + Math.min(l, keyed) ** 2);
      const value = (start + (e * (2 * l + 1) + b) * (l < keyed ? 2 : 1)) * width + c;
      const place = ((offsets.length - 1) * l * l + v * (2 * l + 1) + b) * width + c;
      return { value, key: l < keyed ? value + width : undefined, place };
    });
  for (let v = 0; v + 1 < offsets.length; v++) {
    for (let head = 0; head < heads; head++) {
      const edges = Array.from(sources.subarray(offsets[v], offsets[v + 1]), (e) => ({
        at: e * heads + head,
        cells: cellsOf(v, head, e),
      }));
      visit(edges, 1 / (keyed * Math.sqrt(width)));
    }
  }
}

export const attendToEdges: Kernels["attendToEdges"] = (attention) => {
  const [messages, queries] = [attention.messages, attention.queries].map(valuesOf);
  const shapes = [
    [(attention.incoming.offsets.length - 1) * attention.degrees ** 2, widthOf(attention.queries)],
    [attention.incoming.sourceCount, attention.heads],
  ];
  const [output, shares] = shapes.map(([rows, columns]) => new Float32Array(rows * columns));
  forEachHead(attention, (edges, scale) => {
    const scores = edges.map(
      ({ cells }) =>
        scale *
        cells.reduce((sum, { key, place }) => (key === undefined ? sum : sum + messages[key] * queries[place]), 0),
    );
    const odds = scores.map((score) => Math.exp(score - Math.max(...scores)));
    const total = sum(odds);
    for (const [i, { at, cells }] of edges.entries()) {
      shares[at] = odds[i] / total;
      for (const cell of cells) output[cell.place] += shares[at] * messages[cell.value];
    }
  });
  return { output: tensor(output, shapes[0]), shares: tensor(shares, shapes[1]) };
};

export const attendToEdgesGradient: Kernels["attendToEdgesGradient"] = (attention, attended, gradient) => {
  const [messages, queries] = [attention.messages, attention.queries].map(valuesOf);
  const [ofMessages, ofQueries] = [messages, queries].map(({ length }) => new Float32Array(length));
  const [shares, upstream] = [valuesOf(attended.shares), valuesOf(gradient)];
  forEachHead(attention, (edges, scale) => {
    const ofShares = edges.map(({ cells }) =>
      cells.reduce((sum, { value, place }) => sum + upstream[place] * messages[value], 0),
    );
    const expected = edges.reduce((sum, { at }, i) => sum + shares[at] * ofShares[i], 0);
    for (const [i, { at, cells }] of edges.entries()) {
      const ofScore = shares[at] * (ofShares[i] - expected) * scale;
      for (const { value, key, place } of cells) {
        ofMessages[value] = shares[at] * upstream[place];
        if (key === undefined) continue;
        ofMessages[key] = ofScore * queries[place];
        ofQueries[place] += ofScore * messages[key];
      }
    }
  });
  return [tensor(ofMessages, attention.messages.shape), tensor(ofQueries, attention.queries.shape)];
};
