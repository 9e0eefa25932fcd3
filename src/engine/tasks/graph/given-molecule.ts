// A molecule as a request spells it.
import type { MoleculeRequest } from "../../../spec/prediction.js";
import { atomicNumber } from "../../graph/elements.js";
import { bondReach, inferBonds, sizeFault } from "../../graph/geometry.js";
import { AROMATIC, MOST_CHARGE, type Molecule } from "../../graph/molecule.js";

/** A molecule that lies further out, in ångström, is moved back before float32 rounds its coordinates. */
const FAR = 64;

function bondFault(bonds: number[][], atoms: number): string | undefined {
  const seen = new Set<number>();
  for (const [i, bond] of bonds.entries()) {
    const [a, b, order] = bond;
    const name = `bonds[${i}] is [${bond.slice(0, 4).join(", ")}]`;
    if (bond.length !== 3 || !bond.every(Number.isInteger))
      return `${name}. Give three whole numbers: atom, atom and order.`;
    if (a === b || Math.min(a, b) < 0 || Math.max(a, b) >= atoms)
      return `${name}. Name two different atoms, from 0 to ${atoms - 1}.`;
    if (order < 1 || order > AROMATIC) return `${name}. Give an order of 1, 2, 3, or ${AROMATIC} for aromatic.`;
    const pair = Math.min(a, b) * atoms + Math.max(a, b);
    if (seen.has(pair)) return `${name}, and those atoms already have a bond. List each bond once.`;
    seen.add(pair);
  }
  return undefined;
}

function chargeFault(charges: number[], atoms: number): string | undefined {
  if (charges.length !== atoms)
    return `It has ${atoms} elements and ${charges.length} charges. Give one of each for every atom.`;
  const odd = charges.findIndex((charge) => !Number.isInteger(charge) || Math.abs(charge) > MOST_CHARGE);
  return odd < 0
    ? undefined
    : `charges[${odd}] is ${charges[odd]}. Give a whole number from -${MOST_CHARGE} to ${MOST_CHARGE}.`;
}

function unchargedMolecule({ elements: symbols, positions: given, bonds }: MoleculeRequest): Molecule | string {
  if (symbols.length === 0) return "It has no atoms. Give at least one.";
  if (!given && !bonds && symbols.length > 1) return "It has neither positions nor bonds. Give either, or both.";
  const points = given ?? symbols.map(() => [0, 0, 0]);
  if (points.length !== symbols.length)
    return `It has ${symbols.length} elements and ${points.length} positions. Give one of each for every atom.`;
  const elements = Uint8Array.from(symbols, (symbol) => atomicNumber(symbol) ?? 0);
  const unknown = elements.indexOf(0);
  if (unknown >= 0)
    return `elements[${unknown}] is "${symbols[unknown].slice(0, 20)}". Give an element's symbol, such as "C" or "Br".`;
  const odd = points.findIndex(
    (point) => point.length !== 3 || !point.every((value) => Number.isFinite(Math.fround(value))),
  );
  if (odd >= 0) return `positions[${odd}] is [${points[odd].slice(0, 4).join(", ")}]. Give x, y and z in ångström.`;
  const origin = points[0].map((value) => Math.trunc(value / FAR) * FAR);
  const positions = Float32Array.from(points.flat(), (value, i) => value - origin[i % 3]);
  const tooLarge = sizeFault(positions, bonds ? undefined : bondReach(elements));
  if (tooLarge) return tooLarge;
  if (!bonds) return { elements, positions, bonds: inferBonds(elements, positions) };
  return bondFault(bonds, symbols.length) ?? { elements, positions, bonds: Int32Array.from(bonds.flat()) };
}

/** The molecule, or what is wrong with it. */
export function givenMolecule(request: MoleculeRequest): Molecule | string {
  const molecule = unchargedMolecule(request);
  const { charges } = request;
  if (typeof molecule === "string" || !charges) return molecule;
  return chargeFault(charges, molecule.elements.length) ?? { ...molecule, charges: Int32Array.from(charges) };
}
