// The edges that a user knows, and the stored rows and messages that each of them stands for.

import { isSymmetric } from "../../../spec/defaults/look-up.js";
import type { GrownRelation, Growth } from "../../graph/growth.js";
import { lowerBound } from "../../graph/pairs.js";
import { type Graph, wholeGraph } from "../../graph/whole.js";
import { edgesBetween } from "../given-edges.js";
import type { StoredNetwork } from "../stored-network.js";

export interface TypedNode {
  type: string;
  row: number;
}

/** All the edges of one relation from one node to another. */
export interface Between {
  relation: number;
  source: number;
  destination: number;
}

/** Of a stored relation, with the edges' mirror images, reverses and turned copies. */
export interface Connection extends Between {
  /** It leads both ways. Its source is then the lower row. */
  isMutual: boolean;
}

/** Of a relation that carries messages. */
export interface Cut extends Between {
  count: number;
}

export const betweenKey = ({ relation, source, destination }: Between): string =>
  `${relation} ${source} ${destination}`;

const turned = ({ source, destination }: Between, relation: number): Between => ({
  relation,
  source: destination,
  destination: source,
});

const distinct = <Item extends Between>(items: Item[]): Item[] => [
  ...new Map(items.map((item) => [betweenKey(item), item])).values(),
];

/** In the graph as one question has grown it. */
export class Connections {
  private readonly stored: Graph;
  /** For each stored relation, the one that holds its edges turned round, or −1. */
  private readonly reverses: number[];

  constructor(
    private readonly network: StoredNetwork,
    private readonly growth: Growth,
    /** Those that carry messages. */
    readonly relations: GrownRelation[],
  ) {
    const { data } = network;
    this.stored = wholeGraph(data);
    this.reverses = data.relations.map(({ src, dst, reverse }) =>
      data.relations.findIndex((other) => other.src === dst && other.dst === src && other.name === reverse),
    );
  }

  /** Of two relations that are each other's reverse, the one that was uploaded. */
  uploaded(relation: number): number {
    const reverse = this.reverses[relation];
    return reverse < 0 ? relation : Math.min(relation, reverse);
  }

  /** The stored and the added edges. */
  count({ relation, source, destination }: Between): number {
    const added = this.growth.edges[relation].get(destination)?.filter((edge) => edge.source === source) ?? [];
    return edgesBetween(this.stored.relations[relation], source, destination).count + added.length;
  }

  /** Their summed weights, given the stored edges'. */
  weight({ relation, source, destination }: Between, weights: Float64Array): number {
    const { first, count } = edgesBetween(this.stored.relations[relation], source, destination);
    const added = [this.growth.edges, this.growth.merged].flatMap((lists) => lists[relation].get(destination) ?? []);
    const all = [
      ...weights.subarray(first, first + count),
      ...added.map((edge) => edge.source === source && edge.weight),
    ];
    return all.reduce<number>((total, weight) => total + (weight || 0), 0);
  }

  /** The connection that these edges belong to, if there are any. */
  find(edges: Between): Connection | undefined {
    const { relation } = edges;
    const uploaded = this.uploaded(relation);
    const back = turned(edges, uploaded);
    const leadsBack = (uploaded !== relation || this.isUndirected(relation)) && this.count(back) > 0;
    if (!leadsBack) return this.count(edges) > 0 ? { ...edges, isMutual: false } : undefined;
    if (uploaded !== relation || this.count(edges) === 0) return { ...back, isMutual: false };
    return { ...(edges.source <= edges.destination ? edges : back), isMutual: true };
  }

  /** Those that bring a node messages, each with its sender. */
  into({ type, row }: TypedNode): { connection: Connection; sender: TypedNode }[] {
    return this.relations.flatMap((grown, place) => {
      if (grown.dst !== type) return [];
      const { stored, forward } = this.network.edges.messages[place];
      return [...new Set([...grown.storedSources(row), ...grown.addedSources(row)])].flatMap((source) => {
        const edges = { relation: stored, source, destination: row };
        const connection = this.find(forward ? edges : turned(edges, stored));
        return connection ? [{ connection, sender: { type: grown.src, row: source } }] : [];
      });
    });
  }

  /** What the stored relations lose with them. */
  storedEdges(connections: Connection[]): Between[] {
    return distinct(
      connections.flatMap((connection) => {
        const back = connection.isMutual ? connection.relation : this.reverses[connection.relation];
        return back < 0 ? [connection] : [connection, turned(connection, back)];
      }),
    );
  }

  /** The messages that are lost with them. */
  cuts(connections: Connection[]): Cut[] {
    const { messages } = this.network.edges;
    const lost = this.storedEdges(connections).flatMap((edges) =>
      messages.flatMap(({ stored, forward, backward }, relation) =>
        stored === edges.relation
          ? [...(forward ? [{ ...edges, relation }] : []), ...(backward ? [turned(edges, relation)] : [])]
          : [],
      ),
    );
    return distinct(lost).flatMap(({ relation, source, destination }) => {
      const sources = this.relations[relation].storedSources(destination);
      const added = this.relations[relation].addedSources(destination).filter((sender) => sender === source);
      const count = lowerBound(sources, source + 1) - lowerBound(sources, source) + added.length;
      return count > 0 ? [{ relation, source, destination, count }] : [];
    });
  }

  private isUndirected(relation: number): boolean {
    const { forward, backward } = this.network.edges.messages[relation];
    return isSymmetric(this.network.data.relations[relation]) || (forward && backward);
  }
}
