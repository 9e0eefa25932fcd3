import * as tf from "@tensorflow/tfjs-core";
import { expect, it, vi } from "vitest";
import { createModel } from "../../../src/engine/models/create.js";
import { forward } from "../../../src/engine/models/forward.js";
import { Params } from "../../../src/engine/ops/params.js";
import { kernels } from "../../../src/engine/tensor/active.js";
import { ONE_OF_EACH, onEveryBackend } from "../backends.js";
import { expectWithin } from "../closeness.js";
import { Draws } from "../draws.js";

const NODES = 500;

onEveryBackend(() => {
  it("gives the formula's mean and sum of messages, without holding one for every edge", () => {
    const draws = new Draws(2);
    const graph = draws.graph({ a: NODES }, [["a", "aa", "a"]], { degree: 1200 });
    const { offsets, sources } = graph.relations[0];
    const x = draws.floats(NODES);
    const cells = draws.floats(7);
    const ids = draws.integers(sources.length, cells.length);
    const params = new Params(1);
    const sumSegments = vi.spyOn(kernels(), "sumSegments");
    let outputs = new Float32Array();
    tf.tidy(() => {
      const table = tf.tensor(cells, [cells.length, 1]);
      const shape = { inputs: { a: 1 }, relations: graph.relations, outputs: 1, edgeInputs: { "a.aa.a": 1 } };
      const spec = { kind: "sage", layers: 1, hidden: 1, dropout: 0 };
      const model = createModel(spec, { ...shape, edgeRows: () => ({ table, ids }) }, params);
      outputs = forward(model, [graph], { a: { table: tf.tensor(x, [NODES, 1]) } })
        .outputs.a.dataSync()
        .slice() as Float32Array;
    });
    const held = Math.max(...sumSegments.mock.calls.map(([, rows]) => rows.shape[0]));
    sumSegments.mockRestore();
    const weight = (name: string) => params.variables.get(`layers.0.${name}`)?.dataSync() ?? expect.fail(name);
    const [[self], [bias], [neighbour]] = ["fc_self.weight", "fc_self.bias", "fc_neigh.weight"].map(weight);
    const [ofEdge, shift, ofSource, ofMean, ofSum] = [
      "edge.weight",
      "edge.bias",
      "source.weight",
      "mean.weight",
      "sum.weight",
    ].map((name) => weight(`messages.${name}`));
    params.dispose();
    const expected = Array.from(x, (value, v) => {
      const degree = offsets[v + 1] - offsets[v] || 1;
      let total = self * value + bias;
      for (let e = offsets[v]; e < offsets[v + 1]; e++) total += (neighbour * x[sources[e]]) / degree;
      for (let c = 0; c < shift.length; c++) {
        let sum = 0;
        for (let e = offsets[v]; e < offsets[v + 1]; e++)
          sum += Math.max(0, ofEdge[c] * cells[ids[e]] + ofSource[c] * x[sources[e]] + shift[c]);
        total += (ofMean[c] * sum) / degree + ofSum[c] * Math.log1p(sum);
      }
      return total;
    });
    expectWithin(outputs, expected, 1e-3);
    expect(held).toBeLessThan(sources.length);
  });
}, ONE_OF_EACH);
