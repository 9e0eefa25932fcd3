import type { ArrayFile } from "../../engine/storage/arrays.js";
import type { ArrayWriter } from "../store/array-files.js";
import type { Draft } from "../store/draft.js";
import { LISTED, ParallelRows } from "./mirrors.js";
import type { RowOrder } from "./row-order.js";

export interface CscSettings {
  /** Store each edge in both directions, and a loop once. A row and its mirror image are one edge. */
  mirror: boolean;
  /** Tells which rows may be mirror images. Without it, all agree. */
  rowOrder?: RowOrder;
  /** Of edges with the same ends, keep the first. */
  merge: boolean;
  /** With `merge`, the rows' weights are added up. NaN is a blank. */
  weightOf?: (row: number) => number;
  /** Record which pair of the list each stored edge came from. */
  keepOrder: boolean;
  bucketEdges?: number;
}

export interface Csc {
  offsets: Float64Array;
  sources: ArrayFile;
  order?: ArrayFile;
  /** With `mirror`, one of LISTED for each edge. */
  listed?: ArrayFile;
  /** With `weightOf`, each edge's sum. */
  weights?: ArrayFile;
  /** Edges left out by `merge`. One that is stored both ways counts once. */
  merged: number;
  /** Stored edges whose ends are those of another before them. */
  repeats: number;
}

const rowOf = (word: number): number => word >>> 1;
const wayOf = (word: number): number => (word & 1 ? LISTED.back : LISTED.forth);
const allAgree: RowOrder = () => 0;

/** Stores sorted rows as edges, joining mirror images and merging repeats as the settings say. */
export class CscWriter {
  readonly sources: ArrayWriter<Int32Array>;
  private readonly order?: ArrayWriter<Int32Array>;
  private readonly listed?: ArrayWriter<Uint8Array>;
  private readonly weights?: ArrayWriter<Float32Array>;
  private readonly parallel = new ParallelRows();
  private repeats = 0;
  private merged = 0;

  constructor(
    draft: Draft,
    private readonly settings: CscSettings,
  ) {
    this.sources = draft.writer<Int32Array>("sources", Int32Array);
    if (settings.keepOrder) this.order = draft.writer<Int32Array>("order", Int32Array);
    if (settings.mirror) this.listed = draft.writer<Uint8Array>("listed", Uint8Array);
    if (settings.merge && settings.weightOf) this.weights = draft.writer<Float32Array>("weights", Float32Array);
  }

  /** `words[from, to)` are the (row, source) pairs of one destination. */
  addList(destination: number, words: Int32Array, from: number, to: number): void {
    const { parallel, weights } = this;
    for (let at = from; at < to; ) {
      const source = words[at + 1];
      if (!weights && (at + 2 === to || words[at + 3] !== source)) {
        this.addEdge(source, rowOf(words[at]), wayOf(words[at]));
        at += 2;
        continue;
      }
      parallel.count = 0;
      for (; at < to && words[at + 1] === source; at += 2) parallel.add(rowOf(words[at]), wayOf(words[at]));
      parallel.joinMirrors(this.settings.rowOrder ?? allAgree);
      if (this.settings.merge) this.addMerged(source, destination);
      else this.addEach(source);
    }
  }

  finish(): Omit<Csc, "offsets"> {
    return {
      sources: this.sources.finish(),
      order: this.order?.finish(),
      listed: this.listed?.finish(),
      weights: this.weights?.finish(),
      repeats: this.repeats,
      merged: this.merged,
    };
  }

  private addEdge(source: number, row: number, listed: number): void {
    this.sources.push(source);
    this.order?.push(row);
    this.listed?.push(listed);
  }

  private addEach(source: number): void {
    const { rows, listed, count } = this.parallel;
    for (let i = 0; i < count; i++) {
      if (listed[i] === 0) continue;
      this.addEdge(source, rows[i], listed[i]);
      if (i > 0) this.repeats++;
    }
  }

  private addMerged(source: number, destination: number): void {
    const { rows, listed, count } = this.parallel;
    const { mirror, weightOf } = this.settings;
    let ways = 0;
    let sum = Number.NaN;
    for (let i = 0; i < count; i++) {
      if (listed[i] === 0) continue;
      ways |= listed[i];
      if (i > 0 && !(mirror && source > destination)) this.merged++;
      const weight = weightOf?.(rows[i]) ?? Number.NaN;
      if (!Number.isNaN(weight)) sum = (sum || 0) + weight;
    }
    this.addEdge(source, rows[0], ways);
    this.weights?.push(sum);
  }
}
