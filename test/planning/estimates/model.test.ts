import * as tf from "@tensorflow/tfjs-core";
import { expect, it } from "vitest";
import { createModel } from "../../../src/engine/models/create.js";
import { forward } from "../../../src/engine/models/forward.js";
import { traceModel } from "../../../src/engine/models/trace.js";
import { loadAddon } from "../../../src/engine/native/addon.js";
import { wholeBlocks } from "../../../src/engine/network/layerwise.js";
import { Params } from "../../../src/engine/ops/params.js";
import { registered } from "../../../src/engine/tensor/cpu/backend.js";
import { backpropagate } from "../../../src/engine/tensor/tape.js";
import { useBackend } from "../../../src/engine/tensor/use-backend.js";
import { modelShape, sketchBlocks } from "../../../src/planning/estimates/model.js";
import type { ModelRequest } from "../../../src/spec/requests/training.js";
import { Draws } from "../../engine/draws.js";
import { LAYERED_KINDS } from "../../engine/models/specs.js";
import { column, factsOf, LABEL } from "../defaults/reports.js";
import { specOf } from "../defaults/specs.js";

const COLUMNS = [column("x", { type: "vector", width: 10 }), LABEL];
const RELATION = { src: "node", name: "edge", dst: "node", count: 9000, inDegree: { mean: 3 }, columns: [] };
const FACTS = factsOf({ columns: COLUMNS });
FACTS.report.relations.push(RELATION);

// 10 inputs, 4 hidden, 7 classes.
it.each<[ModelRequest, number, number]>([
  [{ kind: "sage" }, 21 * 4 + 9 * 7, 4],
  [{ kind: "gcn" }, 11 * 4 + 5 * 7, 4],
  [{ kind: "mlp" }, 11 * 4 + 5 * 7, 4],
  [{ kind: "gin" }, 11 * 4 + 5 * 4 + 5 * 4 + 5 * 7 + 2, 4],
  [{ kind: "gat", heads: 3, outputHeads: 2 }, 13 * 12 + 14 * 14 + 7, 12],
  [{ kind: "pna" }, 21 * 10 + 131 * 4 + 5 * 4 + 9 * 4 + 53 * 7 + 8 * 7, 4],
  [{ kind: "appnp" }, 11 * 4 + 5 * 7, 7],
  [{ kind: "gcnii" }, 11 * 4 + 2 * 16 + 5 * 7, 4],
  [{ kind: "gcnii", sharedWeights: false }, 11 * 4 + 4 * 16 + 5 * 7, 4],
])("gives %j %i weights and a history of width %i", (model, weights, width) => {
  const spec = specOf({ model: { ...model, layers: 2, hidden: 4 } }, FACTS);
  const block = { nodes: { node: { sources: 9, destinations: 5 } }, edges: [20] };
  const traced = traceModel(spec.model, modelShape(spec, FACTS.report), (it) => [
    it.weights,
    it.step([block, block]).histories,
  ]);
  // APPNP and GCNII also keep their first state, and PNA stores its mean log degree.
  const histories = /appnp|gcnii/.test(`${model.kind}`) ? 2 * width : width;
  expect(traced).toEqual([weights + Number(model.kind === "pna"), histories]);
});

it.skipIf(!loadAddon()).each(LAYERED_KINDS)("foresees the memory that a real step of %s takes", async (kind) => {
  await useBackend("cpu");
  const draws = new Draws(1);
  const graph = draws.graph({ node: 2000 }, [["node", "edge", "node"]]);
  const facts = factsOf({ count: 2000, columns: COLUMNS });
  facts.report.relations.push({ ...RELATION, count: graph.relations[0].sources.length });
  const spec = specOf({ model: { kind, layers: 3, hidden: 16 }, sampler: { kind: "full" } }, facts);
  const shape = modelShape(spec, facts.report);
  const foreseen = traceModel(spec.model, shape, ({ step }) => step(sketchBlocks(spec, [], facts.report)).tensors);

  const params = new Params(0);
  const model = createModel(spec.model, shape, params);
  const table = draws.tensor(2000, 10);
  const { arena } = registered;
  const before = arena.liveBytes;
  arena.peakBytes = before;
  const targets = { kind: "cross-entropy", classes: new Int32Array(2000), share: 1 };
  const step = () => forward(model, wholeBlocks(graph, 3), { node: { table } }, 1).outputs.node;
  tf.dispose([table, backpropagate([...params.variables.values()], targets, step).gradients]);
  params.dispose();
  expect((arena.peakBytes - before) / foreseen).toBeCloseTo(1, 1);
});
