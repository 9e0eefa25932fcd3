// Many standard forms end to end in a few arrays, and a file that keeps them.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import v8 from "node:v8";
import type { NumberArray } from "../storage/arrays.js";
import { seal, unseal } from "../storage/sealed.js";
import { ATOM_WIDTH, atomCount, BOND_WIDTH, DESCRIPTORS, type StandardMolecule } from "./standard-molecule.js";

type Arrays = Pick<StandardMolecule, "atomCodes" | "bonds" | "bondCodes" | "descriptors" | "givenAtoms">;

export interface PackedForms extends Arrays {
  /** Form i has atoms atomStarts[i] to atomStarts[i + 1], and its bonds likewise. */
  atomStarts: Int32Array;
  bondStarts: Int32Array;
  smiles: string[];
  droppedFragments: number[];
  sanitized: boolean[];
}

function startsOf(lengths: number[]): Int32Array {
  const starts = new Int32Array(lengths.length + 1);
  for (const [i, length] of lengths.entries()) starts[i + 1] = starts[i] + length;
  return starts;
}

export function packForms(forms: StandardMolecule[]): PackedForms {
  function joined<T extends NumberArray>(name: keyof Arrays, type: new (length: number) => T): T {
    const starts = startsOf(forms.map((form) => form[name].length));
    const all = new type(starts[forms.length]);
    for (const [i, form] of forms.entries()) all.set(form[name], starts[i]);
    return all;
  }
  return {
    atomStarts: startsOf(forms.map(atomCount)),
    bondStarts: startsOf(forms.map(({ bonds }) => bonds.length / 3)),
    atomCodes: joined("atomCodes", Uint8Array),
    bonds: joined("bonds", Int32Array),
    bondCodes: joined("bondCodes", Uint8Array),
    descriptors: joined("descriptors", Float32Array),
    givenAtoms: joined("givenAtoms", Int32Array),
    smiles: forms.map(({ smiles }) => smiles),
    droppedFragments: forms.map(({ droppedFragments }) => droppedFragments),
    sanitized: forms.map(({ sanitized }) => sanitized),
  };
}

/** Its arrays are views. */
export function formAt(packed: PackedForms, i: number): StandardMolecule {
  const { atomStarts, bondStarts } = packed;
  return {
    smiles: packed.smiles[i],
    atomCodes: packed.atomCodes.subarray(ATOM_WIDTH * atomStarts[i], ATOM_WIDTH * atomStarts[i + 1]),
    bonds: packed.bonds.subarray(3 * bondStarts[i], 3 * bondStarts[i + 1]),
    bondCodes: packed.bondCodes.subarray(BOND_WIDTH * bondStarts[i], BOND_WIDTH * bondStarts[i + 1]),
    descriptors: packed.descriptors.subarray(DESCRIPTORS.length * i, DESCRIPTORS.length * (i + 1)),
    givenAtoms: packed.givenAtoms.subarray(atomStarts[i], atomStarts[i + 1]),
    droppedFragments: packed.droppedFragments[i],
    sanitized: packed.sanitized[i],
  };
}

/** Undefined where the file is missing or damaged, or a newer Node wrote it. */
export function readForms(file: string): PackedForms | undefined {
  try {
    const body = unseal(fs.readFileSync(file));
    return body && v8.deserialize(body);
  } catch {
    return undefined;
  }
}

/** The file only saves time, so whatever the file system refuses is done without. */
export function writeForms(file: string, packed: PackedForms): void {
  const body = v8.serialize(packed);
  const aside = `${file}.${randomUUID()}.tmp`;
  try {
    // Not recursive, which would bring back the folder of a deleted dataset.
    if (!fs.existsSync(path.dirname(file))) fs.mkdirSync(path.dirname(file));
    fs.writeFileSync(aside, seal(body));
    fs.renameSync(aside, file);
  } catch {
    fs.rm(aside, () => {});
  }
}
