// Connection tables in RDKit's JSON, which leaves out each field that has its default.
import type { Atom, Bond, ConnectionTable } from "./connection-table.js";

const DATIVE = 17;
const HEADER = {
  rdkitjson: { version: 12 },
  defaults: {
    atom: { z: 6, impHs: 0, chg: 0, nRad: 0, isotope: 0, stereo: "unspecified" },
    bond: { bo: 1, stereo: "unspecified" },
  },
};

interface JsonMolecule {
  atoms: { z?: number; impHs?: number; chg?: number; nRad?: number; stereo?: string }[];
  bonds: { atoms: number[]; bo?: number; stereo?: string; stereoAtoms?: number[] }[];
  extensions?: { aromaticAtoms?: number[]; aromaticBonds?: number[]; cipCodes?: [number, string][] }[];
}

export function fromJson(text: string): ConnectionTable {
  const json: JsonMolecule = JSON.parse(text).molecules[0];
  const atoms = json.atoms.map(
    ({ z = 6, impHs = 0, chg = 0, nRad = 0, stereo }, given): Atom => ({
      element: z,
      charge: chg,
      hydrogens: impHs,
      radicals: nRad,
      aromatic: false,
      given,
      clockwise: stereo === "cw" || stereo === "ccw" ? stereo === "cw" : undefined,
      cip: undefined,
    }),
  );
  const bonds = json.bonds.map(
    ({ atoms: ends, bo = 1, stereo, stereoAtoms: neighbors }): Bond => ({
      from: ends[0],
      to: ends[1],
      order: bo === DATIVE ? 1 : bo,
      aromatic: false,
      dative: bo === DATIVE,
      stereo: neighbors && (stereo === "cis" || stereo === "trans") ? { cis: stereo === "cis", neighbors } : undefined,
    }),
  );
  const { aromaticAtoms = [], aromaticBonds = [], cipCodes = [] } = json.extensions?.[0] ?? {};
  for (const atom of aromaticAtoms) atoms[atom].aromatic = true;
  for (const bond of aromaticBonds) bonds[bond].aromatic = true;
  for (const [atom, label] of cipCodes) atoms[atom].cip = label;
  return { atoms, bonds };
}

export function toJson({ atoms, bonds }: ConnectionTable): string {
  const molecule: JsonMolecule = {
    atoms: atoms.map(({ element, hydrogens, charge, radicals, clockwise }) => ({
      z: element,
      impHs: hydrogens,
      chg: charge || undefined,
      nRad: radicals || undefined,
      stereo: clockwise === undefined ? undefined : clockwise ? "cw" : "ccw",
    })),
    bonds: bonds.map(({ from, to, order, dative, stereo }) => ({
      atoms: [from, to],
      bo: dative ? DATIVE : order,
      stereo: stereo && (stereo.cis ? "cis" : "trans"),
      stereoAtoms: stereo?.neighbors,
    })),
  };
  return JSON.stringify({ ...HEADER, molecules: [molecule] });
}
