// A stored model's answers on one graph: one exact pass, whose rows are then looked up.

import type { Prediction } from "../../../spec/prediction.js";
import type { Growth } from "../../graph/growth.js";
import { type KeptLayers, keepLayers } from "../../network/kept-layers.js";
import { createNetwork, type ModelDescription } from "../../network/network.js";
import type { ModelOnGraph } from "../../network/stored-network.js";
import { denseRows, rowWidth } from "../../ops/rows.js";
import { describeOutputs, type Head, rounded } from "../../targets/head.js";
import { tidy } from "../../tensor/tensor.js";

export interface NodePredictions {
  description: ModelDescription & { head: Head };
  layers: KeptLayers;
  /** The numbers in one answer. */
  valuesEach(embeddings: boolean): number;
  read(rows: Int32Array, embeddings: boolean, growth?: Growth): Omit<Prediction, "id">[];
}

export function predictNodes(model: ModelOnGraph): NodePredictions {
  const { network, layers } = keepLayers(model, createNetwork);
  const { head, spec } = network.description;
  if (!head) throw new Error("A link model has no answers for nodes.");
  const { nodeType } = spec.task;
  return {
    description: { ...network.description, head },
    layers,
    valuesEach: (embeddings) => head.names.length + (embeddings ? rowWidth(layers.whole.embeddings[nodeType]) : 0),
    read(rows, embeddings, growth) {
      let outputs: Float32Array[] = [];
      let hidden: Float32Array[] | undefined;
      // An array returned from `tidy` would be searched for tensors, value by value.
      tidy(() => {
        const exact = layers.rows({ [nodeType]: rows }, growth);
        outputs = denseRows(exact.outputs[nodeType], rows.length);
        if (embeddings) hidden = denseRows(exact.embeddings()[nodeType], rows.length);
      });
      return outputs.map((own, i) => ({
        ...describeOutputs(head, own),
        ...(hidden && { embedding: Array.from(hidden[i], rounded) }),
      }));
    },
  };
}
