import * as tf from "@tensorflow/tfjs-core";
import { describe, expect, it } from "vitest";
import { hostEdges } from "../../../src/engine/graph/block.js";
import { add, multiply, sumAll } from "../../../src/engine/ops/arithmetic.js";
import {
  dropEdges,
  gatherDestinations,
  gatherSources,
  segmentAggregate,
  segmentSoftmax,
  segmentSum,
} from "../../../src/engine/ops/segments.js";
import { sketchArray, traceShapes } from "../../../src/engine/tensor/shapes.js";
import { backpropagate } from "../../../src/engine/tensor/tape.js";
import { ONE_OF_EACH, onEveryBackend, tidily } from "../backends.js";
import { expectWithin } from "../closeness.js";
import { Draws, type EdgeStyle, range } from "../draws.js";
import { edgeList, expectFormula, type Matrix, mapCells, total } from "./formulas.js";

const SOURCES = 12;
const DESTINATIONS = 9;
const WIDTH = 11;

onEveryBackend(() => {
  describe.each<EdgeStyle>([{}, { weighted: true, mean: true, wide: true, hub: 20 }, { degree: 0 }])(
    "along edges %j",
    (style) => {
      const drawn = new Draws().edges(DESTINATIONS, SOURCES, style);
      const edges = { ...drawn, weights: hostEdges(drawn).weights?.map((weight) => Math.max(weight + 0.5, 0)) };
      const list = edgeList(edges);
      const into = (v: number) => list.filter((edge) => edge.v === v);
      const summed = (rows: Matrix, factor: (edge: (typeof list)[0]) => number): Matrix =>
        Array.from(range(DESTINATIONS), (v) =>
          Array.from(range(WIDTH), (c) => total(into(v).map((edge) => factor(edge) * rows[edge.e][c]))),
        );

      it(
        "gathers each end's row",
        tidily(() => {
          const nodes = [new Draws().tensor(SOURCES, WIDTH)];
          expectFormula(
            (x) => gatherSources(edges, x),
            nodes,
            (x) => list.map(({ u }) => x[u]),
          );
          expectFormula(
            (x) => gatherDestinations(edges, x),
            nodes,
            (x) => list.map(({ v }) => x[v]),
          );
        }),
      );

      it(
        "sums each destination's rows, plainly or as the edges say",
        tidily(() => {
          const rows = [new Draws().tensor(list.length, WIDTH)];
          expectFormula(
            (x) => segmentSum(edges, x),
            rows,
            (x) => summed(x, () => 1),
          );
          expectFormula(
            (x) => segmentAggregate(edges, x),
            rows,
            (x) => summed(x, ({ v, weight }) => weight / (style.mean ? into(v).length : 1)),
          );
        }),
      );

      it(
        "shares each destination out by weight and score",
        tidily(() => {
          expectFormula(
            (x) => segmentSoftmax(edges, x),
            [new Draws().tensor(list.length, 3)],
            (scores) =>
              mapCells(scores, (score, e, head) => {
                const all = total(into(list[e].v).map((edge) => edge.weight * Math.exp(scores[edge.e][head])));
                return all && (list[e].weight * Math.exp(score)) / all;
              }),
          );
        }),
      );
    },
  );

  it(
    "shares out huge scores, and gives nothing to an edge that weighs nothing or is masked",
    tidily(() => {
      const weights = Float32Array.of(1, 3, 0, 0, 1);
      const edges = {
        offsets: Int32Array.of(0, 3, 3, 4, 5),
        sources: new Int32Array(5),
        weights,
        sourceCount: 1,
        mean: false,
      };
      const scores = tf.tensor([-1e4, -1e4, 1e30, 2, -Infinity], [5, 1]);
      expectWithin(segmentSoftmax(edges, scores), [0.25, 0.75, 0, 0, 0], 0);
    }),
  );
}, ONE_OF_EACH);

it("traces attention over a billion edges, of which only the number is known", () => {
  const count = 2 ** 30;
  const edges = {
    offsets: sketchArray<Int32Array>(11),
    sources: sketchArray<Int32Array>(count),
    sourceCount: 10,
    mean: true,
  };
  const { tensors } = traceShapes(({ blank, measure }) => {
    const rows = blank([10, 1]);
    return measure(() =>
      backpropagate([rows], { kind: "scalar", share: 1 }, () => {
        const sent = gatherSources(edges, rows);
        const shares = segmentSoftmax(edges, add(sent, gatherDestinations(edges, rows)));
        return sumAll(segmentSum(edges, multiply(sent, dropEdges(edges, shares, { rate: 0.5, key: 1 }))));
      }),
    );
  });
  // Six ops each keep a value for every edge, and each may have a gradient beside it.
  expect(tensors / (4 * count)).toBeGreaterThan(6);
  expect(tensors / (4 * count)).toBeLessThan(12);
});
