// What a kind of sampler declares. Validation, OpenAPI, the estimates and the tasks all read it from the table in kinds.ts.
import type { TSchema } from "#typebox";
import type { DatasetReport } from "../../spec/report.js";
import type { SamplerRequest, SamplerSpec } from "../../spec/requests/sampler.js";
import type { Block, DrawnEdges, NodeIds } from "../graph/block.js";
import type { StoredRelation } from "../graph/whole.js";
import type { SpanInEdges } from "../native/cuda-binding.js";
import type { DeviceArray } from "../tensor/cuda/device-array.js";
import type { Gpu } from "../tensor/cuda/gpu.js";
import type { Later } from "../tensor/kernels.js";
import type { Excluded } from "./exclusion.js";
import type { BlockSize } from "./sizes.js";

/** A draw that a device makes in stages. Each needs sizes from the one before, which the next wait for the device brings. */
export interface Drawing<Result> {
  readonly stages: number;
  /** Queues the next stage, if one is left. */
  advance(): void;
  /** Waits once for each stage that is left. */
  finish(): Result;
  /** In place of `finish`. */
  cancel(): void;
}

export interface Sampler<B extends Block = Block> {
  /** The blocks of the run's `index`th batch, input layer first. The same arguments always give the same blocks. */
  (seeds: NodeIds, index: number, excluded?: Excluded): B[];
  /** The same blocks, from a device. */
  begin?(seeds: NodeIds, index: number, excluded?: Excluded): Drawing<B[]>;
}

/** Which of a run's draws this is. */
export interface DrawStep {
  /** The batch's number in the run. */
  index: number;
  /** 0 is the output layer. */
  hop: number;
  /** The hop's fanout or budget; −1 keeps every edge. */
  reach: number;
  /** For random numbers. Each batch, hop and relation has another. */
  key: number;
}

/** Draws one relation's in-edges of these nodes. */
export type Draw = (destinations: Int32Array, step: DrawStep) => DrawnEdges;

export interface DrawSource {
  relation: StoredRelation;
  /** The number of nodes of the relation's source type. */
  sourceCount: number;
  seed: number;
}

export interface DeviceEdges {
  offsets: DeviceArray<Int32Array>;
  sources: DeviceArray<Int32Array>;
  weights?: DeviceArray<Float32Array>;
}

/** A relation's edges on a GPU, counted but not yet drawn. */
export interface CountedEdges {
  total: Later<number>;
  /** Writes the sources' global ids. */
  draw(sources: DeviceArray<Int32Array>): DeviceEdges;
}

/** Copies what a relation's draws read to the device, once, and gives the function that starts one. */
export type DeviceDraw = (gpu: Gpu, source: DrawSource) => (edges: SpanInEdges, step: DrawStep) => CountedEdges;

export interface SamplerFacts {
  /** The model reads no edge. */
  edgeless?: boolean;
  /** Those that the examples can be drawn in. Without subgraphs of their own, there are none. */
  orders?: string[];
  layers: number;
  trainCount: number;
  report: DatasetReport;
}

/** With the number of seeds and the fanouts that a batch has if the kind does not say otherwise. */
export interface BatchFacts extends SamplerFacts {
  seeds: number;
  fanouts: number[];
}

interface BaseKind<Options> {
  summary: string;
  /** Besides `batchSize` and `dropLast`. */
  options: Record<string, TSchema>;
  /** Its settled options, and any shared ones in which it departs from the usual. It may refuse the request. */
  defaults(request: SamplerRequest & Partial<Options>, facts: BatchFacts): Options & SamplerRequest;
  /** Says where the spec departs from what was asked. */
  warnings?(request: SamplerRequest & Partial<Options>, spec: SamplerSpec & Options): string[];
  /** It can draw a subgraph for each example, which keeps to that example's time: see subgraph.ts. */
  drawsSubgraphs?: boolean;
  /** What it cannot do, each with the reason, which follows its name in a sentence. */
  refuses?: { typedGraphs?: string; links?: string; ranks?: string; averaging?: string };
  /** Refuses options that cannot run on several ranks, and returns warnings. */
  checkRanks?(spec: SamplerSpec & Options, partitioned: boolean): string[];
  /** The expected sizes of a batch's blocks, input layer first. */
  blockSizes(spec: SamplerSpec & Options, report: DatasetReport, layers: number, seeds: number): BlockSize[];
}

/** Each layer's block is drawn around the sources of the one above. It takes `fanouts` or `budgets`. */
export interface DrawingKind<Options = unknown> extends BaseKind<Options> {
  blocks: "drawn";
  /** Each destination gets exactly min(fanout, degree) edges. */
  fixedDegree?: boolean;
  draw(source: DrawSource, spec: SamplerSpec & Options): Draw;
  /** The same draw on a GPU, if it has one under these options. */
  deviceDraw?(spec: SamplerSpec & Options): DeviceDraw | undefined;
}

/** A batch is some parts of the graph, whose one block serves every layer. The GAS driver trains on it. */
export interface PartsKind<Options = unknown> extends BaseKind<Options> {
  blocks: "parts";
  parts(spec: SamplerSpec & Options): number;
}

/** Every block is the whole graph. */
export interface WholeKind<Options = unknown> extends BaseKind<Options> {
  blocks: "whole";
}

export type SamplerKind = DrawingKind | PartsKind | WholeKind;
