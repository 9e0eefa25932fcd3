// One stage's block for many variants of a receptive field at once. Its destinations are the rows that are stale in
// each variant. A source that a variant has not changed is one row, which all of them share.

import { sum } from "../../../spec/sums.js";
import { type Block, type BlockRelation, mapTypes } from "../../graph/block.js";
import type { Reach } from "../../models/model.js";
import type { Span } from "./column-spans.js";
import type { Cut } from "./connections.js";
import type { Edit } from "./editable-rows.js";
import { edgeWidth, type ReceptiveField } from "./receptive-field.js";

/** A receptive field with something taken away, in the field's own numbers. */
export interface Variant {
  /** By type, and by rising node. */
  edits: Record<string, Edit[] | undefined>;
  /** A source of −1 lies outside the field, so that only its destination's degree changes. */
  cuts: Cut[];
  /** By relation, new values for all its edges' inputs. */
  edgeSpans?: (Span[] | undefined)[];
}

/** By type and then by variant, the rising nodes whose rows differ from the field's. */
export type Changed = Record<string, Int32Array[]>;

/** What each of a type's rows stands for. A shared row's variant is −1. */
export interface RowNames {
  nodes: number[];
  variants: number[];
}

/** The rows of a stage's output that differ, given those of its input that do. */
export function staleNodes(
  field: ReceptiveField,
  stage: number,
  reach: Reach,
  variants: Variant[],
  changed: Changed,
): Changed {
  return mapTypes(field.counts[stage + 1], (count, type) => {
    const markedBy = new Int32Array(count).fill(-1);
    return variants.map(({ cuts, edgeSpans }, k) => {
      const stale: number[] = [];
      const mark = (node: number): void => {
        if (node >= count || markedBy[node] === k) return;
        markedBy[node] = k;
        stale.push(node);
      };
      for (const node of changed[type][k]) mark(node);
      for (const [r, { src, dst, receivers }] of reach === "none" ? [] : field.relations.entries()) {
        if (dst !== type) continue;
        const send = (sender: number): void => {
          for (
            let e = receivers.offsets[sender];
            e < receivers.offsets[sender + 1] && receivers.partners[e] < count;
            e++
          )
            mark(receivers.partners[e]);
        };
        for (const sender of changed[src][k]) send(sender);
        for (const { relation, destination } of cuts) {
          if (relation === r) mark(destination);
          if (reach === "degrees" && field.relations[relation].dst === src) send(destination);
        }
        for (let node = 0; edgeSpans?.[r] && node < count; node++) mark(node);
      }
      return Int32Array.from(stale).sort();
    });
  });
}

/** Numbers one type's rows, a variant at a time. */
class RowNumbering implements RowNames {
  readonly nodes: number[] = [];
  readonly variants: number[] = [];
  readonly destinations: number;
  /** By node: its row in the variant in hand, and its shared row. −1 where it has none. */
  private readonly apart: Int32Array;
  private readonly shared: Int32Array;
  private opened: number[] = [];
  private nextDestination = 0;

  constructor(
    count: number,
    private readonly stale: Int32Array[],
  ) {
    this.apart = new Int32Array(count).fill(-1);
    this.shared = new Int32Array(count).fill(-1);
    for (const [k, nodes] of stale.entries()) for (const node of nodes) this.add(node, k);
    this.destinations = this.nodes.length;
  }

  /** Moves on to variant k, in which the nodes `differing` cannot share their rows either. */
  open(k: number, differing: number[]): void {
    const { apart } = this;
    for (const node of this.opened) apart[node] = -1;
    for (const node of this.stale[k]) apart[node] = this.nextDestination++;
    for (const node of differing) if (apart[node] === -1) apart[node] = this.add(node, k);
    this.opened = [...this.stale[k], ...differing.filter((node) => node < apart.length)];
  }

  rowOf(node: number): number {
    if (this.apart[node] >= 0) return this.apart[node];
    if (this.shared[node] < 0) this.shared[node] = this.add(node, -1);
    return this.shared[node];
  }

  /** Its row in the variant in hand, or −1. */
  rowApart(node: number): number {
    return this.apart[node] ?? -1;
  }

  private add(node: number, variant: number): number {
    this.variants.push(variant);
    return this.nodes.push(node) - 1;
  }
}

/** Gathers one relation's edges, a variant at a time. */
class EdgeGatherer {
  private readonly offsets: Int32Array;
  private readonly sources: Int32Array;
  private readonly inputs?: Float32Array;
  /** The edges that rows have lost. */
  private readonly losses: { row: number; count: number; isLoop: boolean }[] = [];
  private destinations = 0;

  constructor(
    private readonly field: ReceptiveField,
    private readonly r: number,
    private readonly numberings: Record<string, RowNumbering>,
  ) {
    const relation = field.relations[r];
    const { nodes, destinations } = numberings[relation.dst];
    const most = sum(nodes.slice(0, destinations).map((node) => relation.offsets[node + 1] - relation.offsets[node]));
    this.offsets = new Int32Array(destinations + 1);
    this.sources = new Int32Array(most);
    this.inputs = relation.inputs && new Float32Array(most * edgeWidth(relation));
  }

  add({ cuts, edgeSpans }: Variant, stale: Int32Array): void {
    const { r, numberings } = this;
    const relation = this.field.relations[r];
    const { src, dst, offsets, sources, inputs } = relation;
    const width = edgeWidth(relation);
    const lost = new Map<number, Set<number>>();
    for (const { source, destination, count } of cuts.filter((cut) => cut.relation === r)) {
      lost.set(destination, (lost.get(destination) ?? new Set()).add(source));
      const row = numberings[dst].rowApart(destination);
      if (row >= 0) this.losses.push({ row, count, isLoop: source === destination });
    }
    const senders = numberings[src];
    let at = this.offsets[this.destinations];
    for (const node of stale) {
      const without = lost.get(node);
      for (let e = offsets[node]; e < offsets[node + 1]; e++) {
        if (without?.has(sources[e])) continue;
        if (inputs && this.inputs) {
          this.inputs.set(inputs.subarray(e * width, (e + 1) * width), at * width);
          for (const { from, values } of edgeSpans?.[r] ?? []) this.inputs.set(values, at * width + from);
        }
        this.sources[at++] = senders.rowOf(sources[e]);
      }
      this.offsets[++this.destinations] = at;
    }
  }

  finish(): BlockRelation {
    const relation = this.field.relations[this.r];
    const { src, name, dst } = relation;
    const { nodes } = this.numberings[dst];
    const inDegrees = new Float32Array(nodes.length);
    const loopedNorms = new Float32Array(nodes.length);
    for (let row = 0; row < nodes.length; row++) {
      inDegrees[row] = relation.inDegrees[nodes[row]];
      loopedNorms[row] = relation.loopedNorms[nodes[row]];
    }
    for (const { row, count, isLoop } of this.losses) {
      inDegrees[row] -= count;
      if (!isLoop) loopedNorms[row] = 1 / Math.sqrt(Math.max(1, Math.round(loopedNorms[row] ** -2) - count));
    }
    const count = this.offsets[this.destinations];
    return {
      src,
      name,
      dst,
      offsets: this.offsets,
      sources: this.sources.subarray(0, count),
      degrees: { inDegrees: () => inDegrees, loopedNorms: () => loopedNorms },
      inputs: this.inputs?.subarray(0, count * edgeWidth(relation)),
    };
  }
}

/** `changed` are of the stage's input, and `stale` of its output. */
export function variantBlock(
  field: ReceptiveField,
  stage: number,
  reach: Reach,
  variants: Variant[],
  { changed, stale }: { changed: Changed; stale: Changed },
): { block: Block; rows: Record<string, RowNames> } {
  const numberings = mapTypes(field.counts[stage], (count, type) => new RowNumbering(count, stale[type]));
  const gatherers = reach === "none" ? [] : field.relations.map((_, r) => new EdgeGatherer(field, r, numberings));
  for (const [k, variant] of reach === "none" ? [] : variants.entries()) {
    for (const [type, numbering] of Object.entries(numberings)) {
      const cuts = variant.cuts.filter(({ relation }) => field.relations[relation].dst === type);
      numbering.open(k, [...changed[type][k], ...cuts.map(({ destination }) => destination)]);
    }
    for (const [r, gatherer] of gatherers.entries()) gatherer.add(variant, stale[field.relations[r].dst][k]);
  }
  const nodes = mapTypes(numberings, ({ nodes: { length }, destinations }) => ({ sources: length, destinations }));
  return { block: { nodes, relations: gatherers.map((gatherer) => gatherer.finish()) }, rows: numberings };
}
