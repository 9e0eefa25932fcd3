// The few numbers by which a molecule is compared with those that a model was trained on.

import { H } from "../../chemistry/connection-table.js";
import { DESCRIPTORS } from "../../chemistry/standard-molecule.js";
import { elementSymbol } from "../../graph/elements.js";
import type { Molecule } from "../../graph/molecule.js";
import { AtomSets } from "../../graph/resonance.js";
import type { ReadMolecule } from "./reading.js";

export type Measures = Record<string, number>;

/** They need no toolkit. `longestChain` counts the heavy atoms in a row that have no branch. */
function recordMeasures({ elements, bonds, positions }: Molecule): Measures {
  const degrees = new Int32Array(elements.length);
  const fragments = new AtomSets(elements.length);
  const heavyBonds: number[] = [];
  let lengths = 0;
  for (let at = 0; at < bonds.length; at += 3) {
    const a = bonds[at];
    const b = bonds[at + 1];
    fragments.join(a, b);
    if (elements[a] === H || elements[b] === H) continue;
    heavyBonds.push(at);
    degrees[a]++;
    degrees[b]++;
    let squares = 0;
    for (let axis = 0; axis < 3; axis++) squares += (positions[3 * a + axis] - positions[3 * b + axis]) ** 2;
    lengths += Math.sqrt(squares);
  }
  const chains = new AtomSets(elements.length);
  for (const at of heavyBonds) {
    if (degrees[bonds[at]] <= 2 && degrees[bonds[at + 1]] <= 2) chains.join(bonds[at], bonds[at + 1]);
  }
  const chainSizes = new Int32Array(elements.length);
  const found = { heavyAtoms: 0, fragments: 0, longestChain: 0 };
  for (let atom = 0; atom < elements.length; atom++) {
    if (fragments.find(atom) === atom) found.fragments++;
    if (elements[atom] === H) continue;
    found.heavyAtoms++;
    found.longestChain = Math.max(found.longestChain, ++chainSizes[chains.find(atom)]);
  }
  return {
    ...found,
    rings: bonds.length / 3 - elements.length + found.fragments,
    ...(lengths > 0 && { bondLength: lengths / heavyBonds.length }),
  };
}

/** The descriptors of the standard form, if the model reads that. */
export function measuresOf(molecule: ReadMolecule): Measures {
  const { standard } = molecule;
  if (!standard) return recordMeasures(molecule);
  const measures: Measures = {};
  for (let d = 0; d < DESCRIPTORS.length; d++) measures[DESCRIPTORS[d]] = standard.descriptors[d];
  return measures;
}

/** Such as `{"element.C": 2, "element.O": 1}`. Hydrogens are left out, since a record may lack them. */
export function elementCounts({ elements }: Molecule): Measures {
  const counts: Measures = {};
  for (const element of new Set(elements)) {
    if (element !== H)
      counts[`element.${elementSymbol(element)}`] = elements.filter((other) => other === element).length;
  }
  return counts;
}

/** By measure: its values, in the molecules that have it. */
export function columnsOf(molecules: Iterable<Measures>): Map<string, number[]> {
  const columns = new Map<string, number[]>();
  for (const measures of molecules) {
    for (const name in measures) {
      if (!columns.has(name)) columns.set(name, []);
      columns.get(name)?.push(measures[name]);
    }
  }
  return columns;
}
