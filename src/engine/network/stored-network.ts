// A stored model set up on a graph, which need not be the one that it was trained on.

import fs from "node:fs";
import path from "node:path";
import { featuresOf } from "../../spec/defaults/typed.js";
import { sum } from "../../spec/sums.js";
import { carriedEmbeddings, meanRow } from "../features/carried-embeddings.js";
import { embeddingName } from "../features/input.js";
import { mapTypes } from "../graph/block.js";
import type { GraphData } from "../graph/data.js";
import { assignAll } from "../ops/params.js";
import type { TensorFile } from "../storage/safetensors.js";
import { unpackModel } from "./model-file.js";
import type { ModelDescription, Network } from "./network.js";

export interface StoredNetwork extends Network {
  data: GraphData;
  /** Of the types that learn embeddings: the mean one, which stands in for a node that training did not see. */
  unseenRows: Record<string, Float32Array>;
  /** Of its weights, encoded features and turned edges. */
  bytes: number;
}

/** For each of a type's nodes, its row in the graph that the model was trained on, or −1. */
export type TrainedRows = (type: string) => Int32Array;

export interface ModelOnGraph {
  data: GraphData;
  file: TensorFile;
  scratchFolder: string;
  /** Left out on the graph that the model was trained on. */
  trainedRows?: TrainedRows;
  /** Whether questions may add to the graph. */
  growing?: boolean;
}

export type NetworkMaker<Made> = (data: GraphData, description: ModelDescription, scratchFolder: string) => Made;

/** What it spills lies in a folder of its own, until it is disposed of. */
export function loadNetwork<Made extends Network>(
  { data, file, scratchFolder, trainedRows }: ModelOnGraph,
  create: NetworkMaker<Made>,
): Made & StoredNetwork {
  const folder = fs.mkdtempSync(path.join(scratchFolder, "predictor-"));
  let network: Made | undefined;
  const dispose = (): void => {
    network?.dispose();
    fs.rmSync(folder, { recursive: true, force: true });
  };
  try {
    network = create(data, unpackModel(file), folder);
    const { description, whole, features, edges, edgeTables } = network;
    const learned = Object.keys(whole).filter((type) => featuresOf(description.spec, type).embedding);
    const tables = Object.fromEntries(learned.map((type) => [type, file.tensors[embeddingName(type)]]));
    const unseenRows = mapTypes(tables, meanRow);
    const moved = trainedRows
      ? learned.map((type) => [embeddingName(type), carriedEmbeddings(tables[type], trainedRows(type))])
      : [];
    assignAll(network.params.variables, { ...file.tensors, ...Object.fromEntries(moved) });
    const sizes = [
      ...[...Object.values(features), ...edgeTables.flatMap((table) => table?.features ?? [])].map(
        ({ matrix: { values } }) => ("file" in values ? 0 : values.length),
      ),
      ...edges.messages.map(({ edges: turned }) => (turned ? 2 * (turned.sources.length + turned.offsets.length) : 0)),
      ...Array.from(network.params.variables.values(), ({ size }) => size),
    ];
    return { ...network, data, unseenRows, bytes: 4 * sum(sizes), dispose };
  } catch (error) {
    dispose();
    throw error;
  }
}
