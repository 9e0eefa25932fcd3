// A question's added edges as a network reads them: in its directions, and with their columns encoded.

import { readNumbers } from "../graph/columns/cells.js";
import type { GivenNode, Growth, NewEdge } from "../graph/growth.js";
import { GrownRelation } from "../graph/growth.js";
import { lowerBound } from "../graph/pairs.js";
import { joinsMirrors } from "../graph/turned.js";
import type { Graph, StoredRelation } from "../graph/whole.js";
import { wholeGraph } from "../graph/whole.js";
import { denseValues } from "../ops/rows.js";
import { GivenFeatures } from "./given-input.js";
import { patchedRows } from "./patched-rows.js";
import type { StoredNetwork } from "./stored-network.js";

type ByDestination = Map<number, NewEdge[]>;

/** One stored relation's added edges, with their ids. */
interface Numbered {
  edges: ByDestination;
  /** By id: the cells of the new edges, and the new weight of each stored edge that rows were merged into. */
  cells: Map<number, GivenNode>;
  /** The ends of those stored edges. */
  reweighed: { source: number; destination: number }[];
}

/** The network's relations, for one question. */
export interface GrownEdges {
  relations: GrownRelation[];
  /** [edges, width] for these edges of relation `r`, where its messages carry inputs. */
  inputs(r: number, ids?: Int32Array): Float32Array | undefined;
}

/** The stored edges from u to v. */
export function edgesBetween(
  { offsets, sources }: StoredRelation,
  u: number,
  v: number,
): { first: number; count: number } {
  if (v + 1 >= offsets.length) return { first: 0, count: 0 };
  const first = lowerBound(sources, u, offsets[v], offsets[v + 1]);
  return { first, count: lowerBound(sources, u + 1, first, offsets[v + 1]) - first };
}

function listOf<Key>(lists: Map<Key, NewEdge[]>, key: Key): NewEdge[] {
  return lists.get(key) ?? (lists.set(key, []).get(key) as NewEdge[]);
}

function turnedEdges(edges: ByDestination): ByDestination {
  const turned: ByDestination = new Map();
  for (const [destination, list] of edges)
    for (const { source, id } of list) listOf(turned, source).push({ source: destination, id });
  return turned;
}

/** What joining the two directions makes of the added edges, by the rule of graph/turned.ts. */
function joinedEdges(stored: StoredRelation, edges: ByDestination, pairsMirrors: boolean): ByDestination {
  const turned = turnedEdges(edges);
  const joined: ByDestination = new Map();
  for (const v of new Set([...edges.keys(), ...turned.keys()])) {
    const [incoming, outgoing] = [edges, turned].map((lists) => {
      const bySource: ByDestination = new Map();
      for (const edge of lists.get(v) ?? []) listOf(bySource, edge.source).push(edge);
      return bySource;
    });
    const lists = Array.from(new Set([...incoming.keys(), ...outgoing.keys()]), (u) => {
      const forth = listOf(incoming, u);
      const back = listOf(outgoing, u);
      if (!pairsMirrors && u !== v) return [...forth, ...back];
      const storedForth = edgesBetween(stored, u, v).count;
      const storedBack = edgesBetween(stored, v, u).count;
      const gain = Math.max(storedForth + forth.length, storedBack + back.length) - Math.max(storedForth, storedBack);
      return [...forth, ...back].slice(0, gain);
    });
    joined.set(v, lists.flat());
  }
  return joined;
}

export class GivenEdges {
  /** By stored relation, each made when it is first needed. */
  private readonly features: GivenFeatures[] = [];
  private readonly weights: Float64Array[] = [];
  private readonly stored: Graph;

  constructor(private readonly network: StoredNetwork) {
    this.stored = wholeGraph(network.data);
  }

  /** Call it inside a `tidy`. */
  grow(growth: Growth): GrownEdges {
    const { data, graph, edges, edgeTables } = this.network;
    const numbered = data.relations.map((_, r) => this.numbered(growth, r));
    const patches = edgeTables.map((table, r) => {
      if (!table || numbered[r].cells.size === 0) return undefined;
      const relation = data.relations[r];
      this.features[r] ??= new GivenFeatures(data, relation, table.encoder);
      return this.features[r].patch({ ...growth, nodes: { [relation.name]: numbered[r].cells } });
    });
    const relations = edges.messages.map(({ stored: r, forward, backward }, place) => {
      const { edges: added, reweighed } = numbered[r];
      let lists = new Map(added);
      if (backward)
        lists = forward
          ? joinedEdges(this.stored.relations[r], added, joinsMirrors(data.relations[r]))
          : turnedEdges(added);
      // A node that has a list is computed again, even if the list is empty.
      for (const { source, destination } of reweighed) {
        if (forward) listOf(lists, destination);
        if (backward) listOf(lists, source);
      }
      return new GrownRelation(graph.relations[place], lists);
    });
    return {
      relations,
      inputs(place, ids) {
        const r = edges.messages[place].stored;
        const table = edgeTables[r];
        return table && ids?.length ? denseValues(patchedRows(table.rows, patches[r], ids), ids.length) : undefined;
      },
    };
  }

  private numbered(growth: Growth, r: number): Numbered {
    const relation = this.network.data.relations[r];
    const edges: ByDestination = new Map();
    const cells = new Map<number, GivenNode>();
    const weights = new Map<number, number>();
    for (const [destination, list] of growth.edges[r]) {
      for (const { source, weight, given } of list) {
        const id = relation.count + cells.size;
        listOf(edges, destination).push({ source, id });
        cells.set(id, given);
        weights.set(id, weight);
      }
    }
    const reweighed: Numbered["reweighed"] = [];
    const column = relation.weight;
    if (column === undefined || !this.network.edgeTables[r]) return { edges, cells, reweighed };
    for (const [destination, list] of growth.merged[r]) {
      for (const { source, weight, given } of list.filter((row) => row.weight !== 0)) {
        const { first, count } = edgesBetween(this.stored.relations[r], source, destination);
        const id =
          count > 0 ? first : (listOf(edges, destination).find((edge) => edge.source === source) as NewEdge).id;
        this.weights[r] ??= readNumbers(relation, column);
        const total = (weights.get(id) ?? (this.weights[r][id] || 0)) + weight;
        const { values = {}, pointer = given.pointer } = cells.get(id) ?? {};
        weights.set(id, total);
        cells.set(id, { values: { ...values, [column]: total }, pointer });
        reweighed.push({ source, destination });
      }
    }
    return { edges, cells, reweighed };
  }
}
