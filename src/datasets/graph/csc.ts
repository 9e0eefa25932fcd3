// Sorts an edge list into CSC on disk. Edges are dealt into buckets of consecutive destinations and each bucket is
// sorted alone, so time is linear in the edges and memory follows the nodes and one bucket.
import type { ArrayFile } from "../../engine/storage/arrays.js";
import { readPieces } from "../store/array-files.js";
import type { Draft } from "../store/draft.js";
import { type Csc, type CscSettings, CscWriter } from "./csc-writer.js";
import { Dealer } from "./dealer.js";

/** A small bucket is sorted within the cache, but many buckets make for short writes. */
const BUCKET_EDGES = { least: 1 << 18, most: 1 << 22 };
const USUAL_BUCKETS = 40;
/** Edges are dealt out four of the usual pieces at a time. */
const DEALT_RECORD = 2 * 4;
/** Up to this length, sorting a list in place costs less than calling the built-in sort. */
const SHORT_LIST = 32;

interface Bucket {
  /** Destinations `first` to `end`, the latter not included. */
  first: number;
  end: number;
  /** [edges, 3]: destination, source, and twice the row in the list, plus 1 if the row is turned round. */
  edges: ArrayFile;
}

/** Where each destination's edges start, before merging. The limit on edges is below 2^31. */
function countEdges(pairs: ArrayFile, destinations: number, mirror: boolean): Int32Array {
  const starts = new Int32Array(destinations + 1);
  for (const piece of readPieces<Int32Array>(pairs, Int32Array, 2)) {
    for (let i = 0; i < piece.length; i += 2) {
      if (piece[i] < 0) continue;
      starts[piece[i + 1] + 1]++;
      if (mirror && piece[i] !== piece[i + 1]) starts[piece[i] + 1]++;
    }
  }
  for (let v = 0; v < destinations; v++) starts[v + 1] += starts[v];
  return starts;
}

function dealEdges(draft: Draft, pairs: ArrayFile, starts: Int32Array, settings: CscSettings): Bucket[] {
  const share = Math.max(starts[starts.length - 1] / USUAL_BUCKETS, BUCKET_EDGES.least);
  const { mirror, bucketEdges = Math.min(share, BUCKET_EDGES.most) } = settings;
  const bucketOf = new Uint16Array(starts.length - 1);
  const firsts = [0];
  for (let v = 0; v < bucketOf.length; v++) {
    const first = firsts[firsts.length - 1];
    if (v > first && starts[v + 1] - starts[first] > bucketEdges) firsts.push(v);
    bucketOf[v] = firsts.length - 1;
  }

  const writers = firsts.map(() => draft.writer<Int32Array>("bucket", Int32Array));
  const dealer = new Dealer(bucketOf, writers, mirror);
  for (const piece of readPieces<Int32Array>(pairs, Int32Array, DEALT_RECORD)) dealer.deal(piece);
  return firsts.map((first, b) => ({ first, end: firsts[b + 1] ?? bucketOf.length, edges: writers[b].finish() }));
}

/** A stable insertion sort of the pairs `from` to `to`, of which those before `sorted` are in order. */
function insertRest(words: Int32Array, from: number, sorted: number, to: number): void {
  for (let e = sorted; e < to; e++) {
    const row = words[2 * e];
    const source = words[2 * e + 1];
    let at = 2 * e;
    for (; at > 2 * from && words[at - 1] > source; at -= 2) {
      words[at] = words[at - 2];
      words[at + 1] = words[at - 1];
    }
    words[at] = row;
    words[at + 1] = source;
  }
}

/** Fills `words` with (row, source) pairs. As little-endian 64-bit integers they sort by source, then by row. */
function sortBucket({ first, end, edges }: Bucket, starts: Int32Array, words: Int32Array): void {
  const base = starts[first];
  const next = new Int32Array(end - first);
  for (let v = first; v < end; v++) next[v - first] = starts[v] - base;
  for (const piece of readPieces<Int32Array>(edges, Int32Array, 3)) {
    // Each destination gives way to its edge's place. Two loops are faster, since no write then waits for a far read.
    for (let i = 0; i < piece.length; i += 3) piece[i] = next[piece[i] - first]++;
    for (let i = 0; i < piece.length; i += 3) {
      const at = 2 * piece[i];
      words[at] = piece[i + 2];
      words[at + 1] = piece[i + 1];
    }
  }
  const keys = new BigUint64Array(words.buffer);
  for (let v = first; v < end; v++) {
    const from = starts[v] - base;
    const to = starts[v + 1] - base;
    let e = from + 1;
    while (e < to && words[2 * e - 1] <= words[2 * e + 1]) e++;
    if (to - from <= SHORT_LIST) insertRest(words, from, e, to);
    else if (e < to) keys.subarray(from, to).sort();
  }
}

/** `pairs` is [rows, 2]: source, destination. A row whose source is negative holds no edge. */
export function buildCsc(draft: Draft, pairs: ArrayFile, destinations: number, settings: CscSettings): Csc {
  const starts = countEdges(pairs, destinations, settings.mirror);
  const buckets = dealEdges(draft, pairs, starts, settings);
  const largest = buckets.reduce((most, { edges }) => Math.max(most, edges.length / 3), 0);
  const words = new Int32Array(2 * largest);
  const offsets = new Float64Array(destinations + 1);
  const writer = new CscWriter(draft, settings);
  for (const bucket of buckets) {
    sortBucket(bucket, starts, words);
    draft.discard(bucket.edges);
    const base = starts[bucket.first];
    for (let v = bucket.first; v < bucket.end; v++) {
      writer.addList(v, words, 2 * (starts[v] - base), 2 * (starts[v + 1] - base));
      offsets[v + 1] = writer.sources.length;
    }
  }
  return { offsets, ...writer.finish() };
}
