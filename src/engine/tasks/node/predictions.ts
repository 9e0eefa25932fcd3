// A stored model's answers on one graph: one exact pass, whose rows are then looked up.

import type { Prediction } from "../../../spec/prediction.js";
import type { Growth } from "../../graph/growth.js";
import { nodeSet } from "../../graph/whole.js";
import { keepLayers } from "../../network/kept-layers.js";
import { KeptSpreading } from "../../network/kept-spreading.js";
import { unpackModel } from "../../network/model-file.js";
import { createNetwork, type ModelDescription } from "../../network/network.js";
import { spreadsResiduals, unpackSpreading } from "../../network/spreading.js";
import type { ModelOnGraph } from "../../network/stored-network.js";
import { denseRows, rowWidth } from "../../ops/rows.js";
import { describeOutputs, type Head, rounded } from "../../targets/head.js";
import { tidy } from "../../tensor/tensor.js";
import type { GraphWithIds, IdTable } from "../dataset.js";
import { ServedTrainingNodes } from "./served-targets.js";

export interface NodePredictions {
  description: ModelDescription & { head: Head };
  /** The memory that it holds. */
  bytes: number;
  /** The numbers in one answer. */
  valuesEach(embeddings: boolean): number;
  /** `ids` go with `growth`. */
  read(rows: Int32Array, embeddings: boolean, growth?: Growth, ids?: IdTable): Omit<Prediction, "id">[];
  dispose(): void;
}

/** A model that reads its training nodes' targets needs the `dataset`, to find them. */
export function predictNodes(model: ModelOnGraph & { dataset?: GraphWithIds }): NodePredictions {
  const { file, data, dataset, growing = false } = model;
  const { head, spec } = unpackModel(file);
  if (!head) throw new Error("A link model has no answers for nodes.");
  const { nodeType } = spec.task;
  const width = head.names.length;
  let training: ServedTrainingNodes | undefined;
  if (spreadsResiduals(file)) {
    if (!dataset) throw new Error("A model that reads its training nodes' targets needs the dataset's ids.");
    training = new ServedTrainingNodes(file, dataset.ids(nodeType), nodeSet(data, nodeType).count);
  }
  const { network, layers } = keepLayers(model, createNetwork);
  let spread: KeptSpreading | undefined;
  if (training) {
    const [spreading, values] = unpackSpreading(file, training.rows.length, width);
    spread = new KeptSpreading(network.graph, spreading, { nodeType, width, rows: training.rows, values }, growing);
  }
  return {
    description: { ...network.description, head },
    bytes: layers.bytes + (training?.bytes ?? 0) + (spread?.bytes ?? 0),
    valuesEach: (embeddings) => width + (embeddings ? rowWidth(layers.whole.embeddings[nodeType]) : 0),
    read(rows, embeddings, growth, ids) {
      let outputs: Float32Array[] = [];
      let hidden: Float32Array[] | undefined;
      // An array returned from `tidy` would be searched for tensors, value by value.
      tidy(() => {
        const exact = layers.rows({ [nodeType]: rows }, growth);
        outputs = denseRows(exact.outputs[nodeType], rows.length);
        if (embeddings) hidden = denseRows(exact.embeddings()[nodeType], rows.length);
        if (!training) return;
        const placeOf = training.placeOf(ids);
        const change = growth && {
          counts: growth.counts,
          relations: layers.grownRelations(growth),
          inputs: { [nodeType]: training.addedRows(growth, nodeType, placeOf) },
        };
        spread?.correct(rows, outputs, placeOf, change);
      });
      return outputs.map((own, i) => ({
        ...describeOutputs(head, own),
        ...(hidden && { embedding: Array.from(hidden[i], rounded) }),
      }));
    },
    dispose: () => layers.dispose(),
  };
}
