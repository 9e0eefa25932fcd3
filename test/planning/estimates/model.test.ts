import { expect, it } from "vitest";
import { modelSize } from "../../../src/planning/estimates/model.js";
import type { ModelRequest } from "../../../src/spec/requests/training.js";
import { column, factsOf, LABEL } from "../defaults/reports.js";
import { specOf } from "../defaults/specs.js";

const FACTS = factsOf({ columns: [column("x", { type: "vector", width: 10 }), LABEL] });

// 10 inputs, 4 hidden, 7 classes.
it.each<[ModelRequest, number, number]>([
  [{ kind: "sage" }, 21 * 4 + 9 * 7, 4],
  [{ kind: "gcn" }, 11 * 4 + 5 * 7, 4],
  [{ kind: "mlp" }, 11 * 4 + 5 * 7, 4],
  [{ kind: "gin" }, 11 * 4 + 5 * 4 + 5 * 4 + 5 * 7, 4],
  [{ kind: "gat", heads: 3, outputHeads: 2 }, 13 * 12 + 14 * 14 + 7, 12],
  [{ kind: "pna" }, 21 * 10 + 131 * 4 + 5 * 4 + 9 * 4 + 53 * 7 + 8 * 7, 4],
  [{ kind: "appnp" }, 11 * 4 + 5 * 7, 7],
  [{ kind: "gcnii" }, 11 * 4 + 2 * 16 + 5 * 7, 4],
  [{ kind: "gcnii", sharedWeights: false }, 11 * 4 + 4 * 16 + 5 * 7, 4],
])("gives %j %i weights and a history of width %i", (model, weights, width) => {
  const size = modelSize(specOf({ model: { ...model, layers: 2, hidden: 4 } }, FACTS), FACTS.report);
  expect([size.weights, size.layers[1].inputs]).toEqual([weights, width]);
});
