// The cuda addon's exports. Kernels are queued; only `synchronize`, `release` and copies of pageable memory wait.

import type { Matrix, NativeUpstream, Place, Region } from "./binding.js";
import type { Precision } from "./operands.js";
import type { Call, PortableAddon } from "./portable-binding.js";

/** An array in device or pinned memory. */
export interface Span extends Place {
  length: number;
  elementBytes: number;
  /** Of a copy of the host's integers: a limit that they are all below, by which the addon checks them as indices. */
  bound?: number;
}

export interface SpanEdges {
  offsets: Span;
  sources: Span;
  weights?: Span;
}

export interface SpanAggregation extends SpanEdges {
  sourceCount: number;
  mean?: boolean;
}

/** `width` columns from `column` on; by default all. */
export interface Factor {
  matrix: Matrix;
  column?: number;
  width?: number;
  transposed?: boolean;
}

export interface GpuInfo {
  name: string;
  memoryBytes: number;
  /** 90 for sm_90. */
  capability: number;
}

export interface SpanInEdges {
  stored: SpanEdges;
  destinations: Span;
  fanout: number;
}

export interface SpanSift extends SpanInEdges {
  key: number;
  drift?: { next: number; cos: number; sin: number };
  /** For stored weights: room for a float for each destination. */
  scales?: Span;
  /** `samplingLanes` for each destination and one more. */
  starts: Span;
}

/** A table's rows, perhaps by id, perhaps summed along edges. */
export interface SpanTerm {
  table: Matrix;
  ids?: Span;
  edges?: SpanAggregation;
}

export interface CudaAddon extends PortableAddon {
  devices(args: object): GpuInfo[];
  open(args: { device: number }): void;
  /** `library` is a path, or a name for the loader. */
  loadBlas(args: { library: string }): void;
  freeBytes(args: object): number;
  /** Nothing if there is no room. */
  allocate(args: { bytes: number; pinned: boolean }): Region | undefined;
  release(args: { region: Region }): void;
  copy(args: { to: Place | ArrayBufferView; from: Place | ArrayBufferView; bytes: number; stream: number }): void;
  fill(args: { to: Place; byte: number; bytes: number }): void;
  /** What `stream` is given from now on waits for what `leader` has been given so far. */
  follow(args: { stream: number; leader: number }): void;
  /** Where kernels and fills are queued from now on. Products stay on stream 0. */
  useStream(args: { stream: number }): void;
  synchronize(args: { stream: number }): void;

  multiply(args: { left: Factor; right: Factor; result: Matrix; add?: boolean; precision: Precision }): void;
  /** Each operand holds `batches` whole matrices, one below another. */
  multiplyBatches(args: {
    left: Pick<Factor, "matrix" | "transposed">;
    right: Pick<Factor, "matrix" | "transposed">;
    result: Matrix;
    batches: number;
    add?: boolean;
    precision: Precision;
  }): void;
  /** Rows `first` on of a term, plus those of a `second`. */
  gather(args: SpanTerm & { second?: SpanTerm; first: number; into: Matrix; column: number; add: boolean }): void;
  activate(args: {
    rows: Matrix;
    bias?: Matrix;
    activation: { relu: boolean; dropout?: { rate: number; key: number; ids?: Span } };
  }): void;
  activationGradient(args: { upstream: NativeUpstream; result: Matrix }): void;
  /** The same, with `sumRuns` of the result. */
  maskAndSum(args: { upstream: NativeUpstream; result: Matrix; sums: Matrix }): void;
  dropEntries(args: { rows: SpanEdges; dropout: { rate: number; key: number; ids?: Span }; result: Span }): void;
  transpose(args: { source: Matrix; result: Matrix }): void;
  /** Cuts the rows into as many runs as the result has rows, and sums each. */
  sumRuns(args: { values: Matrix; result: Matrix }): void;
  /** The first `kept` of `sums` then add up to the result. */
  sumSquares(args: { matrices: Matrix[]; sums: Span; kept: number }): void;
  loss(args: {
    outputs: Matrix;
    targets: { kind: string; share: number; classes?: Span; weights?: Span; values?: Span };
    gradient: Matrix;
    summaries: Matrix;
  }): void;
  /** `work` has two integers for each edge. */
  reverse(args: { edges: SpanAggregation; result: SpanEdges; work: Span }): void;
  /** See native/cuda/kernels/cache.h. `work` has an integer for each id, two for each slot, and one more. */
  readThroughCache(args: {
    ids: Span;
    store: Matrix;
    cache: Matrix;
    result: Matrix;
    slotOf: Span;
    rowOf: Span;
    order?: Span;
    nextOrder: Span;
    missRanks: Span;
    work: Span;
  }): void;

  /** See native/cuda/kernels/convolve.h. */
  packRadialWeights: Call;
  unpackRadialWeights: Call;
  spreadUnits: Call;
  collectUnits: Call;
  applyKernels: Call;
  applyKernelsBack: Call;
  kernelGradients: Call;
  sumSent: Call;
  /** See native/cuda/kernels/runs.h. */
  mapRuns: Call;
  runGradients: Call;

  samplingLanes: number;
  /** Each count leaves its total last in `starts` or `ranks`. */
  countNeighbors(args: SpanInEdges & { starts: Span }): void;
  drawNeighbors(args: SpanInEdges & { key: number; drawn: SpanEdges; peaks?: Span; times?: Span }): void;
  countLabor(args: SpanSift): void;
  drawLabor(args: SpanSift & { drawn: SpanEdges }): void;
  /** `pairs` are the excluded ones, as native/cuda/kernels/exclusion.h orders them. */
  countKept(args: { drawn: SpanEdges; destinations: Span; pairs: Span; ranks: Span }): void;
  moveKept(args: { drawn: SpanEdges; ranks: Span; kept: SpanEdges }): void;
  /** Renumbers `nodes` in place. `ids` has room for all of them, or for all that `firsts` has. */
  numberNodes(args: { nodes: Span; firsts: Span; ranks: Span; ids: Span }): void;
}
