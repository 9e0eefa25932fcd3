// Each fused path against the same thing composed of general ops.
import * as tf from "@tensorflow/tfjs-core";
import { it } from "vitest";
import { hostEdges } from "../../../src/engine/graph/block.js";
import { add, exp, leakyRelu, log1p, multiply, relu, sumAll } from "../../../src/engine/ops/arithmetic.js";
import { linearSum } from "../../../src/engine/ops/linear-sum.js";
import { attend } from "../../../src/engine/ops/neighbourhood.js";
import { dropout, pointwise, reshape } from "../../../src/engine/ops/pointwise.js";
import { allRows } from "../../../src/engine/ops/rows.js";
import {
  dropEdges,
  gatherDestinations,
  gatherSources,
  segmentAggregate,
  segmentSoftmax,
  segmentSum,
} from "../../../src/engine/ops/segments.js";
import type { LossTargets } from "../../../src/engine/tensor/kernels.js";
import { backpropagate } from "../../../src/engine/tensor/tape.js";
import { ONE_OF_EACH, onEveryBackend, tidily } from "../backends.js";
import { expectClose } from "../closeness.js";
import { Draws, type EdgeStyle } from "../draws.js";
import { expectSameOp, type Op } from "./formulas.js";

const SOURCES = 30;
const ROWS = 21;
const STYLES: EdgeStyle[] = [{ mean: true }, { weighted: true, wide: true, hub: 40 }];
const DROPOUT = { rate: 0.3, key: 8, ids: new Draws().integers(SOURCES, 1000) };

const product = (rows: tf.Tensor, weight: tf.Tensor): tf.Tensor => linearSum([[{ weight }, allRows(rows)]]);
const negated = (rows: tf.Tensor): tf.Tensor => pointwise(rows, rows.shape[0], { scale: -1 });
const minus = (left: tf.Tensor, right: tf.Tensor): tf.Tensor => add(left, negated(right));

const CLASSES = Int32Array.of(2, 0, 1, 2);
const ONE_HOT = Float32Array.from({ length: 12 }, (_, i) => Number(CLASSES[Math.floor(i / 3)] === i % 3));

/** Each row's or cell's loss, from the outputs and the targets. */
const LOSSES: [LossTargets["kind"], Op][] = [
  ["squared", (x, y) => multiply(minus(x, y), minus(x, y))],
  ["absolute", (x, y) => leakyRelu(minus(x, y), -1)],
  ["binary-cross-entropy", (x, y) => minus(log1p(exp(x)), multiply(x, y))],
  [
    "cross-entropy",
    (x, y) => {
      const ones = tf.tensor([[1, 1, 1]]);
      return minus(log1p(add(product(exp(x), ones), tf.tensor([-1]))), product(multiply(x, y), ones));
    },
  ],
];

onEveryBackend(() => {
  it.each(STYLES)(
    "has linearSum equal to its parts, along edges %j",
    tidily((style: EdgeStyle) => {
      const draws = new Draws();
      const edges = draws.edges(ROWS, SOURCES, style);
      expectSameOp(
        (rows, weight, other, bias) =>
          linearSum(
            [
              [
                { weight, bias },
                { rows, count: ROWS },
              ],
              [{ weight: other }, { rows, count: ROWS, edges }],
            ],
            { relu: true, dropout: DROPOUT },
          ),
        (rows, weight, other, bias) => {
          const self = product(pointwise(rows, ROWS, {}), weight);
          const neighbours = product(segmentAggregate(edges, gatherSources(edges, rows)), other);
          return dropout(relu(add(add(self, neighbours), bias)), DROPOUT);
        },
        [draws.tensor(SOURCES, 9), draws.tensor(17, 9), draws.tensor(17, 9), draws.tensor(17)],
      );
    }),
  );

  it.each(STYLES)(
    "has attend equal to its parts, along edges %j",
    tidily((style: EdgeStyle) => {
      const draws = new Draws();
      const drawn = draws.edges(ROWS, SOURCES, style);
      const edges = { ...drawn, weights: hostEdges(drawn).weights?.map((weight) => Math.max(weight + 0.5, 0)) };
      expectSameOp(
        (values, sourceScores, destinationScores) =>
          attend({ values, sourceScores, destinationScores, edges, dropout: DROPOUT }),
        (values, ofSources, ofDestinations) => {
          const scores = leakyRelu(add(gatherSources(edges, ofSources), gatherDestinations(edges, ofDestinations)));
          const shares = dropEdges(edges, segmentSoftmax(edges, scores), DROPOUT);
          return segmentSum(edges, multiply(gatherSources(edges, values), shares));
        },
        [draws.tensor(SOURCES, 15), draws.tensor(SOURCES, 3), draws.tensor(ROWS, 3)],
      );
    }),
  );

  it.each(LOSSES)(
    "has the %s loss equal to its formula",
    tidily((kind, losses) => {
      const outputs = new Draws().tensor(4, 3);
      const fused = backpropagate([outputs], { kind, classes: CLASSES, values: ONE_HOT, share: 0.25 }, () =>
        reshape(outputs, [4, 3]),
      );
      const composed = backpropagate([outputs], { kind: "scalar", share: 0.25 }, () =>
        sumAll(losses(outputs, tf.tensor(ONE_HOT, [4, 3]))),
      );
      expectClose(fused.summary().slice(0, 1), composed.summary().slice(0, 1));
      expectClose(fused.gradients[0], composed.gradients[0] ?? []);
    }),
  );
}, ONE_OF_EACH);
