// The inputs that differ once a graph has grown. Their nodes become a small table, which the stored encoder reads.

import { LIMITS } from "../../spec/limits.js";
import { Problem } from "../../spec/problem.js";
import type { Derivation } from "../features/derivations.js";
import { cellsOf, type DegreeInput, degreeSums, measuresOf, relationOf, withDerived } from "../features/derive.js";
import { encodeFeatures } from "../features/encode.js";
import type { Encoder } from "../features/encoder.js";
import {
  type GivenCell,
  givenExactNumber,
  givenNumbers,
  givenTime,
  givenTruth,
  givenWords,
} from "../features/given-cells.js";
import { mapTypes } from "../graph/block.js";
import { exactCopyOf } from "../graph/columns/cells.js";
import { rowReader, type Selection, selectColumns } from "../graph/columns/selection.js";
import { respeller } from "../graph/columns/vocabulary.js";
import type { CategoryColumn, GraphData, NodeSet, NumberBlock, TimeColumn } from "../graph/data.js";
import type { GivenNode, Growth } from "../graph/growth.js";
import { nodeSet } from "../graph/whole.js";
import { tensor } from "../tensor/tensor.js";
import { labelWidth } from "./label-input.js";
import type { JoinedPatch, Patch } from "./patched-rows.js";
import { joinPatches } from "./patched-rows.js";
import type { StoredNetwork } from "./stored-network.js";

export const cellOf = (node: GivenNode | undefined, column: string): GivenCell => ({
  column,
  value: node && Object.hasOwn(node.values, column) ? node.values[column] : undefined,
  pointer: node?.pointer ?? "",
});

function lazily<Value>(compute: (own: Derivation) => Value): (own: Derivation) => Value {
  const known = new Map<Derivation, Value>();
  return (own) => known.get(own) ?? (known.set(own, compute(own)).get(own) as Value);
}

/** By node: what the added edges bring to a degree. */
export function degreeGains(data: GraphData, { edges, merged }: Growth, own: DegreeInput): Map<number, number> {
  const gains = new Map<number, number>();
  const r = relationOf(data, own);
  for (const [destination, added] of [...edges[r], ...(own.weight === undefined ? [] : merged[r])]) {
    for (const { source, weight } of added) {
      const v = own.end === "in" ? destination : source;
      gains.set(v, (gains.get(v) ?? 0) + (own.weight === undefined ? 1 : weight));
    }
  }
  return gains;
}

/** One type's features. What it reads of whole columns, it reads once. */
export class GivenFeatures {
  private readonly selection: Selection;
  private readonly cells = lazily((own) => cellsOf(this.nodes, own));
  private readonly measures = lazily((own) => measuresOf(this.nodes, own));
  private readonly degrees = lazily((own) => degreeSums(this.data, this.nodes, own as DegreeInput));

  constructor(
    private readonly data: GraphData,
    private readonly nodes: NodeSet,
    private readonly encoder: Encoder,
  ) {
    const numeric = encoder.columns.slice(0, encoder.columns.length - encoder.derivations.length);
    this.selection = selectColumns(
      nodes,
      numeric.map(({ name }) => name),
    );
  }

  patch(growth: Growth): Patch | undefined {
    const { derivations, shift } = this.encoder;
    const given = growth.nodes[this.nodes.name];
    const gains = new Map(
      derivations.flatMap((own) => (own.kind === "degree" ? [[own, degreeGains(this.data, growth, own)]] : [])),
    );
    const rows = Int32Array.from(new Set([given, ...gains.values()].flatMap((own) => [...own.keys()]))).sort();
    if (rows.length === 0) return undefined;
    checkSize(rows.length, shift.length);
    const isExact = ({ kind, column }: Derivation): boolean =>
      kind === "number" || (kind === "bins" && exactCopyOf(this.nodes, column) !== undefined);
    const table: NodeSet = {
      name: this.nodes.name,
      count: rows.length,
      numbers: [this.numbers(rows, given)],
      categories: derivations.flatMap((own) =>
        own.kind === "category" || own.kind === "boolean" || own.kind === "text" ? this.words(own, rows, given) : [],
      ),
      times: derivations.filter(({ kind }) => kind === "date").map((own) => this.measured(own, rows, given)),
      exact: derivations.filter(isExact).map((own) => this.measured(own, rows, given)),
    };
    const sums = (own: DegreeInput): Float64Array =>
      Float64Array.from(rows, (v) => (this.degrees(own)[v] ?? 0) + (gains.get(own)?.get(v) ?? 0));
    const { matrix } = encodeFeatures(withDerived(this.data, table, derivations, sums), this.encoder, "");
    const block = { columns: [{ name: "", width: shift.length }], matrix };
    const values = denseCopy(
      selectColumns({ numbers: [block], categories: [] }, [""]),
      rows.map((_, i) => i),
    );
    return { rows, table: tensor(values, [rows.length, shift.length]) };
  }

  private numbers(rows: Int32Array, given: Map<number, GivenNode>): NumberBlock {
    const { columns, width } = this.selection;
    const stored = rows.filter((v) => v < this.nodes.count);
    const values = new Float32Array(rows.length * width).fill(Number.NaN);
    values.set(denseCopy(this.selection, stored));
    for (const [i, v] of rows.entries()) {
      const node = given.get(v);
      for (let c = 0, at = i * width; node && c < columns.length; at += columns[c++].width)
        values.set(givenNumbers(cellOf(node, columns[c].name), columns[c].width) ?? [], at);
    }
    return { columns, matrix: { layout: "dense", values } };
  }

  private measured(own: Derivation, rows: Int32Array, given: Map<number, GivenNode>): TimeColumn {
    const read = own.kind === "date" ? givenTime : givenExactNumber;
    const values = Float64Array.from(
      rows,
      (v) => read(cellOf(given.get(v), own.column)) ?? this.measures(own)?.[v] ?? Number.NaN,
    );
    return { name: own.column, values };
  }

  private words(own: Derivation, rows: Int32Array, given: Map<number, GivenNode>): CategoryColumn {
    const { names, codes } = this.cells(own);
    const known = own.kind === "category" ? own.values : [];
    const read = own.kind === "boolean" ? givenTruth : givenWords;
    const respell = respeller(known);
    const cells = Array.from(rows, (v) => {
      const cell = read(cellOf(given.get(v), own.column), known);
      if (cell === undefined) return names[codes[v]];
      const word = respell(cell);
      return word === cell || names.includes(cell) ? cell : word;
    });
    return {
      name: own.column,
      // With every known word among its values, the encoder respells none of these cells again.
      values: [...cells, ...known],
      codes: Int32Array.from(cells, (cell, i) => (cell === undefined ? -1 : i)),
    };
  }
}

/** `rows` rise. */
function denseCopy(selection: Selection, rows: Int32Array): Float32Array {
  const values = new Float32Array(rows.length * selection.width);
  const read = rowReader(selection);
  for (const [i, row] of rows.entries()) {
    read(row, (place, value) => {
      values[i * selection.width + place] = value;
    });
  }
  return values;
}

function checkSize(count: number, width: number): void {
  if (count * width <= LIMITS.predictValues) return;
  const most = Math.floor(LIMITS.predictValues / width);
  const detail = `"add" may change ${most} nodes of ${width} inputs, not ${count}. Upload them with "base" instead.`;
  throw new Problem(413, "too-many-items", detail);
}

/** The encoded target of a new node that has a training node's id. */
export type LabelsOf = (row: number) => Float32Array | undefined;

export class GivenInput {
  private readonly features: Record<string, GivenFeatures> = {};

  constructor(private readonly network: StoredNetwork) {}

  /** For each type that the model reads. The pieces are in the order in which `createNetwork` joins them. */
  patches(growth: Growth, labelsOf?: LabelsOf): Record<string, Patch | JoinedPatch | undefined> {
    const { whole, features, unseenRows, description } = this.network;
    const { spec, head } = description;
    const labelled = labelWidth(spec, head?.names.length);
    return mapTypes(whole, (_, type) =>
      joinPatches([
        ...(type in features ? [this.featurePatch(type, growth)] : []),
        ...(type in unseenRows ? [this.embeddingPatch(type, growth)] : []),
        ...(type === spec.task.nodeType && labelled > 0 ? [this.labelPatch(type, growth, labelled, labelsOf)] : []),
      ]),
    );
  }

  private featurePatch(type: string, growth: Growth): Patch | undefined {
    const { data, description } = this.network;
    this.features[type] ??= new GivenFeatures(data, nodeSet(data, type), description.encoders[type]);
    return this.features[type].patch(growth);
  }

  private labelPatch(type: string, growth: Growth, width: number, labelsOf?: LabelsOf): Patch | undefined {
    const { count } = nodeSet(this.network.data, type);
    const rows = new Int32Array(growth.counts[type] - count).map((_, i) => count + i);
    if (rows.length === 0) return undefined;
    checkSize(rows.length, width);
    const values = new Float32Array(rows.length * width);
    for (const [i, row] of rows.entries()) values.set(labelsOf?.(row) ?? [], i * width);
    return { rows, table: tensor(values, [rows.length, width]) };
  }

  private embeddingPatch(type: string, growth: Growth): Patch | undefined {
    const { count } = nodeSet(this.network.data, type);
    const unseen = this.network.unseenRows[type];
    const rows = new Int32Array(growth.counts[type] - count).map((_, i) => count + i);
    if (rows.length === 0) return undefined;
    checkSize(rows.length, unseen.length);
    const values = new Float32Array(rows.length * unseen.length).map((_, i) => unseen[i % unseen.length]);
    return { rows, table: tensor(values, [rows.length, unseen.length]) };
  }
}
