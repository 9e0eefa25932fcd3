// Nodes that have no edge in training. Their embeddings are noise, or say only that nobody chose them, so they are
// given the mean one, as a node that comes later is.

import { embeddingName } from "../../features/input.js";
import { rowsUpTo } from "../../graph/block.js";
import { inDegrees } from "../../graph/degrees.js";
import type { Pairs } from "../../graph/pairs.js";
import type { Network } from "../../network/network.js";
import { rowWidth, takeRows } from "../../ops/rows.js";
import { kernels } from "../../tensor/active.js";
import { tidy } from "../../tensor/tensor.js";

/** What it returns sets the embeddings of the relation's isolated ends to the mean of the others. */
export function isolatedAsNew({ graph, params }: Network, [src, , dst]: string[], train: Pairs): () => void {
  const types = [...new Set([src, dst])].flatMap((type) => {
    const table = params.variables.get(embeddingName(type));
    if (!table) return [];
    const isJoined = new Uint8Array(table.shape[0]);
    for (const relation of graph.relations.filter((relation) => relation.dst === type)) {
      const degrees = inDegrees(relation);
      for (let v = 0; v < degrees.length; v++) if (degrees[v] > 0) isJoined[v] = 1;
    }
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
