// Copies of one molecule's inputs, each without some of its atoms.

import type { MoleculeBatch } from "./molecule.js";

const row = (values: Float32Array, width: number, index: number): Float32Array =>
  values.subarray(index * width, (index + 1) * width);

/**
 * A copy of `whole`, a batch of one molecule, for each mask. It lacks the mask's atoms and their pairs, and the other
 * atoms keep their inputs. A pool needs a row, so a copy that has lost every atom gets a blank one.
 */
export function maskedBatch(whole: MoleculeBatch, masks: number[][]): MoleculeBatch {
  const atoms = whole.starts[1];
  const pairCount = whole.pairs.length / 2;
  const atomWidth = whole.atomFeatures.length / atoms;
  const pairWidth = pairCount && whole.pairFeatures.length / pairCount;
  const axes = whole.positions.length / atoms;
  const starts = new Int32Array(masks.length + 1);
  const atomFeatures = new Float32Array(masks.length * whole.atomFeatures.length);
  const positions = new Float32Array(masks.length * whole.positions.length);
  const pairs = new Int32Array(masks.length * whole.pairs.length);
  const pairFeatures = new Float32Array(masks.length * whole.pairFeatures.length);
  let nextAtom = 0;
  let nextPair = 0;
  for (const [copy, mask] of masks.entries()) {
    const masked = new Set(mask);
    const places = new Int32Array(atoms).map((_, atom) => (masked.has(atom) ? -1 : nextAtom++));
    for (const [atom, place] of places.entries()) {
      if (place < 0) continue;
      atomFeatures.set(row(whole.atomFeatures, atomWidth, atom), place * atomWidth);
      positions.set(row(whole.positions, axes, atom), place * axes);
    }
    if (nextAtom === starts[copy]) nextAtom++;
    starts[copy + 1] = nextAtom;
    for (let pair = 0; pair < pairCount; pair++) {
      const ends = [places[whole.pairs[2 * pair]], places[whole.pairs[2 * pair + 1]]];
      if (ends.includes(-1)) continue;
      pairs.set(ends, 2 * nextPair);
      pairFeatures.set(row(whole.pairFeatures, pairWidth, pair), pairWidth * nextPair++);
    }
  }
  return {
    starts,
    atomFeatures: atomFeatures.slice(0, nextAtom * atomWidth),
    positions: positions.slice(0, nextAtom * axes),
    pairs: pairs.slice(0, 2 * nextPair),
    pairFeatures: pairFeatures.slice(0, nextPair * pairWidth),
  };
}
