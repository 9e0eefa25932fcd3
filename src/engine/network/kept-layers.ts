// One exact pass whose every stage is kept, so that a grown graph costs only the rows that are stale.

import { sum } from "../../spec/sums.js";
import { type Block, type HostBlock, mapTypes, NO_NODES, type NodeIds, sourcesOf } from "../graph/block.js";
import { grownDegrees } from "../graph/degrees.js";
import { type GrownRelation, type Growth, noGrowth } from "../graph/growth.js";
import { bySource, type Partners, pairsOf } from "../graph/pairs.js";
import type { Graph } from "../graph/whole.js";
import { forward } from "../models/forward.js";
import { stagesOf } from "../models/model.js";
import type { Rows, State } from "../ops/rows.js";
import { BlockBuilder } from "../samplers/block-builder.js";
import { backend } from "../tensor/active.js";
import { dispose, type Tensor, tidy } from "../tensor/tensor.js";
import type { GrownEdges } from "./given-edges.js";
import { GivenEdges } from "./given-edges.js";
import { GivenInput, type LabelsOf } from "./given-input.js";
import { tablesOf, tensorBytes, wholeBlocks } from "./layerwise.js";
import type { Network } from "./network.js";
import type { JoinedPatch } from "./patched-rows.js";
import { type Patch, patchedRows, patchesOf } from "./patched-rows.js";
import { changedRows, staleRows } from "./stale-rows.js";
import { loadNetwork, type ModelOnGraph, type NetworkMaker, type StoredNetwork } from "./stored-network.js";

type Patches = Record<string, Patch | JoinedPatch | undefined>;

/** Rows in the order in which they were asked for. */
export interface Exact {
  outputs: State;
  /** The last stage's input. */
  embeddings(): State;
  /** The rows that were computed again, over all stages. */
  recomputed: number;
}

/** A network on the graph that one question sees. */
export interface GrownNetwork {
  network: StoredNetwork;
  growth: Growth;
  edges: GrownEdges;
  inputOf(type: string, ids: Int32Array): Rows;
}

/** Derived edge weights live as long as the array that they came from, so these views let them go after one pass. */
function inNewViews(graph: Graph): Graph {
  if (backend().device) return graph;
  return {
    ...graph,
    relations: graph.relations.map((relation) => ({ ...relation, sources: relation.sources.subarray() })),
  };
}

export class KeptLayers {
  /** The input, and then each stage's output. Of the stages that are not kept, nothing. */
  private readonly states: State[];
  private readonly held: Tensor[];
  private readonly input: GivenInput;
  private readonly edges: GivenEdges;
  /** For each relation, by source. They are made when `changed` is first called. */
  private outEdges?: Partners[];

  /** Without `growing`, only the last stage's input and output are kept, and `rows` takes no growth. */
  constructor(
    private readonly network: StoredNetwork,
    growing: boolean,
  ) {
    const { model, graph, whole } = network;
    const borrowed = [...tablesOf(whole), ...network.params.variables.values()];
    const states = [whole];
    this.held = tidy(() => {
      const blocks = wholeBlocks(inNewViews(graph), model.layers.length);
      const driving = growing ? { keep: (state: State) => void states.push(state) } : {};
      const { embeddings, outputs } = backend().spilling(() => forward(model, blocks, whole, undefined, driving));
      if (!growing) states.push(embeddings, outputs);
      return [...new Set(states.flatMap(tablesOf))].filter((table) => !borrowed.includes(table));
    });
    this.states = states;
    this.input = new GivenInput(network);
    this.edges = new GivenEdges(network);
  }

  /** The memory that it holds, with its network's. */
  get bytes(): number {
    return this.network.bytes + tensorBytes(this.held);
  }

  /** What `changed` adds to that. */
  get indexBytes(): number {
    const { nodes, relations } = this.network.graph;
    return Int32Array.BYTES_PER_ELEMENT * sum(relations.map(({ src, sources }) => nodes[src].sources + sources.length));
  }

  /** Of every stored node. */
  get whole(): { outputs: State; embeddings: State } {
    const [embeddings, outputs] = this.states.slice(-2);
    return { outputs, embeddings };
  }

  /** What an exact pass over the grown graph would give for `wanted`. Call it inside a `tidy`. */
  rows(wanted: NodeIds, growth?: Growth, labelsOf?: LabelsOf): Exact {
    const { patches, recomputed } = growth
      ? backend().spilling(() => this.recompute(wanted, growth, labelsOf))
      : { patches: [], recomputed: 0 };
    const read = (s: number): State =>
      mapTypes(wanted, (ids, type) => patchedRows(this.states[s][type], patches[s]?.[type], ids));
    return { outputs: read(this.states.length - 1), embeddings: () => read(this.states.length - 2), recomputed };
  }

  /** The rising nodes whose outputs a growth can change, new ones included. */
  changed(growth: Growth): NodeIds {
    const { model, graph } = this.network;
    const outEdges =
      this.outEdges ??
      graph.relations.map((relation) => bySource([pairsOf(relation)], graph.nodes[relation.src].sources));
    this.outEdges = outEdges;
    const reaches = stagesOf(model).map(({ reach }) => reach);
    let changed: NodeIds = {};
    tidy(() => {
      const inputs = mapTypes(this.input.patches(growth), (patch) => patch?.rows ?? NO_NODES);
      changed = changedRows(
        { counts: growth.counts, relations: this.grownRelations(growth), inputs },
        reaches,
        outEdges,
      );
    });
    return changed;
  }

  /** Call it inside a `tidy`. */
  grown(growth = noGrowth(this.network.data), labelsOf?: LabelsOf): GrownNetwork {
    const { network } = this;
    const patches = this.input.patches(growth, labelsOf);
    return {
      network,
      growth,
      edges: this.edges.grow(growth),
      inputOf: (type, ids) => patchedRows(network.whole[type], patches[type], ids),
    };
  }

  /** The relations that carry messages, with a question's edges. Call it inside a `tidy`. */
  grownRelations(growth: Growth): GrownRelation[] {
    return this.edges.grow(growth).relations;
  }

  dispose(): void {
    dispose(this.held);
    this.network.dispose();
  }

  /** `patches` go with `states`. */
  private recompute(wanted: NodeIds, growth: Growth, labelsOf?: LabelsOf): { patches: Patches[]; recomputed: number } {
    const { model, graph } = this.network;
    const stages = stagesOf(model);
    if (this.states.length !== stages.length + 1) throw new Error("The layers were not kept for a growing graph.");
    const grown = this.edges.grow(growth);
    const { relations } = grown;
    const patches: Patches[] = [this.input.patches(growth, labelsOf)];
    const inputs = mapTypes(patches[0], (patch) => patch?.rows ?? NO_NODES);
    const reaches = stages.map(({ reach }) => reach);
    const stale = staleRows({ counts: growth.counts, relations, inputs }, reaches, wanted);
    const nodes = mapTypes(growth.counts, (count) => ({ sources: count, destinations: count }));
    const builder = new BlockBuilder({ ...graph, nodes });
    let recomputed = 0;

    for (const [s, { stage, reach }] of stages.entries()) {
      const count = sum(Object.values(stale[s]).map(({ length }) => length));
      recomputed += count;
      if (count === 0) {
        patches.push({});
        continue;
      }
      const drawn = relations.map((own) => own.inEdges(reach === "none" ? NO_NODES : stale[s][own.dst]));
      const block = builder.build(stale[s], drawn);
      const read = (at: number, ids: NodeIds): State =>
        mapTypes(this.states[at], (rows, type) => patchedRows(rows, patches[at][type], ids[type]));
      const outputs = tidy(() => {
        const first = model.input && s > 0 ? read(1, stale[s]) : undefined;
        const own = this.selfContained(block, grown);
        return forward({ layers: [stage] }, [own], read(s, sourcesOf(block)), undefined, { first }).outputs;
      });
      // Only the first state and the last two are read again.
      if (s > 1 && s < stages.length - 1)
        dispose(
          Object.values(patches[s])
            .flatMap(patchesOf)
            .flatMap((own) => own?.table ?? []),
        );
      patches.push(mapTypes(outputs, (table, type) => ({ rows: stale[s][type], table })));
    }
    return { patches, recomputed };
  }

  /** The block without its ids, which name rows that the stored graph lacks, and with what they are needed for. */
  private selfContained({ nodes, relations }: HostBlock, grown: GrownEdges): Block {
    const stored = this.network.graph.relations;
    return {
      nodes: mapTypes(nodes, ({ sources, destinations }) => ({ sources, destinations })),
      relations: relations.map((relation, r) => ({
        ...relation,
        degrees: grownDegrees(stored[r], grown.relations[r], nodes[relation.dst].ids ?? NO_NODES),
        inputs: grown.inputs(r, relation.edgeIds),
      })),
    };
  }
}

/** Loads a stored model and runs it over the whole graph, on the active backend. Disposing `layers` frees both. */
export function keepLayers<Made extends Network>(
  model: ModelOnGraph,
  create: NetworkMaker<Made>,
): { network: Made & StoredNetwork; layers: KeptLayers } {
  const network = loadNetwork(model, create);
  try {
    return { network, layers: new KeptLayers(network, model.growing ?? false) };
  } catch (error) {
    network.dispose();
    throw error;
  }
}
