// Molecules in their standard form, side by side as a model's inputs. Stored weights depend on the order of the columns.

import { morganCounts } from "../chemistry/fingerprint.js";
import type { AtomFeature, BondFeature, StandardMolecule } from "../chemistry/standard-molecule.js";
import {
  ATOM_COLUMN,
  ATOM_FEATURES,
  ATOM_WIDTH,
  atomCount,
  BOND_COLUMN,
  BOND_FEATURES,
  BOND_WIDTH,
  DESCRIPTORS,
} from "../chemistry/standard-molecule.js";
import { Spread } from "../graph/columns/spread.js";
import type { MoleculeBatch } from "../graph/molecule.js";
import type { SparseRows } from "../native/operands.js";

/** A descriptor counts as at most this many deviations from the training molecules' mean. */
const MOST_DEVIATIONS = 4;
const NOBLE_GASES = [2, 10, 18, 36, 54, 86, 118];
/** An element's period and its distance from the period's end, by which an unseen one resembles its neighbours. */
const PERIODIC_COLUMNS = 2;
export const FINGERPRINT_SIZE = 2048;
/** It makes a drug's whole fingerprint about 1 long. */
const FINGERPRINT_SCALE = 0.15;

/** By `DESCRIPTORS`. One whose deviation is 0 is not read. */
export interface DescriptorScales {
  mean: number[];
  deviation: number[];
}

export function fitDescriptorScales(rows: Int32Array, standardAt: (row: number) => StandardMolecule): DescriptorScales {
  const spreads = DESCRIPTORS.map(() => new Spread());
  for (const row of rows) for (const [d, value] of standardAt(row).descriptors.entries()) spreads[d].add(value);
  return {
    mean: spreads.map(({ mean }) => mean),
    deviation: spreads.map(({ squares, count }) => Math.sqrt(squares / (count || 1))),
  };
}

/** For each feature, the column of its codes, and the input that its code 0 sets. */
interface OneHots {
  width: number;
  features: { column: number; first: number; isFlag: boolean }[];
}

/** A flag has one input, and any other feature has one for each code. */
function oneHots(features: { column: number; codes: number }[]): OneHots {
  let width = 0;
  const placed = features.map(({ column, codes }) => {
    const isFlag = codes === 2;
    const first = width;
    width += isFlag ? 1 : codes;
    return { column, first, isFlag };
  });
  return { width, features: placed };
}

const ATOM_INPUTS = oneHots(
  (Object.keys(ATOM_FEATURES) as AtomFeature[])
    .filter((name) => name !== "element")
    .map((name) => ({ column: ATOM_COLUMN[name], codes: ATOM_FEATURES[name] })),
);
const BOND_INPUTS = oneHots(
  (Object.keys(BOND_FEATURES) as BondFeature[]).map((name) => ({
    column: BOND_COLUMN[name],
    codes: BOND_FEATURES[name],
  })),
);

function writeOneHots({ features }: OneHots, codes: Uint8Array, from: number, into: Float32Array, at: number): void {
  for (const { column, first, isFlag } of features) {
    const code = codes[from + column];
    if (isFlag) into[at + first] = code;
    else into[at + first + code] = 1;
  }
}

/** The widths of an atom's, a bond's and a molecule's inputs, for a model that knows these elements. */
export const standardWidths = (elements: number[]): { inputs: number; bondInputs: number; descriptors: number } => ({
  inputs: ATOM_INPUTS.width + PERIODIC_COLUMNS + elements.length,
  bondInputs: BOND_INPUTS.width,
  descriptors: DESCRIPTORS.length,
});

/** A feature sets the inputs `from` up to `to`. */
export interface FeatureInputs {
  name: string;
  from: number;
  to: number;
}

const inputsOf = ({ width, features }: OneHots, names: string[]): FeatureInputs[] =>
  features.map(({ column, first }, i) => ({ name: names[column], from: first, to: features[i + 1]?.first ?? width }));

export const featureInputs = (elements: number[]): Record<"atom" | "bond", FeatureInputs[]> => ({
  atom: [
    { name: "element", from: ATOM_INPUTS.width, to: standardWidths(elements).inputs },
    ...inputsOf(ATOM_INPUTS, Object.keys(ATOM_FEATURES)),
  ],
  bond: inputsOf(BOND_INPUTS, Object.keys(BOND_FEATURES)),
});

export function scaledDescriptors(
  molecules: Pick<StandardMolecule, "descriptors">[],
  { mean, deviation }: DescriptorScales,
): Float32Array {
  const width = DESCRIPTORS.length;
  return new Float32Array(molecules.length * width).map((_, i) => {
    const d = i % width;
    const scaled = deviation[d] && (molecules[(i - d) / width].descriptors[d] - mean[d]) / deviation[d];
    return Math.max(-MOST_DEVIATIONS, Math.min(MOST_DEVIATIONS, scaled));
  });
}

/** ln(1 + count) of each substructure within two bonds of an atom. `masks` has atoms to leave out of each molecule. */
export function fingerprintRows(molecules: StandardMolecule[], masks: number[][] = []): SparseRows {
  const each = molecules.map((molecule, m) =>
    morganCounts(molecule, { radius: 2, size: FINGERPRINT_SIZE, mask: masks[m] }),
  );
  const offsets = new Float64Array(each.length + 1);
  for (const [m, { indices }] of each.entries()) offsets[m + 1] = offsets[m] + indices.length;
  const indices = new Int32Array(offsets[each.length]);
  const counts = new Float32Array(indices.length);
  for (const [m, fingerprint] of each.entries()) {
    indices.set(fingerprint.indices, offsets[m]);
    counts.set(fingerprint.counts, offsets[m]);
  }
  return {
    width: FINGERPRINT_SIZE,
    offsets,
    indices,
    values: counts.map((count) => FINGERPRINT_SCALE * Math.log1p(count)),
  };
}

/** An atom's inputs are its codes, its place in the periodic table, and which of `elements` it is, if any. */
export function joinStandard(
  molecules: StandardMolecule[],
  elements: number[],
  scales: DescriptorScales,
): MoleculeBatch {
  const { inputs, bondInputs } = standardWidths(elements);
  const starts = new Int32Array(molecules.length + 1);
  let pairCount = 0;
  for (const [m, molecule] of molecules.entries()) {
    starts[m + 1] = starts[m] + atomCount(molecule);
    pairCount += molecule.bonds.length / 3;
  }
  const atomFeatures = new Float32Array(starts[molecules.length] * inputs);
  const pairs = new Int32Array(2 * pairCount);
  const pairFeatures = new Float32Array(pairCount * bondInputs);
  let pair = 0;
  for (const [m, { atomCodes, bonds, bondCodes }] of molecules.entries()) {
    for (let from = 0, at = starts[m] * inputs; from < atomCodes.length; from += ATOM_WIDTH, at += inputs) {
      writeOneHots(ATOM_INPUTS, atomCodes, from, atomFeatures, at);
      const element = atomCodes[from + ATOM_COLUMN.element];
      const period = NOBLE_GASES.findIndex((last) => element <= last);
      const known = elements.indexOf(element);
      atomFeatures[at + ATOM_INPUTS.width] = (period - 1) / 2;
      atomFeatures[at + ATOM_INPUTS.width + 1] = Math.min(8, NOBLE_GASES[period] - element) / 4;
      if (known >= 0) atomFeatures[at + ATOM_INPUTS.width + PERIODIC_COLUMNS + known] = 1;
    }
    for (let bond = 0; 3 * bond < bonds.length; bond++, pair++) {
      pairs[2 * pair] = starts[m] + bonds[3 * bond];
      pairs[2 * pair + 1] = starts[m] + bonds[3 * bond + 1];
      writeOneHots(BOND_INPUTS, bondCodes, bond * BOND_WIDTH, pairFeatures, pair * bondInputs);
    }
  }
  const descriptors = scaledDescriptors(molecules, scales);
  return {
    starts,
    atomFeatures,
    positions: new Float32Array(),
    pairs,
    pairFeatures,
    descriptors,
    fingerprints: () => fingerprintRows(molecules),
  };
}
