import { tensor } from "@tensorflow/tfjs-core";
import { sum } from "../../../spec/sums.js";
import { hostEdges } from "../../graph/block.js";
import type { EdgeAttention } from "../equivariant.js";
import type { Kernels } from "../kernels.js";
import { valuesOf, widthOf } from "./values.js";

/** One of an edge's values for one head: its degree, and its places in the messages, the queries and the output. */
interface Cell {
  l: number;
  value: number;
  key?: number;
  query: number;
  output: number;
}

/** Visits each atom and head with its in-edges, whose `at` is their place among the shares. */
function forEachHead(
  { messages, queries, heads, incoming }: EdgeAttention,
  visit: (edges: { at: number; cells: Cell[] }[], scale: number) => void,
): void {
  const [{ offsets, sources }, width] = [hostEdges(incoming), widthOf(queries[0])];
  const channels = width / heads;
  const cellsOf = (v: number, head: number, e: number): Cell[] =>
    messages.flatMap((own, l) =>
      Array.from({ length: (2 * l + 1) * channels }, (_, i) => {
        const [b, c, keyed] = [Math.floor(i / channels), head * channels + (i % channels), l < queries.length];
        const value = e * widthOf(own) + b * width * (keyed ? 2 : 1) + c;
        const output = (v * messages.length ** 2 + l * l + b) * width + c;
        return { l, value, key: keyed ? value + width : undefined, query: (v * (2 * l + 1) + b) * width + c, output };
      }),
    );
  for (let v = 0; v + 1 < offsets.length; v++) {
    for (let head = 0; head < heads; head++) {
      const edges = Array.from(sources.subarray(offsets[v], offsets[v + 1]), (e) => ({
        at: e * heads + head,
        cells: cellsOf(v, head, e),
      }));
      visit(edges, 1 / (queries.length * Math.sqrt(width)));
    }
  }
}

export const attendToEdges: Kernels["attendToEdges"] = (attention) => {
  const [messages, queries] = [attention.messages.map(valuesOf), attention.queries.map(valuesOf)];
  const shapes = [
    [attention.queries[0].shape[0], messages.length ** 2 * widthOf(attention.queries[0])],
    [attention.messages[0].shape[0], attention.heads],
  ];
  const [output, shares] = shapes.map(([rows, columns]) => new Float32Array(rows * columns));
  forEachHead(attention, (edges, scale) => {
    const scores = edges.map(
      ({ cells }) =>
        scale *
        cells.reduce(
          (sum, { l, key, query }) => (key === undefined ? sum : sum + messages[l][key] * queries[l][query]),
          0,
        ),
    );
    const odds = scores.map((score) => Math.exp(score - Math.max(...scores)));
    const total = sum(odds);
    for (const [i, { at, cells }] of edges.entries()) {
      shares[at] = odds[i] / total;
      for (const cell of cells) output[cell.output] += shares[at] * messages[cell.l][cell.value];
    }
  });
  return { output: tensor(output, shapes[0]), shares: tensor(shares, shapes[1]) };
};

export const attendToEdgesGradient: Kernels["attendToEdgesGradient"] = (attention, attended, gradient) => {
  const [messages, queries] = [attention.messages.map(valuesOf), attention.queries.map(valuesOf)];
  const [ofMessages, ofQueries] = [messages, queries].map((all) => all.map(({ length }) => new Float32Array(length)));
  const [shares, upstream] = [valuesOf(attended.shares), valuesOf(gradient)];
  forEachHead(attention, (edges, scale) => {
    const ofShares = edges.map(({ cells }) =>
      cells.reduce((sum, { l, value, output }) => sum + upstream[output] * messages[l][value], 0),
    );
    const expected = edges.reduce((sum, { at }, i) => sum + shares[at] * ofShares[i], 0);
    for (const [i, { at, cells }] of edges.entries()) {
      const ofScore = shares[at] * (ofShares[i] - expected) * scale;
      for (const { l, value, key, query, output } of cells) {
        ofMessages[l][value] = shares[at] * upstream[output];
        if (key === undefined) continue;
        ofMessages[l][key] = ofScore * queries[l][query];
        ofQueries[l][query] += ofScore * messages[l][key];
      }
    }
  });
  const inputs = [...attention.messages, ...attention.queries];
  return [...ofMessages, ...ofQueries].map((values, i) => tensor(values, inputs[i].shape));
};
