// Atomic weights, as in Riniker and Landrum's similarity maps (2013): how much the answer falls when an atom is masked.

import type { AtomEffect, Causes, FeatureEffect } from "../../../spec/explanation.js";
import { mean } from "../../../spec/sums.js";
import type { Ocl } from "../../chemistry/descriptors.js";
import { maskedDescriptors } from "../../chemistry/masked-descriptors.js";
import { DESCRIPTORS } from "../../chemistry/standard-molecule.js";
import { fingerprintRows, scaledDescriptors } from "../../features/standard-batch.js";
import { maskedBatch } from "../../graph/masked-batch.js";
import { rounded } from "../../targets/head.js";
import { explainedQuantity } from "../explanation.js";
import { screened } from "../halving.js";
import type { GivenAtom } from "./given-atoms.js";
import { type MoleculeNetwork, readsDescriptors } from "./network.js";
import { offsetOf } from "./offsets.js";
import type { ReadMolecule } from "./reading.js";

/** Bounds a batch of copies. */
const BATCH_ATOMS = 4096;
/** A molecule with more sets of symmetric atoms is screened. */
const MOST_TRIED = 200;
/** Of a larger set of symmetric atoms, this many stand for the rest. */
const MOST_SYMMETRIC = 12;

/** A copy of the molecule: without these atoms, or with a descriptor at its training mean. */
interface Change {
  mask: number[];
  descriptor?: number;
}

/** For each change, how much the explained quantity falls. */
type Measure = (changes: Change[]) => number[];

export interface MoleculeInquiry {
  molecule: ReadMolecule;
  /** Sets of symmetric atoms. */
  sets: GivenAtom[][];
  output: number;
  top: number;
  /** The atoms to measure, in place of a screen. */
  wanted?: AtomEffect[];
  /** For a model that reads descriptors. */
  ocl?: Ocl;
}

function measurer(network: MoleculeNetwork, { molecule, output, ocl }: MoleculeInquiry): Measure {
  const { head, offsets, standard: scales } = network.description;
  const { standard, elements } = molecule;
  const whole = network.join([molecule]);
  const descriptorsWithout = ocl && standard && maskedDescriptors(ocl, standard);
  function quantities(changes: Change[]): number[] {
    const masks = changes.map(({ mask }) => mask);
    const batch = maskedBatch(whole, masks);
    if (standard) batch.fingerprints = () => fingerprintRows(Array(masks.length).fill(standard), masks);
    if (descriptorsWithout && scales) {
      const rows = changes.map(({ mask, descriptor }) => ({
        descriptors: descriptorsWithout(mask).map((value, d) => (d === descriptor ? scales.mean[d] : value)),
      }));
      batch.descriptors = scaledDescriptors(rows, scales);
    }
    return network.infer(batch).map(({ outputs }, copy) => {
      const lost = Uint8Array.from(masks[copy], (atom) => elements[atom]);
      return explainedQuantity(head, outputs, output) - offsetOf(offsets[output] ?? null, lost);
    });
  }
  const size = Math.ceil(BATCH_ATOMS / whole.starts[1]);
  return (changes) => {
    const all = [{ mask: [] }, ...changes];
    const found: number[] = [];
    for (let from = 0; from < all.length; from += size) found.push(...quantities(all.slice(from, from + size)));
    return found.slice(1).map((quantity) => found[0] - quantity);
  };
}

function candidatesOf({ sets, top, wanted }: MoleculeInquiry, measure: Measure): GivenAtom[][] {
  if (sets.length <= MOST_TRIED) return sets;
  const effectsOf = (runs: GivenAtom[][][]): number[] =>
    measure(runs.map((run) => ({ mask: run.flat().flatMap(({ mask }) => mask) })));
  if (!wanted) return screened(sets, { top }, effectsOf).map(({ item }) => item);
  const indices = new Set(wanted.map(({ index }) => index));
  return sets.filter((set) => set.some(({ index }) => indices.has(index)));
}

/** Symmetric atoms share their mean effect, since they differ only by a Kekulé form or by the conformer that was made. */
function atomEffects(sets: GivenAtom[][], measure: Measure): AtomEffect[] {
  const tried = sets.map((set) => set.slice(0, MOST_SYMMETRIC));
  const effects = measure(tried.flat());
  return sets.flatMap((set, s) => {
    const effect = mean(effects.splice(0, tried[s].length));
    return set.map(({ index, element }) => ({ index, element, effect })).sort((a, b) => a.index - b.index);
  });
}

function descriptorEffects(values: Float32Array, measure: Measure): FeatureEffect[] {
  const effects = measure(DESCRIPTORS.map((_, descriptor) => ({ mask: [], descriptor })));
  return DESCRIPTORS.map((column, d) => ({ column, value: rounded(values[d]), effect: effects[d] }));
}

export function moleculeCauses(network: MoleculeNetwork, inquiry: MoleculeInquiry): Causes {
  const measure = measurer(network, inquiry);
  const descriptors = readsDescriptors(network.description) && inquiry.molecule.standard?.descriptors;
  return {
    atoms: atomEffects(candidatesOf(inquiry, measure), measure),
    features: descriptors ? descriptorEffects(descriptors, measure) : [],
  };
}
