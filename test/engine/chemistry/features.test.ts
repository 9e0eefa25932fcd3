// Stored models read these values, so an upgrade of the toolkit must leave them as they are.
import { expect, test } from "vitest";
import { morganCounts } from "../../../src/engine/chemistry/fingerprint.js";
import { constitutionKey, scaffoldKey } from "../../../src/engine/chemistry/scaffold.js";
import {
  type AtomFeature,
  atomCode,
  type BondFeature,
  bondCode,
  DESCRIPTORS,
} from "../../../src/engine/chemistry/standard-molecule.js";
import { formOf } from "./forms.js";

test.each<[string, AtomFeature, string]>([
  ["C[N+](C)(C)C", "charge", "34333"],
  ["CC(C)=O", "degree", "1311"],
  ["c1cc[nH]c1O", "hydrogens", "111101"],
  ["c1ccoc1C", "aromatic", "111110"],
  ["CC1CC12CCCC2", "ringSize", "01113333"],
  ["N#CCC(=O)NCN", "hybridization", "11322233"],
  // L-alanine is S, and L-cysteine R.
  ["N[C@@H](C)C(=O)O", "chirality", "020000"],
  ["N[C@@H](CS)C(=O)O", "chirality", "0100000"],
  ["NC(=O)CN(C)CCO", "donor", "100000001"],
  ["NC(=O)CN(C)CCO", "acceptor", "001010001"],
  ["OCC(O)=O", "acidic", "00010"],
  ["Cc1nnn[nH]1", "acidic", "000001"],
  ["NCC(=O)NCNC(N)=N", "basic", "1000000001"],
])("%s has the %s %s", async (smiles, feature, codes) => {
  const form = await formOf(smiles);
  expect([...codes].map((_, given) => atomCode(form, form.givenAtoms.indexOf(given), feature)).join("")).toBe(codes);
});

test.each<[string, BondFeature, string]>([
  ["N#Cc1ccoc1", "order", "0233333"],
  ["CCC=CC=O", "conjugated", "00111"],
  ["C1CC1C1CC1", "inRing", "0111111"],
  ["C/C=C/C", "stereo", "001"],
  ["C/C=C\\C", "stereo", "002"],
  // The methyls are trans, but chlorine outranks its methyl.
  ["C/C(Cl)=C/C", "stereo", "0002"],
])("the bonds of %s have the %s %s, sorted", async (smiles, feature, codes) => {
  const form = await formOf(smiles);
  const found = Array.from({ length: form.bonds.length / 3 }, (_, bond) => bondCode(form, bond, feature));
  expect(found.sort().join("")).toBe(codes);
});

test("aspirin has its known descriptors", async () => {
  const { descriptors } = await formOf("CC(=O)Oc1ccccc1C(=O)O");
  expect(Object.fromEntries(DESCRIPTORS.map((name, i) => [name, descriptors[i]]))).toMatchObject({
    weight: 180,
    heavyAtoms: 13,
    logP: expect.closeTo(1.19, 0),
    polarSurface: expect.closeTo(63.6, 1),
    donors: 1,
    acceptors: 4,
    rotatableBonds: 3,
    rings: 1,
    aromaticRings: 1,
    sp3Share: expect.closeTo(1 / 9),
    acidicGroups: 1,
    basicGroups: 0,
  });
});

test("molecules share a key exactly when they share a scaffold", async () => {
  const groups = [
    ["c1ccccc1", "CC(=O)c1ccccc1O"],
    ["c1cc[nH]c1", "Cn1cccc1"],
    ["C1CCCCC1", "C[C@H]1CCCC[C@H]1O"],
    ["O=C1CCCCC1", "O=C1CCCCC1C"],
    ["c1ccccc1Cc1ccccc1", "c1ccccc1C(O)c1ccccc1Cl"],
    ["C1CCC2CCCCC2C1"],
    ["C1CCCC1C1CCCC1"],
    ["C[C@H](N)C(=O)O", "C[C@@H](N)C(=O)[O-].[Na+]"],
    ["NCCC(=O)O"],
  ];
  const keys = await Promise.all(groups.flat().map(async (smiles) => scaffoldKey(await formOf(smiles))));
  const firstOfGroup = groups.flatMap((group) => group.map(() => groups.flat().indexOf(group[0])));
  expect(keys.map((key) => keys.indexOf(key))).toEqual(firstOfGroup);
  expect(constitutionKey(await formOf("Cc1ccccc1O"))).not.toBe(constitutionKey(await formOf("Cc1cccc(O)c1")));
});

test("a fingerprint counts each kind of surroundings", async () => {
  // Pentane has two kinds of atom, three at one bond and three at two.
  expect([...morganCounts(await formOf("CCCCC")).counts].sort()).toEqual([1, 1, 2, 2, 2, 2, 2, 3]);
});
