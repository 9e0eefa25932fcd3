// Nodes that have no edge in training. Their embeddings are noise, or say only that nobody chose them, so they are
// given the mean one, as a node that comes later is.

import { featuresOf, readsFeatures } from "../../../spec/defaults/typed.js";
import { meanRow } from "../../features/carried-embeddings.js";
import { embeddingName } from "../../features/input.js";
import { rowsUpTo } from "../../graph/block.js";
import { inDegrees } from "../../graph/degrees.js";
import type { Pairs } from "../../graph/pairs.js";
import { passesEmbeddings } from "../../models/create.js";
import type { Network } from "../../network/network.js";
import { rowWidth, takeRows } from "../../ops/rows.js";
import type { TensorFile } from "../../storage/safetensors.js";
import { kernels } from "../../tensor/active.js";
import { tidy } from "../../tensor/tensor.js";

/** Means of the same rows differ by less than this, however they were summed. */
const ROUNDING = 1e-4;

/** For each node of a type, 1 if any message reaches it. */
function withInEdges(graph: Network["graph"], type: string): Uint8Array {
  const isJoined = new Uint8Array(graph.nodes[type].sources);
  for (const relation of graph.relations.filter(({ dst }) => dst === type)) {
    const degrees = inDegrees(relation);
    for (let v = 0; v < degrees.length; v++) if (degrees[v] > 0) isJoined[v] = 1;
  }
  return isJoined;
}

/**
 * The stored nodes that a model knows nothing of: they have no edge, and the mean embedding. There is no set for a type
 * whose columns it reads, or a model with weights that could have learned what to make of such a node.
 */
export function blankNodes(
  { graph, params, description }: Network,
  file: TensorFile,
  type: string,
): Set<number> | undefined {
  const { spec } = description;
  const table = params.variables.get(embeddingName(type));
  if (!table || !passesEmbeddings(spec.model) || readsFeatures(featuresOf(spec, type))) return undefined;
  const isJoined = withInEdges(graph, type);
  const isolated = rowsUpTo(isJoined.length).filter((v) => !isJoined[v]);
  if (isolated.length === 0) return new Set();
  const values = table.dataSync<"float32">();
  const width = rowWidth(table);
  const mean = meanRow(file.tensors[embeddingName(type)]);
  return new Set(isolated.filter((v) => mean.every((value, c) => Math.abs(values[v * width + c] - value) < ROUNDING)));
}

/** What it returns sets the embeddings of the relation's isolated ends to the mean of the others. */
export function isolatedAsNew({ graph, params }: Network, [src, , dst]: string[], train: Pairs): () => void {
  const types = [...new Set([src, dst])].flatMap((type) => {
    const table = params.variables.get(embeddingName(type));
    if (!table) return [];
    const isJoined = withInEdges(graph, type);
    if (type === src) for (const u of train.sources) isJoined[u] = 1;
    if (type === dst) for (const v of train.destinations) isJoined[v] = 1;
    const nodes = rowsUpTo(isJoined.length);
    const isolated = nodes.filter((v) => !isJoined[v]);
    return isolated.length > 0 ? [{ table, isolated, joined: nodes.filter((v) => isJoined[v]) }] : [];
  });
  return () =>
    tidy(() => {
      for (const { table, isolated, joined } of types) {
        const offsets = Int32Array.of(0, joined.length);
        const edges = { offsets, sources: joined, sourceCount: table.shape[0], mean: true };
        const mean = kernels().linearSum([{ table, edges }], [1, rowWidth(table)], { relu: false }).output;
        kernels().putRows(table, isolated, takeRows(mean, new Int32Array(isolated.length)));
      }
    });
}
