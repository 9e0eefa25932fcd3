import type { SparseRows } from "../native/operands.js";

/** The order of an aromatic bond. The others are 1, 2 and 3. */
export const AROMATIC = 4;

/** Of an atom, either way, as in a molfile. */
export const MOST_CHARGE = 15;

/** How a bond is drawn, in V3000's codes. `either` is a wavy single bond or a crossed double one. */
export const WEDGE = { up: 1, either: 2, down: 3 } as const;

/** Where coordinates come from, by their stored codes: unknown, what an SDF's header says, or a made conformer. */
export const SOURCES = [undefined, "2D", "3D", "generated"] as const;

export interface Molecule {
  /** Atomic numbers. */
  elements: Uint8Array;
  /** [atoms, 3], in ångström. */
  positions: Float32Array;
  /** [bonds, 3]: two different atoms of this molecule, from 0, and the order. Each pair comes once. */
  bonds: Int32Array;
  /** [atoms]: formal charges. */
  charges?: Int32Array;
  /** [atoms]: unpaired electrons. */
  radicals?: Uint8Array;
  /** [bonds]: 0, or one of `WEDGE`, whose narrow end is the bond's first atom. */
  wedges?: Uint8Array;
  /** The text that it came as. Its standard form is then made from this alone. */
  smiles?: string;
  source?: (typeof SOURCES)[number];
}

/** Several molecules as one graph, ready for a model. */
export interface MoleculeBatch {
  /** Molecule m has atoms starts[m] to starts[m + 1]. */
  starts: Int32Array;
  /** [atoms, a width of the model's] */
  atomFeatures: Float32Array;
  /** The standard form has none. */
  positions: Float32Array;
  /** [pairs, 2]: the batch's atoms that exchange messages, both ways. */
  pairs: Int32Array;
  /** [pairs, 4]: the bond's order, one-hot; zeros for a pair that is only near. The standard form has more columns. */
  pairFeatures: Float32Array;
  /** [molecules, descriptors], scaled. Only the standard form has them. */
  descriptors?: Float32Array;
  /** A row for each molecule, likewise. */
  fingerprints?(): SparseRows;
  /** What `pairHarmonics` gives, where it has been computed beforehand. */
  harmonics?: Float32Array;
}
