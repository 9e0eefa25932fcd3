// Runs a node or link network without some of the user's columns and relations.

import { isRelation } from "../../spec/defaults/look-up.js";
import { sum } from "../../spec/sums.js";
import { AblatedTable } from "../features/ablated-table.js";
import { relationOf } from "../features/derive.js";
import { type Features, featureRows } from "../features/encode.js";
import type { Encoder } from "../features/encoder.js";
import { isEmbedding } from "../features/input.js";
import {
  type Block,
  type BlockRelation,
  edgeCount,
  NO_NODES,
  nodeCount,
  relationKey,
  relationLabel,
} from "../graph/block.js";
import type { GraphData } from "../graph/data.js";
import { readsEdges } from "../models/create.js";
import type { EdgeTable, Network } from "../network/network.js";
import { asConstant, isSparse, joinPieces, type PlainRows, piecesOf, rowWidth, type State } from "../ops/rows.js";
import { backend } from "../tensor/active.js";
import { IMPORTANCE_SHARE, type InputName, STEP_COST, type Work } from "./ablation.js";

// Costs are in rows through a layer.
const EDGES_A_ROW = 16;
const COPIED_VALUES_A_ROW = 64;
/** What any job may spend, however short it was: a few hundredths of a second. */
const ALLOWANCE = 100_000;
const MOST_PASSES = 100;
/** The columns of a larger table are not measured, since each pass copies it. */
const MOST_VALUES = 1 << 25;

const costOf = ({ nodes, edges }: NonNullable<Work["sampled"]>): number => sum(nodes) + sum(edges) / EDGES_A_ROW;

export const passCost = (blocks: Block[]): number =>
  costOf({
    nodes: [
      ...blocks.map((block) => nodeCount(block, "sources")),
      nodeCount(blocks[blocks.length - 1], "destinations"),
    ],
    edges: blocks.map(edgeCount),
  });

/** A node type's inputs, or a relation's. */
interface InputTable {
  source: string | EdgeTable;
  encoded: AblatedTable;
  size: number;
  /** Of the rows that the first weights meet. */
  width: number;
}

interface Removable {
  name: InputName;
  /** Its encoded inputs. A relation has those of its degrees. */
  places: Map<InputTable, number[]>;
  /** Of a relation: its place among the stored ones, and its reverse's. */
  relations: number[];
}

export class NetworkAblation {
  private removable: Removable[] = [];
  private readonly tables: InputTable[] = [];

  constructor(
    private readonly network: Network,
    private readonly data: GraphData,
  ) {
    const relations = this.listRelations();
    const { features, description, edgeTables, whole } = network;
    for (const [type, encoded] of Object.entries(features)) {
      const name = data.nodeTypes.length > 1 ? { nodeType: type } : {};
      this.listColumns(
        { source: type, width: rowWidth(whole[type]) },
        encoded,
        description.encoders[type],
        name,
        relations,
      );
    }
    for (const [r, table] of edgeTables.entries()) {
      const name = relations[r].name;
      if (table)
        this.listColumns(
          { source: table, width: table.features.width },
          table.features,
          table.encoder,
          name,
          relations,
        );
    }
    const isRead = ({ places, relations: stored }: Removable): boolean =>
      (readsEdges(description.spec.model) || places.size > 0) && stored.some((r) => data.relations[r].count > 0);
    this.removable.unshift(...[...new Set(relations)].filter(isRead));
  }

  get inputs(): InputName[] {
    return this.removable.map(({ name }) => name);
  }

  /** How many passes of this cost the work pays for, besides the first. Each of its epochs spent `validation`. */
  passes({ steps, epochs, sampled }: Work, validation: number, pass: number): number {
    const done = steps * STEP_COST * (sampled ? costOf(sampled) : 0) + epochs * validation;
    const copy = Math.max(0, ...this.tables.map(({ size }) => size)) / COPIED_VALUES_A_ROW;
    return Math.min(MOST_PASSES, Math.floor(Math.max(ALLOWANCE, IMPORTANCE_SHARE * done) / (pass + copy)) - 1);
  }

  /** Orders the inputs for so few passes: up to half for the largest relations, and then columns by how much they move the first layer. */
  screen(passes: number): void {
    if (this.removable.length <= passes) return;
    const weights = new Map(this.tables.map((table) => [table, this.squaredWeights(table.width)]));
    const sizeOf = ({ places, relations }: Removable): number =>
      relations.length > 0
        ? this.data.relations[relations[0]].count
        : sum(
            [...places].flatMap(([table, list]) =>
              list.map((c) => table.encoded.squares[c] * (weights.get(table)?.[c] || 0)),
            ),
          );
    const ranked = this.removable
      .map((input) => ({ input, size: sizeOf(input) }))
      .sort((a, b) => b.size - a.size)
      .map(({ input }) => input);
    const relations = ranked.filter((input) => input.relations.length > 0);
    const columns = ranked.filter((input) => input.relations.length === 0);
    const first = relations.splice(0, Math.ceil(passes / 2));
    this.removable = [...first, ...columns, ...relations];
  }

  /** Lends `use` the blocks and the whole graph's input without the inputs at these places, and the stored relations that are gone. */
  without<Result>(
    chosen: number[],
    blocks: Block[],
    use: (blocks: Block[], whole: State, relations: number[]) => Result,
  ): Result {
    const gone = chosen.map((place) => this.removable[place]);
    const relations = gone.flatMap((input) => input.relations);
    const whole = { ...this.network.whole };
    const made: PlainRows[] = [];
    const replaced = new Map<EdgeTable, PlainRows>();
    try {
      for (const table of this.tables) {
        const places = gone.flatMap((input) => input.places.get(table) ?? []);
        if (places.length === 0) continue;
        const rows = featureRows(table.encoded.without(places));
        made.push(rows);
        const { source } = table;
        if (typeof source === "string") whole[source] = joinPieces([rows, ...piecesOf(whole[source]).slice(1)]);
        else {
          replaced.set(source, source.rows);
          source.rows = rows;
        }
      }
      return use(relations.length > 0 ? this.withoutEdges(blocks, relations) : blocks, whole, relations);
    } finally {
      for (const [table, rows] of replaced) table.rows = rows;
      for (const rows of made) {
        if (isSparse(rows)) backend().device?.forget(rows.values);
        else asConstant(rows).table.dispose();
      }
    }
  }

  /** For each stored relation. One shares its entry with its reverse. */
  private listRelations(): Removable[] {
    const { relations } = this.data;
    const listed: Removable[] = [];
    for (const [r, relation] of relations.entries()) {
      const { src, dst, reverse = "" } = relation;
      const twin = relations.findIndex((other) => isRelation(other, [dst, reverse, src]));
      listed[r] = listed[twin] ?? {
        name: { relation: relationLabel(relation, relations) },
        places: new Map(),
        relations: [],
      };
      listed[r].relations.push(r);
    }
    return listed;
  }

  /** A column's inputs are its stored numbers, and all that is derived from it. */
  private listColumns(
    place: Pick<InputTable, "source" | "width">,
    features: Features,
    encoder: Encoder,
    owner: InputName,
    relations: Removable[],
  ): void {
    const size = features.matrix.values.length;
    if (size > MOST_VALUES) return;
    const table = { ...place, size, encoded: new AblatedTable(features, encoder) };
    this.tables.push(table);
    const ofOwner = this.removable.filter(
      ({ name }) => owner.relation !== undefined && name.relation === owner.relation,
    );
    const byColumn = new Map(ofOwner.map((input) => [input.name.column, input]));
    const inputOf = (column: string): Removable => {
      const input = byColumn.get(column) ?? { name: { column, ...owner }, places: new Map(), relations: [] };
      if (!byColumn.has(column)) this.removable.push(input);
      byColumn.set(column, input);
      return input;
    };
    const { columns, derivations } = encoder;
    let at = 0;
    for (const [i, { name, width }] of columns.entries()) {
      const derived = derivations[i - (columns.length - derivations.length)];
      const { places } =
        derived?.kind === "degree" ? relations[relationOf(this.data, derived)] : inputOf(derived?.column ?? name);
      places.set(table, [...(places.get(table) ?? []), ...Array.from({ length: width }, (_, c) => at + c)]);
      at += width;
    }
  }

  /** For each input, summed over the weights [outputs, width]. Without any, every input has a one. */
  private squaredWeights(width: number): Float64Array {
    const weights = [...this.network.params.variables].filter(
      ([name, { shape }]) => !isEmbedding(name) && shape[1] === width,
    );
    const squares = new Float64Array(width).fill(Number(weights.length === 0));
    for (const [, weight] of weights) {
      const values = weight.dataSync();
      for (let i = 0; i < values.length; i++) squares[i % width] += values[i] ** 2;
    }
    return squares;
  }

  private withoutEdges(blocks: Block[], stored: number[]): Block[] {
    const { graph, edges } = this.network;
    const gone = new Set(edges.messages.filter((relation) => stored.includes(relation.stored)).map(relationKey));
    function emptied({ src, name, dst, offsets }: BlockRelation): BlockRelation {
      const zeros = new Float32Array(graph.nodes[dst].destinations);
      const ones = zeros.slice().fill(1);
      return {
        src,
        name,
        dst,
        offsets: new Int32Array(offsets.length),
        sources: NO_NODES,
        ...(edges.edgeIds && { edgeIds: NO_NODES }),
        degrees: { inDegrees: () => zeros, loopedNorms: () => ones },
      };
    }
    return blocks.map(({ nodes, relations }) => ({
      nodes,
      relations: relations.map((relation) => (gone.has(relationKey(relation)) ? emptied(relation) : relation)),
    }));
  }
}
