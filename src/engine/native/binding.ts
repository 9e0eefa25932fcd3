// The addon's exports. Each takes one object; results are written into the matrices that it names.

import type { Activation, Aggregation, Edges, Indices, LossTargets, SparseRows } from "./operands.js";
import type { Call, PortableAddon } from "./portable-binding.js";
import type { SamplingLoops } from "./sampling-binding.js";
import type { SheetLoops } from "./sheet-binding.js";
import type { SortEntries, SubgraphLoops } from "./timeline-binding.js";

/** Memory outside the JavaScript heap, of any size. It is unmapped when its handle and views are collected. */
export interface Region {
  readonly region: unique symbol;
}

/** `offset` bytes into a region. */
export interface Place {
  region: Region;
  offset: number;
}

/** Row-major float32. */
export interface Matrix extends Place {
  rows: number;
  columns: number;
}

export interface NativeTerm {
  table: Matrix;
  ids?: Indices;
  edges?: Aggregation;
  reversed?: boolean;
  weight?: Matrix;
  bias?: Matrix;
}

export interface NativeUpstream {
  gradient: Matrix;
  output?: Matrix;
  scale: number;
}

export interface Addon extends SamplingLoops, SubgraphLoops, SheetLoops, PortableAddon {
  /** Those that this processor runs, widest first. */
  instructionSets: string[];
  /** Those of them that multiply bfloat16 in hardware. */
  bfloat16Sets: string[];
  configure(args: { threads: number; instructionSet: string }): void;

  reserve(args: { bytes: number }): Region;
  /** A file that is small beside `memoryBytes` gets huge pages, where the file system has them. */
  mapFile(args: { file: string; memoryBytes: number }): Region;
  mapScratch(args: { file: string; bytes: number; memoryBytes: number }): Region;
  /** Gives the memory back now, unless a view still holds it. */
  unmap(args: { region: Region }): void;
  view(args: { region: Region; offset: number; bytes: number }): ArrayBuffer;
  /** Starts reading these rows of a mapped file from the disk, without waiting for them. */
  readAhead(args: { region: Region; rows: Int32Array; rowBytes: number }): void;
  /** Only under AddressSanitizer: of these bytes, only the first `usable` may be touched from now on. */
  poison?(args: Place & { bytes: number; usable: number }): void;
  /** The least limit that they are all below. A negative one counts as 2³¹ or more. */
  indexBound(args: { indices: Int32Array }): number;
  read(args: { matrix: Matrix; values: Float32Array }): void;
  write(args: { matrix: Matrix; values: Float32Array }): void;

  sortEntries: SortEntries;

  /** Why this library cannot serve as METIS, or "" if it can. */
  metisProblem(args: { library: string }): string;
  /** The graph must be undirected, without loops or repeated edges. */
  metisPartition(args: {
    library: string;
    offsets: Int32Array;
    neighbours: Int32Array;
    parts: number;
    partOf: Int32Array;
  }): void;

  linearSum(args: {
    terms: NativeTerm[];
    activation: Activation;
    output: Matrix;
    joined?: Matrix;
    bfloat16?: boolean;
    order?: Int32Array;
  }): void;
  /** The result's offsets need room for one more than they end with. */
  reverse(args: { edges: Aggregation; result: Edges }): void;
  /** The same as a `linearSum` of this one unweighted term, and faster where degrees are in the hundreds. */
  denseAggregate(args: { term: NativeTerm; result: Matrix }): void;
  weightGradients(args: { upstream: NativeUpstream; joined?: Matrix; weights: Matrix[]; bias: Matrix }): void;
  inputGradients(args: { upstream: NativeUpstream; weights: Matrix[]; inputs: Matrix[] }): void;
  activationGradient(args: { upstream: NativeUpstream; result: Matrix }): void;
  sparseLinear(args: { rows: SparseRows; weight: Matrix; output: Matrix }): void;
  sparseWeightGradient(args: { rows: SparseRows; gradient: Matrix; weight: Matrix }): void;
  convolve: Call;
  convolveGradient: Call;
  loss(args: { outputs: Matrix; targets: LossTargets; gradient: Matrix; summary: Matrix }): void;
  sumSquares(args: { values: Matrix }): number;
}
