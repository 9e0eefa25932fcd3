import { createRequire } from "node:module";
import type { MainModule, Mol } from "@rdkit/rdkit";
import fc from "fast-check";
import { expect, test } from "vitest";
import { SdfScanner } from "../../../src/datasets/molecules/sdf.js";
import { standardize } from "../../../src/engine/chemistry/standardize-all.js";
import { inferBonds } from "../../../src/engine/graph/geometry.js";
import type { Molecule } from "../../../src/engine/graph/molecule.js";
import { shuffled } from "../../../src/engine/random.js";
import { formOf, inputsOf, record } from "./forms.js";

const rdkit: MainModule = await createRequire(import.meta.url)("@rdkit/rdkit")();

const COMPOUNDS = [
  "Cn1cnc2c1c(=O)n(C)c(=O)n2C",
  "N[C@@H](Cc1c[nH]c2ccccc12)C(=O)[O-].[Na+]",
  "CC/C(=C(\\c1ccccc1)c1ccc(OCCN(C)C)cc1)c1ccccc1",
  "C[C@]12CC[C@H]3[C@@H](CCC4=CC(=O)CC[C@]34C)[C@@H]1CC[C@@H]2O",
  "[NH3+]C[C@H]1CC[C@H](C(=O)O)CC1.[Cl-]",
  "Cc1ncc([N+](=O)[O-])n1CCO",
  "C[S@](=O)c1cc[n+]([O-])cc1",
  "C/C=C/C=C\\C[N+](C)(C)C",
  "c1ccc2cccc2cc1",
  "CC1(C)CCCC(C)(C)N1[O]",
];

function readMolfile(text: string): Molecule {
  const scanner = new SdfScanner();
  for (const [line, content] of text.split("\n").entries()) scanner.push(content, line);
  return scanner.end()?.molecule as Molecule;
}

function renumbered({ elements, positions, bonds, charges, radicals, wedges }: Molecule, seed: number): Molecule {
  const order = shuffled(Int32Array.from(elements.keys()), seed);
  return {
    elements: elements.map((_, atom) => elements[order[atom]]),
    positions: positions.map((_, i) => positions[3 * order[Math.floor(i / 3)] + (i % 3)]),
    bonds: bonds.map((value, i) => (i % 3 === 2 ? value : order.indexOf(value))),
    charges: charges?.map((_, atom) => charges[order[atom]]),
    radicals: radicals?.map((_, atom) => radicals[order[atom]]),
    wedges,
  };
}

test("atom order, Kekulé bonds, explicit hydrogens and a molfile change nothing", async () => {
  const spelling = [fc.constantFrom(...COMPOUNDS), fc.nat(), fc.boolean(), fc.boolean()] as const;
  const property = fc.asyncProperty(...spelling, async (smiles, seed, doKekule, hydrogens) => {
    const expected = await inputsOf(smiles);
    const mol = rdkit.get_mol(smiles) as Mol;
    if (hydrogens) mol.add_hs_in_place();
    const rootedAtAtom = smiles.includes(".") ? -1 : seed % mol.get_num_atoms();
    expect(await inputsOf(mol.get_smiles(JSON.stringify({ rootedAtAtom, doKekule, canonical: false })))).toEqual(
      expected,
    );
    mol.set_new_coords();
    const molfile = mol.get_molblock(JSON.stringify({ kekulize: doKekule }));
    expect(await inputsOf(renumbered(readMolfile(molfile), seed))).toEqual(expected);
    mol.delete();
  });
  await fc.assert(property, { seed: 1, numRuns: 80 });
});

test.each([
  ["CN(=O)=O", "C[N+]([O-])=O"],
  ["O=n1ccccc1", "[O-][n+]1ccccc1"],
  ["C[N+](C)(C)O.[Cl-]", "C[N+](C)(C)[O-]"],
  ["C[S+](C)[O-]", "CS(C)=O"],
  ["C[N-][N+]#N", "CN=[N+]=[N-]"],
  ["[13CH3:1][C@:2]([2H])([H])O |$a;;;;$|", "CCO"],
  ["CC(=O)O[Na]", "CC(O)=O"],
  ["[NH3+]CC([O-])=O.O", "NCC(O)=O"],
  ["Cc1ccc(cc1)S([O-])(=O)=O.C[NH3+]", "CN"],
  ["CCCF.CCCCl", "CCCCl"],
  ["COCC.CCCO", "CCCO.COCC"],
])("%s is %s", async (first, second) => expect(await inputsOf(first)).toEqual(await inputsOf(second)));

test("a record gets the hydrogens and charges that it leaves out", async () => {
  expect(await inputsOf(record("C N O O", "0 1 1, 1 2 2, 1 3 1"))).toEqual(await inputsOf("C[N+](=O)[O-]"));
  expect(await inputsOf(record("N C C C C", "0 1 4, 1 2 4, 2 3 4, 3 4 4, 4 0 4"))).toEqual(
    await inputsOf("c1cc[nH]c1"),
  );
  const positions = [
    0, 0, 0, 1.49, 0, 0, 2.05, 1.09, 0, 2.05, -1.09, 0, -0.35, 0, 1.03, -0.35, 0.89, -0.52, -0.35, -0.89, -0.52,
  ];
  const xyz = record("C N O O H H H", "", positions);
  expect(await inputsOf({ ...xyz, bonds: inferBonds(xyz.elements, xyz.positions) })).toEqual(
    await inputsOf("CN(=O)=O"),
  );
});

test("coordinates give stereo, and their mirror image the other", async () => {
  // From above, with the hydrogen below, Br, Cl and F turn anticlockwise: that is S.
  const above = [0, 0, 0, 0, 0, -1.09, 1.83, 0, 0.65, -0.83, 1.44, 0.59, -0.64, -1.1, 0.45];
  const structure = (positions: number[]) => record("C H Br Cl F", "0 1 1, 0 2 1, 0 3 1, 0 4 1", positions);
  expect(await inputsOf(structure(above))).toEqual(await inputsOf("[H][C@@](Br)(Cl)F"));
  expect(await inputsOf(structure(above.map((value) => -value)))).toEqual(await inputsOf("[H][C@](Br)(Cl)F"));
});

test("each atom knows where it was given", async () => {
  expect([...(await formOf("[Na+].[O-]C([H])([H])C")).givenAtoms]).toEqual([5, 2, 1]);
  expect([...(await formOf(record("H O C C", "0 1 1, 1 2 1, 2 3 1"))).givenAtoms]).toEqual([3, 2, 1]);
});

test("a record that is impossible or huge is taken as it is, and the longest chain is read", async () => {
  const fiveBonds = await formOf(record("C F F F F F", "0 1 1, 0 2 1, 0 3 1, 0 4 1, 0 5 1"));
  expect(fiveBonds).toMatchObject({ sanitized: false, smiles: "FC(F)(F)(F)F" });
  const links = Array.from({ length: 699 }, (_, atom) => `${atom} ${atom + 1} 1`);
  const polymer = await formOf(record(`C${" C".repeat(699)}`, links.join()));
  expect([polymer.sanitized, polymer.givenAtoms.length]).toEqual([false, 700]);
  expect((await formOf("C".repeat(500))).smiles).toBe("C".repeat(500));
});

test.each([
  ["C1CC", "unclosed ring"],
  ["CC(C", "unclosed branch"],
  ["c1cccc1", "cannot be kekulized"],
  ["CC(C)(C)(C)C", "Atom 2 (C) has a valence of 5"],
  ["Cc", "Atom 2 is written as aromatic"],
  ["C[Xx]", 'near "[Xx]"'],
  ["CC O", "a space"],
  ["CCO>>CC=O", "a reaction"],
  ["*CC", "wildcard"],
  ["CC–O", "Character 3"],
  ["", "empty"],
  ["C".repeat(501), "501 atoms"],
])("fault %# names its cause", async (smiles, cause) => expect(await standardize(smiles)).toContain(cause));
