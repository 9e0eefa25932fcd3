// What a molecule's coordinates say: whether they are a real shape, and which atoms are bonded.
import { LIMITS } from "../../spec/limits.js";
import { covalentRadius, elementSymbol } from "./elements.js";
import { lacksHydrogens } from "./hydrogens.js";
import type { Molecule } from "./molecule.js";

// Lengths are in ångström.
const SAME_POINT = 0.01;
const FLAT = 0.002;
const BOND_SLACK = 0.3;
const SAME_LENGTH = 0.002;
/** Of a multiple bond between light atoms. */
const LONGEST_MULTIPLE = 1.46;
const [HYDROGEN, CARBON] = [1, 6];
const MOST_BONDS: Record<number, number> = { [HYDROGEN]: 1, [CARBON]: 4 };
/** B, C, N and Si, which are never square planar. */
const TETRAHEDRAL = [5, 6, 7, 14];
/** Of the elements that form multiple bonds: C, N, O, P and S. */
const VALENCES: Record<number, number> = { 6: 4, 7: 3, 8: 2, 15: 3, 16: 2 };
/** A bond this much shorter than its atoms' radii may be double, or triple. */
const SHORTENED = [0.965, 0.85];
/** Ratios of length to radii that are this close count as equal. */
const SAME_RATIO = 1e-4;
/** How many bonds away a substituent can settle a tie. */
const TIE_REACH = 8;
/** In degrees: halfway between a trigonal atom and a linear one. */
const NEARLY_LINEAR = 150;

type Vector = [number, number, number];
type Pair = [a: number, b: number, length: number];

const between = (p: Float32Array, a: number, b: number): Vector => [
  p[3 * b] - p[3 * a],
  p[3 * b + 1] - p[3 * a + 1],
  p[3 * b + 2] - p[3 * a + 2],
];
const dot = (u: Vector, v: Vector): number => u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
const norm = (v: Vector): number => Math.sqrt(dot(v, v));
const radii = (elements: Uint8Array, a: number, b: number): number =>
  covalentRadius(elements[a]) + covalentRadius(elements[b]);

/** The pairs a < b within `reach`, by a sweep along x. */
function* nearPairs(positions: Float32Array, reach: number): Generator<Pair> {
  const order = Array.from({ length: positions.length / 3 }, (_, atom) => atom);
  order.sort((a, b) => positions[3 * a] - positions[3 * b]);
  for (let i = 0; i < order.length; i++) {
    for (let j = i + 1; j < order.length && positions[3 * order[j]] - positions[3 * order[i]] <= reach; j++) {
      const length = norm(between(positions, order[i], order[j]));
      if (length <= reach) yield [Math.min(order[i], order[j]), Math.max(order[i], order[j]), length];
    }
  }
}

/** No two of these atoms that are further apart are bonded. */
export const bondReach = (elements: Uint8Array): number =>
  2 * elements.reduce((most, element) => Math.max(most, covalentRadius(element)), 0) + BOND_SLACK;

/** Why a molecule is too large to work on. `reach` is for a caller that will list the pairs of atoms within it. */
export function sizeFault(positions: Float32Array, reach?: number): string | undefined {
  const { moleculeAtoms, moleculePairs } = LIMITS;
  const atoms = positions.length / 3;
  if (atoms > moleculeAtoms)
    return `It has ${atoms} atoms, and a molecule may have ${moleculeAtoms}. Give a part of it.`;
  if (reach === undefined || (atoms * (atoms - 1)) / 2 <= moleculePairs) return undefined;
  let pairs = 0;
  for (const _ of nearPairs(positions, reach)) {
    if (++pairs <= moleculePairs) continue;
    return `It has over ${moleculePairs} pairs of atoms within ${reach.toFixed(1)} Å. Check that its coordinates are in ångström, or give a part of it.`;
  }
  return undefined;
}

/** Takes out the two longest directions in turn. Nothing is left of a flat molecule. */
function isFlat(positions: Float32Array): boolean {
  const rest = Array.from({ length: positions.length / 3 }, (_, atom) => between(positions, 0, atom));
  for (let removed = 0; ; removed++) {
    const axis: Vector = [...rest.reduce((best, v) => (dot(v, v) > dot(best, best) ? v : best))];
    if (norm(axis) < FLAT) return true;
    if (removed === 2) return false;
    for (const v of rest) {
      const share = dot(v, axis) / dot(axis, axis);
      for (let k = 0; k < 3; k++) v[k] -= share * axis[k];
    }
  }
}

/** Why a flat molecule cannot really be so. */
function signOfDrawing({ elements, positions, bonds: given }: Molecule, trustsAngles: boolean): string | undefined {
  const bonds = given.length > 0 ? given : inferBonds(elements, positions);
  const arms = Array.from(elements, (): Vector[] => []);
  const unsaturated = new Set<number>();
  const fullLength = new Set<number>();
  const skeleton = !elements.includes(HYDROGEN);
  for (let at = 0; at < bonds.length; at += 3) {
    const [a, b, order] = bonds.subarray(at, at + 3);
    const arm = between(positions, a, b);
    arms[a].push(arm);
    arms[b].push(between(positions, b, a));
    if (order > 1) unsaturated.add(a).add(b);
    if (elements[a] !== CARBON && elements[b] !== CARBON) continue;
    const ratio = norm(arm) / radii(elements, a, b);
    if (ratio >= SHORTENED[0]) fullLength.add(a).add(b);
    const organic = Math.max(elements[a], elements[b]) <= 9;
    // Drawings give every bond one length, so a single short bond only counts between light atoms.
    if (organic && ratio < SHORTENED[0]) unsaturated.add(a).add(b);
    if (organic && (ratio < 0.7 || ratio > 1.35)) {
      return `the bond of atoms ${a + 1} and ${b + 1} is ${norm(arm).toFixed(2)} Å long`;
    }
  }
  for (const [atom, around] of arms.entries()) {
    const name = `atom ${atom + 1} (${elementSymbol(elements[atom])})`;
    if (around.length >= 4 && TETRAHEDRAL.includes(elements[atom])) return `${name} has its four bonds in one plane`;
    if (!skeleton || trustsAngles || elements[atom] !== CARBON || unsaturated.has(atom) || around.length < 2) continue;
    // Short bonds or a straight line mean an unsaturated carbon, whatever orders are written.
    if (!fullLength.has(atom)) continue;
    // With hydrogens left out, a real chain can be flat, but it bends at about 112° and not at a drawing's 120°.
    const cosine = dot(around[0], around[1]) / (norm(around[0]) * norm(around[1]));
    if (around.length === 2 && cosine < Math.cos((NEARLY_LINEAR * Math.PI) / 180)) continue;
    if (around.length === 3 || cosine < Math.cos((118 * Math.PI) / 180)) return `${name} is not tetrahedral`;
  }
  return undefined;
}

/** Why the coordinates are not a 3D structure, whatever their pose. Messages count atoms from 1. */
export function geometryFault(molecule: Molecule, trustsAngles = false): string | undefined {
  const { elements, positions } = molecule;
  if (!positions.every(Number.isFinite)) return "a coordinate is not a finite number";
  if (elements.length < 2) return undefined;
  if (positions.every((value, i) => value === positions[i % 3])) return "all its atoms are at one point";
  for (const [a, b] of nearPairs(positions, SAME_POINT)) return `atoms ${a + 1} and ${b + 1} are at one point`;
  const sign = elements.length > 2 && isFlat(positions) ? signOfDrawing(molecule, trustsAngles) : undefined;
  return sign && `it is a 2D drawing: it is flat, and ${sign}`;
}

/** The length of a molecule's bonds, if it has several and they are all as long, as a drawing's are. */
function commonLength({ positions, bonds }: Molecule): number | undefined {
  const lengthOf = (at: number): number => norm(between(positions, bonds[at], bonds[at + 1]));
  if (bonds.length < 6) return undefined;
  for (let at = 3; at < bonds.length; at += 3) if (Math.abs(lengthOf(at) - lengthOf(0)) > SAME_LENGTH) return undefined;
  return lengthOf(0);
}

/** Why a molecule has no 3D structure, by its coordinates and by where they are said to come from. */
export function shapeFault(molecule: Molecule): string | undefined {
  const { elements, positions, bonds, smiles, source } = molecule;
  if (source === "generated") return undefined;
  if (smiles) return "it is a SMILES";
  const length = commonLength(molecule);
  const fault = geometryFault(molecule, source === "3D" && length === undefined);
  if (fault || (source !== "2D" && length === undefined) || !isFlat(positions)) return fault;
  // Some programs write 2D over any structure without depth, so a complete one is judged by its geometry.
  if (source === "2D" && (lacksHydrogens(molecule) || (elements.length === 1 && elements[0] in VALENCES)))
    return "it is a 2D drawing, as its header says";
  for (let at = 0; length !== undefined && at < bonds.length; at += 3) {
    const [a, b, order] = bonds.subarray(at, at + 3);
    const [lighter, heavier] = [elements[a], elements[b]].sort((x, y) => x - y);
    const longest = lighter === HYDROGEN ? 1.35 * radii(elements, a, b) : LONGEST_MULTIPLE;
    if ((lighter === HYDROGEN || order > 1) && heavier <= 9 && heavier >= CARBON && length > longest)
      return `it is a 2D drawing: it is flat, and all its bonds are ${length.toFixed(2)} Å long`;
  }
  return undefined;
}

/** Ranks atoms by their elements and those around them, which neither pose nor numbering changes. */
function atomRanks(elements: Uint8Array, pairs: Pair[]): number[] {
  let ranks = [...elements];
  for (let round = 0; round < TIE_REACH; round++) {
    const around = ranks.map((): number[] => []);
    for (const [a, b] of pairs) {
      around[a].push(ranks[b]);
      around[b].push(ranks[a]);
    }
    const labels = ranks.map((rank, atom) => `${rank}:${around[atom].sort()}`);
    const places = new Map([...new Set(labels)].sort().map((label, place) => [label, place]));
    ranks = labels.map((label) => places.get(label) ?? 0);
  }
  return ranks;
}

/** Sorts bonds by ratio, and equal ones by their atoms' ranks. */
function shortestFirst(elements: Uint8Array, pairs: Pair[], ratios: number[], bonds: number[]): number[] {
  bonds.sort((i, j) => ratios[i] - ratios[j]);
  // Each is rounded down to a near-equal one: on a fixed grid, noise could still cross a step.
  const rounded = [...ratios];
  for (let at = 1; at < bonds.length; at++) {
    if (ratios[bonds[at]] - ratios[bonds[at - 1]] < SAME_RATIO) rounded[bonds[at]] = rounded[bonds[at - 1]];
  }
  let ranks: number[] | undefined;
  const end = (i: number, pick: (a: number, b: number) => number): number => {
    ranks ??= atomRanks(elements, pairs);
    return pick(ranks[pairs[i][0]], ranks[pairs[i][1]]);
  };
  return bonds.sort(
    (i, j) => rounded[i] - rounded[j] || end(i, Math.min) - end(j, Math.min) || end(i, Math.max) - end(j, Math.max),
  );
}

/** Raises the orders of short bonds between atoms with valence to spare. Rings come out in a Kekulé form. */
function bondOrders(elements: Uint8Array, pairs: Pair[]): number[] {
  const spare = Array.from(elements, (element) => VALENCES[element] ?? 0);
  for (const [a, b] of pairs) for (const atom of [a, b]) spare[atom]--;
  const orders = pairs.map(() => 1);
  const ratios = pairs.map(([a, b, length]) => length / radii(elements, a, b));
  const canRise = (i: number): boolean =>
    spare[pairs[i][0]] > 0 && spare[pairs[i][1]] > 0 && ratios[i] < (SHORTENED[orders[i] - 1] ?? 0);
  let open = shortestFirst(elements, pairs, ratios, [...pairs.keys()].filter(canRise));
  while (open.length > 0) {
    const choices = new Int32Array(elements.length);
    for (const i of open) for (const atom of [pairs[i][0], pairs[i][1]]) choices[atom]++;
    // An atom with one way left to fill its valence goes first; otherwise the shortest bond does.
    const next = open.find((i) => choices[pairs[i][0]] === 1 || choices[pairs[i][1]] === 1) ?? open[0];
    orders[next]++;
    spare[pairs[next][0]]--;
    spare[pairs[next][1]]--;
    open = open.filter(canRise);
  }
  return orders;
}

/** Bonds from covalent radii, laid out as `Molecule.bonds`. A hydrogen keeps only its shortest, and a carbon four. */
export function inferBonds(elements: Uint8Array, positions: Float32Array): Int32Array {
  const close: Pair[] = [];
  for (const pair of nearPairs(positions, bondReach(elements))) {
    if (pair[2] > SAME_POINT && pair[2] < radii(elements, pair[0], pair[1]) + BOND_SLACK) close.push(pair);
  }
  const room = Array.from(elements, (element) => MOST_BONDS[element] ?? Number.POSITIVE_INFINITY);
  const pairs: Pair[] = [];
  for (const pair of close.sort((p, q) => p[2] - q[2])) {
    const [a, b] = pair;
    if (room[a] === 0 || room[b] === 0) continue;
    for (const atom of [a, b]) room[atom]--;
    pairs.push(pair);
  }
  pairs.sort((p, q) => p[0] - q[0] || p[1] - q[1]);
  const orders = bondOrders(elements, pairs);
  const bonds = new Int32Array(3 * pairs.length);
  for (const [i, [a, b]] of pairs.entries()) bonds.set([a, b, orders[i]], 3 * i);
  return bonds;
}
