// A stored model's answers on one graph: one exact pass, whose rows are then looked up.

import type { Prediction } from "../../../spec/prediction.js";
import { onHost, rowsUpTo } from "../../graph/block.js";
import type { Growth } from "../../graph/growth.js";
import { type KeptLayers, keepLayers } from "../../network/kept-layers.js";
import { createNetwork, type ModelDescription } from "../../network/network.js";
import type { ModelOnGraph } from "../../network/stored-network.js";
import { asConstant, isSparse, type Rows, readRows, rowWidth } from "../../ops/rows.js";
import { describeOutputs, type Head, rounded } from "../../targets/head.js";
import { tidy } from "../../tensor/tensor.js";

export interface NodePredictions {
  description: ModelDescription & { head: Head };
  layers: KeptLayers;
  /** The numbers in one answer. */
  valuesEach(embeddings: boolean): number;
  read(rows: Int32Array, embeddings: boolean, growth?: Growth): Omit<Prediction, "id">[];
}

/** The first `count` rows. */
function denseRows(source: Rows, count: number): Float32Array[] {
  const { ids = rowsUpTo(count) } = isSparse(source) ? source : asConstant(source);
  const width = rowWidth(source);
  if (!isSparse(source)) {
    const values = readRows(asConstant(source).table, ids);
    return Array.from({ length: count }, (_, i) => values.subarray(i * width, (i + 1) * width));
  }
  return Array.from(onHost(ids), (id) => {
    const row = new Float32Array(width);
    for (let e = source.offsets[id]; e < source.offsets[id + 1]; e++) row[source.indices[e]] = source.values[e];
    return row;
  });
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
