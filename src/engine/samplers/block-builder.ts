// Turns the edges that a sampler drew, in global ids, into a block.
import type { DrawnEdges } from "../graph/block.js";
import { type HostBlock, mapTypes, type NodeIds } from "../graph/block.js";
import type { Graph } from "../graph/whole.js";
import { loops } from "./in-edges.js";

/** Numbers the nodes of one type in the order in which they are met. */
export class Numbering {
  private count = 0;
  /** A node's number plus one, or 0 while it has none. */
  private readonly numbers: Int32Array;
  private readonly ids: Int32Array;

  constructor(size: number) {
    this.numbers = new Int32Array(size);
    this.ids = new Int32Array(size + 1);
  }

  renumber(nodes: Int32Array, into: Int32Array): void {
    const { numbers, ids, count } = this;
    this.count = loops().renumber({ nodes, into, numbers, ids, count });
  }

  /** The nodes met so far, which it then forgets. */
  finish(): Int32Array {
    const ids = this.ids.slice(0, this.count);
    if (ids.length * 16 > this.numbers.length) this.numbers.fill(0);
    else for (let i = 0; i < ids.length; i++) this.numbers[ids[i]] = 0;
    this.count = 0;
    return ids;
  }
}

export class BlockBuilder {
  private readonly numberings: Record<string, Numbering>;

  constructor(private readonly graph: Graph) {
    this.numberings = mapTypes(graph.nodes, ({ sources }) => new Numbering(sources));
  }

  /** `drawn` has an entry for each of the graph's relations. */
  build(destinations: NodeIds, drawn: DrawnEdges[]): HostBlock {
    for (const [type, ids] of Object.entries(destinations))
      this.numberings[type].renumber(ids, new Int32Array(ids.length));
    const relations = this.graph.relations.map(({ src, name, dst }, r) => {
      this.numberings[src].renumber(drawn[r].sources, drawn[r].sources);
      return { src, name, dst, ...drawn[r] };
    });
    const nodes = mapTypes(this.numberings, (numbering, type) => {
      const ids = numbering.finish();
      return { ids, sources: ids.length, destinations: destinations[type]?.length ?? 0 };
    });
    return { nodes, relations };
  }
}
