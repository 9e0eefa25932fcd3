// A stored model's answers on one graph: one exact pass, whose rows are then looked up.
import type { Prediction } from "../../spec/prediction.js";
import { backend } from "../backends/active.js";
import type { GraphData } from "../graph/data.js";
import type { Graph } from "../graph/whole.js";
import { assignAll } from "../models/params.js";
import { asConstant, isSparse, type Rows, readRows, rowWidth } from "../ops/rows.js";
import type { TensorFile } from "../storage/safetensors.js";
import { unpackModel } from "../tasks/model-file.js";
import { createNetwork, type ModelDescription } from "../tasks/network.js";
import { describeOutputs, type Head, rounded } from "../tasks/node/head.js";
import { type Inferred, infer, wholeBlocks } from "./layerwise.js";

export interface NodePredictions {
  description: ModelDescription & { head: Head };
  /** The memory that it holds. */
  bytes: number;
  /** The numbers in one answer. */
  valuesEach(embeddings: boolean): number;
  read(rows: Int32Array, embeddings: boolean): Omit<Prediction, "id">[];
  dispose(): void;
}

function denseRows(source: Rows, ids: Int32Array): Float32Array[] {
  const width = rowWidth(source);
  if (!isSparse(source)) {
    const values = readRows(asConstant(source).table, ids);
    return Array.from(ids, (_, i) => values.subarray(i * width, (i + 1) * width));
  }
  return Array.from(ids, (id) => {
    const row = new Float32Array(width);
    for (let e = source.offsets[id]; e < source.offsets[id + 1]; e++) row[source.indices[e]] = source.values[e];
    return row;
  });
}

/** The same graph in new views, so that the edge weights that a model derives are collected after its one pass. */
function passing(graph: Graph): Graph {
  if (backend().device) return graph;
  return {
    ...graph,
    relations: graph.relations.map((relation) => ({ ...relation, sources: relation.sources.subarray() })),
  };
}

export function predictNodes(data: GraphData, file: TensorFile, scratchFolder: string): NodePredictions {
  const { head, ...rest } = unpackModel(file);
  if (!head) throw new Error("A link model has no answers for nodes.");
  const description = { ...rest, head };
  const { nodeType } = description.spec.task;
  const network = createNetwork(data, description, scratchFolder);
  let inferred: Inferred;
  try {
    assignAll(network.params.variables, file.tensors);
    inferred = infer(network.model, wholeBlocks(passing(network.graph), network.model.layers.length), network.whole);
  } catch (error) {
    network.dispose();
    throw error;
  }
  const encoded = Object.values(network.features).reduce(
    (sum, { matrix: { values } }) => sum + ("file" in values ? 0 : values.byteLength),
    0,
  );
  const weights = [...network.params.variables.values()].reduce((sum, { size }) => sum + 4 * size, 0);
  return {
    description,
    bytes: inferred.bytes + weights + encoded,
    valuesEach: (embeddings) =>
      description.head.names.length + (embeddings ? rowWidth(inferred.embeddings[nodeType]) : 0),
    read(rows, embeddings) {
      const hidden = embeddings ? denseRows(inferred.embeddings[nodeType], rows) : undefined;
      return denseRows(inferred.outputs[nodeType], rows).map((outputs, i) => ({
        ...describeOutputs(description.head, outputs),
        ...(hidden && { embedding: Array.from(hidden[i], rounded) }),
      }));
    },
    dispose() {
      inferred.dispose();
      network.dispose();
    },
  };
}
