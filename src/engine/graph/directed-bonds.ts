// A batch's bonds, each once in either direction, and the sums that pass messages among them.
//
//   pairs: [0, 1,  1, 2]      directed bonds: 0→1, 1→0, 1→2, 2→1      before 1→2: 0→1      into atom 1: 0→1, 2→1

import type { Aggregation } from "../native/operands.js";
import { rowsUpTo } from "./block.js";
import type { MoleculeBatch } from "./molecule.js";

/** For each directed bond, on average. A drug has under 2, but they grow with the square of an atom's bonds. */
const MOST_BEFORE = 8;

type Arrivals = { offsets: Int32Array; sources: Int32Array };

/** Directed bond i leaves atom pairs[i] for pairs[i ^ 1], so its reverse is i ^ 1. */
export interface DirectedBonds {
  /** For each directed bond, the atom that it leaves. */
  source: Aggregation;
  /** For each directed bond, those that arrive where it leaves, but for its reverse; unless they are too many. */
  before?: Aggregation;
  /** For each atom, the directed bonds that arrive there. */
  into: Aggregation;
  /** [directed bonds, a bond's features] */
  features: Float32Array;
}

/** For each atom, the directed bonds that arrive there. */
export function arrivalsOf({ starts, pairs }: MoleculeBatch): Arrivals {
  const atoms = starts[starts.length - 1];
  const offsets = new Int32Array(atoms + 1);
  for (let i = 0; i < pairs.length; i++) offsets[pairs[i] + 1]++;
  for (let a = 0; a < atoms; a++) offsets[a + 1] += offsets[a];
  const next = offsets.slice();
  const sources = new Int32Array(pairs.length);
  for (let i = 0; i < pairs.length; i++) sources[next[pairs[i]]++] = i ^ 1;
  return { offsets, sources };
}

/** The features of these directed bonds, one after another. */
export function bondFeaturesOf({ pairs, pairFeatures }: MoleculeBatch, bonds: Int32Array): Float32Array {
  const width = bonds.length && (2 * pairFeatures.length) / pairs.length;
  const features = new Float32Array(bonds.length * width);
  for (let i = 0, at = 0; i < bonds.length; i++) {
    const from = (bonds[i] >> 1) * width;
    for (let c = 0; c < width; c++) features[at++] = pairFeatures[from + c];
  }
  return features;
}

function bondsBefore(pairs: Int32Array, into: Arrivals): Aggregation | undefined {
  const count = pairs.length;
  const offsets = new Int32Array(count + 1);
  for (let i = 0; i < count; i++) {
    offsets[i + 1] = offsets[i] + into.offsets[pairs[i] + 1] - into.offsets[pairs[i]] - 1;
    if (offsets[i + 1] > MOST_BEFORE * count) return undefined;
  }
  const sources = new Int32Array(offsets[count]);
  for (let i = 0, at = 0; i < count; i++) {
    for (let k = into.offsets[pairs[i]]; k < into.offsets[pairs[i] + 1]; k++) {
      if (into.sources[k] !== (i ^ 1)) sources[at++] = into.sources[k];
    }
  }
  return { offsets, sources, sourceCount: count, mean: false };
}

/** For each of `count` directed bonds, its reverse, negated. */
export const lessReverse = (count: number): Aggregation => ({
  offsets: rowsUpTo(count + 1),
  sources: rowsUpTo(count).map((i) => i ^ 1),
  weights: new Float32Array(count).fill(-1),
  sourceCount: count,
  mean: false,
});

export function directedBonds(batch: MoleculeBatch): DirectedBonds {
  const { starts, pairs } = batch;
  const count = pairs.length;
  const into = arrivalsOf(batch);
  return {
    source: { offsets: rowsUpTo(count + 1), sources: pairs, sourceCount: starts[starts.length - 1], mean: false },
    before: bondsBefore(pairs, into),
    into: { ...into, sourceCount: count, mean: false },
    features: bondFeaturesOf(batch, rowsUpTo(count)),
  };
}
