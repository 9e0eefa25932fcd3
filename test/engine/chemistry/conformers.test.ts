import { expect, it } from "vitest";
import { makeConformer } from "../../../src/engine/chemistry/conformers/conformer.js";
import { strain, type Terms } from "../../../src/engine/chemistry/conformers/strain.js";
import type { StandardMolecule } from "../../../src/engine/chemistry/standard-molecule.js";
import { standardize } from "../../../src/engine/chemistry/standardize-all.js";
import type { Molecule } from "../../../src/engine/graph/molecule.js";
import { uniform } from "../../../src/engine/random.js";

const NO_ATOMS = { elements: new Uint8Array(), positions: new Float32Array(), bonds: new Int32Array() };
const made = (smiles: string) => makeConformer({ ...NO_ATOMS, smiles });
const conformer = async (smiles: string) => (await made(smiles)) as Molecule;
const canonical = async (given: string | Molecule) => ((await standardize(given)) as StandardMolecule).smiles;
const apart = ({ positions }: Molecule, a: number, b: number): number =>
  Math.hypot(...[0, 1, 2].map((k) => positions[3 * a + k] - positions[3 * b + k]));

it("has the gradient that finite differences give", () => {
  const terms: Terms = {
    distances: [{ a: 0, b: 1, length: 1.5, weight: 2 }],
    contacts: [{ a: 1, b: 3, length: 9, weight: 1 }],
    volumes: [{ center: 0, a: 1, b: 2, c: 3, least: 0, most: 0 }],
    torsions: ([1, 2, 3] as const).map((fold) => ({ a: 0, b: 1, c: 2, d: 3, fold, sign: -1, weight: fold })),
    flatten: 0.3,
  };
  for (let seed = 1; seed <= 5; seed++) {
    const point = Float64Array.from({ length: 16 }, (_, i) => 3 * uniform(seed, i));
    const gradient = new Float64Array(16);
    strain(terms, point, gradient);
    const moved = (i: number, by: number) => strain(terms, point.with(i, point[i] + by), new Float64Array(16));
    for (let i = 0; i < 16; i++) expect(gradient[i]).toBeCloseTo((moved(i, 1e-6) - moved(i, -1e-6)) / 2e-6, 4);
  }
});

// From electron diffraction and microwave spectra, in ångström.
it.each([
  ["CC", 0, 1, 1.535, 0.02],
  ["C=C", 0, 1, 1.339, 0.03],
  ["c1ccccc1", 0, 1, 1.397, 0.02],
  ["c1ccccc1", 0, 3, 2.794, 0.04],
  ["CC#N", 0, 2, 2.615, 0.05],
  ["CCCC", 0, 3, 3.9, 0.1],
  ["C1CCCCC1", 0, 3, 2.97, 0.08],
  ["C1CCCCC1", 1, 4, 2.97, 0.08],
])("gives %s its measured distance between atoms %i and %i", async (smiles, a, b, distance, tolerance) => {
  expect(Math.abs(apart(await conformer(smiles), a, b) - distance)).toBeLessThan(tolerance);
});

it.each([
  "N[C@@H](C)C(=O)O",
  "N[C@H](C)C(=O)O",
  "C/C=C/C",
  "C/C=C\\C",
  "C[S@](=O)c1ccccc1",
  "C[C@H]1CC[C@@H](O)CC1",
  "C[C@H]1CC[C@H](O)CC1",
  "C1CCC/C=C/CC1",
  "CN1CC[C@]23c4c5ccc(O)c4O[C@H]2[C@@H](O)C=C[C@H]3[C@H]1C5",
])("keeps the stereo of %s, as RDKit reads it off the coordinates", async (smiles) => {
  const { elements, positions, bonds } = await conformer(smiles);
  expect(await canonical({ elements, positions, bonds })).toBe(await canonical(smiles));
});

it("gives every spelling and salt of a molecule the same structure, whatever came before", async () => {
  const first = await conformer("OCCc1ccccc1");
  await conformer("CCc1ccccc1");
  for (const smiles of ["C1=CC=CC=C1CCO", "[H]OCCc1ccccc1.Cl"])
    expect(await conformer(smiles)).toEqual({ ...first, smiles });
  expect(first.elements).toHaveLength(19);
});

it("says why a molecule gets none", async () => {
  // A norbornane with one bridgehead turned inside out.
  expect(await made("C1C[C@H]2CC[C@H]1C2")).toMatch(/No conformer fits/);
  expect(await made("C".repeat(170))).toMatch(/512 atoms/);
});
