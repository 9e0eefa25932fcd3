// All that a model reads for a few nodes: a small graph, numbered by distance, with its inputs and every stage's rows.
//
//   chain c→b→a, two layers, seed a:   nodes a b c   within 0 hops: 1 node, within 1: 2, within 2: 3
//   Every layer's block is the first part of one list of edges.

import { sum } from "../../../spec/sums.js";
import {
  type Block,
  type Degrees,
  type HostBlock,
  mapTypes,
  NO_NODES,
  type NodeIds,
  type RelationName,
  sourcesOf,
} from "../../graph/block.js";
import { grownDegrees } from "../../graph/degrees.js";
import { bySource, type Partners, pairsOf } from "../../graph/pairs.js";
import { forward } from "../../models/forward.js";
import { type Model, stagesOf } from "../../models/model.js";
import { denseValues, isSparse, joinPieces, type PlainRows, piecesOf, rowWidth, type State } from "../../ops/rows.js";
import { BlockBuilder } from "../../samplers/block-builder.js";
import { Tensor, tensor } from "../../tensor/tensor.js";
import type { GrownNetwork } from "../kept-layers.js";
import type { TypedNode } from "./connections.js";
import { type EditableRows, editableRows } from "./editable-rows.js";

type Counts = Record<string, number>;

/** In the field's own numbers. */
export interface FieldRelation extends RelationName {
  offsets: Int32Array | Float64Array;
  sources: Int32Array;
  /** By source. */
  receivers: Partners;
  /** In the whole graph, for each of the field's nodes of the destinations' type. */
  inDegrees: Float32Array;
  loopedNorms: Float32Array;
  /** [edges, width] */
  inputs?: Float32Array;
}

/** The nodes and edges alone, which are cheap enough to find before their size is known. */
export interface FieldGraph {
  block: HostBlock;
  /** For each number of hops, how many nodes lie within it. */
  within: Counts[];
  /** The edges and rows that a pass over it visits, and its inputs at a like cost. */
  work: number;
}

/** Copying this many inputs costs about as much as following an edge. */
const INPUTS_PER_EDGE = 32;

const hopsOf = (model: Model): number => stagesOf(model).filter(({ reach }) => reach !== "none").length;

/** Nothing if its work would pass `most`. */
export function fieldGraph(
  { network, growth, edges }: GrownNetwork,
  seeds: TypedNode[],
  most: number,
): FieldGraph | undefined {
  const nodes = mapTypes(growth.counts, (count) => ({ sources: count, destinations: count }));
  const builder = new BlockBuilder({ ...network.graph, nodes });
  const grow = (ids: NodeIds, receivers: NodeIds): HostBlock =>
    builder.build(
      ids,
      edges.relations.map((relation) => relation.inEdges(receivers[relation.dst] ?? NO_NODES)),
    );
  const countsOf = (ids: NodeIds): Counts => mapTypes(ids, ({ length }) => length);
  let ids: NodeIds = mapTypes(nodes, (_, type) =>
    Int32Array.from(new Set(seeds.flatMap((seed) => (seed.type === type ? [seed.row] : [])))),
  );
  let block = grow(ids, {});
  const within = [countsOf(ids)];
  let work = seeds.length;
  for (let hop = 0; hop < hopsOf(network.model) && work <= most; hop++) {
    block = grow(ids, ids);
    ids = sourcesOf(block);
    within.push(countsOf(ids));
    work += sum(block.relations.map(({ sources }) => sources.length)) + sum(Object.values(countsOf(ids)));
  }
  for (const [type, rows] of Object.entries(network.whole))
    for (const piece of piecesOf(rows))
      if (!isSparse(piece)) work += (ids[type].length * rowWidth(piece)) / INPUTS_PER_EDGE;
  return work <= most ? { block, within, work } : undefined;
}

/** Make it and use it inside one `tidy`. */
export class ReceptiveField {
  readonly model: Model;
  readonly work: number;
  readonly relations: FieldRelation[];
  /** Of the types that read columns or degrees. */
  readonly features: Record<string, EditableRows> = {};
  /** In the field's own numbers. */
  readonly seeds: TypedNode[];
  /** For the input and then each stage's output, how many nodes it has. */
  readonly counts: Counts[];
  /** Each stage's output. */
  readonly states: Record<string, Tensor>[] = [];
  private readonly places: Record<string, Map<number, number>>;
  /** The pieces of the input that follow the features: learned embeddings and known targets. */
  private readonly rest: Record<string, Tensor[]>;
  private readonly blocks: Block[];

  constructor({ network, edges, inputOf }: GrownNetwork, { block, within, work }: FieldGraph, seeds: TypedNode[]) {
    const ids = sourcesOf(block);
    this.model = network.model;
    this.work = work;
    this.places = mapTypes(ids, (rows) => new Map(Array.from(rows, (row, place) => [row, place])));
    this.seeds = seeds.map(({ type, row }) => ({ type, row: this.placeOf(type, row) }));
    this.relations = block.relations.map(({ src, name, dst, offsets, sources, edgeIds }, r) => {
      const degrees = grownDegrees(network.graph.relations[r], edges.relations[r], ids[dst]);
      return {
        src,
        name,
        dst,
        offsets,
        sources,
        receivers: bySource([pairsOf({ offsets, sources })], ids[src].length),
        inDegrees: degrees.inDegrees(),
        loopedNorms: degrees.loopedNorms(),
        inputs: edges.inputs(r, edgeIds),
      };
    });
    this.rest = mapTypes(network.whole, (_, type) => {
      const { length } = ids[type];
      const pieces = [...piecesOf(inputOf(type, ids[type]))];
      if (type in network.features)
        this.features[type] = editableRows(
          pieces.shift() as PlainRows,
          length,
          network.description.encoders[type].perRow,
        );
      return pieces.map((piece) => tensor(denseValues(piece, length), [length, rowWidth(piece)]));
    });

    const stages = stagesOf(this.model);
    let hops = within.length - 1;
    this.counts = [within[hops], ...stages.map(({ reach }) => within[reach === "none" ? hops : --hops])];
    this.blocks = this.model.layers.map((_, layer) => this.blockOf(layer + Number(Boolean(this.model.input))));
    const features = mapTypes(this.features, (rows) => rows.withEdits([]));
    const input = this.input(mapTypes(features, (rows) => (rows instanceof Tensor ? { table: rows } : rows)));
    forward(this.model, this.blocks, input, undefined, {
      keep: (state) => void this.states.push(state as Record<string, Tensor>),
    });
  }

  /** A node's number here, or −1. */
  placeOf(type: string, row: number): number {
    return this.places[type].get(row) ?? -1;
  }

  /** With these `features` in place of its own. `nodes` picks the rows of the other pieces; by default all. */
  input(features: Record<string, PlainRows>, nodes?: NodeIds): State {
    return mapTypes(this.rest, (tables, type) =>
      joinPieces([
        ...(type in features ? [features[type]] : []),
        ...tables.map((table) => ({ table, ids: nodes?.[type] })),
      ]),
    );
  }

  /** The seeds' outputs by type, for other features. A tape sees it. */
  run(features: Record<string, PlainRows>): Record<string, Tensor> {
    return forward(this.model, this.blocks, this.input(features)).outputs;
  }

  private blockOf(stage: number): Block {
    const sources = this.counts[stage];
    const destinations = this.counts[stage + 1];
    const nodes = mapTypes(sources, (count, type) => ({ sources: count, destinations: destinations[type] }));
    if (stagesOf(this.model)[stage].reach === "none") return { nodes, relations: [] };
    const relations = this.relations.map((relation) => {
      const { src, name, dst, inputs } = relation;
      const count = relation.offsets[destinations[dst]];
      const degrees: Degrees = {
        inDegrees: () => relation.inDegrees.subarray(0, sources[dst]),
        loopedNorms: () => relation.loopedNorms.subarray(0, sources[dst]),
      };
      return {
        src,
        name,
        dst,
        offsets: relation.offsets.subarray(0, destinations[dst] + 1),
        sources: relation.sources.subarray(0, count),
        degrees,
        inputs: inputs?.subarray(0, count * edgeWidth(relation)),
      };
    });
    return { nodes, relations };
  }
}

export const edgeWidth = ({ inputs, sources }: FieldRelation): number => (inputs ? inputs.length / sources.length : 0);
