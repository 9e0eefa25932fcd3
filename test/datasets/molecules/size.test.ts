import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { readEntries } from "../../../src/datasets/molecules/entry.js";
import { givenMolecule } from "../../../src/engine/tasks/graph/given-molecule.js";
import { readAsked } from "../../../src/engine/tasks/graph/predictions.js";
import { newFolder } from "../uploads.js";

/** Carbons on a cubic lattice. */
function lattice(atoms, spacing) {
  const side = Math.ceil(Math.cbrt(atoms));
  const place = (atom) => [1, side, side * side].map((step) => spacing * (Math.floor(atom / step) % side));
  return { elements: Array(atoms).fill("C"), positions: Array.from({ length: atoms }, (_, atom) => place(atom)) };
}

const asXyz = ({ positions }) => `${positions.length}\nm\n${positions.map((at) => `C ${at.join(" ")}\n`).join("")}`;
const asSdf = ({ positions }) =>
  [
    "m\n\n\n  0  0  0     0  0            999 V3000\nM  V30 BEGIN CTAB",
    `M  V30 COUNTS ${positions.length} 0 0 0 0\nM  V30 BEGIN ATOM`,
    ...positions.map((at, atom) => `M  V30 ${atom + 1} C ${at.join(" ")} 0`),
    "M  V30 END ATOM\nM  V30 END CTAB\nM  END\n$$$$\n",
  ].join("\n");

it.each([
  ["too many atoms", lattice(10_001, 2), "It has 10001 atoms, and a molecule may have 10000"],
  ["crowded atoms", lattice(1001, 0.0625), "over 500000 pairs of atoms within"],
])("refuses a molecule with %s, in a request or a file", async (_, molecule, words) => {
  expect(givenMolecule(molecule)).toContain(words);
  for (const [name, write] of Object.entries({ "m.xyz": asXyz, "m.sdf": asSdf })) {
    const file = { name, path: path.join(newFolder(), name) };
    fs.writeFileSync(file.path, write(molecule));
    expect(await readEntries(file)).toMatchObject([{ fault: expect.stringContaining(words) }]);
  }
});

it("takes the most atoms at a protein's density, but not if the model's cutoff joins too many", async () => {
  const molecule = givenMolecule(lattice(10_000, 2.15));
  expect(molecule.elements).toHaveLength(10_000);
  const description = { spec: { model: { kind: "gin", cutoff: 10 } }, elements: [6] };
  expect(await readAsked(description, [{ id: "m", molecule }])).toEqual([
    { id: "m", error: { code: "invalid-molecule", detail: expect.stringContaining("within 10.0 Å") } },
  ]);
});
