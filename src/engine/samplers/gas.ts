// GNNAutoScale's batches (Fey et al., 2021): a few parts of the graph with all their in-edges. The sources outside
// those parts are the halo.
//
//   partOf: [1, 0, 1, 0, 0]      order: [1, 3, 4, 0, 2]      starts: [0, 3, 5]      placeOf: [3, 0, 4, 1, 2]
import type { HostBlock } from "../graph/block.js";
import type { Partition } from "../graph/partition/partition.js";
import type { Graph } from "../graph/whole.js";
import { keyOf, shuffled } from "../random.js";
import { BlockBuilder } from "./block-builder.js";
import { drawNeighbors } from "./neighbor.js";

export type Assignment = Pick<Partition, "partOf" | "parts">;

/** The nodes renumbered so that each part is one range of places. */
export class PartLayout {
  readonly partOf: Int32Array;
  readonly parts: number;
  readonly starts: Int32Array;
  readonly placeOf: Int32Array;
  private readonly order: Int32Array;
  private readonly builder: BlockBuilder;
  private shuffle?: { key: number; parts: Int32Array };

  constructor(
    private readonly graph: Graph,
    readonly type: string,
    { partOf, parts }: Assignment,
  ) {
    [this.partOf, this.parts, this.builder] = [partOf, parts, new BlockBuilder(graph)];
    this.starts = new Int32Array(parts + 1);
    for (const part of partOf) this.starts[part + 1]++;
    for (let part = 0; part < parts; part++) this.starts[part + 1] += this.starts[part];
    const next = this.starts.slice();
    this.placeOf = partOf.map((part) => next[part]++);
    this.order = new Int32Array(partOf.length);
    for (let v = 0; v < partOf.length; v++) this.order[this.placeOf[v]] = v;
  }

  /** Parts `from` to `to` of an epoch's shuffled order, rising. */
  partsOf(seed: number, { epoch, from, to }: { epoch: number; from: number; to: number }): Int32Array {
    const key = keyOf(seed, "parts", epoch);
    if (this.shuffle?.key !== key)
      this.shuffle = {
        key,
        parts: shuffled(
          new Int32Array(this.parts).map((_, part) => part),
          key,
        ),
      };
    return this.shuffle.parts.slice(from, to).sort();
  }

  block(parts: Int32Array): HostBlock {
    const { starts, order } = this;
    const nodes = new Int32Array(parts.reduce((sum, part) => sum + starts[part + 1] - starts[part], 0));
    let at = 0;
    for (const part of parts) {
      nodes.set(order.subarray(starts[part], starts[part + 1]), at);
      at += starts[part + 1] - starts[part];
    }
    return this.builder.build(
      { [this.type]: nodes },
      this.graph.relations.map((relation) => drawNeighbors(relation, nodes, -1, 0)),
    );
  }

  placesOf(ids: Int32Array): Int32Array {
    const [{ placeOf }, places] = [this, new Int32Array(ids.length)];
    for (let i = 0; i < ids.length; i++) places[i] = placeOf[ids[i]];
    return places;
  }
}
