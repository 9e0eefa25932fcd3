// A typed graph as plain data, so that it can be posted to a thread. Large arrays are named by file and mapped on use.
import type { Stored } from "../storage/arrays.js";

/** [rows, width], row-major. A blank cell is NaN. */
export interface DenseValues {
  layout: "dense";
  values: Stored<Float32Array>;
}

/** Compressed rows: row r holds entries offsets[r] to offsets[r + 1], by rising index. A blank cell is a stored NaN. */
export interface SparseValues {
  layout: "sparse";
  offsets: Stored<Float64Array>;
  indices: Stored<Int32Array>;
  values: Stored<Float32Array>;
}

/** Numeric columns side by side in one matrix, whose width is the sum of theirs. */
export interface NumberBlock {
  columns: { name: string; width: number }[];
  matrix: DenseValues | SparseValues;
}

export interface CategoryColumn {
  name: string;
  /** Where its cells are more than names of categories. */
  holds?: "boolean" | "text";
  /** Distinct cells as typed, in natural order: "2" before "10". */
  values: string[];
  /** For each row, an index into `values`, or -1 for a blank. */
  codes: Stored<Int32Array>;
}

/** Exact, where float32 would merge neighbouring times. Dates are seconds since 1970, in UTC; a blank is NaN. */
export interface TimeColumn {
  name: string;
  values: Stored<Float64Array>;
}

export interface Columns {
  numbers: NumberBlock[];
  categories: CategoryColumn[];
  times?: TimeColumn[];
  /** Float64 copies of the numeric columns whose values float32 cannot tell apart. */
  exact?: TimeColumn[];
  /** Of molecules' numeric columns with cells such as >10000: for each row, 1 if the truth is above its number, −1 if below, or 0. */
  bounds?: { name: string; sides: Stored<Int32Array> }[];
}

export const SPLIT_CODES = { none: 0, train: 1, val: 2, test: 3 } as const;

/** Examples in a table of their own. A node may have many rows. */
export interface LabelTable extends Columns {
  count: number;
  /** Each row's node. */
  nodes: Stored<Int32Array>;
  /** The column of the rows' times. */
  time: string;
  /** One of SPLIT_CODES for each row, when the table came with a split. */
  split?: Stored<Uint8Array>;
}

export interface NodeSet extends Columns {
  name: string;
  count: number;
  /** One of SPLIT_CODES for each node, when the data came with a split. */
  split?: Stored<Uint8Array>;
  /** The column that says when each node came to be. */
  time?: string;
  /** Of a linked table: `time` was not uploaded, but is the latest time among the rows that each row refers to. */
  inheritsTime?: boolean;
  labels?: LabelTable;
}

/**
 * In-edges grouped by destination (CSC): those of v are offsets[v] to offsets[v + 1], by rising source, and the
 * columns' rows follow that order. Offsets are doubles: exact to 2^53 and, unlike BigInt, fast to index with.
 */
export interface Relation extends Columns {
  src: string;
  name: string;
  dst: string;
  /** The name of the relation from `dst` to `src` that holds the same pairs, turned round: its own, if symmetric. */
  reverse?: string;
  /** A foreign key, from child to parent. A source has at most one edge, which has no columns and no time. */
  reference?: boolean;
  /** The numeric column that says how much each edge counts. */
  weight?: string;
  /** The column that says when each edge was made. */
  time?: string;
  count: number;
  offsets: Stored<Float64Array>;
  sources: Stored<Int32Array>;
}

/** The one node type of a set of molecules: a row for each molecule, whose columns are its properties. */
export const MOLECULE_TYPE = "molecule";

/** Molecule m has atoms atomStarts[m] to atomStarts[m + 1], and its bonds likewise. graph/molecule.ts has their layout. */
export interface Structures {
  atomStarts: Stored<Float64Array>;
  bondStarts: Stored<Float64Array>;
  elements: Stored<Uint8Array>;
  positions: Stored<Float32Array>;
  bonds: Stored<Int32Array>;
  /** Each of these is left out when no molecule has any. */
  charges?: Stored<Int32Array>;
  radicals?: Stored<Uint8Array>;
  wedges?: Stored<Uint8Array>;
  /** Molecule m came as bytes smilesStarts[m] to smilesStarts[m + 1] of `smiles`, or, if there are none, as a record. */
  smilesStarts?: Stored<Float64Array>;
  smiles?: Stored<Uint8Array>;
  /** [molecules]: places in `SOURCES`. */
  sources?: Stored<Uint8Array>;
}

export interface GraphData {
  /** Of a set of molecules, which has no relations. */
  structures?: Structures;
  nodeTypes: NodeSet[];
  relations: Relation[];
}
