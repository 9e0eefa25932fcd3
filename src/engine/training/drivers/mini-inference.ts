// Exact inference that holds one batch at a time: each layer is computed for all the parts, from the history of the
// layer below, before the next begins. It leaves the histories exact.

import { edgeCount, type HostBlock, NO_NODES } from "../../graph/block.js";
import type { Graph } from "../../graph/whole.js";
import { forward, layerAlone, selectState } from "../../models/forward.js";
import type { Model } from "../../models/model.js";
import type { State } from "../../ops/rows.js";
import { asConstant, isDense } from "../../ops/rows.js";
import type { PartLayout } from "../../samplers/gas.js";
import { backend } from "../../tensor/active.js";
import { type Tensor, tidy } from "../../tensor/tensor.js";
import { FIRST, type Histories } from "./histories.js";

/** A batch of fewer nodes saves no memory worth having, and costs time. */
const FEWEST_NODES = 4096;
/** Up to this many edges the blocks are kept. Otherwise each layer builds them again. */
const KEPT_EDGES = 2 ** 22;

interface Group {
  block: HostBlock;
  /** Of the block's sources, and of its destinations. */
  places: Int32Array;
  inBatch: Int32Array;
}

export class MiniInference {
  private readonly groups: Int32Array[] = [];
  private readonly kept?: Group[];

  /** A batch is at least `batchSize` consecutive parts. */
  constructor(
    graph: Graph,
    private readonly layout: PartLayout,
    batchSize: number,
    fewestNodes = FEWEST_NODES,
  ) {
    const { parts, starts } = layout;
    for (let from = 0, to = 1; to <= parts; to++) {
      if (to < parts && (to - from < batchSize || starts[to] - starts[from] < fewestNodes)) continue;
      this.groups.push(new Int32Array(to - from).map((_, i) => from + i));
      from = to;
    }
    if (edgeCount(graph) <= KEPT_EDGES) this.kept = this.groups.map((group) => this.build(group));
  }

  /** `take` gets each batch's nodes and their outputs, which are freed when it returns. */
  run(model: Model, input: State, histories: Histories, take: (ids: Int32Array, outputs: Tensor) => void): void {
    const { type } = this.layout;
    for (const layer of model.layers.keys()) {
      const last = layer === model.layers.length - 1;
      const piece = layerAlone(model, layer);
      for (const [i, parts] of this.groups.entries()) {
        const { block, places, inBatch } = this.kept?.[i] ?? this.build(parts);
        tidy(() => {
          const selected = selectState(input, block);
          const state = layer === 0 ? selected : { [type]: histories.pull(layer - 1, places) };
          const first = layer > 0 && model.input ? { [type]: histories.pull(FIRST, inBatch) } : selected;
          const result = forward(piece, [block], state, undefined, { first });
          const mapped = result.first[type];
          if (piece.input && !last && isDense(mapped)) histories.push(FIRST, inBatch, asConstant(mapped).table);
          if (last) take((block.nodes[type].ids ?? NO_NODES).subarray(0, inBatch.length), result.outputs[type]);
          else histories.push(layer, inBatch, result.outputs[type]);
        });
        if (!this.kept) backend().device?.release([block]);
      }
    }
  }

  private build(parts: Int32Array): Group {
    const block = this.layout.block(parts);
    const { ids = NO_NODES, destinations } = block.nodes[this.layout.type];
    const places = this.layout.placesOf(ids);
    return { block, places, inBatch: places.subarray(0, destinations) };
  }
}
