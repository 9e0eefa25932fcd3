// Measures what a network's answer about a node or a pair owes to each column and edge, by taking each away.

import { mapTypes } from "../../graph/block.js";
import type { GrownNetwork } from "../kept-layers.js";
import type { StoredNetwork } from "../stored-network.js";
import { columnScreen } from "./column-screen.js";
import { type TypicalColumn, typicalColumns } from "./column-spans.js";
import type { Connection, Connections, TypedNode } from "./connections.js";
import { DegreeEdits } from "./degree-edits.js";
import { type MeasuredConnection, searchEdges } from "./edge-search.js";
import { fieldGraph, ReceptiveField } from "./receptive-field.js";
import type { Variant } from "./variant-block.js";
import { runVariants } from "./variants.js";

/** The network's outputs for each seed, and the edges that were removed to get them. */
export interface Outcome {
  outputs: Float32Array[];
  removed: Connection[];
}

/** What is explained. Besides the network's outputs, it may read edges itself. */
export interface Quantity {
  of(outcomes: Outcome[]): number[];
  /** How far from a seed it reads them, how many it visits in doing so, and those that it knows to matter. */
  hops?: number;
  work?: number;
  first?: Connection[];
}

/** A column of one type's nodes, or of one uploaded relation's edges. */
export type ModelColumn = Omit<TypicalColumn, "spans"> & ({ nodeType: string } | { relation: number });

export interface Occlusion {
  grown: GrownNetwork;
  connections: Connections;
  seeds: TypedNode[];
  quantity: Quantity;
  top: number;
  /** Measures these, and searches for no others. */
  only?: { isWanted(column: ModelColumn): boolean; connections: Connection[] };
}

export interface Effects {
  columns: { column: ModelColumn; effect: number }[];
  edges: MeasuredConnection[];
}

interface Candidate {
  column: ModelColumn;
  variant(): Variant;
}

/** Of one pass over a receptive field. A larger one would hold up the predictor for minutes. */
export const MOST_FIELD_WORK = 2 ** 24;
/** A round tries as many removals as this much work allows, within the bounds below. */
const ROUND_WORK = 400_000;
const FEWEST_TRIALS = 16;
const MOST_TRIALS = 128;
/** Of a row's largest output, for its slopes. */
const NUDGE = 0.01;

const UNCHANGED: Variant = { edits: {}, cuts: [] };

/** The quantity's gradient in each seed's outputs, by differences. */
function slopesAt(quantity: Quantity, outputs: Float32Array[], whole: number): Float32Array[] {
  return outputs.map((row, seed) => {
    const step = NUDGE * (row.reduce((largest, value) => Math.max(largest, Math.abs(value)), 0) || 1);
    const nudged = Array.from(row, (value, c) => ({
      outputs: outputs.with(seed, row.with(c, value + step)),
      removed: [],
    }));
    return Float32Array.from(quantity.of(nudged), (value) => (value - whole) / step);
  });
}

/** It keeps what it works out of a network's encoders, for all questions. */
export class Occluder {
  private readonly nodeColumns: (TypicalColumn & { nodeType: string })[];
  /** By stored relation. */
  private readonly edgeColumns: TypicalColumn[][];
  private readonly degrees: DegreeEdits;

  constructor(private readonly network: StoredNetwork) {
    const { features, edgeTables, description } = network;
    const byType = mapTypes(features, (rows, nodeType) =>
      typicalColumns(description.encoders[nodeType], rows, true).map((column) => ({ ...column, nodeType })),
    );
    this.nodeColumns = Object.values(byType).flat();
    this.edgeColumns = edgeTables.map((table) => (table ? typicalColumns(table.encoder, table.features, false) : []));
    this.degrees = new DegreeEdits(network);
  }

  /** Nothing if the seeds' receptive field is too large. Call it inside a `tidy`. */
  measure(occlusion: Occlusion): Effects | undefined {
    const { grown, seeds, quantity, top } = occlusion;
    const graph = fieldGraph(grown, seeds, MOST_FIELD_WORK);
    if (!graph) return undefined;
    const field = new ReceptiveField(grown, graph, seeds);
    const [outputs] = runVariants(field, [UNCHANGED], (variant) => variant);
    const [whole] = quantity.of([{ outputs, removed: [] }]);
    const effectsOf = (outcomes: Outcome[]): number[] => quantity.of(outcomes).map((value) => whole - value);
    const trialsAt = (work: number): number =>
      Math.max(2 * top, FEWEST_TRIALS, Math.min(MOST_TRIALS, Math.floor(ROUND_WORK / work)));

    const columns = [
      ...this.nodeCandidates(occlusion, field, trialsAt(field.work), () => slopesAt(quantity, outputs, whole)),
      ...this.edgeCandidates(occlusion),
    ];
    const varied = runVariants(field, columns, ({ variant }) => variant());
    const effects = effectsOf(varied.map((changed) => ({ outputs: changed, removed: [] })));
    const hops = graph.within.length - 1 + Number(this.degrees.hasAny || field.model.reach === "degrees");
    return {
      columns: columns.map(({ column }, i) => ({ column, effect: effects[i] })),
      edges: this.edgeEffects(occlusion, field, effectsOf, {
        hops: Math.max(hops, quantity.hops ?? 0),
        trials: trialsAt(field.work + (quantity.work ?? 0)),
      }),
    };
  }

  /** All the columns if they are few, and otherwise those that a gradient expects most of. */
  private nodeCandidates(
    { only }: Occlusion,
    field: ReceptiveField,
    most: number,
    slopes: () => Float32Array[],
  ): Candidate[] {
    let columns = this.nodeColumns.filter((column) => only?.isWanted(column) ?? true);
    if (!only && columns.length > most) {
      const estimate = columnScreen(field, slopes());
      const sizes = columns.map((column) => ({ column, size: estimate(column.nodeType, column.spans) }));
      const unscreened = sizes.filter(({ size }) => size === Number.MAX_VALUE).length;
      const likely = sizes.filter(({ size }) => size > 0).sort((a, b) => b.size - a.size);
      columns = likely.slice(0, most + unscreened).map(({ column }) => column);
    }
    return columns.map(({ spans, ...column }) => ({
      column,
      variant() {
        const nodes = field.features[column.nodeType].differing(spans);
        return { edits: { [column.nodeType]: nodes.map((node) => ({ node, spans })) }, cuts: [] };
      },
    }));
  }

  /** A reverse relation's copy of a column goes with the original. */
  private edgeCandidates({ connections, only }: Occlusion): Candidate[] {
    const { edgeColumns, network } = this;
    const candidates = edgeColumns.flatMap((columns, relation) =>
      (connections.uploaded(relation) === relation ? columns : []).map(({ column }) => {
        const edgeSpans = network.edges.messages.map(({ stored }) =>
          connections.uploaded(stored) === relation
            ? edgeColumns[stored].find((copy) => copy.column === column)?.spans
            : undefined,
        );
        return { column: { column, relation }, variant: () => ({ ...UNCHANGED, edgeSpans }) };
      }),
    );
    return candidates.filter(({ column }) => only?.isWanted(column) ?? true);
  }

  private edgeEffects(
    { grown, connections, seeds, quantity, top, only }: Occlusion,
    field: ReceptiveField,
    effectsOf: (outcomes: Outcome[]) => number[],
    extent: { hops: number; trials: number },
  ): MeasuredConnection[] {
    const editsWithout = this.degrees.editor(field, connections, grown.growth);
    const without = (removed: Connection[]): Variant => ({
      edits: editsWithout(removed),
      cuts: connections.cuts(removed).flatMap((cut) => {
        const { src, dst } = field.relations[cut.relation];
        const destination = field.placeOf(dst, cut.destination);
        return destination < 0 ? [] : [{ ...cut, source: field.placeOf(src, cut.source), destination }];
      }),
    });
    const measure = (groups: Connection[][]): number[] =>
      effectsOf(runVariants(field, groups, without).map((outputs, g) => ({ outputs, removed: groups[g] })));
    if (!only) return searchEdges({ connections, seeds, first: quantity.first ?? [], top, measure, ...extent });
    const effects = measure(only.connections.map((connection) => [connection]));
    return only.connections.map((connection, i) => ({ connection, effect: effects[i] }));
  }
}
