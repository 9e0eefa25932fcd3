// A stored model's answers on one graph: one exact pass, whose rows are then looked up.

import type { Prediction } from "../../../spec/prediction.js";
import type { Growth } from "../../graph/growth.js";
import { type Exact, type KeptLayers, keepLayers } from "../../network/kept-layers.js";
import { createNetwork, type ModelDescription } from "../../network/network.js";
import type { ModelOnGraph } from "../../network/stored-network.js";
import { denseRows, rowWidth } from "../../ops/rows.js";
import { describeOutputs, type Head, rounded } from "../../targets/head.js";
import { tidy } from "../../tensor/tensor.js";
import type { GraphWithIds, IdTable } from "../dataset.js";
import { type NodeCauses, nodeCauses } from "./causes.js";
import { findTrainingNodes, readsTargets, ServedTargets } from "./served-targets.js";

export interface NodePredictions {
  description: ModelDescription & { head: Head };
  /** Of the pass that reads no target. */
  layers: KeptLayers;
  /** The memory that it holds. */
  bytes: number;
  /** The numbers in one answer. */
  valuesEach(embeddings: boolean): number;
  /** `ids` go with `growth`. */
  read(rows: Int32Array, embeddings: boolean, growth?: Growth, ids?: IdTable): Omit<Prediction, "id">[];
  causes: NodeCauses;
  dispose(): void;
}

/** One node's row of the last stage's output, and of its input. */
interface NodeRows {
  outputs: Float32Array;
  embedding?: Float32Array;
}

/** A model that reads its training nodes' targets needs the `dataset`, to find them. */
export function predictNodes(model: ModelOnGraph & { dataset?: GraphWithIds }): NodePredictions {
  const { file, dataset } = model;
  const { network, layers } = keepLayers(model, createNetwork);
  const { head, spec } = network.description;
  const { nodeType } = spec.task;
  let targets: ServedTargets | undefined;
  try {
    if (!head) throw new Error("A link model has no answers for nodes.");
    if (readsTargets(file)) {
      if (!dataset) throw new Error("A model that reads its training nodes' targets needs the dataset's ids.");
      const training = findTrainingNodes(file, dataset);
      targets = training && new ServedTargets(network, layers, training, model);
    }
  } catch (error) {
    layers.dispose();
    throw error;
  }

  function rowsOf(rows: Int32Array, embeddings: boolean, growth?: Growth, ids?: IdTable): NodeRows[] {
    function onHost(some: Int32Array, compute: (some: Int32Array) => Exact): NodeRows[] {
      if (some.length === 0) return [];
      const exact = compute(some);
      const hidden = embeddings ? denseRows(exact.embeddings()[nodeType], some.length) : undefined;
      return denseRows(exact.outputs[nodeType], some.length).map((outputs, i) => ({ outputs, embedding: hidden?.[i] }));
    }
    const blank = (some: Int32Array): Exact => layers.rows({ [nodeType]: some }, growth);
    const served = targets;
    if (!served) return onHost(rows, blank);

    // A training node reads no target at all, since its own could come back along any path.
    const placeOf = served.placeOf(ids);
    const ofTraining = onHost(
      rows.filter((row) => placeOf(row) >= 0),
      blank,
    ).values();
    const others = rows.filter((row) => placeOf(row) < 0);
    const informed = onHost(others, (some) => served.exact(some, placeOf, growth));
    served.correct(
      others,
      informed.map(({ outputs }) => outputs),
      placeOf,
      growth,
    );
    const ofOthers = informed.values();
    return Array.from(rows, (row) => (placeOf(row) < 0 ? ofOthers : ofTraining).next().value as NodeRows);
  }

  return {
    description: { ...network.description, head },
    layers,
    bytes: layers.bytes + (targets?.bytes ?? 0),
    valuesEach: (embeddings) => head.names.length + (embeddings ? rowWidth(layers.whole.embeddings[nodeType]) : 0),
    read(rows, embeddings, growth, ids) {
      let found: NodeRows[] = [];
      // An array returned from `tidy` would be searched for tensors, value by value.
      tidy(() => {
        found = rowsOf(rows, embeddings, growth, ids);
      });
      return found.map(({ outputs, embedding }) => ({
        ...describeOutputs(head, outputs),
        ...(embedding && { embedding: Array.from(embedding, rounded) }),
      }));
    },
    causes: nodeCauses(network, head, layers, targets),
    dispose() {
      targets?.dispose();
      layers.dispose();
    },
  };
}
